"""The axioms and invariants that sequents share, as blocks that keep their identity."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce

from eventb.formula import Formula
from eventb.sequents import Assumptions
from eventb.static import CheckedContext, MachineState

_NOTHING = Assumptions()


def axioms_of(contexts: Iterable[CheckedContext]) -> Assumptions:
    return reduce(_extended, contexts, _NOTHING)


def abstract_invariants(state: MachineState) -> Assumptions:
    """The axioms that a machine sees, then the invariants of its abstractions."""
    line = []
    above = state.abstract
    while above is not None:
        line.append(above)
        above = above.abstract
    return reduce(_extended, reversed(line), axioms_of(state.contexts))


def invariants_of(state: MachineState) -> Assumptions:
    """All that holds before an event other than the initialisation."""
    return state.memo.get(lambda: _extended(abstract_invariants(state), state))


def _extended(parent: Assumptions, owner: CheckedContext | MachineState) -> Assumptions:
    clauses = owner.axioms if isinstance(owner, CheckedContext) else owner.invariants
    if not clauses:
        return parent
    above = None if parent is _NOTHING else parent
    return owner.memo.get(lambda: Assumptions(above, tuple(c.formula for c in clauses)), parent)


class Prefixes:
    """Blocks for ever longer prefixes of a list of predicates.

    The blocks form a Fenwick tree. A copy of each prefix would take quadratic memory, and a plain
    chain would be as deep as the list is long.
    """

    def __init__(self, base: Assumptions, predicates: Sequence[Formula]) -> None:
        self._predicates = predicates
        self._cuts = [(0, base)]

    def before(self, index: int) -> Assumptions:
        """`base` and the predicates before `index`, which never goes back."""
        if index > self._cuts[-1][0]:
            count = len(self._cuts)
            start, parent = self._cuts[count & (count - 1)]
            predicates = tuple(self._predicates[start:index])
            block = Assumptions(None if parent is _NOTHING else parent, predicates)
            self._cuts.append((index, block))
        return self._cuts[-1][1]
