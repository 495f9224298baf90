import pytest

from eventb.formula import (
    INT,
    Name,
    Op,
    canonical,
    conjuncts,
    enumerated_carriers,
    parse_type,
    replaced,
    to_text,
    typed_expression,
    typed_predicate,
)
from eventb.formula.linear import isolated

TYPES = {"S": parse_type("ℙ(S)"), **dict.fromkeys("abc", parse_type("S"))}
TYPES |= dict.fromkeys("knx", INT)


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("n>0 ∧ (∀n·n∈ℕ ⇒ n≥0)", "n", "0", "0>0 ∧ (∀n·n∈ℕ ⇒ n≥0)"),
        ("∀x·x>n+1", "n+1", "k", "∀x·x>k"),
        ("∀x·x>n+1", "n+1", "x", "∀y·y>x"),
        ("∀x·x+1>n", "x+1", "k", "∀x·x+1>n"),
    ],
)
def test_replacing_leaves_bound_names_alone_and_captures_none(text, old, new, expected):
    terms = {typed_expression(old, TYPES): typed_expression(new, TYPES)}
    found = replaced(typed_predicate(text, TYPES), terms)
    assert canonical(found) == canonical(typed_predicate(expected, TYPES))


@pytest.mark.parametrize(
    ("axioms", "members"),
    [
        ("partition(S,{a},{b},{c})", "abc"),
        ("S={a}", "a"),
        ("S={a,b} ∧ b≠a", "ab"),
        ("{a,b}=S ∧ ¬a=b", "ab"),
        ("S={a,b,c} ∧ card(S)=3", "abc"),
        ("S={a,b}", ""),
        ("S={a,b,c} ∧ a≠b ∧ b≠c", ""),
        ("S={a,b,c} ∧ card(S)=2", ""),
        ("S={a,a} ∧ card(S)=2", ""),
        ("partition(S,{a,b},{c})", ""),
        ("partition(S,{a},{a})", ""),
        ("S={a,b} ∧ (a≠b ∨ n=0)", ""),
    ],
)
def test_a_carrier_is_enumerated_only_by_members_that_differ(axioms, members):
    facts = conjuncts(typed_predicate(axioms, TYPES))
    found = enumerated_carriers(facts, facts)
    assert "".join(name.name for _, names in found for name in names) == members


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [("n+k", "x", "k≤x − n"), ("n−k", "3", "k≥n − 3"), ("2∗k", "n", None), ("k", "k∗n", None)],
)
def test_isolating_a_name(left, right, expected):
    sides = (typed_expression(side, TYPES) for side in (left, right))
    found = isolated(Name("k", INT), Op.LE, *sides)
    assert (found and to_text(found)) == expected
