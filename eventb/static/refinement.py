"""The rules on which abstract events an event may refine, merge or extend."""

from __future__ import annotations

from collections.abc import Sequence

from eventb.formula import Assignment, Type, assignment_names, canonical, free_names
from eventb.model import INITIALISATION, Convergence, Event
from eventb.static.checked import CheckedEvent, CheckedMachine, MachineState
from eventb.static.report import Code, Report, did_you_mean

_STRENGTH = (Convergence.ORDINARY, Convergence.ANTICIPATED, Convergence.CONVERGENT)


def refined_labels(event: Event, abstract: CheckedMachine | None) -> tuple[str, ...]:
    """An initialisation refines the abstract one, whatever it says."""
    if event.label == INITIALISATION:
        return () if abstract is None else (INITIALISATION,)
    return tuple(dict.fromkeys(event.refines))


def weakest_convergence(events: Sequence[CheckedEvent]) -> Convergence | None:
    """What a merge of these events may rely on; None for no event."""
    return min((event.convergence for event in events), key=_STRENGTH.index, default=None)


def awaits_variant(event: CheckedEvent) -> bool:
    """Whether it is taken as ordinary only because its machine has no variant."""
    return (
        (event.source.convergence, event.convergence)
        == (Convergence.CONVERGENT, Convergence.ORDINARY)
        and not event.is_initialisation
        and weakest_convergence(event.abstract) is not Convergence.ORDINARY
    )


def assignment_key(assignment: Assignment) -> object:
    """Equal for assignments that differ in bound names only."""
    return assignment.kind, assignment.targets, tuple(map(canonical, assignment.values))


def find_abstract_events(
    event: Event, abstract: CheckedMachine | None, report: Report
) -> tuple[CheckedEvent, ...]:
    found = []
    for label in refined_labels(event, abstract):
        if abstract is None:
            message = f"it refines '{label}', but its machine refines no machine"
            report.error(label, Code.NO_ABSTRACT_EVENT, message)
        elif label == INITIALISATION and event.label != INITIALISATION:
            message = f"only {INITIALISATION} may refine {INITIALISATION}"
            report.error(label, Code.INITIALISATION, message)
        elif label in abstract.events:
            found.append(abstract.events[label])
        elif abstract.source.event(label) is not None:
            message = f"'{label}' of '{abstract.name}' can't be refined until its errors are mended"
            report.error(label, Code.NO_ABSTRACT_EVENT, message)
        else:
            hint = did_you_mean(label, abstract.events)
            message = f"'{abstract.name}' has no event '{label}' to refine{hint}"
            report.error(label, Code.NO_ABSTRACT_EVENT, message)
    if event.label == INITIALISATION:
        if set(event.refines) - {INITIALISATION}:
            message = f"{INITIALISATION} refines the abstract one; its refines clause is ignored"
            report.warn(None, Code.REDUNDANT, message)
    elif len(set(event.refines)) < len(event.refines):
        report.warn(None, Code.REDUNDANT, "it names an abstract event twice")
    return tuple(found)


def check_merge(merged: Sequence[CheckedEvent], report: Report) -> None:
    if len(merged) < 2:
        return
    first, *others = merged
    types: dict[str, Type] = {}
    for event in merged:
        for name, type_ in event.parameters.items():
            if types.setdefault(name, type_) != type_:
                message = f"the merged events give '{name}' two types: {types[name]} and {type_}"
                report.error(None, Code.MERGE, message)
    for other in others:
        ours, theirs = _actions_by_label(first), _actions_by_label(other)
        if ours != theirs:
            what = "action labels" if set(ours.values()) == set(theirs.values()) else "actions"
            message = f"'{first.label}' and '{other.label}' can't be merged: their {what} differ"
            report.error(None, Code.MERGE, message)


def _actions_by_label(event: CheckedEvent) -> dict[str, object]:
    return {action.label: assignment_key(action.assignment) for action in event.actions}


def check_extension(
    event: Event, refined: Sequence[CheckedEvent], state: MachineState, report: Report
) -> None:
    if event.label != INITIALISATION and len(set(event.refines)) != 1:
        count = "several" if event.refines else "none"
        message = f"an extended event refines exactly one event, but this refines {count}"
        report.error(None, Code.EXTENSION, message)
    elif refined and state.vanished:
        used = [name for guard in refined[0].guards for name in free_names(guard.formula)]
        for action in refined[0].actions:
            used += [target.name for target in action.assignment.targets]
            used += assignment_names(action.assignment)
        for name in dict.fromkeys(used):
            if name in state.vanished:
                message = f"it inherits a use of '{name}', which this machine does not keep"
                report.error(None, Code.VANISHED, message)


def settle_convergence(
    event: Event, refined: Sequence[CheckedEvent], state: MachineState, report: Report
) -> Convergence:
    """The event's own convergence, or ordinary where the model does not support that."""
    wanted = event.convergence
    above = weakest_convergence(refined)
    if len({abstract.convergence for abstract in refined}) > 1:
        message = f"the merged events differ in convergence, so all are taken as {above}"
        report.warn(None, Code.CONVERGENCE, message)
    if wanted is Convergence.ORDINARY:
        return wanted
    if event.label == INITIALISATION:
        reason = "it is the initialisation"
    elif above is Convergence.ORDINARY:
        reason = "it refines an ordinary event"
    elif wanted is Convergence.CONVERGENT and above is not wanted and not state.variants:
        reason = "the machine has no variant"
    else:
        return wanted
    report.warn(None, Code.CONVERGENCE, f"it is taken as ordinary, not {wanted}: {reason}")
    return Convergence.ORDINARY
