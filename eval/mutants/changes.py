"""A fault put into a model: one clause deleted or rewritten."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from eventb.model import (
    Clause,
    ElementKind,
    Project,
    clauses_of,
    find_component,
    with_clauses,
)


@dataclass(frozen=True, kw_only=True)
class Change:
    kind: ElementKind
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
    machine = find_component(project, name)
    for change in changes:
        clauses = list(clauses_of(machine, change.event, change.kind))
        rewrite(clauses, change)
        machine = with_clauses(machine, change.event, change.kind, tuple(clauses))
    return project.with_component(machine)
