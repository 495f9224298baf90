"""The lists of steps and of lemma sources are all that a new one needs."""

import pytest

from eventb.prover import Status, Verdict
from eventb.prover.tactics import lemmas, steps
from eventb.prover.tactics.hypothesis_index import HypothesisIndex
from eventb.prover.tasks import Mode, Task
from tests.eventb.prover.sequents import sequent


def decide(solvers, text, mode):
    claim = sequent(text)
    task = Task(b"", claim.local, claim.goal, mode, 60, False)
    return steps.decide(solvers, task, HypothesisIndex(None, claim.shared.all()), claim).verdict


@pytest.mark.parametrize(("mode", "by"), [(Mode.FULL, "new"), (Mode.QUICK, "z3")])
def test_the_first_step_of_the_mode_that_has_a_verdict_decides(solvers, monkeypatch, mode, by):
    idle = steps.ProofStep("idle", set(Mode), lambda _: None)
    new = steps.ProofStep("new", {Mode.FULL}, lambda _: Verdict(Status.PROVED, "new"))
    monkeypatch.setattr(steps, "STEPS", (idle, new, *steps.STEPS))
    assert decide(solvers, "x>1 ⊢ x>0", mode).by == by


@pytest.mark.parametrize("mode", [mode for mode in Mode if mode is not Mode.SIFT])
def test_every_mode_refutes_and_all_but_two_prove(solvers, mode):
    assert decide(solvers, "x>0 ⊢ x>1", mode).refuted
    assert decide(solvers, "x>1 ⊢ x>0", mode).proved == (mode not in (Mode.REFUTE, Mode.DOUBT))


def test_sifting_only_proves(solvers):
    assert decide(solvers, "x>1 ⊢ x>0", Mode.SIFT).proved
    assert decide(solvers, "x>0 ⊢ x>1", Mode.SIFT).status is Status.UNKNOWN


def test_counting_rests_on_its_source_of_lemmas(solvers, monkeypatch):
    claim = "a⊆S ;; b⊆a ;; finite(a) ⊢ card(b)≤card(a)"
    assert decide(solvers, claim, Mode.QUICK).proved
    monkeypatch.setattr(lemmas, "LEMMA_SOURCES", ())
    assert decide(solvers, claim, Mode.QUICK).status is Status.UNKNOWN


def test_a_quick_attempt_decides_linear_arithmetic_under_a_quantifier(solvers):
    absurd = "n∈ℕ1 ;; ∀a,b,k·a≤n ∧ a+b≤n ⇒ a+b+k≤n ⊢ n=7"
    assert decide(solvers, absurd, Mode.QUICK).proved
