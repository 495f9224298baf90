import pytest

from eventb.prover import Prover, ProverSettings


@pytest.fixture(scope="module")
def prover():
    with Prover(ProverSettings(jobs=1, cache=False)) as shared:
        yield shared
