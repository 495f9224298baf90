"""What an edited machine adds to, and removes from, the machine that was read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Literal

from eventb.formats.errors import WriteError
from eventb.model import Clause, Machine, Project

Kind = Literal["invariant", "guard", "action"]


@dataclass(frozen=True, slots=True)
class Change:
    """In one list of clauses, `old[start:stop]` gives way to `added`."""

    machine: Machine
    event: int | None
    """By position, since a faulty machine may use a label twice."""
    kind: Kind
    old: tuple[Clause, ...]
    start: int
    stop: int
    added: tuple[Clause, ...]

    @property
    def removed(self) -> tuple[Clause, ...]:
        return self.old[self.start : self.stop]


def changes_between(project: Project, edited: Project) -> list[Change]:
    """In the order of the model. Raises if anything but those three kinds of clause differs."""
    if _frame(project) != _frame(edited):
        raise WriteError(
            f"{project.name}: only guards, actions and invariants can be edited in a project's "
            "files, and this model differs in more than that"
        )
    changes: list[Change] = []
    for old, new in zip(project.machines, edited.machines, strict=True):
        changes += _differences(old, None, "invariant", old.invariants, new.invariants)
        for index, (before, after) in enumerate(zip(old.events, new.events, strict=True)):
            changes += _differences(old, index, "guard", before.guards, after.guards)
            changes += _differences(old, index, "action", before.actions, after.actions)
    return changes


def _differences(
    machine: Machine,
    event: int | None,
    kind: Kind,
    old: tuple[Clause, ...],
    new: tuple[Clause, ...],
) -> Iterator[Change]:
    if old == new:
        return
    for tag, start, stop, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if tag != "equal":
            yield Change(machine, event, kind, old, start, stop, new[first:last])


def _frame(project: Project) -> object:
    machines = [
        replace(m, invariants=(), events=tuple(replace(e, guards=(), actions=()) for e in m.events))
        for m in project.machines
    ]
    return project.contexts, machines
