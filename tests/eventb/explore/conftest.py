import pytest

from eventb.prover import Prover, ProverSettings


@pytest.fixture(scope="module")
def prover():
    with Prover(ProverSettings(timeout=5, jobs=1, cache=False)) as running:
        yield running
