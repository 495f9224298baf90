"""Proving one sequent: split its goal, then try the portfolio on each subgoal."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from copy import copy

from eventb.formula import Formula
from eventb.prover.tactics.goals import Splitter, Subgoal
from eventb.prover.tactics.hypothesis_index import HypothesisIndex
from eventb.prover.tactics.portfolio import (
    FEW_HYPOTHESES,
    GLANCE,
    MATCHING,
    NARROW_GLANCE,
    OPENING,
    OPENING_WITH_ALL,
    USUAL,
    ProofAttempt,
)
from eventb.prover.tactics.problems import SmtProblem, pose
from eventb.prover.tactics.query import Script, deny
from eventb.prover.tactics.watchdog import Watchdog
from eventb.prover.tasks import Query
from eventb.smt import Satisfiability, Solver

_MOST_CHECKS = 8
_LEAST_SECONDS = 0.15
_SLOWEST_RATE = 1_000_000
"""A check that uses fewer resources a second than this has stopped counting them."""


class Solvers:
    """A worker's solvers. A new one costs more than an easy proof, so easy attempts share one."""

    def __init__(self) -> None:
        self.watchdog = Watchdog()
        self._shared: dict[bool, tuple[Solver, Script]] = {}
        """By whether they are for glances."""

    def prepare(self) -> None:
        """Makes the solver that most sequents meet first."""
        self._shared[True] = Solver(MATCHING), Script()

    @contextmanager
    def for_attempt(self, attempt: ProofAttempt) -> Iterator[tuple[Solver, Script]]:
        limit = {"rlimit": attempt.resources}
        if attempt.options is not None:
            with closing(Solver({**attempt.options, **limit}, simplify=attempt.simplify)) as solver:
                yield solver, Script()
            return
        glance = attempt.glance
        shared = self._shared.pop(glance, None) or (Solver(MATCHING if glance else USUAL), Script())
        solver = shared[0]
        solver.configure(limit)
        solver.push()
        yield shared
        solver.pop()
        self._shared[glance] = shared  # Not reached after an error, which leaves it in any state.


class ProofSearch:
    """The search for a proof. What one round has proved, the next need not."""

    def __init__(
        self,
        solvers: Solvers,
        shared: HypothesisIndex,
        local: Sequence[Formula],
        goal: Formula,
        deadline: float,
        *,
        audit: bool = False,
    ) -> None:
        self._solvers, self.shared, self._deadline = solvers, shared, deadline
        self.splitter = Splitter()
        self.local = [part for each in local for part in self.splitter.assume(each)]
        self._whole = Subgoal((), (), goal)
        self._parts: list[Subgoal] | None = None
        self._proved: set[str] = set()
        """Conjuncts of the translation of the current subgoal."""
        self._failed: list[tuple[Subgoal, ProofAttempt, int]] = []
        self._audit = audit
        self.queries: list[Query] = []
        """With `audit`: the queries that proved something."""
        self.stuck: Query | None = None

    @property
    def left(self) -> list[Subgoal]:
        """The subgoals that are not proved, the one that resists first."""
        return self._parts[::-1] if self._parts else [self._whole]

    def glance(self) -> bool:
        """Whether the whole goal follows at once from the hypotheses that are nearest to it."""
        few = self.shared.size <= FEW_HYPOTHESES
        attempt = GLANCE if few else NARROW_GLANCE
        return self._try(self._whole, attempt, together=True) is Satisfiability.UNSAT

    def open(self) -> Satisfiability:
        """The answer to one cheap attempt at the whole goal. SAT only suggests that it is false."""
        few = self.shared.size <= FEW_HYPOTHESES
        return self._try(self._whole, OPENING_WITH_ALL if few else OPENING, together=True)

    def advance(self, attempts: Sequence[ProofAttempt]) -> bool:
        """Whether the goal is now proved. It stops at the first subgoal that resists."""
        if self._parts is None:
            self._parts = list(self.splitter.split(self._whole))[::-1]
        while self._parts:
            if not any(self._proves(self._parts[-1], each) for each in attempts):
                return False
            self._parts.pop()
            self._proved.clear()
        return True

    def _proves(self, part: Subgoal, attempt: ProofAttempt) -> bool:
        """An attempt that has failed is not made again, unless more of the part is proved since."""
        if (part, attempt, len(self._proved)) in self._failed:
            return False
        if self._try(part, attempt) is Satisfiability.UNSAT:
            return True
        self._failed.append((part, attempt, len(self._proved)))
        return False

    def overcome(self, method: Callable[[Subgoal], bool], usual: Sequence[ProofAttempt]) -> bool:
        """Whether the goal is now proved, with the method for each subgoal that resists."""
        while not self.advance(()):
            assert self._parts
            if time.monotonic() > self._deadline or not method(self._parts[-1]):
                return False
            self._parts.pop()
            self._proved.clear()
            self.advance(usual)
        return True

    def prove_cases(
        self,
        cases: Sequence[Subgoal],
        attempts: Sequence[ProofAttempt],
        shared: HypothesisIndex,
        local: list[Formula],
    ) -> bool:
        """Whether all the cases follow from these hypotheses, which are among the search's own."""
        side = copy(self)  # It shares the splitter, so that fresh names stay fresh.
        side.shared, side.local, side._proved, side.queries = shared, local, set(), []
        side._failed = []
        side._parts = [part for case in cases for part in self.splitter.split(case)][::-1]
        if proved := side.advance(attempts):
            self.queries += side.queries
        return proved

    def _try(
        self, part: Subgoal, attempt: ProofAttempt, *, together: bool = False
    ) -> Satisfiability:
        if time.monotonic() > self._deadline:
            return Satisfiability.UNKNOWN
        problem = pose(self.shared, self.local, part, attempt.view, self._deadline)
        if problem is None:
            return Satisfiability.UNKNOWN
        wanted = [each for each in problem.goal.parts if each not in self._proved]
        if not wanted:
            self._record(problem, part, attempt, wanted, Satisfiability.UNSAT)
            return Satisfiability.UNSAT
        size = len(wanted) if together else -(-len(wanted) // _MOST_CHECKS)
        groups = [wanted[start : start + size] for start in range(0, len(wanted), size)]
        seconds = _LEAST_SECONDS + attempt.resources / _SLOWEST_RATE
        for group in groups:
            with self._solvers.for_attempt(attempt) as (solver, script):
                solver.add(script.assume(problem.hypotheses, problem.goal) + deny(group))
                answer = self._solvers.watchdog.check(solver, seconds, self._deadline)
            self._record(problem, part, attempt, group, answer)
            if answer is not Satisfiability.UNSAT:
                return answer
            self._proved.update(group)
        return Satisfiability.UNSAT

    def _record(
        self,
        problem: SmtProblem,
        part: Subgoal,
        attempt: ProofAttempt,
        claims: list[str],
        answer: Satisfiability,
    ) -> None:
        if not self._audit:
            return
        commands = Script().assume(problem.hypotheses, problem.goal) + deny(claims)
        options = MATCHING if attempt.glance else attempt.options or USUAL
        query = Query(part.premises, part.conclusion, options, commands)
        if answer is Satisfiability.UNSAT:
            self.queries.append(query)
        else:
            self.stuck = query
