"""A fault put into a model: one element deleted, or one clause rewritten."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from eventb.model import (
    Clause,
    ElementKind,
    Machine,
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
    """For a declaration, its name; for `refines` and `extends`, the abstract event."""
    position: int
    """Its place among the elements of its kind, in the original."""
    original: str
    """Empty for an element with no formula."""
    mutated: str | None = None
    """None if the element was deleted."""
    in_abstract: bool = False
    """The original clause also stands in the abstract event, where a repair can copy it from."""
    theorem: bool = False
    """The original clause is a theorem."""
    marked: bool = False
    """The clause was marked as a theorem."""
    mutated_label: str | None = None

    @property
    def result(self) -> str:
        """What the clause became, with its mark or label if that is what changed."""
        label = self.mutated_label and f"@{self.mutated_label}"
        return " ".join(filter(None, ["theorem" if self.marked else None, label, self.mutated]))

    def __str__(self) -> str:
        place = self.label if self.event is None else f"{self.event}/{self.label}"
        if self.mutated is None:
            return f"{place}: deleted {self.original or self.kind}"
        return f"{place}: {self.original} became {self.result}"


def surroundings(project: Project, name: str) -> Project:
    """The part of the project in which a fault of this component is judged.

    For a machine, that is what it depends on. A context also has all that depends on it.
    """
    if isinstance(project.component(name), Machine):
        return project.up_to(name)
    parts = [{each.name for each in project.up_to(c.name).components} for c in project.components]
    kept = {each for part in parts if name in part for each in part}
    return replace(
        project,
        contexts=tuple(context for context in project.contexts if context.name in kept),
        machines=tuple(machine for machine in project.machines if machine.name in kept),
    )


def apply_changes(project: Project, name: str, changes: Sequence[Change]) -> Project:
    """The mutant: the changed component in its surroundings, and nothing else."""

    def apply(clauses: list[Clause], change: Change) -> None:
        if change.mutated is None:
            del clauses[change.position]
        else:
            label = change.mutated_label or change.label
            clauses[change.position] = replace(
                clauses[change.position], label=label, text=change.mutated, theorem=change.marked
            )

    last_first = sorted(changes, key=lambda change: -change.position)
    return _rewritten(surroundings(project, name), name, last_first, apply)


def undo_changes(mutant: Project, name: str, changes: Sequence[Change]) -> Project:
    """The original again, but for the comments of deleted elements."""

    def undo(clauses: list[Clause], change: Change) -> None:
        original = Clause(change.label, change.original, change.theorem)
        if change.mutated is None:
            clauses.insert(change.position, original)
        else:
            now = clauses[change.position]
            clauses[change.position] = replace(
                now, label=original.label, text=original.text, theorem=original.theorem
            )

    return _rewritten(mutant, name, sorted(changes, key=lambda change: change.position), undo)


def _rewritten(
    project: Project,
    name: str,
    changes: Sequence[Change],
    rewrite: Callable[[list[Clause], Change], None],
) -> Project:
    component = find_component(project, name)
    for change in changes:
        clauses = list(clauses_of(component, change.event, change.kind))
        rewrite(clauses, change)
        component = with_clauses(component, change.event, change.kind, tuple(clauses))
    return project.with_component(component)
