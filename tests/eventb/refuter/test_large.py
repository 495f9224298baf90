import pytest

from benchmarks.random_theorems import refutes_at_large, sequent, theorems
from eventb.evaluator import evaluate
from eventb.evaluator.computed import Computed
from eventb.formula import INT, PowerType, relation_type, typed_expression, typed_predicate
from eventb.prover.tactics.proofs import Solvers
from eventb.refuter import confirm, find_counterexample, read_state
from eventb.refuter.large.folds import CLOSURE, SUM
from eventb.refuter.runs import abbreviated, spelt_out

FALSE = [each for each in theorems() if not each.holds]


@pytest.fixture(scope="module")
def solvers():
    return Solvers()


@pytest.mark.parametrize("theorem", FALSE, ids=lambda each: each.name)
def test_a_false_theorem_is_refuted_by_what_is_shown(solvers, theorem):
    claim = sequent(theorem.text)
    found = refutes_at_large(solvers, claim)
    if any(isinstance(value, Computed) for value in found.state.values()):
        assert not evaluate(claim.goal, found.state)  # It is shown in part, so can't be read back.
    else:
        assert confirm(claim, read_state(claim, found.values), seconds=120)


@pytest.mark.parametrize(
    "text",
    [
        "n∈0‥64 ⊢ 2^n≤2^63",
        "r∈ℕ↔ℕ ;; r⊆c ;; c;r⊆c ;; ∀t·r⊆t ∧ t;r⊆t ⇒ c⊆t ⊢ c=r",
        "r∈ℕ↔ℕ ;; ∀p·p⊆r∼[p] ⇒ p=∅ ;; x∈ℕ ;; y∈ℕ ⊢ y↦x∉r",
    ],
)
def test_large_powers_and_axioms_about_all_sets_block_no_counterexample(text):
    assert find_counterexample(sequent(text), seconds=120)


@pytest.mark.parametrize(("fold", "result"), [(CLOSURE, relation_type(INT, INT)), (SUM, INT)])
def test_the_laws_of_a_fold_hold_of_its_value(fold, result):
    relation = relation_type(INT, INT)
    types = {"F": relation_type(relation, result), "D": PowerType(relation), "S": PowerType(INT)}
    every = evaluate(typed_expression("(0‥2)↔(0‥2)" if fold is CLOSURE else "(0‥1)↔(−1‥1)", {}), {})
    some = frozenset(sorted(every, key=sorted)[:: 37 if fold is CLOSURE else 1])
    state = {"F": Computed(some, fold.compute), "D": some, "S": frozenset(range(3))}
    for law in fold.laws:
        bounded = law.replace("∀q,t·", "∀q,t·t⊆(0‥2)×(0‥2) ∧ ")
        bounded = bounded.replace("x,v·", "x,v·x∈S ∧ v∈−1‥1 ∧ ")
        assert evaluate(typed_predicate(bounded, types), state), law


@pytest.mark.parametrize(
    ("members", "short"),
    [
        ([f"S{n}" for n in range(1, 301)], "{S1, S2, S3, …, S299, S300}"),
        ([f"{n}↦S{2 * n}" for n in range(40)], "{0↦S0, 1↦S2, 2↦S4, …, 38↦S76, 39↦S78}"),
        (["S1", "S2", "…"], "{S1, S2, …}"),
        ([f"a{n:02}" for n in range(3, 15)], None),
        ([str(n * n) for n in range(20)], None),
    ],
)
def test_a_long_run_is_abbreviated_and_read_back(members, short):
    text = "{" + ", ".join(members) + "}"
    assert abbreviated(text) == (short or text)
    assert spelt_out(abbreviated(text)) == text
