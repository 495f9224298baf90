import pytest

from eventb.repair import Checker
from eventb.vacuity import vacuity_problems
from tests.eventb.explore.machines import context, event, garage, machine, sound


def found(text, prover, components=None):
    diagnosis = Checker(prover).diagnose(sound(text).project, components)
    proved = {key for key, result in diagnosis.results.items() if result.verdict.proved}
    problems = vacuity_problems(diagnosis.checked, prover, components, proved)
    return {(p.code, p.component, p.element): p.message for p in problems}


def extension(name, axiom):
    return f"context {name} extends c axioms @{name}1 {axiom} end\n"


def test_a_consistent_model_has_none(prover):
    assert found(garage(), prover) == {}


def test_contradictory_axioms_are_named_once(prover):
    text = garage().replace("@axm1 cap ∈ ℕ1", "@axm1 cap ∈ ℕ1\n@axm2 cap ≠ 7\n@axm3 cap < 1")
    problems = found(text + extension("d", "cap > 3") + extension("e", "cap > 4"), prover)
    assert list(problems) == [("contradiction", "c", "axm3")]
    assert "axm1 and axm3" in problems["contradiction", "c", "axm3"]


@pytest.mark.parametrize(
    ("sets", "constants", "axioms"),
    [
        ("S", "a b c", "partition(S, {a}, {b}, {c}) ;; card(S) = 2"),
        ("S", "a b", "partition(S, {a}, {b}) ;; a = b"),
        ("S", "", "S = ∅"),
        ("S T", "f", "f ∈ S → T ;; ran(f) = ∅"),
        ("S T", "f", "finite(S) ;; finite(T) ;; f ∈ S ↣ T ;; card(S) = 3 ;; card(T) = 2"),
        ("", "n", "n ∈ ℕ ;; ∀k·k ∈ ℕ ⇒ k ≤ n"),
        ("", "s", "s = ℕ ;; finite(s)"),
        ("", "f", "f ∈ 1‥3 → ℕ ;; ∀i,j·i ∈ 1‥3 ∧ j ∈ 1‥3 ∧ i ≤ j ⇒ f(i) < f(j)"),
        ("", "", "1 = 2"),
    ],
)
def test_contradictions_of_many_kinds(prover, sets, constants, axioms):
    assert [code for code, _, _ in found(context(constants, axioms, sets), prover)] == [
        "contradiction"
    ]


def test_an_axiom_that_contradicts_an_extended_context(prover):
    problems = found(garage() + extension("d", "cap = 0"), prover)
    assert "c/axm1 and d1" in problems["contradiction", "d", "d1"]


def test_contexts_that_conflict_only_where_they_meet(prover):
    text = context("cap", "cap ∈ ℕ") + extension("d", "cap > 5") + extension("e", "cap < 5")
    assert found(text, prover) == {}
    problems = found(text + machine("n", "n ∈ ℕ", "n ≔ 0", head="m sees d e"), prover)
    assert "d/d1 and e/e1" in problems["contradiction", "m", "m"]


def test_axioms_with_neither_a_model_nor_a_contradiction_in_sight(prover):
    problems = found(context("f", "f ∈ ℙ(S) ⤖ S", "S"), prover)
    assert list(problems) == [("consistency-unknown", "c", "c")]


def test_contradictory_invariants(prover):
    problems = found(garage(invariants="n ∈ ℕ ;; n ≤ cap ;; n > cap"), prover)
    assert list(problems) == [("contradiction", "m", "inv3")]
    assert "inv2 and inv3" in problems["contradiction", "m", "inv3"]


def test_a_contradiction_above_the_chosen_machine(prover):
    below = machine("n", "n ≤ 9", "n ≔ 0", event("up", "n < 0"), head="r refines m sees c")
    text = garage(invariants="n ∈ ℕ ;; n < 0") + below
    assert list(found(text, prover, ["r"])) == [("contradiction", "m", "inv2")]
    assert found(text, prover, ["c"]) == {}


def test_an_initialisation_without_a_value(prover):
    problems = found(garage(start="n :∣ n' > cap ∧ n' < 1"), prover)
    assert list(problems) == [("contradiction", "m", "INITIALISATION/act1")]
