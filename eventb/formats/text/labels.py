"""Labels for the clauses that Rossi lets go without."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from eventb.model import Clause, Event, Machine, Project


def with_labels(project: Project) -> Project:
    """Numbers such clauses, with no clash along a chain of extended events."""
    contexts = tuple(
        replace(context, axioms=_labelled(context.axioms, "axm", _labels(context.axioms)))
        for context in project.contexts
    )
    in_extensions = {
        label
        for machine in project.machines
        for event in machine.events
        if event.extended
        for label in _labels(event.guards + event.actions)
    }
    used: dict[tuple[str | None, str], set[str]] = {}
    machines = tuple(_machine(machine, used, in_extensions) for machine in project.machines)
    return replace(project, contexts=contexts, machines=machines)


def _machine(
    machine: Machine, used: dict[tuple[str | None, str], set[str]], in_extensions: set[str]
) -> Machine:
    events = []
    for event in machine.events:
        taken = _labels(event.guards + event.witnesses + event.actions)
        if event.extended:
            taken |= used.get((machine.refines, (*event.refines, event.label)[0]), set())
        events.append(_event(event, taken, in_extensions))
        used[machine.name, event.label] = taken
    taken = _labels(machine.invariants + machine.variants) | {event.label for event in events}
    invariants = _labelled(machine.invariants, "inv", taken)
    return replace(machine, invariants=invariants, events=tuple(events))


def _event(event: Event, taken: set[str], avoided: set[str]) -> Event:
    return replace(
        event,
        guards=_labelled(event.guards, "grd", taken, avoided),
        witnesses=_labelled(event.witnesses, "wit", taken, avoided),
        actions=_labelled(event.actions, "act", taken, avoided),
    )


def _labels(clauses: Iterable[Clause]) -> set[str]:
    return {clause.label for clause in clauses}


def _labelled(
    clauses: tuple[Clause, ...], stem: str, taken: set[str], avoided: set[str] | None = None
) -> tuple[Clause, ...]:
    numbered = (f"{stem}{number}" for number in count(1))
    free = (label for label in numbered if label not in taken and label not in (avoided or ()))
    clauses = tuple(c if c.label else replace(c, label=next(free)) for c in clauses)
    taken.update(_labels(clauses))
    return clauses
