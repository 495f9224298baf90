"""Proves sequents with an SMT solver, and refutes them with confirmed counterexamples."""

from importlib import import_module
from typing import TYPE_CHECKING

from eventb.prover.verdict import Counterexample, Status, Verdict

if TYPE_CHECKING:
    from eventb.prover.prover import Prover, ProverSettings
else:

    def __getattr__(name):
        # Every worker imports this package as it starts, and needs neither the pool nor the cache.
        if name in __all__:
            return getattr(import_module("eventb.prover.prover"), name)
        raise AttributeError(name)


__all__ = ["Counterexample", "Prover", "ProverSettings", "Status", "Verdict"]
