from math import inf

import pytest

from eventb.formula import typed_predicate
from eventb.refuter.induction import holds_by_induction
from eventb.refuter.solver import Limits


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("∀s·s⊆ℕ ∧ 0∈s ∧ (∀n·n∈s ⇒ n+1∈s) ⇒ s=ℕ", True),
        ("∀P·(∀k·k∈P ⇒ 1+k∈P) ∧ 0∈P ⇒ (∀m·m≥0 ⇒ m∈P)", True),
        ("∀s·1∈s ∧ succ[s]⊆s ⇒ ℕ1⊆s", True),
        ("∀s·s⊆ℕ ∧ (∀n·n∈ℕ ∧ 0‥n−1⊆s ⇒ n∈s) ⇒ s=ℕ", True),
        ("∀s·s⊆ℕ ∧ s≠∅ ⇒ (∃m·m∈s ∧ (∀x·x∈s ⇒ m≤x))", True),
        ("∀s,m·0∈s ∧ (∀n·n>0 ∧ n−1∈s ⇒ n∈s) ∧ m∈ℕ ⇒ m∈s", True),
        ("∀s·1∈s ∧ (∀n·n∈s ⇒ n+1∈s) ⇒ ℕ⊆s", False),
        ("∀s·0∈s ∧ (∀n·n∈s ⇒ n+2∈s) ⇒ ℕ⊆s", False),
        ("∀s·0∈s ∧ (∀n·n∈s ⇒ n+1∈s) ⇒ s=ℕ", False),
        ("∀s·s⊆ℤ ∧ s≠∅ ⇒ (∃m·m∈s ∧ (∀x·x∈s ⇒ m≤x))", False),
    ],
)
def test_induction_is_known_by_its_meaning(text, holds):
    assert holds_by_induction(typed_predicate(text, {}), (), Limits(0, inf)) is holds
