"""`axiom`: failures go away under a condition on the constants alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from eventb.causes.axioms.placing import UNJUSTIFIED, placed
from eventb.causes.axioms.trials import Support, has_no_guards, supports
from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.requirements import wrong_invariants
from eventb.causes.situation import Situation
from eventb.explore import brief
from eventb.formula import free_names
from eventb.model import INITIALISATION
from eventb.pog import Obligation
from eventb.static import CheckedProject, try_edits

_MOST_STATIC = 6
_MOST_EVENTS = 3
"""Of the failures, how many are looked into. An axiom that many need shows in the first few."""


def missing_axioms(situation: Situation) -> Iterator[Cause]:
    failing = [each for each in situation.failing if is_readable(situation, each.obligation)]
    static = [each for each in failing if has_no_guards(each.obligation)]
    by_event = {(r.key[0], r.obligation.event): r for r in failing[::-1] if r not in static}
    of_events = [each for each in failing if each in by_event.values()]
    for failure in (*static[:_MOST_STATIC], *of_events[:_MOST_EVENTS]):
        found = supports(situation.checked, failure, failing, situation.prover, situation.budget)
        if cause := _cause(situation, [each for each in found if _is_the_cause(situation, each)]):
            yield cause


def is_readable(situation: Situation, po: Obligation) -> bool:
    """Whether the PO has all that its author gave it: no error took a hypothesis away."""
    checked = situation.checked
    owners = {each.name for each in checked.project.up_to(po.component).components}
    return not any(
        error.component in owners and error.event in (None, po.event)
        for error in situation.now.diagnosis.errors
        if error in situation.errors
    ) and not _is_left_open(checked, po)


def _is_left_open(checked: CheckedProject, po: Obligation) -> bool:
    """Whether the goal is about a value that a missing action or witness should give."""
    if po.event is None:
        return False
    event = checked.machines[po.component].events[po.event]
    loose = [each.label for each in event.witnesses if each.default]
    loose += [n.primed().name for a in event.actions if a.default for n in a.assignment.targets]
    return not free_names(po.sequent.goal).keys().isdisjoint(loose)


def _is_the_cause(situation: Situation, support: Support) -> bool:
    po = support.closed[0].obligation
    rest = [each for each in situation.failing if each not in support.closed]
    if po.event == INITIALISATION:
        # Where events break the invariant too, it may be wrong, and the constants right.
        same = [r for r in rest if (r.key[0], r.obligation.label) == (po.component, po.label)]
        own = [each for each in situation.failing if each.key[0] == po.component]
        wrong = wrong_invariants(situation.checked, own, situation.prover) if same else []
        return all(each.label != po.label for each in wrong)
    if any(has_no_guards(each.obligation) for each in support.closed):
        return True
    events = {(each.key[0], each.obligation.event) for each in support.closed}
    unmended = {(r.key[0], r.obligation.event) for r in rest if r.verdict.refuted}
    return support.is_convincing and (support.guess.telling or not events <= unmended)


def _cause(situation: Situation, found: Sequence[Support]) -> Cause | None:
    remedies: list[Remedy] = []
    best = None
    for support in found:
        edits = placed(situation.checked, support.guess, [r.obligation for r in support.closed])
        if situation.budget.spent or not edits or try_edits(situation.checked, edits)[1]:
            continue
        if best is None:
            after = situation.after(edits)
            left = {each.key for each in after.remaining}
            if support.closed[0].key in left or not set(after.opened) <= set(situation.now.opened):
                continue
            if situation.after(edits, objections=True).objections:
                continue
            best = support
        doubt = UNJUSTIFIED.format(edits[-1].text)
        remedies.append(Remedy(edits, _failing_case(support), (doubt,)))
    if best is None:
        return None
    *gone, added = remedies[0].edits
    needy = "/".join(best.closed[0].key)
    if gone:
        message = f"{gone[0].quoted} is too weak: {needy} needs {added.text}."
        return Cause(CauseKind.AXIOM, added.machine, added.label, message, tuple(remedies))
    message = f"No axiom says that {added.text}, and {needy} needs it."
    return Cause(CauseKind.AXIOM, added.machine, None, message, tuple(remedies))


def _failing_case(support: Support) -> str:
    failure = support.closed[0]
    name, example = "/".join(failure.key), failure.verdict.counterexample
    names = free_names(support.guess.formula)
    values = {key: text for key, text in (example.values if example else ()) if key in names}
    if not values:
        return f"without it, {name} can't be proved"
    return f"without it, the axioms allow {brief(values)}, and then {name} is false"
