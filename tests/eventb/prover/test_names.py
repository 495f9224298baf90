"""A verdict does not depend on what the user calls a constant or a carrier set."""

import pytest

from eventb.evaluator import Element, InfiniteCarrier, element_names
from eventb.refuter import confirm, find_counterexample, read_state
from tests.eventb.prover.sequents import sequent

OUR_WORDS = ["set", "sets", "carrier", "pick", "power", "member", "Int", "select", "t0", "h0"]
BOUND_IN_LAWS = ["s", "x", "y", "a", "b", "A", "r", "F", "x0"]


@pytest.mark.parametrize("name", [*OUR_WORDS, "é"])
def test_a_constant_may_have_any_name(prover, name):
    assert prover.prove(sequent(f"{name}∈S ;; A⊆S ;; {name}∈A ⊢ A≠∅")).proved
    assert prover.prove(sequent(f"{name}⊆S ;; F⊆ℙ(S) ;; {name}∈F ⊢ {name}⊆union(F)")).proved
    assert prover.prove(sequent(f"{name}∈S ;; A⊆S ;; A≠∅ ⊢ {name}∈A")).refuted


@pytest.mark.parametrize("name", [*OUR_WORDS[:3], *BOUND_IN_LAWS])
def test_a_carrier_set_may_have_any_name(prover, name):
    def claim(text):
        return sequent(text.replace("$", name), carriers=[name])

    assert prover.prove(claim("finite($) ;; U⊆$ ⊢ card(U)≤card($)")).proved
    assert prover.prove(claim("finite($) ;; U⊆$ ⊢ card(U)=card($)")).refuted
    assert prover.prove(claim("Z⊆ℙ($) ;; Z≠∅ ;; e∈union(Z) ⊢ e∈inter(Z)")).refuted
    # Only the solver can decide this one, through the encoding's own definition of `inter`.
    true = claim("U⊆$ ;; e∉U ⊢ ∀n·n∈ℤ ⇒ n∉{k·k∈ℤ ∧ e∈inter({w·w∈{U,$} ∧ k∗k≥0 ∣ w}) ∣ k}")
    assert find_counterexample(true, seconds=120, effort=0) is None


def test_an_element_is_not_called_like_a_constant():
    claim = sequent("¬finite(S) ;; S1∈S ;; S2∈S ;; k∈S ;; k≠S1 ⊢ S1=S2 ∨ k=S2")
    values = find_counterexample(claim, seconds=120).values
    assert {"S1", "S2"}.isdisjoint(text for _, text in values)
    assert confirm(claim, read_state(claim, values), seconds=120)
    state = {"T": InfiniteCarrier("T"), "T_": frozenset([Element("T_", 0)]), "T1": 0}
    assert len(set(element_names(state).values())) == 2
