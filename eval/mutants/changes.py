"""A fault put into a model: one clause deleted or rewritten."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from eventb.model import Clause, Project
from eventb.repair import ClauseKind
from eventb.repair.edits import clauses_of, find_event, find_machine


@dataclass(frozen=True, kw_only=True)
class Change:
    kind: ClauseKind
    event: str | None
    label: str
    position: int
    """Its place among the clauses of its kind, in the original."""
    original: str
    mutated: str | None = None
    """None if the clause was deleted."""
    in_abstract: bool = False
    """The original clause also stands in the abstract event, where a repair can copy it from."""

    def __str__(self) -> str:
        place = self.label if self.event is None else f"{self.event}/{self.label}"
        if self.mutated is None:
            return f"{place}: deleted {self.original}"
        return f"{place}: {self.original} became {self.mutated}"


def apply_changes(project: Project, machine: str, changes: Sequence[Change]) -> Project:
    """The mutant: the changed machine, its abstractions and its contexts, and nothing else."""

    def apply(clauses: list[Clause], change: Change) -> None:
        if change.mutated is None:
            del clauses[change.position]
        else:
            clauses[change.position] = replace(clauses[change.position], text=change.mutated)

    last_first = sorted(changes, key=lambda change: -change.position)
    return _rewritten(project.up_to(machine), machine, last_first, apply)


def undo_changes(mutant: Project, machine: str, changes: Sequence[Change]) -> Project:
    """The original again, but for the comments of deleted clauses."""

    def undo(clauses: list[Clause], change: Change) -> None:
        if change.mutated is None:
            clauses.insert(change.position, Clause(change.label, change.original))
        else:
            clauses[change.position] = replace(clauses[change.position], text=change.original)

    return _rewritten(mutant, machine, sorted(changes, key=lambda change: change.position), undo)


def _rewritten(
    project: Project,
    name: str,
    changes: Sequence[Change],
    rewrite: Callable[[list[Clause], Change], None],
) -> Project:
    machine = find_machine(project, name)
    for change in changes:
        clauses = list(clauses_of(machine, change.event, change.kind))
        rewrite(clauses, change)
        if change.kind == "invariant":
            machine = replace(machine, invariants=tuple(clauses))
            continue
        old = find_event(machine, change.event)
        if change.kind == "guard":
            new = replace(old, guards=tuple(clauses))
        else:
            new = replace(old, actions=tuple(clauses))
        machine = replace(machine, events=tuple(new if e is old else e for e in machine.events))
    return project.with_machine(machine)
