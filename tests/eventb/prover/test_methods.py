"""Induction, counting, instances and large counterexamples, each on its own."""

import random
from itertools import islice

import pytest

from benchmarks.random_theorems import both_ways, proves, refutes_at_large, slipped, theorems
from eventb.evaluator import evaluate
from eventb.formula import INT, PowerType, free_names, typed_expression
from eventb.prover.tactics import methods
from eventb.prover.tactics.laws import Law
from eventb.prover.tactics.regions import diagram
from tests.eventb.prover.sequents import sequent

TRUE = [each for each in theorems() if each.holds]
OF_THE_METHODS = list(Law)[list(Law).index(Law.SUM_MODULO) :]


def test_the_true_theorems_are_proved_and_reach_every_method_and_law(solvers, monkeypatch):
    reached, stated = set(), Law.of

    def watched(method):
        def plans(at):
            for plan in method(at):
                reached.add(method)
                yield plan

        return plans

    every = {*methods.ON_THE_WHOLE, *methods.ON_MEMBERS, *OF_THE_METHODS}
    for group in "ON_THE_WHOLE", "ON_MEMBERS":
        monkeypatch.setattr(methods, group, tuple(map(watched, getattr(methods, group))))
    monkeypatch.setattr(Law, "of", lambda law, **values: reached.add(law) or stated(law, **values))
    assert [each.name for each in TRUE if not proves(solvers, sequent(each.text))] == []
    assert every - reached == set()


@pytest.mark.parametrize(
    "text",
    [
        # No base case, one that is too late, and one too few.
        "f∈ℕ→ℕ ;; ∀k·k∈ℕ ⇒ f(k+1)=f(k)+1 ⊢ ∀k·k∈ℕ ⇒ f(k)=k",
        "f∈ℤ→ℤ ;; f(0)=0 ;; ∀k·k∈ℕ ⇒ f(k+1)=f(k) ⊢ ∀k·f(k)=0",
        "f∈ℕ→ℕ ;; f(0)=0 ;; ∀k·k∈ℕ ⇒ f(k+2)=f(k) ⊢ ∀k·k∈ℕ ⇒ f(k)=0",
        # The claim is undefined one step before it fails.
        "f∈ℕ∖{3}→ℕ ;; f(0)=0 ;; ∀k·k∈ℕ∖{2,3} ⇒ f(k+1)=f(k) ;; n∈dom(f) ⊢ f(n)=0",
        # Infinite sets have no least counterexample, no size and no greatest member.
        "F⊆ℙ(S) ;; ∅∈F ;; ∀s,x·s∈F ⇒ s∪{x}∈F ;; A⊆S ⊢ A∈F",
        "A⊆S ;; B⊆S ;; finite(A) ;; card(A)=3 ⊢ finite(B∖A)",
        "A⊆S ;; A≠∅ ;; f∈S→ℕ ⊢ ∃x·x∈A ∧ (∀y·y∈A ⇒ f(x)≥f(y))",
        "r∈S↔S ;; h∈S→ℤ ;; ∀x,y·x↦y∈r ⇒ h(y)<h(x) ⊢ ∀p·p⊆r∼[p] ⇒ p=∅",
        "f∈ℕ↣ℕ ;; A=1‥3 ⊢ f∈ℕ↠ℕ",
        "finite(S) ;; A⊆S ;; B⊆S ;; 2∗card(A)≥card(S) ;; 2∗card(B)≥card(S) ⊢ A∩B≠∅",
        "r∈S↔S ;; r⊆c ;; c;r⊆c ;; ∀t·r⊆t ∧ t;r⊆t ⇒ c⊆t ⊢ c⊆r∪(r;r)",
    ],
)
def test_a_near_miss_is_not_proved(solvers, text):
    assert not proves(solvers, sequent(text))


@pytest.mark.parametrize(
    "text",
    [
        # No function satisfies these: it leaves its range, never ends, or has two values.
        "f∈ℕ→ℕ ;; f(0)=50 ;; ∀k·k∈ℕ ⇒ f(k+1)=f(k)−1 ;; x∈ℕ ⊢ x>0",
        "f∈ℕ→ℕ ;; ∀k·k∈ℕ ⇒ f(k)=f(k+1)+1 ;; x∈ℕ ⊢ x>0",
        "f∈ℕ→ℕ ;; ∀k·k∈ℕ ⇒ f(k+1)=f(k)+1 ;; ∀k·k>90 ⇒ f(k+1)=f(k) ;; x∈ℕ ⊢ x>0",
        "f∈ℕ→ℕ ;; ∀k·k∈ℕ ⇒ f(k+1)=f(k)+1 ;; ∀k·k∈ℕ ⇒ f(k)<900 ;; x∈ℕ ⊢ x>0",
        # These are no closure and no sum, though they have the types.
        "c∈(S↔S)→(S↔S) ;; ∀q·c(q)=q ;; r∈S↔S ⊢ c(r)=r",
        "t∈(S⇸ℤ)→ℤ ;; ∀g·g∈S⇸ℤ ⇒ t(g)=0 ;; b∈S→ℤ ⊢ t(b)=0",
        # Only the miniature is false.
        "A⊆1‥300 ;; card(A)≤300 ;; x∈1‥4 ⊢ card(A∪{x})≤300",
        "finite(S) ;; f∈S↣S ⊢ f∈S↠S",
    ],
)
def test_a_guess_that_is_no_counterexample_refutes_nothing(solvers, text):
    assert refutes_at_large(solvers, sequent(text)) is None


def test_no_theorem_with_a_slip_is_both_proved_and_refuted(solvers):
    found = {text: both_ways(solvers, claim) for text, claim in islice(slipped(7), 15)}
    assert [text for text, verdicts in found.items() if all(verdicts)] == []
    assert {(True, False), (False, True)} <= set(found.values())


def test_the_evaluator_agrees_with_a_diagram():
    draw, types = random.Random(1), dict.fromkeys("ABCU", PowerType(INT))
    texts = ("A", "B", "C", "U", "A∪B", "(A∩B)∖C", "U∖(A∪C)", "(A∖B)∪(B∩C∩U)", "A∩∅")
    a, b, c, whole, *others = (typed_expression(text, types) for text in texts)
    for everything in whole, None:
        lemma = diagram([a, b, c], everything, others)
        assert len(free_names(lemma.predicate)) == 3 + bool(everything)
        for _ in range(100):
            state = {name: frozenset(draw.sample(range(6), draw.randrange(6))) for name in "ABC"}
            state["U"] = frozenset(range(6))
            circles = {name: evaluate(value, state) for name, value in lemma.arguments}
            assert evaluate(lemma.predicate, circles)
