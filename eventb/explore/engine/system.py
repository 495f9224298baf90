"""A machine as a transition system."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from eventb.explore.engine.rules import Rule, guard_names, tied_variables
from eventb.formula import Formula, carriers_in, free_names
from eventb.model import Severity
from eventb.static import CheckedEvent, CheckedMachine


@dataclass(frozen=True, eq=False)
class System:
    machine: CheckedMachine
    variables: tuple[str, ...]
    start: Rule | None
    rules: tuple[Rule, ...]
    faithful: bool
    """False if a static error hides part of what the machine does."""


def system_of(machine: CheckedMachine, *, joint: bool = False) -> System:
    """The machine as a system. With `joint`, states also hold the vanished variables."""
    variables = (*machine.variables, *(machine.state.vanished if joint else ()))
    return _system(machine, variables, list(machine.events.values()), joint)


def slice_for(machine: CheckedMachine, events: Sequence[CheckedEvent]) -> System:
    """The system cut down to what decides whether these events occur, so logs cost no states.

    Each event stands in for the machine's own of that label.
    """
    present = (machine.events | {event.label: event for event in events}).values()
    labels = {event.label for event in events}
    needed = set[str]().union(*map(guard_names, events))
    ties = [(event, list(tied_variables(event))) for event in present]
    count = -1
    while count != len(needed):
        count = len(needed)
        for event, assignments in ties:
            for written, read in assignments:
                if not needed.isdisjoint(written):
                    needed |= written | read | guard_names(event)
                    labels.add(event.label)
        needed &= machine.variables.keys()
    variables = tuple(name for name in machine.variables if name in needed)
    kept = [event for event in present if event.label in labels or event.is_initialisation]
    return _system(machine, variables, kept, False)


def _system(
    machine: CheckedMachine, variables: tuple[str, ...], events: list[CheckedEvent], joint: bool
) -> System:
    state = machine.state if joint and machine.state.vanished else None
    rules = [Rule.of(event, variables, state) for event in events]
    start = next((rule for rule in rules if rule.event.is_initialisation), None)
    others = tuple(rule for rule in rules if rule is not start)
    whole = len(machine.events) >= len(machine.source.events) and start is not None
    faithful = whole and not any(is_damaged(machine, event) for event in machine.events.values())
    return System(machine, variables, start, others, faithful)


def ordinary_events(machine: CheckedMachine) -> list[CheckedEvent]:
    return [event for event in machine.events.values() if not event.is_initialisation]


def guards_of(event: CheckedEvent) -> tuple[Formula, ...]:
    return tuple(guard.formula for guard in event.guards if not guard.theorem)


def is_damaged(machine: CheckedMachine, event: CheckedEvent) -> bool:
    """Whether the static checks set part of the event aside."""
    if any(problem.severity is Severity.ERROR for problem in event.problems):
        return True
    above = machine.abstract
    inherited = event.abstract if event.source.extended else ()
    return above is not None and any(is_damaged(above, each) for each in inherited)


def ancestry(machine: CheckedMachine) -> Iterable[CheckedMachine]:
    """The machine, then its abstractions."""
    current: CheckedMachine | None = machine
    while current is not None:
        yield current
        current = current.abstract


def names_used(machine: CheckedMachine) -> set[str]:
    """What its clauses mention, and the carrier sets that its variables and parameters are of."""

    def found() -> set[str]:
        used = {name for clause in machine.invariants for name in free_names(clause.formula)}
        types = list(machine.variables.values())
        for event in machine.events.values():
            used = used.union(guard_names(event), *(read for _, read in tied_variables(event)))
            types += event.parameters.values()
        return used.union(*map(carriers_in, types))

    return machine.memo.get(found)
