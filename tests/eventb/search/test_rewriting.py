import pytest
from hypothesis import given
from hypothesis import strategies as st

from eventb.drafting.neighbours import neighbours
from eventb.drafting.simplification import simplified
from eventb.evaluator import evaluate
from eventb.formula import (
    INT,
    GivenType,
    Name,
    PowerType,
    relation_type,
    to_text,
    typecheck,
    typed_expression,
    typed_predicate,
)
from eventb.formula.linear import solved_for
from eventb.search.synthesis.arrows import without_arrows

ITEM = GivenType("S")
ENV = {"S": PowerType(ITEM), "s": PowerType(ITEM), "t": PowerType(ITEM), "e": ITEM}
ENV |= {"f": relation_type(ITEM, INT), "a": INT, "b": INT, "n": INT}


@pytest.mark.parametrize(
    ("goal", "guard"),
    [
        ("n + 1 ≤ b", "n<b"),
        ("n − 1 ∈ ℕ", "n>0"),
        ("a + 1 + b ∈ 0‥n", "a+b≥−1 ∧ a+b<n"),
        ("s ∪ {e} ⊆ t", "s⊆t ∧ e∈t"),
        ("(s ∪ {e}) ∩ t = ∅", "s∩t=∅ ∧ e∉t"),
        ("(f <+ {e ↦ a})(e) ≤ n", "a≤n"),
        ("TRUE = TRUE ⇒ ¬(a < b)", "a≥b"),
        ("∀x·x = a + 1 ⇒ x ≤ n", "a<n"),
    ],
)
def test_a_goal_is_put_as_its_author_would(goal, guard):
    assert to_text(simplified(typed_predicate(goal, ENV))) == guard


@pytest.mark.parametrize(
    ("goal", "guard"),
    [
        ("f ∪ {e ↦ a} ∈ s ⇸ ℕ", "e∈s ∧ a≥0 ∧ e∉dom(f)"),
        ("f <+ {e ↦ a} ∈ S ⤔ ℤ", "a∉ran(f)"),
        ("f ∈ s ∖ {e} ⇸ ℤ", "e∉dom(f)"),
        ("f ∈ s ⇸ ℤ", "f∈s ⇸ ℤ"),
    ],
)
def test_a_typing_goal_is_read_as_what_the_change_needs(goal, guard):
    assert to_text(simplified(without_arrows(typed_predicate(goal, ENV)))) == guard


def test_no_neighbour_cancels_itself():
    scope = {name: Name(name, INT) for name in "ab"}
    near = {to_text(each) for each in neighbours(typed_predicate("a − b > 0", ENV), scope)}
    assert "b − a>0" in near
    assert near.isdisjoint({"a − a>0", "b − b>0"})


sums = st.lists(st.sampled_from(["a", "b", "1", "2", "2∗a", "(a − b)"]), min_size=1, max_size=3)
numbers = st.integers(-3, 3)


@given(sums, st.sampled_from("<≤>≥=≠"), sums, numbers, numbers)
def test_tidying_a_comparison_keeps_its_meaning(left, sign, right, a, b):
    comparison = typed_predicate(f"{' + '.join(left)} {sign} {' − '.join(right)}", ENV)
    state = {"a": a, "b": b}
    assert evaluate(simplified(comparison), state) == evaluate(comparison, state)


def test_an_equation_is_solved_for_a_name():
    left, right = typed_expression("n + 1", ENV), typed_expression("a + b", ENV)
    assert to_text(solved_for(Name("b", INT), left, right)) == "n+1 − a"
    assert solved_for(Name("b", INT), left, typed_expression("2 ∗ b", ENV)) is None


@pytest.mark.parametrize(
    "text", ["e ∈ s ∖ t ∧ f(e) + 1 < n", "∀x·x ∈ dom(f) ⇒ f(x) ≤ a", "f ∈ s ⇸ ℕ", "s ◁ f = f"]
)
def test_neighbours_are_well_typed(text):
    scope = {name: Name(name, type_) for name, type_ in ENV.items()}
    near = neighbours(typed_predicate(text, ENV), scope)
    assert len(near) > 5
    assert all(typecheck(each, ENV)[0] == each for each in near)
