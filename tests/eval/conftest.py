import pytest

import eventb_repair
from eventb.prover import Prover
from tests.eval.pond import PROVER, write_pond


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """The deletions of the pond. Tests only read it."""
    folder = tmp_path_factory.mktemp("pond")
    return eventb_repair.mutate(write_pond(folder), folder / "mutants", prover=PROVER)


@pytest.fixture(scope="module")
def prover():
    with Prover(PROVER) as started:
        yield started
