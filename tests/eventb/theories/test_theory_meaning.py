"""The operators of theories mean the same to the prover, the refuter and the evaluator."""

from dataclasses import replace
from itertools import islice

import pytest

from benchmarks.random_theories import LISTS, is_wrong_for_theory, theory_sequents
from eventb.evaluator import evaluate
from eventb.formula import (
    FormulaError,
    conj,
    parse_type,
    to_text,
    typed_predicate,
    well_definedness,
)
from eventb.prover.verdict import PROVED
from eventb.refuter import read_state
from eventb.sequents import Assumptions, Sequent
from eventb.theories import Theory, TheoryError, language_with, library_of
from eventb.theories.source import Datatype, Operator

LANGUAGE = language_with((LISTS,))
NUMBER, LIST = (("x", "ℤ"),), (("l", "List(ℤ)"),)
TYPES = {
    "n": "ℤ",
    "l": "List(ℤ)",
    "s": "ℙ(ℤ×ℤ)",
    "c": "Colour",
    "t": "Tree",
    "ls": "ℙ(List(ℤ))",
    "f": "ℙ(ℤ×Colour)",
}
ENV = {name: parse_type(text, LANGUAGE) for name, text in TYPES.items()}


def sequent(*texts, theory=LISTS):
    env = ENV if theory is LISTS else {}
    *hypotheses, goal = (typed_predicate(text, env, language_with((theory,))) for text in texts)
    return Sequent(Assumptions(), tuple(hypotheses), goal)


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        ("head(l)=1", "∃head0,tail1·l=cons(head0,tail1)"),
        ("first(s)=1", "s∈seq(ℤ) ∧ s≠∅"),
        ("COND(n=0, 1, 1÷(n+1))=1", "¬(n=0) ⇒ n+1≠0"),
        ("share(n)=1", "n≠0 ∧ 6 ÷ n≥0"),
        ("length(l) below (n larger 2)", "⊤"),
    ],
)
def test_well_definedness(text, condition):
    formula = sequent(text).goal
    assert to_text(well_definedness(formula)) == condition
    assert sequent(to_text(formula, typed=True)).goal == formula


@pytest.mark.parametrize(
    "text", ["length(s)=0", "length(l,l)=0", "nil=nil", "n larger 1+2=3", "l=red"]
)
def test_misuse_is_an_error(text):
    with pytest.raises(FormulaError):
        sequent(text)


@pytest.mark.parametrize(
    "texts",
    [
        ["length(l) ≥ 0"],
        ["join(l, nil) = l"],
        ["length(l) > 0", "length(tail(l)) = length(l) − 1"],
        ["l ∈ List(ℕ)", "l ≠ nil", "head(l) ≥ 0"],
        ["n = length(l)", "n > 0", "n − 1 = length(tail(l))"],
        ["n = length(l)", "n ≤ 0", "l = nil"],
        ["n = length(l)", "n + 1 = length(join(l, cons(1, nil)))"],
        ["l ∈ List(ℕ)", "¬has(l, −1)"],
        ["l ≠ cons(n, l)"],
        ["mirror(mirror(t)) = t"],
        ["nodes(mirror(t)) = nodes(t)"],
        ["small(n) ⇔ n < 2"],
        ["c ≠ red", "c = green"],
        ["(n larger 3) ≥ n"],
        ["s ∈ seq(ℕ)", "n ∈ ℕ", "push(s, n) ∈ seq(ℕ)"],
    ],
)
def test_proved(texts, prover):
    assert prover.prove(sequent(*texts)).proved


@pytest.mark.parametrize(
    "texts",
    [
        ["length(l) < 2"],
        ["n = length(l)", "n > 0", "n = length(tail(l))"],
        ["mirror(t) = t"],
        ["ls ⊆ List(ℕ)", "l ∈ ls", "l = nil"],
        ["f ∈ 1‥2 → Colour", "f(1) = f(2)"],
        ["s ∈ seq(ℕ)", "size(s) ≠ 2"],
    ],
)
def test_refuted_with_a_state_that_reads_back(texts, prover):
    claim = sequent(*texts)
    state = read_state(claim, prover.prove(claim).counterexample.values)
    assert evaluate(conj(claim.failure), state)


def test_an_ill_defined_body_proves_nothing(prover):
    theory = Theory("Bad", operators=(Operator("inverse", (("x", "ℤ"),), "ℤ", body="1÷x"),))
    verdict = prover.prove(sequent("inverse(y) = z", "y ≠ 0", theory=theory))
    assert not verdict.proved
    assert "inverse was not shown to be well defined" in verdict.hint
    assert prover.prove(sequent("y > 1", "inverse(y) = 0", theory=theory)).proved


def test_a_claim_about_all_values_of_a_datatype_is_refuted(prover):
    values = dict(prover.prove(sequent("∀u·mirror(u) = u")).counterexample.values)
    assert values["u"].count("node(") == 2


def test_a_type_parameter_is_not_the_carrier_set_of_the_same_name(prover):
    swap = Operator("swap", (("p", "T×U"),), "U×T", body="prj2(p) ↦ prj1(p)")
    language = language_with((Theory("S", (LISTS,), ("T", "U"), operators=(swap,)),))
    env = {k: parse_type(v) for k, v in {"T": "ℙ(T)", "U": "ℙ(U)", "a": "T", "b": "U"}.items()}
    for text, status in (
        ("swap(b↦a) = a↦b ∧ others(U) = ∅", "proved"),
        ("others({b}) = ∅", "refuted"),
    ):
        goal = typed_predicate(text, env, language)
        assert prover.prove(Sequent(Assumptions(), (), goal)).status == status


def test_an_operator_may_precede_those_that_it_uses(prover):
    early, late = (Operator(s, NUMBER, "ℤ", body=b) for s, b in [("a", "b(x)+1"), ("b", "x")])
    assert prover.prove(sequent("a(1) = 2", theory=Theory("Order", operators=(early, late)))).proved


@pytest.mark.parametrize(
    "operators",
    [
        [Operator("up", LIST, "ℤ", inductive="l", cases=(("nil", "1+up(l)"),))],
        [Operator("up", LIST, "ℤ", body="1+up(l)")],
        [Operator("up", LIST, "ℤ", body="1+on(l)"), Operator("on", LIST, "ℤ", body="up(l)")],
        [Operator("up", LIST, "ℤ", inductive="l", cases=(("cons(x,r)", "x"),))],
    ],
)
def test_an_endless_or_missing_definition_says_nothing(operators, prover):
    theory = Theory("Bad", imports=(LISTS,), operators=tuple(operators))
    assert ("up" in library_of(theory).unusable) != (operators[0].cases == (("cons(x,r)", "x"),))
    assert prover.prove(sequent("up(nil) = 7", theory=theory), quick=True).status == "unknown"


def test_axioms_that_clash_only_at_one_type_or_across_theories_prove_nothing(prover):
    count = Operator("count", (("s", "ℙ(T)"),), "ℤ")
    finite = (("a", "∀s⦂ℙ(T)·finite(s) ∧ count(s) = card(s)"),)
    theory = Theory("Finite", parameters=("T",), operators=(count,), axioms=finite)
    assert "contradict" in prover.prove(sequent("count({1}) = 7", theory=theory)).hint
    base = Theory("Base", operators=(Operator("k", (), "ℤ"),))
    both = tuple(
        Theory(f"K{i}", (base,), operators=(Operator(f"k{i}", (), "ℤ"),), axioms=(("a", f"k={i}"),))
        for i in (1, 2)
    )
    assert "contradict" in prover.prove(sequent("k1 = k2", theory=Theory("Both", both))).hint


def test_theorems_do_not_vouch_for_each_other(prover):
    theorems = ("a", "g(1)=1"), ("b", "g(1)=1 ∧ g(2)=2"), ("c", "g(3)=1÷0")
    theory = Theory("G", operators=(Operator("g", NUMBER, "ℤ"),), theorems=theorems)
    assert prover.prove(sequent("g(1) = 1", theory=theory)).status == "unknown"


def test_two_theories_may_not_define_one_name():
    with pytest.raises(TheoryError, match="Lists and Other both define 'size'"):
        language_with((LISTS, Theory("Other", operators=(Operator("size", NUMBER, "ℤ"),))))


def test_axioms_are_assumed_unless_they_contradict_and_theorems_are_not(prover):
    operators = (Operator("g", (("x", "ℤ"),), "ℤ"),)
    theory = Theory(
        "G", operators=operators, axioms=(("a", "∀x·g(x)>x"),), theorems=(("t", "g(1)=5"),)
    )
    assert prover.prove(sequent("g(1) > 0", theory=theory)).proved
    assert prover.prove(sequent("g(1) = 5", theory=theory)).status == "unknown"
    broken = replace(theory, axioms=(*theory.axioms, ("b", "g(0)=0")))
    assert "contradict" in prover.prove(sequent("g(1) = 5", theory=broken)).hint


def test_an_axiomatic_type_is_never_taken_to_be_small(prover):
    theory = Theory("R", types=("REAL",))
    assert prover.prove(sequent("x ∈ REAL", "REAL ≠ {x}", theory=theory)).status == "unknown"


@pytest.mark.parametrize(
    "parts",
    [
        {"datatypes": (Datatype("D", (), (("leaf", ()), ("node", (("kids", "ℙ(D)"),)))),)},
        {"datatypes": (Datatype("D", (), (("node", (("next", "D"),)),)),)},
    ],
)
def test_a_datatype_that_has_no_model_is_refused(parts):
    with pytest.raises(TheoryError):
        language_with((Theory("Bad", imports=(LISTS,), **parts),))


def test_random_verdicts_agree_with_the_evaluator(prover):
    claims = list(islice(theory_sequents(1), 60))
    verdicts = prover.prove_all(claims, quick=True)
    for claim, verdict in zip(claims, verdicts, strict=True):
        assert not is_wrong_for_theory(claim, verdict), to_text(claim.goal)
        assert "failed" not in (verdict.hint or ""), to_text(claim.goal)
    assert sum(each.proved for each in verdicts) >= 5
    assert sum(each.refuted for each in verdicts) >= 20
    refuted = next(c for c, verdict in zip(claims, verdicts, strict=True) if verdict.refuted)
    assert is_wrong_for_theory(refuted, PROVED)
