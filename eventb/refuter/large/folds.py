"""Closures and sums, which Event-B lacks and so models define by axioms about all relations."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from eventb.evaluator import State, Value, evaluate
from eventb.evaluator.computed import Computed, sum_of_values, transitive_closure
from eventb.formula import (
    INT,
    Apply,
    Binder,
    Formula,
    GivenType,
    Name,
    Op,
    PowerType,
    ProductType,
    free_names,
    holds_sets,
    make,
    substitute,
    transformed,
    type_set,
    typed_expression,
    typed_predicate,
    walk,
)
from eventb.refuter.encoding.unknowns import names_in
from eventb.refuter.large.definitions import Definition
from eventb.refuter.scopes.templates import HELPER


class Fold(NamedTuple):
    """A function `F` on a set `D` of relations whose sources are of the type `S`."""

    compute: Callable[[Value], Value]
    stand_in: str
    """Its value at a small relation `r`. For a sum, `a`, `b` and `c` are the sources."""
    laws: tuple[str, ...]
    """The tests evaluate them."""


CLOSURE = Fold(
    transitive_closure,
    "r∪(r;r)∪(r;r;r)",
    (
        "∀q·q∈D ⇒ q⊆F(q) ∧ F(q);q⊆F(q) ∧ q;F(q)⊆F(q) ∧ F(q);F(q)⊆F(q)",
        "∀q·q∈D ⇒ F(q)⊆q∪(F(q);q) ∧ F(q)⊆q∪(q;F(q))",
        "∀q,t·q∈D ∧ q⊆t ∧ t;q⊆t ⇒ F(q)⊆t",
        "∀q,t·q∈D ∧ q⊆t ∧ q;t⊆t ⇒ F(q)⊆t",
        "∀q,t·q∈D ∧ q⊆t ∧ t;t⊆t ⇒ F(q)⊆t",
    ),
)
_IS_FINITE = "g∈D ∧ g∈S⇸ℤ ∧ (finite(S) ∨ finite(g) ∨ finite(dom(g)))"
SUM = Fold(
    sum_of_values,
    "+".join(f"max(r[{s}]∪{{0}})+min(r[{s}]∪{{0}})" for s in ("{a}", "{b}∖{a}", "{c}∖{a,b}")),
    (
        "∀g·g∈D ∧ ran(g)⊆{0} ⇒ F(g)=0",
        "∀g·g∈D ∧ ran(g)⊆ℕ ⇒ F(g)≥0",
        "∀x,v·{x↦v}∈D ⇒ F({x↦v})=v",
        f"∀g,x·{_IS_FINITE} ∧ x∈dom(g) ∧ {{x}}⩤g∈D ⇒ F(g)=g(x)+F({{x}}⩤g)",
        f"∀g,x,v·{_IS_FINITE} ∧ x∉dom(g) ∧ g∪{{x↦v}}∈D ⇒ F(g∪{{x↦v}})=F(g)+v",
        f"∀g,x,v·{_IS_FINITE} ∧ x∈dom(g) ∧ g<+{{x↦v}}∈D ⇒ F(g<+{{x↦v}})=F(g)−g(x)+v",
    ),
)


def folds(name: Name, arrow: Apply, wanted: Sequence[Formula]) -> Definition | None:
    """The closure or the sum, if the function has its type, and axioms about all relations."""
    source, target = arrow.args
    match source.type, target.type:
        case PowerType(PowerType(ProductType(left, right)) as relation), PowerType(result):
            is_closure = left == right and result == relation
            fold = CLOSURE if is_closure else SUM if right == result == INT else None
        case _:
            return None
    axioms = [c for c in wanted if name.name in free_names(c) and _is_second_order(c)]
    if fold is None or not axioms:
        return None
    declared, everything = make(Op.IN, name, arrow), type_set(left)
    values: dict[str, Formula] = {"F": name, "D": source, "S": everything}
    values |= {key: Name(f"{name.name}{HELPER}{key}", left) for key in "abc"}
    types = {"r": relation} | {key: value.type for key, value in values.items() if value.type}
    stand_in = typed_expression(fold.stand_in, types)

    def inlined(node: Formula) -> Formula:
        match node:
            case Apply(Op.CALL, (called, argument)) if called == name:
                return substitute(stand_in, {**values, "r": argument})
        return node

    def sketch(conjuncts: Sequence[Formula]) -> list[Formula]:
        kept = (transformed(each, inlined) for each in conjuncts if each not in axioms)
        sketched = [each for each in kept if name.name not in free_names(each)]
        if fold is SUM and isinstance(left, GivenType):
            sketched[:0] = [make(Op.EQ, everything, make(Op.SET, *(values[k] for k in "abc")))]
        return sketched

    def facts(state: State) -> list[Formula]:
        total = make(Op.IN, name, make(Op.TOTAL_FUNCTIONS, source, type_set(result)))
        finite = [make(Op.FINITE, everything)] * isinstance(evaluate(everything, state), frozenset)
        laws = (substitute(typed_predicate(law, types), values) for law in fold.laws)
        return [total, *finite, *laws]

    def value(state: State) -> Value:
        return Computed(evaluate(source, state), fold.compute)

    return Definition(name, names_in(arrow), [declared, *axioms], sketch, value, (), facts)


def _is_second_order(conjunct: Formula) -> bool:
    binders = (node for node in walk(conjunct) if isinstance(node, Binder) and node.op is Op.FORALL)
    return any(holds_sets(name.type) for binder in binders for name in binder.names)
