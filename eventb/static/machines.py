"""Checking a machine, redoing only what differs from its last check."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from eventb.formula import BOTTOM
from eventb.model import INITIALISATION, Convergence, Event, Machine, Problem
from eventb.static.checked import CheckedContext, CheckedEvent, CheckedMachine, MachineState
from eventb.static.events import check_event
from eventb.static.formulas import FormulaCache
from eventb.static.refinement import refined_labels, weakest_convergence
from eventb.static.report import Code, Report, claim_label, nearest
from eventb.static.state import check_state, event_scope


def check_machine(
    machine: Machine,
    abstract: CheckedMachine | None,
    seen: Sequence[CheckedContext],
    formulas: FormulaCache,
    previous: CheckedMachine | None,
) -> CheckedMachine:
    """`previous` is an earlier check of this machine under the very same contexts."""
    if previous is not None and previous.abstract is abstract and previous.source == machine:
        return previous
    above = abstract.state if abstract else None
    reserved = _parameters(abstract)
    if previous is not None and _same_state(previous, machine, above, reserved):
        state, earlier = previous.state, previous.events
    else:
        state, earlier = check_state(machine, above, seen, reserved, formulas), {}

    scope = event_scope(state, formulas)
    labels = {invariant.label: "an invariant" for invariant in state.invariants}
    labels.update((variant.label, "a variant") for variant in state.variants)
    events: dict[str, CheckedEvent] = {}
    problems: list[Problem] = list(state.problems)
    whole = Report(machine.name)
    uses = Counter(event.label for event in machine.events)
    for event in machine.events:
        if not claim_label(labels, event.label, "an event", whole):
            problems.append(replace(whole.problems.pop(), event=event.label))
            continue
        checked = earlier.get(event.label)
        if checked is not None and _still_valid(checked, event, abstract):
            problems += checked.problems
        else:
            report = Report(machine.name, event.label)
            with scope.inner() as inner:
                checked = check_event(event, state, abstract, inner, report)
            problems += report.problems
        if checked is not None and uses[event.label] == 1:
            events[event.label] = checked

    _check_whole(machine, state, events, whole)
    if abstract is not None:
        _check_against_abstraction(machine, abstract, whole)
    return CheckedMachine(machine, abstract, state, events, (*problems, *whole.problems))


def _parameters(machine: CheckedMachine | None) -> dict[str, str]:
    events = machine.events.values() if machine else ()
    return {name: event.label for event in events for name in event.parameters}


def _same_state(
    previous: CheckedMachine,
    machine: Machine,
    above: MachineState | None,
    reserved: Mapping[str, str],
) -> bool:
    old = previous.source
    return (
        previous.state.abstract is above
        and previous.state.reserved == reserved
        and old.variables == machine.variables
        and old.invariants == machine.invariants
        and old.variants == machine.variants
    )


def _still_valid(checked: CheckedEvent, event: Event, abstract: CheckedMachine | None) -> bool:
    if checked.source is not event and checked.source != event:
        return False
    return abstract is None or all(abstract.events.get(a.label) is a for a in checked.abstract)


def _check_whole(
    machine: Machine, state: MachineState, events: dict[str, CheckedEvent], report: Report
) -> None:
    if machine.event(INITIALISATION) is None:
        message = f"the machine has no {INITIALISATION}, so nothing establishes its invariants"
        near = nearest(INITIALISATION, (event.label for event in machine.events))
        hint = f"; is '{near}' a misspelling of it?" if near else ""
        report.warn(None, Code.NO_INITIALISATION, message + hint)
    if state.variants and not any(map(_uses_variant, events.values())):
        for variant in state.variants:
            report.warn(variant.label, Code.UNUSED_VARIANT, "no event has to decrease this variant")


def _uses_variant(event: CheckedEvent) -> bool:
    if event.convergence is Convergence.CONVERGENT:
        return weakest_convergence(event.abstract) is not Convergence.CONVERGENT
    return event.convergence is Convergence.ANTICIPATED


def _check_against_abstraction(machine: Machine, abstract: CheckedMachine, report: Report) -> None:
    refined: set[str] = set()
    for event in machine.events:
        labels = refined_labels(event, abstract)
        refined.update(labels)
        if event.label in abstract.events and event.label not in labels:
            own = Report(machine.name, event.label)
            message = f"it does not refine '{event.label}' of '{abstract.name}', despite its label"
            own.warn(None, Code.SAME_LABEL, message)
            report.problems += own.problems
    for above in abstract.events.values():
        if above.label not in refined and all(g.formula != BOTTOM for g in above.guards):
            message = f"no event refines '{above.label}' of '{abstract.name}'"
            report.warn(None, Code.NOT_REFINED, message)
