"""The limits of a search, and a solver that keeps to them."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf

from eventb import smt
from eventb.smt import Satisfiability

_TIMEOUT_SLACK = 0.1


class OutOfTime(Exception):
    """The deadline has passed. This is no answer, so no cache keeps it."""


GIVING_UP = (OutOfTime, RecursionError, smt.SolverError)
"""The exceptions that end a search with no result."""


@dataclass(frozen=True, slots=True)
class Limits:
    """The bounds on one search for a counterexample."""

    effort: int
    """0, 1 or 2. It bounds the work, which is the same on any machine."""
    deadline: float = field(compare=False)
    """Only a safety net."""

    @property
    def resources(self) -> int:
        """z3's resource limit for each check."""
        return (400_000, 1_500_000, 8_000_000)[self.effort]

    @property
    def work(self) -> int:
        """The most work for encoding each formula."""
        return 15_000 << (2 * self.effort)

    @property
    def total_work(self) -> int:
        """The most work for encoding all the formulas at one scale."""
        return 30_000 << (3 * self.effort)

    @property
    def steps(self) -> int:
        """The most steps for evaluating each quantified formula."""
        return 20_000 << (2 * self.effort)

    def seconds_left(self) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise OutOfTime
        return left


class Solver(smt.Solver):
    """A solver within limits. Each problem gets its own, so no earlier query sways its models."""

    def __init__(self, limits: Limits, *, simplify: bool = False) -> None:
        super().__init__({"rlimit": limits.resources}, simplify=simplify)
        self._limits = limits
        self._timeout = inf

    def check(self, assumed: Sequence[str] = ()) -> Satisfiability:
        seconds = min(self._limits.seconds_left(), 86_400)
        # Setting parameters costs more than most checks.
        if self._timeout - seconds > _TIMEOUT_SLACK:
            self._timeout = seconds
            self.configure({"timeout": int(seconds * 1000) + 2})
        answer = super().check(assumed)
        if answer is Satisfiability.UNKNOWN:
            self._limits.seconds_left()
        return answer
