from itertools import islice

import pytest

from benchmarks import soundness
from benchmarks.random_refinements import refinements
from eventb.pog import Kind, all_obligations
from eventb.prover import Prover, ProverSettings


@pytest.fixture(scope="module")
def prover():
    with Prover(ProverSettings(timeout=10, jobs=1, cache=False)) as prover:
        yield prover


@pytest.fixture(scope="module")
def judged(prover):
    return [(model, soundness.judge(model, prover)) for model in islice(refinements(7), 100)]


def test_no_model_that_misbehaves_is_fully_proved(judged):
    assert [f"{found.misbehaviour}\n{model.text}" for model, found in judged if found.wrong] == []
    assert sum(found.proved for _, found in judged) >= 35
    assert sum(found.misbehaviour is not None for _, found in judged) >= 20


@pytest.mark.parametrize("lost", [Kind.GRD, Kind.SIM, Kind.INV, Kind.WD])
def test_a_lost_kind_of_obligation_would_be_noticed(judged, prover, monkeypatch, lost):
    def the_others(checked):
        return [po for po in all_obligations(checked) if po.kind is not lost]

    monkeypatch.setattr(soundness, "all_obligations", the_others)
    faulty = (model for model, found in judged if found.misbehaviour)
    assert any(soundness.judge(model, prover).wrong for model in faulty)
