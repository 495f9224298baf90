"""What is said of a sequent that stays undecided."""

import time

import pytest

from eventb.prover.runtime.cache import decoded, encoded
from eventb.prover.tactics import steps
from eventb.prover.tactics.hypothesis_index import HypothesisIndex
from eventb.prover.tasks import Mode, Task
from tests.eventb.prover.sequents import sequent

CLAIM = "n>2 ;; far>0 ⊢ n>0 ∧ (∀x·x>n ⇒ x>9) ∧ n≠0"


def undecided(solvers, monkeypatch, slow=None):
    """The verdict of one real step, and of two that do nothing but, if `slow`, take long."""
    clock, skipped = time.monotonic, []
    monkeypatch.setattr(time, "monotonic", lambda: clock() + sum(skipped))
    real = {step.name: step for step in steps.STEPS}
    idle = [
        real[name]._replace(run=lambda _, name=name: skipped.append(99 * (name == slow)))
        for name in ("thorough proof", "large counterexample")
    ]
    monkeypatch.setattr(steps, "STEPS", (real["steady proof"], *idle))
    claim = sequent(CLAIM)
    task = Task(b"", claim.local, claim.goal, Mode.FULL, 60, False)
    return steps.decide(solvers, task, HypothesisIndex(None, claim.shared.all()), claim).verdict


def test_the_part_that_is_left_comes_with_what_bears_on_it(solvers, monkeypatch):
    verdict = undecided(solvers, monkeypatch)
    stuck = verdict.impasse
    assert (stuck.goal, stuck.premises, stuck.untried) == ("x > 9", ("x > n",), 1)
    assert stuck.hypotheses == ("n > 2",)
    assert stuck.tried == ("a proof from all", "a longer proof", "large counterexamples")
    assert decoded(encoded(verdict).encode()) == verdict


@pytest.mark.parametrize("slow", [None, "thorough proof", "large counterexample"])
def test_more_time_is_suggested_only_if_a_proof_lacked_it(solvers, monkeypatch, slow):
    verdict = undecided(solvers, monkeypatch, slow)
    lacked = slow == "thorough proof"
    assert verdict.impasse.out_of_time == lacked == ("longer timeout" in (verdict.hint or ""))
    assert ("large counterexamples" in verdict.impasse.tried) != lacked
