"""The kinds of element that an edit can address: the one table that edits and editors read."""

from dataclasses import dataclass, replace
from typing import Any, Literal, assert_never

from eventb.model.components import Clause, Context, Declaration, Event, Machine

Owner = Context | Machine | Event

ElementKind = Literal[
    "guard",
    "action",
    "invariant",
    "axiom",
    "theorem",
    "witness",
    "variant",
    "variable",
    "constant",
    "parameter",
    "refines",
    "extends",
]

DEFAULT_VARIANT_LABEL = "vrn"


@dataclass(frozen=True, slots=True)
class Slot:
    """Where the elements of one kind are kept, and what they are."""

    owner: type[Owner]
    field: str
    form: Literal["predicate", "expression", "assignment", "declaration", "link", "flag"]
    prefix: str | None = None
    """The stem of a new label. With none, the label is the name that the element is about."""
    is_fact: bool = False
    """The clauses after it may assume it. So its place matters, and it may be a theorem."""

    @property
    def has_formula(self) -> bool:
        return self.form in ("predicate", "expression", "assignment")


SLOTS: dict[ElementKind, Slot] = {
    "constant": Slot(Context, "constants", "declaration"),
    "axiom": Slot(Context, "axioms", "predicate", "axm", is_fact=True),
    "variable": Slot(Machine, "variables", "declaration"),
    "invariant": Slot(Machine, "invariants", "predicate", "inv", is_fact=True),
    "variant": Slot(Machine, "variants", "expression", DEFAULT_VARIANT_LABEL),
    "extends": Slot(Event, "extended", "flag"),
    "refines": Slot(Event, "refines", "link"),
    "parameter": Slot(Event, "parameters", "declaration"),
    "guard": Slot(Event, "guards", "predicate", "grd", is_fact=True),
    "witness": Slot(Event, "witnesses", "predicate"),
    "action": Slot(Event, "actions", "assignment", "act"),
}
"""In the order of a model's text. `theorem` has no row: it is a mark on its owner's facts."""


def kinds_in(owner: Owner) -> list[ElementKind]:
    return [kind for kind, slot in SLOTS.items() if isinstance(owner, slot.owner)]


def fact_kind(owner: Owner) -> ElementKind:
    """The kind of clause that may be a theorem here: axiom, invariant or guard."""
    return next(kind for kind in kinds_in(owner) if SLOTS[kind].is_fact)


def elements_of(owner: Owner, kind: ElementKind) -> tuple[Clause, ...]:
    """The owner's elements of one kind. One with no formula is given as a label with no text."""
    if kind == "theorem":
        return tuple(each for each in elements_of(owner, fact_kind(owner)) if each.theorem)
    slot = SLOTS[kind]
    held = getattr(owner, slot.field)
    match slot.form:
        case "predicate" | "expression" | "assignment":
            return tuple(held)
        case "declaration":
            return tuple(Clause(each.name, "", comment=each.comment) for each in held)
        case "link":
            return tuple(Clause(name, "") for name in held)
        case "flag":
            assert isinstance(owner, Event)
            return (Clause(next(iter(owner.refined), ""), ""),) if held else ()
        case _:
            assert_never(slot.form)


def with_elements(owner: Owner, kind: ElementKind, elements: tuple[Clause, ...]) -> Owner:
    """The owner with these in place of what `elements_of` gives, for a kind that has a row."""
    slot = SLOTS[kind]
    held: Any
    match slot.form:
        case "predicate" | "expression" | "assignment":
            held = elements
        case "declaration":
            held = tuple(Declaration(each.label, each.comment) for each in elements)
        case "link":
            held = tuple(each.label for each in elements)
        case "flag":
            held = bool(elements)
        case _:
            assert_never(slot.form)
    return replace(owner, **{slot.field: held})


def clauses_in(owner: Owner) -> list[tuple[ElementKind, Clause]]:
    """The owner's own elements that have a formula, each with its kind."""
    kinds = (kind for kind in kinds_in(owner) if SLOTS[kind].has_formula)
    return [(kind, clause) for kind in kinds for clause in elements_of(owner, kind)]
