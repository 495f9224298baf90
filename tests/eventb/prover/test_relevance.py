"""Proofs from the most relevant hypotheses alone."""

import math

import pytest

from eventb.formula import to_text
from eventb.prover.tactics.hypothesis_index import HypothesisIndex
from eventb.prover.tactics.portfolio import SLICED
from eventb.prover.tactics.proofs import ProofSearch
from eventb.prover.tactics.relevance import most_relevant
from tests.eventb.prover.sequents import sequent

NEEDED = ["top = 24", "D = 0‥top", "i ∈ 0‥15", "f ∈ D → ℕ"]
NOISE = [f"∀x·x ∈ ℕ ⇒ x + i ≥ n{k} + m{k}" for k in range(40)]


def with_noise(goal):
    return sequent(f"{' ;; '.join([*NEEDED, *NOISE, 'far = 3'])} ⊢ {goal}")


@pytest.mark.parametrize("ground", [False, True])
def test_the_declarations_behind_the_goal_come_before_what_only_shares_a_name(ground):
    given = with_noise("f(i) ≥ 0")
    chosen = most_relevant([given.goal], [], given.hypotheses, 12, ground=ground)
    assert set(given.hypotheses[: len(NEEDED)]) <= set(chosen)
    assert len(chosen) == (len(NEEDED) if ground else 12)
    assert not any("far" in to_text(each) for each in chosen)


@pytest.mark.parametrize(("goal", "holds"), [("i + 9 ∈ dom(f)", True), ("i + 10 ∈ dom(f)", False)])
def test_a_slice_proves_only_what_follows(solvers, goal, holds):
    given = with_noise(goal)
    index = HypothesisIndex(None, given.hypotheses)
    search = ProofSearch(solvers, index, (), given.goal, math.inf)
    assert search.advance(SLICED) is holds
