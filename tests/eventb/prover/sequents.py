"""Sequents written as `hypothesis ;; hypothesis ⊢ goal`."""

import math

from eventb.formula import GivenType, PowerType, parse_predicate, typecheck
from eventb.pog import Assumptions, Sequent
from eventb.prover.tactics import portfolio
from eventb.prover.tactics.hypothesis_index import HypothesisIndex
from eventb.prover.tactics.proofs import ProofSearch

ALL_ATTEMPTS = (
    portfolio.OPENING,
    portfolio.OPENING_WITH_ALL,
    *portfolio.QUICK,
    *portfolio.STEADY,
    *portfolio.THOROUGH,
)


def sequent(text, carriers=("S", "T")):
    """Hypotheses after `::` are local, as guards are."""
    env = {name: PowerType(GivenType(name)) for name in carriers}

    def typed(group):
        formulas = []
        for each in filter(str.strip, group.split(";;")):
            formula, inferred = typecheck(parse_predicate(each), env)
            env.update(inferred)
            formulas.append(formula)
        return tuple(formulas)

    hypotheses, goal = text.split("⊢")
    shared, _, local = hypotheses.partition("::")
    return Sequent(Assumptions(None, typed(shared)), typed(local), *typed(goal))


def attempts_that_prove(solvers, claim, resources=15_000):
    """Each attempt on its own, and with no counterexample search to stand in front of it."""
    index = HypothesisIndex(None, claim.shared.all())
    cheap = [each._replace(resources=resources) for each in ALL_ATTEMPTS]
    return [
        attempt
        for attempt in cheap
        if ProofSearch(solvers, index, claim.local, claim.goal, math.inf).advance([attempt])
    ]
