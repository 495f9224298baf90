"""The last word on a guessed state: every conjunct is judged in it, as in any other."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from eventb.evaluator import State
from eventb.formula import Formula
from eventb.refuter.attempts import Solution
from eventb.refuter.confirmation import Truth, judge
from eventb.refuter.encoding.unknowns import Known, names_in
from eventb.refuter.solver import Limits
from eventb.sequents import Sequent

Proves = Callable[[Sequent], bool]


def judged(
    conjuncts: Sequence[Formula], state: State, limits: Limits, doubted: Collection[Formula] = ()
) -> Solution | None:
    """The state as a solution, or None if it breaks a conjunct. The `doubted` are left in doubt."""
    values = {k: Known(name, state[k]) for c in conjuncts for k, name in names_in(c).items()}
    doubts = []
    for conjunct in reversed(conjuncts):  # The goal is last, and the likeliest to object.
        finding = Truth.UNDECIDED if conjunct in doubted else judge(conjunct, values, limits)
        if finding is Truth.UNDECIDED:
            doubts.append(conjunct)
        elif finding is not Truth.TRUE:
            return None
    return Solution(state, tuple(doubts))
