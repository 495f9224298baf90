import pytest

from eventb.prover import Prover, ProverSettings
from eventb.prover.tactics.proofs import Solvers


@pytest.fixture(scope="package")
def prover():
    with Prover(ProverSettings(timeout=19, jobs=1, cache=False)) as shared:
        yield shared


@pytest.fixture(scope="package")
def solvers():
    return Solvers()
