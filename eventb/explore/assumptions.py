"""What our own proofs may assume: axioms and invariants, but no theorem, which may be false."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from eventb.formula import Formula
from eventb.pog import Assumptions
from eventb.static import CheckedClause, CheckedContext, MachineState

_block = lru_cache(maxsize=64)(Assumptions)
"""Equal blocks are one, so that the prover keeps its work on them."""


def stated_axioms(contexts: Iterable[CheckedContext]) -> Assumptions:
    return _block(None, _stated(axiom for context in contexts for axiom in context.axioms))


def stated_invariants(state: MachineState) -> Assumptions:
    """The invariants of the machine and its abstractions, as a block after the axioms."""
    above = stated_above(state)
    return _block(above.parent, above.predicates + _stated(state.invariants))


def stated_above(state: MachineState) -> Assumptions:
    """The invariants of the machine's abstractions, as a block after the axioms."""
    clauses: list[CheckedClause] = []
    above = state.abstract
    while above is not None:
        clauses[:0] = above.invariants
        above = above.abstract
    return _block(stated_axioms(state.contexts), _stated(clauses))


def _stated(clauses: Iterable[CheckedClause]) -> tuple[Formula, ...]:
    return tuple(clause.formula for clause in clauses if not clause.theorem)
