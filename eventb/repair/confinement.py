"""What the user lets a repair change: some kinds of element only, and nothing that is kept."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from eventb.errors import EventBError
from eventb.model import Edit, ElementKind, Event, Problem, Project, owners_in
from eventb.model.kinds import elements_of, kinds_in
from eventb.static import Code
from eventb.static.report import did_you_mean

SYNTAX = "syntax"
KINDS: dict[str, tuple[ElementKind, ...]] = {
    "guards": ("guard",),
    "actions": ("action",),
    "invariants": ("invariant",),
    "axioms": ("axiom",),
    "witnesses": ("witness",),
    "variants": ("variant",),
    "declarations": ("variable", "constant", "parameter", "refines", "extends"),
    SYNTAX: (),
}
"""`syntax` allows a clause of any kind to be rewritten, if it can't be read as it stands."""
_UNREADABLE = (Code.SYNTAX, Code.TYPE, Code.UNDECLARED, Code.BAD_LABEL, Code.LABEL_CLASH)


@dataclass(frozen=True, slots=True)
class Confinement:
    only: tuple[str, ...] = ()
    """Names of `KINDS`; with none, every kind."""
    keep: tuple[str, ...] = ()

    @staticmethod
    def of(project: Project, only: Iterable[str] = (), keep: Iterable[str] = ()) -> Confinement:
        """Raises `EventBError` for an unknown kind or name. Kinds may have commas between."""
        kinds = [kind.strip() for each in only for kind in each.split(",")]
        for kind in kinds:
            if kind not in KINDS:
                hint = did_you_mean(kind, KINDS) or f"; the kinds are {', '.join(KINDS)}"
                raise EventBError(f"'{kind}' is no kind of edit{hint}")
        names = list(keep)
        known = dict.fromkeys(_names_in(project) if names else ())
        for name in names:
            if name not in known:
                hint = did_you_mean(name, known) or "; give a component, an event or event/label"
                raise EventBError(f"{project.name} has no '{name}' to keep{hint}")
        return Confinement(tuple(dict.fromkeys(kinds)), tuple(dict.fromkeys(names)))

    @property
    def rules(self) -> list[str]:
        """In words; empty if anything may change."""
        only = [f"only {', '.join(self.only)} may be edited"] if self.only else []
        return only + [f"{name} must stay as it is" for name in self.keep]

    def allows(
        self, kind: ElementKind, machine: str, event: str | None, label: str | None = None
    ) -> bool:
        """Whether such an element may be added; with `label`, whether that one may change."""
        return self._has_kind(kind) and self._keeper(machine, event, label) is None

    def refusal(self, project: Project, errors: Sequence[Problem], edits: Sequence[Edit]) -> str:
        """Why these edits to a project with these errors are forbidden; empty if they are not."""
        unreadable = {(e.component, e.element) for e in errors if e.code in _UNREADABLE}
        rewritten: Counter[str] = Counter()
        for edit in edits:
            is_new = edit.op == "add" and edit.kind != "theorem"
            kept = self._keeper(edit.machine, edit.event, None if is_new else edit.label)
            if kept is not None:
                return f"can't {edit}: {kept} must stay as it is"
            element = "/".join(filter(None, [edit.event, edit.label]))
            if (
                SYNTAX in self.only
                and edit.op == "remove"
                and (edit.machine, element) in unreadable
            ):
                rewritten[edit.place] += 1
            elif is_new and edit.text and rewritten[edit.place]:
                rewritten[edit.place] -= 1
            elif not self._has_kind(_kind_of(project, edit)):
                return f"can't {edit}: {self.rules[0]}"
        return ""

    def _has_kind(self, kind: ElementKind) -> bool:
        return not self.only or any(kind in KINDS[name] for name in self.only)

    def _keeper(self, machine: str, event: str | None, label: str | None) -> str | None:
        return next((name for name in _names(machine, event, label) if name in self.keep), None)


def _kind_of(project: Project, edit: Edit) -> ElementKind:
    """A theorem mark counts as the clause that bears it."""
    if edit.kind != "theorem":
        return edit.kind
    if edit.event is not None:
        return "guard"
    return "axiom" if any(each.name == edit.machine for each in project.contexts) else "invariant"


def _names(component: str, event: str | None, label: str | None) -> list[str]:
    """The names of an element and of what holds it, each with and without the component's."""
    parts = [part for part in (event, label) if part is not None]
    inner = ["/".join(parts[:count]) for count in range(1, len(parts) + 1)]
    return [component, *inner, *(f"{component}/{name}" for name in inner)]


def _names_in(project: Project) -> Iterator[str]:
    for component in project.components:
        for owner in owners_in(component):
            event = owner.label if isinstance(owner, Event) else None
            labels = [each.label for kind in kinds_in(owner) for each in elements_of(owner, kind)]
            for label in (None, *labels):
                yield from _names(component.name, event, label)
