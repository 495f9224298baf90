"""The operators of theories mean the same to the prover, the refuter and the evaluator."""

import random
import re
from dataclasses import replace
from itertools import product

import pytest

from eventb.evaluator import Constructed, evaluate
from eventb.formula import (
    FormulaError,
    conj,
    parse_type,
    to_text,
    typed_predicate,
    well_definedness,
)
from eventb.refuter import read_state
from eventb.sequents import Assumptions, Sequent
from eventb.theories import Theory, TheoryError, language_with
from eventb.theories.source import Datatype, Operator
from tests.theory_files import LISTS

LANGUAGE = language_with((LISTS,))
TYPES = {
    "n": "ℤ",
    "l": "List(ℤ)",
    "s": "ℙ(ℤ×ℤ)",
    "c": "Colour",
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
        {
            "operators": (
                Operator(
                    "up", (("l", "List(ℤ)"),), "ℤ", inductive="l", cases=(("nil", "1+up(l)"),)
                ),
            )
        },
        {"operators": (Operator("up", (), "ℤ", body="1+up"),)},
        {"datatypes": (Datatype("D", (), (("leaf", ()), ("node", (("kids", "ℙ(D)"),)))),)},
        {"datatypes": (Datatype("D", (), (("node", (("next", "D"),)),)),)},
    ],
)
def test_a_definition_that_has_no_model_is_refused(parts):
    with pytest.raises(TheoryError):
        language_with((Theory("Bad", imports=(LISTS,), **parts),))


_GRAMMAR = {
    "P": [
        "N < N",
        "N = N",
        "N below N",
        "has(L, N)",
        "L = L",
        "L ≠ L",
        "C = C",
        "L ∈ List(ℕ)",
        "S ∈ seq(ℕ1)",
        "¬(P)",
        "(P) ⇒ (P)",
        "(P) ∨ (P)",
    ],
    "N": [
        "n",
        "1",
        "length(L)",
        "head(L)",
        "size(S)",
        "first(S)",
        "((N) larger (N))",
        "COND(P, N, N)",
    ],
    "L": ["l", "(nil ⦂ List(ℤ))", "cons(N, L)", "tail(L)", "join(L, L)"],
    "S": ["s", "{1↦0}", "push(S, N)", "rest(S)"],
    "C": ["c", "red", "COND(P, C, green)"],
}


def _random_text(draw, kind, depth):
    form = draw.choice(_GRAMMAR[kind][: None if depth > 0 else 2])
    return re.sub(r"\b[PNLSC]\b", lambda part: _random_text(draw, part[0], depth - 1), form)


def _list(*items):
    return Constructed("cons", 1, (items[0], _list(*items[1:]))) if items else Constructed("nil", 0)


def test_random_verdicts_agree_with_the_evaluator(prover):
    ranges = {
        "n": (-1, 0, 1, 2),
        "l": (_list(), _list(1), _list(-1), _list(0, 2)),
        "s": [frozenset(pairs) for pairs in ([], [(1, 1)], [(2, 1)], [(1, 0), (2, 1)])],
        "c": (Constructed("red", 0), Constructed("green", 1)),
    }
    states = [dict(zip(ranges, values, strict=True)) for values in product(*ranges.values())]
    draw = random.Random(1)
    goals = [sequent(_random_text(draw, "P", 2)).goal for _ in range(60)]
    claims = [Sequent(Assumptions(), (well_definedness(goal),), goal) for goal in goals]
    verdicts = prover.prove_all(claims, quick=True)
    for claim, verdict in zip(claims, verdicts, strict=True):
        fails = conj(claim.failure)
        if verdict.proved:
            assert not any(evaluate(fails, state) for state in states), to_text(claim.goal)
        elif verdict.refuted:
            assert evaluate(fails, read_state(claim, verdict.counterexample.values))
        else:
            assert "failed" not in (verdict.hint or ""), to_text(claim.goal)
    assert sum(each.proved for each in verdicts) >= 5
    assert sum(each.refuted for each in verdicts) >= 20
