"""Which abstract actions an event has to simulate, and which of them Rodin asks about."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eventb.formula import Assignment, Becomes, Formula, before_after, is_trivial
from eventb.static.checked import CheckedAction, CheckedEvent, MachineState
from eventb.static.refinement import assignment_key


class Simulation(NamedTuple):
    label: str
    predicate: Formula
    asked: bool
    """Rodin makes an obligation of it."""


def simulations(
    actions: Sequence[CheckedAction], refined: Sequence[CheckedEvent], state: MachineState
) -> Iterator[Simulation]:
    """The abstract actions that Rodin asks about, and those that it should.

    Rodin sets aside each action that only gives vanished variables their values. It then tells
    whether the n-th of the rest is repeated by looking at the n-th of all. So after such an
    action it may ask about one that is repeated, and pass over one that is not.
    """
    if not refined:
        return
    abstract = refined[0].actions
    own = {assignment_key(action.assignment) for action in actions}
    repeated = [assignment_key(action.assignment) in own for action in abstract]
    position = 0
    for action, is_repeated in zip(abstract, repeated, strict=True):
        assignment = _on_kept_variables(action.assignment, state)
        if not assignment.targets:
            continue
        asked = not repeated[position]
        position += 1
        if (asked or not is_repeated) and not is_trivial(predicate := before_after(assignment)):
            yield Simulation(action.label, predicate, asked)


def _on_kept_variables(assignment: Assignment, state: MachineState) -> Assignment:
    """What `≔` gives a vanished variable is that variable's witness, and needs no simulating."""
    if assignment.kind is not Becomes.EQUAL or not state.vanished:
        return assignment
    pairs = zip(assignment.targets, assignment.values, strict=True)
    kept = {target: value for target, value in pairs if target.name in state.variables}
    return Assignment(Becomes.EQUAL, tuple(kept), tuple(kept.values()))
