from tests.eventb.explore.conftest import prover

__all__ = ["prover"]
