"""Searches small instances for counterexamples and for states. It never proves anything."""

from eventb.refuter.counterexamples import (
    Refutation,
    confirm,
    find_counterexample,
    find_large_counterexample,
)
from eventb.refuter.presentation import after_values, enumerated_constants, read_state
from eventb.refuter.soft_constraints import MEDIUM, SMALL, SMALLEST
from eventb.refuter.states import find_states

__all__ = [
    "MEDIUM",
    "SMALL",
    "SMALLEST",
    "Refutation",
    "after_values",
    "confirm",
    "enumerated_constants",
    "find_counterexample",
    "find_large_counterexample",
    "find_states",
    "read_state",
]
