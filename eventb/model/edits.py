"""The changes that a repair may make: adding, removing or replacing one element."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

from eventb.errors import EventBError
from eventb.formula import to_unicode
from eventb.model.components import Clause, Component, Context, Event, Machine, Project
from eventb.model.kinds import (
    DEFAULT_VARIANT_LABEL,
    SLOTS,
    ElementKind,
    Owner,
    clauses_in,
    elements_of,
    fact_kind,
    kinds_in,
    with_elements,
)


class EditError(EventBError):
    """The edit does not fit the model."""


@dataclass(frozen=True, slots=True)
class Edit:
    """One element added or removed. For the kind `theorem`, it is the mark on a clause."""

    op: Literal["add", "remove"]
    kind: ElementKind
    machine: str
    """The component, which may be a context."""
    event: str | None
    label: str
    """For a declaration, its name; for `refines` and `extends`, the abstract event."""
    text: str
    """Empty for an element with no formula."""
    before: str | None = None
    """The label of the element that an added one precedes. With none, it comes last."""
    theorem: bool = False
    comment: str = ""
    """With `theorem`, what an added clause takes over from the one that it replaces."""

    @property
    def place(self) -> str:
        return self.machine if self.event is None else f"{self.machine}/{self.event}"

    @property
    def noun(self) -> str:
        """The kind in words. To add a theorem is not to add an axiom."""
        return "theorem" if self.theorem and self.op == "add" else self.kind

    @property
    def quoted(self) -> str:
        """The element on one line: `@grd1 n < cap`, or a name."""
        return f"@{self.label} {' '.join(self.text.split())}" if self.text else self.label

    @property
    def gist(self) -> tuple[str | None, ...]:
        """What it does, apart from an added clause's place, spacing and numbered label."""
        numbered = self.op == "add" and self.kind != "theorem" and SLOTS[self.kind].prefix
        text = "".join(to_unicode(self.text).split())
        label = self.label if not numbered else "theorem" if self.theorem else ""
        return self.op, self.kind, self.machine, self.event, label, text

    @property
    def adds_fact(self) -> bool:
        """Whether it adds an axiom, an invariant or a guard."""
        return self.op == "add" and self.kind != "theorem" and SLOTS[self.kind].is_fact

    def __str__(self) -> str:
        preposition = "to" if self.op == "add" else "from"
        return f"{self.op} {self.noun} {self.quoted} {preposition} {self.place}"


def gist_of(edits: Iterable[Edit]) -> frozenset[tuple[str | None, ...]]:
    """Equal for two repairs that do the same, in whatever order."""
    return frozenset(edit.gist for edit in edits)


def apply_edits(project: Project, edits: Iterable[Edit]) -> Project:
    """The project after the edits, in their order. Raises `EditError` if one does not fit."""
    gap = 0
    for edit in edits:
        component = find_component(project, edit.machine)
        owner = find_owner(component, edit.event, edit.kind)
        if edit.kind == "theorem":
            kind, elements = fact_kind(owner), _marked(owner, edit)
        else:
            kind, elements = edit.kind, _spliced(owner, edit, gap)
        gap = _index(elements_of(owner, kind), edit) if edit.op == "remove" else 0
        project = project.with_component(with_clauses(component, edit.event, kind, elements))
    return project


def _spliced(owner: Owner, edit: Edit, gap: int) -> tuple[Clause, ...]:
    """The edited list. `gap` is where the last edit removed an element, if labels leave a doubt."""
    elements = elements_of(owner, edit.kind)
    if edit.op == "remove":
        index = _index(elements, edit)
        return elements[:index] + elements[index + 1 :]
    slot = SLOTS[edit.kind]
    if (edit.text and not slot.has_formula) or (edit.theorem and not slot.is_fact):
        raise EditError(f"can't {edit}: no {edit.kind} has that form")
    if edit.kind == "extends" and isinstance(owner, Event) and edit.label not in owner.refined:
        raise EditError(f"can't {edit}: the event must refine {edit.label} first")
    places = [index for index, each in enumerate(elements) if each.label == edit.before]
    index = gap if gap in places else next(iter(places), len(elements))
    added = Clause(edit.label, edit.text, edit.theorem, edit.comment)
    return (*elements[:index], added, *elements[index:])


def _marked(owner: Owner, edit: Edit) -> tuple[Clause, ...]:
    facts = elements_of(owner, fact_kind(owner))
    index = _index(facts, edit)
    if facts[index].theorem == (edit.op == "add"):
        raise EditError(f"can't {edit}: it is {'one already' if edit.op == 'add' else 'none'}")
    return (*facts[:index], replace(facts[index], theorem=edit.op == "add"), *facts[index + 1 :])


def _index(elements: tuple[Clause, ...], edit: Edit) -> int:
    """The position of the element that an edit names. Of two with one label, the text tells."""
    named = [index for index, each in enumerate(elements) if each.label == edit.label]
    if not named:
        raise EditError(f"can't {edit}: there is no such element")
    return max((index for index in named if elements[index].text == edit.text), default=named[0])


def removal(
    project: Project, name: str, event: str | None, label: str, kind: ElementKind | None = None
) -> Edit:
    """The edit that removes an element. With no `kind`, it is a clause whose label is its own."""
    component = find_component(project, name)
    owner = find_owner(component, event, kind)
    kinds = [kind] if kind else [each for each in kinds_in(owner) if SLOTS[each].prefix]
    present = [(each, element) for each in kinds for element in elements_of(owner, each)]
    for each, element in present:
        if element.label == label:
            return Edit("remove", each, name, event, label, element.text)
    place = name if event is None else f"{name}/{event}"
    for above, inherited in _extended_events(project, component, event):
        if any(clause.label == label for clause in inherited.guards + inherited.actions):
            raise EditError(
                f"{place} inherits @{label} from {above.name}/{inherited.label}, "
                "and it can only be removed there"
            )
    labels = ", ".join(element.label for _, element in present) or "none"
    raise EditError(f"{place} has no {' or '.join(kinds)} labelled '{label}'; it has: {labels}")


def replacement(
    project: Project, gone: Edit, *, text: str | None = None, label: str | None = None
) -> tuple[Edit, Edit]:
    """The removal `gone`, and the addition that takes over its place, theorem mark and comment.

    The text and the label stay as they were unless they are given.
    """
    elements = clauses_of(find_component(project, gone.machine), gone.event, gone.kind)
    index = _index(elements, gone)
    old = elements[index]
    return gone, replace(
        gone,
        op="add",
        label=label or old.label,
        text=old.text if text is None else text,
        before=next((each.label for each in elements[index + 1 :]), None),
        theorem=old.theorem,
        comment=old.comment,
    )


def net_edits(edits: Iterable[Edit]) -> tuple[Edit, ...]:
    """The edits, less each addition that a later one removes, that removal and marks between."""
    kept: list[Edit] = []
    for edit in edits:
        element = edit.machine, edit.event, edit.label
        same = [i for i, e in enumerate(kept) if (e.machine, e.event, e.label) == element]
        added = [i for i in same if (kept[i].op, kept[i].kind) == ("add", edit.kind)]
        if edit.op == "remove" and added:
            marks = [i for i in same if i > added[-1] and kept[i].kind == "theorem"]
            kept = [each for i, each in enumerate(kept) if i not in (added[-1], *marks)]
        else:
            kept.append(edit)
    return tuple(kept)


def free_label(
    project: Project, kind: ElementKind, name: str, event: str | None, wanted: str | None = None
) -> str:
    """`wanted` if it is free or must be a name, as for a witness; else a free numbered label."""
    prefix = None if kind == "theorem" else SLOTS[kind].prefix
    if prefix is None:
        if not wanted:
            raise EditError(f"a new {kind} needs a name")
        return wanted
    component = find_component(project, name)
    owner = find_owner(component, event, kind)
    family: list[Owner] = [owner]
    if isinstance(owner, Event):
        family += _extending_events(project, name, owner)
        family += [above for _, above in _extended_events(project, component, event)]
    taken = {clause.label for each in family for _, clause in clauses_in(each)}
    taken.update(each.label for each in (owner.events if isinstance(owner, Machine) else ()))
    wanted = wanted or (DEFAULT_VARIANT_LABEL if kind == "variant" else None)
    if wanted and wanted not in taken:
        return wanted
    return next(label for n in count(1) if (label := f"{prefix}{n}") not in taken)


def lemma_label(project: Project, name: str, event: str | None) -> str:
    """The first of `thm1`, `thm2`… that is free."""
    kind = fact_kind(find_owner(find_component(project, name), event))
    labels = (f"thm{number}" for number in count(1))
    return next(each for each in labels if free_label(project, kind, name, event, each) == each)


def lemmas_in(edits: Sequence[Edit]) -> list[Edit]:
    """The edits that add a theorem, and not in the place of another clause."""
    replaced = {(edit.place, edit.kind) for edit in edits if edit.op == "remove"}
    return [e for e in edits if e.adds_fact and e.theorem and (e.place, e.kind) not in replaced]


def find_component(project: Project, name: str) -> Component:
    try:
        return project.component(name)
    except KeyError:
        names = ", ".join(each.name for each in project.components) or "none"
        raise EditError(f"{project.name} has no component '{name}'; it has: {names}") from None


def find_machine(project: Project, name: str) -> Machine:
    try:
        return project.machine(name)
    except KeyError:
        names = ", ".join(machine.name for machine in project.machines) or "none"
        raise EditError(f"{project.name} has no machine '{name}'; it has: {names}") from None


def find_owner(component: Component, event: str | None, kind: ElementKind | None = None) -> Owner:
    """The component or its event. Raises `EditError` unless it can hold that kind of element."""
    events = () if isinstance(component, Context) else component.events
    owner = component if event is None else next((e for e in events if e.label == event), None)
    if owner is None:
        labels = ", ".join(each.label for each in events) or "none"
        raise EditError(f"{component.name} has no event '{event}'; it has: {labels}")
    if kind is not None and kind != "theorem" and not isinstance(owner, SLOTS[kind].owner):
        home = SLOTS[kind].owner.__name__.lower()
        raise EditError(f"{event or component.name} is no {home}, so it holds no {kind}")
    return owner


def clauses_of(component: Component, event: str | None, kind: ElementKind) -> tuple[Clause, ...]:
    """The elements of one kind in a component or its event, as `elements_of` gives them."""
    return elements_of(find_owner(component, event, kind), kind)


def with_clauses(
    component: Component, event: str | None, kind: ElementKind, elements: tuple[Clause, ...]
) -> Component:
    """The component with these in place of what `clauses_of` gives."""
    old = find_owner(component, event, kind)
    new = with_elements(old, kind, elements)
    if not isinstance(new, Event):
        return new
    assert isinstance(component, Machine)
    return replace(component, events=tuple(new if e is old else e for e in component.events))


def _extended_events(
    project: Project, machine: Component, label: str | None
) -> list[tuple[Machine, Event]]:
    """The events whose clauses this one inherits, nearest first."""
    if label is None or isinstance(machine, Context):
        return []
    found = []
    event = machine.event(label)
    while event and event.extended and machine.refines and event.refined:
        machine = project.machine(machine.refines)
        event = machine.event(event.refined[0])
        if event:
            found.append((machine, event))
    return found


def _extending_events(project: Project, machine: str, event: Event) -> list[Event]:
    return [
        found
        for below in project.machines
        if below.refines == machine
        for heir in below.events
        if heir.extended and event.label in heir.refined
        for found in (heir, *_extending_events(project, below.name, heir))
    ]
