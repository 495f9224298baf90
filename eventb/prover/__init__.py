"""Proves sequents with an SMT solver, and refutes them with confirmed counterexamples."""

from eventb.prover.prover import Prover, ProverSettings
from eventb.prover.verdict import Counterexample, Status, Verdict

__all__ = ["Counterexample", "Prover", "ProverSettings", "Status", "Verdict"]
