"""Sequents written as `hypothesis ;; hypothesis ⊢ goal`."""

import math

from benchmarks.random_theorems import sequent
from eventb.prover.tactics import portfolio
from eventb.prover.tactics.hypothesis_index import HypothesisIndex
from eventb.prover.tactics.proofs import ProofSearch

__all__ = ["attempts_that_prove", "sequent"]

ALL_ATTEMPTS = (
    portfolio.OPENING,
    portfolio.OPENING_WITH_ALL,
    *portfolio.QUICK,
    *portfolio.STEADY,
    *portfolio.THOROUGH,
)


def attempts_that_prove(solvers, claim, resources=15_000):
    """Each attempt on its own, and with no counterexample search to stand in front of it."""
    index = HypothesisIndex(None, claim.shared.all())
    cheap = [each._replace(resources=resources) for each in ALL_ATTEMPTS]
    return [
        attempt
        for attempt in cheap
        if ProofSearch(solvers, index, claim.local, claim.goal, math.inf).advance([attempt])
    ]
