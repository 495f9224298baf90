"""The limits of a search, and a solver that keeps to them."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf

from eventb import z3api
from eventb.z3api import Answer

_TIMEOUT_SLACK = 0.1


class OutOfTime(Exception):
    """Not an answer, so no cache keeps it."""


GIVING_UP = (OutOfTime, RecursionError, z3api.SolverError)
"""What ends a search with no result."""


@dataclass(frozen=True, slots=True)
class Limits:
    """`effort` bounds the work, the same on any machine; `deadline` is only a safety net."""

    effort: int
    deadline: float = field(compare=False)

    @property
    def resources(self) -> int:
        """For each check by the solver."""
        return (400_000, 1_500_000, 8_000_000)[self.effort]

    @property
    def work(self) -> int:
        """For encoding each formula."""
        return 15_000 << (2 * self.effort)

    @property
    def total_work(self) -> int:
        """For encoding all the formulas at one scale."""
        return 30_000 << (3 * self.effort)

    @property
    def steps(self) -> int:
        """For evaluating each quantified formula."""
        return 20_000 << (2 * self.effort)

    def seconds_left(self) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise OutOfTime
        return left


class Solver(z3api.Solver):
    """Each problem gets its own, so that no earlier query can sway its models."""

    def __init__(self, limits: Limits, *, simplify: bool = False) -> None:
        super().__init__({"rlimit": limits.resources}, simplify=simplify)
        self._limits = limits
        self._timeout = inf

    def check(self, assumed: Sequence[str] = ()) -> Answer:
        seconds = min(self._limits.seconds_left(), 86_400)
        # Setting parameters costs more than most checks.
        if self._timeout - seconds > _TIMEOUT_SLACK:
            self._timeout = seconds
            self.configure({"timeout": int(seconds * 1000) + 2})
        answer = super().check(assumed)
        if answer is Answer.UNKNOWN:
            self._limits.seconds_left()
        return answer
