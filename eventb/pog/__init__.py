"""Proof obligation generation."""

from eventb.pog.generate import all_obligations, obligations
from eventb.pog.hypotheses import axioms_of, invariants_of
from eventb.pog.obligation import Kind, Obligation
from eventb.sequents import Assumptions, Sequent

__all__ = [
    "Assumptions",
    "Kind",
    "Obligation",
    "Sequent",
    "all_obligations",
    "axioms_of",
    "invariants_of",
    "obligations",
]
