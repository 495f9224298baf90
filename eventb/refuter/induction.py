"""Predicates about all sets of integers that hold by induction, which no solver tries unasked."""

from __future__ import annotations

from contextlib import closing

from eventb.formula import INT, Binder, Formula, Op, PowerType, forall
from eventb.refuter.encoding.meanings import OPERANDS, meaning
from eventb.refuter.encoding.symbolic import ImplicitSet
from eventb.refuter.encoding.terms import Compound, Unencodable, all_of, negate, render
from eventb.refuter.encoding.unknowns import Known, encoder_over
from eventb.refuter.solver import Limits, Solver
from eventb.smt import Answer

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
    inductive = next((name for name in predicate.names if name.type == _INTEGERS), None)
    if inductive is None:
        return False
    encoder = encoder_over(used, 0, limits.work)
    members = ImplicitSet(encoder.space, INT, lambda n: Compound("member", (n,)))
    body = forall((name for name in predicate.names if name != inductive), predicate.predicate)
    a, b = OPERANDS
    try:
        laws = [
            encoder.encode(meaning(law, None, _INTEGERS, INT), {a: members, b: base})
            for law in _WELL_ORDERED
            for base in _BASES
        ]
        denial = render(all_of([*laws, negate(encoder.encode(body, {inductive.name: members}))]))
    except Unencodable:
        return False
    with closing(Solver(limits)) as solver:
        solver.configure({"rlimit": _RESOURCES})
        solver.add(f"(declare-fun member (Int) Bool)(assert {denial})")
        return solver.check() is Answer.UNSAT
