"""What is known of a function that is constructed, not searched for."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from eventb.evaluator import State, Value
from eventb.formula import Formula, Name


class Definition(NamedTuple):
    name: Name
    reads: Collection[str]
    """The names that its value rests on."""
    axioms: Collection[Formula]
    """The conjuncts about all its arguments, which are not worth evaluating."""
    sketch: Callable[[Sequence[Formula]], list[Formula]]
    """Gives the conjuncts with a stand-in for it. That guides the search, and need not be exact."""
    value: Callable[[State], Value]
    conditions: Sequence[Formula]
    """What must be proved for the value to exist. They speak of any function of its name."""
    facts: Callable[[State], list[Formula]]
    """Gives predicates that are defined and true of the value, by the way that it is made."""
