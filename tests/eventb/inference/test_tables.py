"""The bit vectors agree with the evaluator, and equations are read off them."""

from itertools import product

import pytest

from eventb.evaluator import holds
from eventb.formula import INT, Name, PowerType, relation_type, to_text, typed_predicate
from eventb.inference.language.equations import equations
from eventb.inference.language.tables import StateTable

TYPES = {"a": INT, "b": INT, "s": PowerType(INT), "f": relation_type(INT, INT)}
SETS = [frozenset(), frozenset({0}), frozenset({1, 2})]
FUNCTIONS = [frozenset(), frozenset({(0, 1)}), frozenset({(0, 2), (1, 0)})]
STATES = [dict(zip(TYPES, v, strict=True)) for v in product(range(3), range(3), SETS, FUNCTIONS)]


@pytest.mark.parametrize(
    "text",
    [
        "a < b",
        "a ≥ b ∨ a ∉ s",
        "f(a) > b",
        "a ∈ dom(f) ⇒ f(a) ≤ b",
        "f(a) ∈ s ∧ a ≠ b",
        "a ↦ b ∈ f ∨ ¬(f(b) = 0)",
        "a − b ∈ ℕ",
        "f ∈ s → ℕ",
        "∀x·x ∈ s ⇒ x > a",
    ],
)
def test_a_table_agrees_with_the_evaluator_even_on_what_is_ill_defined(text):
    predicate, table = typed_predicate(text, TYPES), StateTable(STATES)
    for truth in True, False:
        wanted = sum(1 << i for i, state in enumerate(STATES) if holds(predicate)(state) is truth)
        assert table.where(predicate, truth) == wanted


def test_a_linear_equation_is_read_off_the_states():
    table = StateTable([{"a": a, "b": b, "n": 2 * a + b + 1} for a in range(9) for b in range(9)])
    found = equations([Name(name, INT) for name in "abn"], table, table.all)
    assert [to_text(each) for each in found] == ["n=2∗a+b+1"]
