"""Rodin's own answers for formulas: parsing, grouping, types and derived predicates."""

import json

import pytest

from eventb.formula import (
    Assignment,
    FormulaError,
    before_after,
    canonical,
    feasibility,
    flatten,
    parse_assignment,
    parse_expression,
    parse_predicate,
    parse_type,
    to_text,
    typecheck,
    typecheck_assignment,
    well_definedness,
)
from tests.shared_data import SHARED, needs_shared

pytestmark = needs_shared

PARSERS = {
    "predicate": parse_predicate,
    "expression": parse_expression,
    "assignment": parse_assignment,
}
SKIPPED_CHARACTER = "a''=a"  # Rodin skips a character it does not know; we report it


@pytest.fixture(scope="module")
def answers():
    lines = (SHARED / "formulas.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def parsed(answer, field="text"):
    try:
        return PARSERS[answer["kind"]](answer[field])
    except FormulaError:
        return None


def shape(tree):
    """Rodin's parenthesised print has no type annotations."""
    if isinstance(tree, Assignment):
        return to_text(tree)
    return to_text(canonical(tree))


def typed(answer):
    env = {name: parse_type(text) for name, text in answer["env"].items()}
    check = typecheck_assignment if answer["kind"] == "assignment" else typecheck
    try:
        return check(parsed(answer), env)
    except FormulaError:
        return None


def test_the_same_formulas_parse(answers):
    assert [a["text"] for a in answers if bool(parsed(a)) != a["parses"]] == [SKIPPED_CHARACTER]


def test_they_group_alike(answers):
    both = [a for a in answers if a["parses"] and a["text"] != SKIPPED_CHARACTER]
    assert len(both) > 1000
    assert [a["text"] for a in both if shape(parsed(a)) != shape(parsed(a, "parenthesised"))] == []


def test_printing_parses_back(answers):
    for answer in answers:
        if tree := parsed(answer):
            for ascii in (False, True):
                assert PARSERS[answer["kind"]](to_text(tree, typed=True, ascii=ascii)) == tree


def test_types_agree(answers):
    for answer in (a for a in answers if "typechecks" in a):
        result = typed(answer)
        assert bool(result) == answer["typechecks"], answer["text"]
        if result:
            inferred = {name: str(type_) for name, type_ in result[1].items()}
            assert inferred == answer.get("inferred", {}), answer["text"]


@pytest.mark.parametrize(
    ("field", "derive"), [("wd", well_definedness), ("ba", before_after), ("fis", feasibility)]
)
def test_derived_predicates_agree(answers, field, derive):
    pairs = [
        (shape(flatten(derive(typed(a)[0]))), shape(flatten(parse_predicate(a[field]))))
        for a in answers
        if field in a
    ]
    assert pairs
    assert [pair for pair in pairs if pair[0] != pair[1]] == []
