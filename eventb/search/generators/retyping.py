"""Giving a type to the parameters that have lost theirs, until the search finds their guard."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from eventb.causes.usage_types import event_types, fewest_to_type
from eventb.drafting.spelling import declaration, spelled
from eventb.formula import INT, GivenType, Name, Type, conj
from eventb.model import Edit, Event, Problem, free_label
from eventb.static import CheckedMachine, CheckedProject, Code, try_edits


def parameter_typings(
    checked: CheckedProject, targets: Sequence[Problem], refusal: Callable[[list[Edit]], str]
) -> list[Edit]:
    """One allowed guard for each event whose errors, among these, it makes fewer."""
    if any(each.code == Code.UNTYPED and not each.event for each in targets):
        return []  # The parameters may get their types from that variable.
    typing = (each for each in targets if each.event and each.code in (Code.UNTYPED, Code.TYPE))
    found: list[Edit] = []
    for name, label in dict.fromkeys((each.component, each.event or "") for each in typing):
        machine = checked.machines[name]
        event = machine.source.event(label)
        edits = _typing(checked, machine, event) if event else []
        if edits and not refusal(edits):
            checked = try_edits(checked, edits)[0]
            found += edits
    return found


def _typing(checked: CheckedProject, machine: CheckedMachine, event: Event) -> list[Edit]:
    """One guard, ahead of the others, that types as few parameters as mend the errors."""
    env = event_types(checked.project, machine, event, machine.types)
    names = [
        Name(each.name, env.get(each.name) or next(_guesses(machine, each.name)))
        for each in event.parameters
    ]
    first = event.guards[0].label if event.guards else None
    label = free_label(checked.project, "guard", machine.name, event.label)

    def edits(chosen: Sequence[Name]) -> list[Edit]:
        text = spelled(conj(map(declaration, chosen)), machine.source)
        return (
            [Edit("add", "guard", machine.name, event.label, label, text, first)] if chosen else []
        )

    return edits(fewest_to_type(checked, names, edits))


def _guesses(machine: CheckedMachine, name: str) -> Iterator[Type]:
    """For a parameter that nothing uses: its type in the other events, or else any."""
    yield from (e.parameters[name] for e in machine.events.values() if name in e.parameters)
    yield from (GivenType(each) for context in machine.contexts for each in context.sets)
    yield INT
