"""Predicates about all sets, shown for an arbitrary one: by induction if it holds integers."""

from __future__ import annotations

from contextlib import closing

from eventb.formula import (
    INT,
    Binder,
    Formula,
    Op,
    PowerType,
    ProductType,
    ScalarType,
    Type,
    forall,
    holds_sets,
)
from eventb.refuter.encoding.meanings import OPERANDS, meaning
from eventb.refuter.encoding.symbolic import ImplicitSet, Space, Symbolic, sort_of
from eventb.refuter.encoding.terms import Compound, Term, Unencodable, all_of, both, negate, render
from eventb.refuter.encoding.unknowns import Known, encoder_over
from eventb.refuter.solver import Limits, Solver
from eventb.smt import Satisfiability

_INTEGERS = PowerType(INT)
_WELL_ORDERED = (
    "(∃n·n≥b ∧ n∉a) ⇒ (∃m·m≥b ∧ m∉a ∧ (m>b ⇒ m−1∈a) ∧ (∀k·b≤k ∧ k<m ⇒ k∈a))",
    "(∃n·n≥b ∧ n∈a) ⇒ (∃m·m≥b ∧ m∈a ∧ (m>b ⇒ m−1∉a) ∧ (∀k·b≤k ∧ k<m ⇒ k∉a))",
)
"""The integers from `b` on are well ordered: said of the complement of the set `a`, and of `a`."""
_BASES = (0, 1)
_RESOURCES = 60_000
"""Such a proof is short, and most predicates that are tried have none."""


def holds_by_induction(predicate: Formula, used: tuple[Known, ...], limits: Limits) -> bool:
    """Whether the solver proves `∀s·P` for an arbitrary set `s`, given that ℕ is well ordered."""
    if not isinstance(predicate, Binder) or predicate.op is not Op.FORALL:
        return False
    elements = {
        name.name: name.type.element
        for name in predicate.names
        if isinstance(name.type, PowerType) and not holds_sets(name.type.element)
    }
    if not elements:
        return False
    encoder = encoder_over(used, 0, limits.work)
    body = forall((x for x in predicate.names if x.name not in elements), predicate.predicate)
    symbols = {key: f"member{index}" for index, key in enumerate(elements)}
    scope = {key: _arbitrary(encoder.space, symbols[key], elements[key]) for key in elements}
    a, b = OPERANDS
    try:
        laws = [
            encoder.encode(meaning(law, None, _INTEGERS, INT), {a: scope[key], b: base})
            for key, element in elements.items()
            if element == INT
            for law in _WELL_ORDERED
            for base in _BASES
        ]
        denial = render(all_of([*laws, negate(encoder.encode(body, scope))]))
    except Unencodable:
        return False
    with closing(Solver(limits)) as solver:
        solver.configure({"rlimit": _RESOURCES})
        for key, symbol in symbols.items():
            solver.add(f"(declare-fun {symbol} ({' '.join(_sorts(elements[key]))}) Bool)")
        solver.add(f"(assert {denial})")
        return solver.check() is Satisfiability.UNSAT


def _arbitrary(space: Space, symbol: str, element: Type) -> ImplicitSet:
    def test(value: Symbolic) -> Term:
        return both(space.universe(element).contains(value), Compound(symbol, _terms(value)))

    return ImplicitSet(space, element, test)


def _terms(value: Symbolic) -> tuple[Term, ...]:
    return _terms(value[0]) + _terms(value[1]) if isinstance(value, tuple) else (value,)


def _sorts(type_: Type) -> list[str]:
    if isinstance(type_, ProductType):
        return _sorts(type_.left) + _sorts(type_.right)
    assert isinstance(type_, ScalarType)
    return [sort_of(type_)]
