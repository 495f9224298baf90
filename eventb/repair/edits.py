"""The only changes that a repair may make: adding or removing a guard, action or invariant."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

from eventb.errors import EventBError
from eventb.model import INITIALISATION, Clause, Event, Machine, Project

ClauseKind = Literal["guard", "action", "invariant"]

_LABEL_PREFIX: dict[ClauseKind, str] = {"guard": "grd", "action": "act", "invariant": "inv"}


class EditError(EventBError):
    """The edit does not fit the model."""


@dataclass(frozen=True, slots=True)
class Edit:
    op: Literal["add", "remove"]
    kind: ClauseKind
    machine: str
    event: str | None
    label: str
    text: str
    before: str | None = None
    """The label of the clause that an added one precedes. With none, it comes last."""

    def __str__(self) -> str:
        place = self.machine if self.event is None else f"{self.machine}/{self.event}"
        preposition = "to" if self.op == "add" else "from"
        return f"{self.op} {self.kind} @{self.label} {self.text} {preposition} {place}"


def apply_edits(project: Project, edits: Iterable[Edit]) -> Project:
    for edit in edits:
        project = project.with_machine(_apply(find_machine(project, edit.machine), edit))
    return project


def removal(project: Project, machine: str, event: str | None, label: str) -> Edit:
    """The edit that removes a clause. `event` is None for an invariant."""
    owner = find_machine(project, machine)
    kinds: tuple[ClauseKind, ...] = ("invariant",) if event is None else ("guard", "action")
    present = [(kind, clause) for kind in kinds for clause in clauses_of(owner, event, kind)]
    for kind, clause in present:
        if clause.label == label:
            return Edit("remove", kind, machine, event, label, clause.text)
    for above, inherited in _extended_events(project, owner, event):
        if any(clause.label == label for clause in inherited.guards + inherited.actions):
            raise EditError(
                f"{machine}/{event} inherits @{label} from {above.name}/{inherited.label}, "
                "and it can only be removed there"
            )
    labels = ", ".join(clause.label for _, clause in present) or "none"
    place = machine if event is None else f"{machine}/{event}"
    raise EditError(f"{place} has no {' or '.join(kinds)} labelled '{label}'; it has: {labels}")


def free_label(
    project: Project, kind: ClauseKind, machine: str, event: str | None, wanted: str | None = None
) -> str:
    """`wanted` if it is free, else the first free numbered label."""
    owner = find_machine(project, machine)
    if event is None:
        taken = {clause.label for clause in owner.invariants + owner.variants}
        taken.update(each.label for each in owner.events)
    else:
        own = find_event(owner, event)
        family = [own, *_extending_events(project, owner, own)]
        family += [above for _, above in _extended_events(project, owner, event)]
        taken = {c.label for each in family for c in each.guards + each.witnesses + each.actions}
    if wanted and wanted not in taken:
        return wanted
    prefix = _LABEL_PREFIX[kind]
    return next(label for n in count(1) if (label := f"{prefix}{n}") not in taken)


def find_machine(project: Project, name: str) -> Machine:
    try:
        return project.machine(name)
    except KeyError:
        names = ", ".join(machine.name for machine in project.machines) or "none"
        raise EditError(f"{project.name} has no machine '{name}'; it has: {names}") from None


def find_event(machine: Machine, label: str | None) -> Event:
    event = None if label is None else machine.event(label)
    if event is None:
        labels = ", ".join(each.label for each in machine.events) or "none"
        raise EditError(f"{machine.name} has no event '{label}'; it has: {labels}")
    return event


def clauses_of(machine: Machine, event: str | None, kind: ClauseKind) -> tuple[Clause, ...]:
    if kind == "invariant":
        return machine.invariants
    owner = find_event(machine, event)
    return owner.guards if kind == "guard" else owner.actions


def _apply(machine: Machine, edit: Edit) -> Machine:
    clauses = list(clauses_of(machine, edit.event, edit.kind))
    labels = [clause.label for clause in clauses]
    if edit.op == "add":
        position = labels.index(edit.before) if edit.before in labels else len(labels)
        clauses.insert(position, Clause(edit.label, edit.text))
    elif edit.label in labels:
        # Of two clauses with one label, the text tells which is meant.
        exact = [i for i, c in enumerate(clauses) if (c.label, c.text) == (edit.label, edit.text)]
        del clauses[exact[-1] if exact else labels.index(edit.label)]
    else:
        raise EditError(f"can't {edit}: there is no such clause")
    if edit.kind == "invariant":
        return replace(machine, invariants=tuple(clauses))
    old = find_event(machine, edit.event)
    if edit.kind == "guard":
        new = replace(old, guards=tuple(clauses))
    else:
        new = replace(old, actions=tuple(clauses))
    return replace(machine, events=tuple(new if each is old else each for each in machine.events))


def _refined_labels(event: Event) -> tuple[str, ...]:
    return (INITIALISATION,) if event.label == INITIALISATION else event.refines


def _extended_events(
    project: Project, machine: Machine, label: str | None
) -> list[tuple[Machine, Event]]:
    """The events whose clauses this one inherits, nearest first."""
    found = []
    event = None if label is None else machine.event(label)
    while event and event.extended and machine.refines and _refined_labels(event):
        machine = project.machine(machine.refines)
        event = machine.event(_refined_labels(event)[0])
        if event:
            found.append((machine, event))
    return found


def _extending_events(project: Project, machine: Machine, event: Event) -> list[Event]:
    return [
        found
        for below in project.machines
        if below.refines == machine.name
        for heir in below.events
        if heir.extended and event.label in _refined_labels(heir)
        for found in (heir, *_extending_events(project, below, heir))
    ]
