"""What an edited project adds to, removes from and rewrites in the project that was read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from eventb.formats.errors import WriteError
from eventb.model import (
    Clause,
    Component,
    ElementKind,
    Machine,
    Owner,
    Project,
    elements_of,
    kinds_in,
    owners_in,
    with_elements,
)


@dataclass(frozen=True, slots=True)
class Hunk:
    """In one list of elements, `old[start:stop]` gives way to `added`."""

    component: Component
    event: int | None
    """By position, since a faulty machine may use a label twice."""
    kind: ElementKind
    old: tuple[Clause, ...]
    start: int
    stop: int
    added: tuple[Clause, ...]

    @property
    def removed(self) -> tuple[Clause, ...]:
        return self.old[self.start : self.stop]

    @property
    def rewrites(self) -> bool:
        """Whether one clause gives way to a new version of itself, to be written in its place."""
        return len(self.removed) == len(self.added) == 1 and _is_version(*self.removed, *self.added)


def hunks_between(project: Project, edited: Project) -> list[Hunk]:
    """The differences, in the order of the model. Raises if no edit could make one."""
    if _frame(project) != _frame(edited):
        raise WriteError(
            f"{project.name}: this model differs from the project's files in more than an edit "
            "can change, such as in its events, its sets or what it sees"
        )
    hunks: list[Hunk] = []
    for old, new in zip(project.components, edited.components, strict=True):
        for number, (was, now) in enumerate(zip(owners_in(old), owners_in(new), strict=True)):
            for kind in kinds_in(was):
                elements = elements_of(was, kind)
                hunks += (
                    Hunk(old, number - 1 if number else None, kind, elements, *difference)
                    for difference in _differences(elements, elements_of(now, kind))
                )
    return hunks


def _differences(
    old: tuple[Clause, ...], new: tuple[Clause, ...]
) -> Iterator[tuple[int, int, tuple[Clause, ...]]]:
    """Each stretch of `old` that changes, with what takes its place. A rewrite is one by itself."""
    opcodes = SequenceMatcher(None, old, new, False).get_opcodes() if old != new else []
    for _, start, stop, first, last in (each for each in opcodes if each[0] != "equal"):
        for index in range(start, stop):
            heir = next((i for i in range(first, last) if _is_version(old[index], new[i])), None)
            if heir is not None:
                if start < index or first < heir:
                    yield start, index, new[first:heir]
                yield index, index + 1, (new[heir],)
                start, first = index + 1, heir + 1
        if start < stop or first < last:
            yield start, stop, new[first:last]


def _is_version(old: Clause, new: Clause) -> bool:
    shared = old.label == new.label or old.text == new.text or "" != old.comment == new.comment
    return shared and old.origin is not None


def _frame(project: Project) -> list[Owner]:
    """The components and events, emptied of all that an edit can change."""
    frame = []
    for owner in (owner for each in project.components for owner in owners_in(each)):
        bare = replace(owner, events=()) if isinstance(owner, Machine) else owner
        for kind in kinds_in(owner):
            bare = with_elements(bare, kind, ())
        frame.append(bare)
    return frame
