"""`dead-event`: an event can never occur, though it could before."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from eventb.evaluator import holds
from eventb.explore import (
    Bounds,
    Finding,
    Instance,
    Occurrences,
    Reach,
    Search,
    StepFilter,
    Trace,
    first_steps,
    guards_of,
    instance_for,
    instances_of,
    listed,
    ordinary_events,
    stated_axioms,
    system_of,
)
from eventb.objections.objection import Objection, ObjectionKind
from eventb.objections.revision import Remark, Revision
from eventb.static import CheckedEvent, Memo

_BEFORE = Bounds(1000)
_KNOWN_TO_OCCUR = Bounds(4000)
_NEVER_SEEN = Bounds(1000)


def dead_events(change: Revision) -> Iterator[Remark]:
    if not change.touched and not change.has_new_axioms:
        return  # Invariants have no bearing on what happens.
    occurrences = Occurrences(change.after, ordinary_events(change.after))
    unseen = occurrences.glance()
    earlier = {} if change.retypes else _lawful_occurrences(change, unseen)
    for way in earlier.values():
        if not change.has_new_axioms or _is_still_allowed(change, way.instance):
            occurrences.retrace(way)
    findings = occurrences.settle(list(earlier), change.prover, _KNOWN_TO_OCCUR)
    edited = [label for label in unseen if label not in earlier and _unedited(change, label)]
    findings |= occurrences.settle(edited, change.prover, _NEVER_SEEN)
    doubtful: dict[str, list[str]] = {}
    for label, finding in findings.items():
        if finding.reach is Reach.BOUNDED:
            doubtful.setdefault(finding.evidence, []).append(label)
        elif finding.ruled_out:
            what = f"{label} of {change.name} {finding.absence}"
            if _is_dead_above(change, label):
                yield f"{what}, and nor can the event that it refines"
                continue
            trace = earlier.get(label)
            past = f"It could before: {trace.summary()}" if trace else _past(change, label, finding)
            if past:
                yield Objection(ObjectionKind.DEAD_EVENT, f"{what}. {past}")
            else:
                yield f"{what}, and was not seen to occur before the repair either"
    for evidence, labels in doubtful.items():
        yield f"a step of {listed(labels, 'or')} in {change.name} was {evidence}"


def _is_still_allowed(change: Revision, instance: Instance) -> bool:
    contexts = change.after.contexts
    return all(name in instance.values for each in contexts for name in each.types) and all(
        holds(axiom)(instance.values) is not False for axiom in stated_axioms(contexts).predicates
    )


def _lawful_occurrences(change: Revision, labels: Sequence[str]) -> dict[str, Trace]:
    """Ways to the events before the repair. An event that only the fault led to doesn't count."""
    machine = change.before
    known = machine.memo.get(lambda: dict[str, Trace | None](), change.suspects)
    asked = [label for label in labels if label not in known and change.intact_before(label)]
    system = system_of(machine, joint=True)
    instances = instances_of(machine).usual()
    if change.has_new_axioms:  # They may rule out just the instances on which an event occurs.
        suited = (instance_for(machine, guards_of(machine.events[label])) for label in asked)
        instances = chain(instances, filter(None, suited))
    while (wanted := [x for x in asked if x not in known]) and (instance := next(instances, None)):
        law = StepFilter(system, instance, change.suspects)
        search = Search(system, instance, _BEFORE, admits=law.admit)
        known.update((label, seen.trace) for label, seen in first_steps(search, wanted).items())
    known.update(dict.fromkeys(wanted))
    return {label: trace for label in labels if (trace := known.get(label))}


def _unedited(change: Revision, label: str) -> CheckedEvent | None:
    """An edited event as it was. If errors hid part of it: as it is, less the added guards."""
    if label not in change.touched:
        return None
    if old := change.intact_before(label):
        return old
    event = change.after.events[label]
    added = {edit.label for edit in change.edited("add", "guard") if edit.event == label}
    kept = tuple(guard for guard in event.guards if guard.label not in added)
    return replace(event, guards=kept, memo=Memo()) if added else None


def _is_dead_above(change: Revision, label: str) -> bool:
    """If what it refines can never occur, no correct version of the event can."""
    above, events = change.after.abstract, change.after.events[label].abstract
    if above is None or not events:
        return False
    labels = [event.label for event in events]
    findings = Occurrences(above, events).settle(labels, change.prover, _NEVER_SEEN)
    return all(finding.ruled_out for finding in findings.values())


def _past(change: Revision, label: str, now: Finding) -> str | None:
    """Why the edit to the event is what stops it, where another fault stood in the way before."""
    old = _unedited(change, label)
    assert old is not None
    then = Occurrences(change.after, [old]).settle([label], change.prover, _NEVER_SEEN)[label]
    if then.trace:
        return f"Without the edit to it, it can: {then.trace.summary()}"
    if now.reach is Reach.IMPOSSIBLE and then.reach is not Reach.IMPOSSIBLE:
        return "No such proof was found without the edit to it"
    return None
