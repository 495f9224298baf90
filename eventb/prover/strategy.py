"""Deciding one sequent: cheap attempts first, with proof and refutation in turn."""

from __future__ import annotations

import time
from contextlib import closing

from eventb.pog import Sequent
from eventb.prover.query import Dialect, Script, deny
from eventb.prover.solver import Answer, Solver
from eventb.prover.tasks import Effort, Outcome, Task
from eventb.prover.theory import Theory
from eventb.prover.verdict import Status, Verdict


class Strategy:
    def decide(self, task: Task, theory: Theory, sequent: Sequent) -> Outcome:
        deadline = time.monotonic() + task.timeout
        full = Theory(theory, sequent.local)
        dialect = Dialect(full.enumerations, full.functions, 64)
        goal = dialect.translate(sequent.goal)
        text = ""
        if goal and task.effort is not Effort.REFUTE:
            text = Script().assume(dialect.translate_all(full.hypotheses()), goal) + deny(
                goal.parts
            )
            limit = 100_000 if task.effort is Effort.QUICK else 2_000_000
            with closing(
                Solver({"rlimit": limit, "timeout": int(task.timeout * 500) + 1})
            ) as solver:
                solver.add(text)
                if solver.check() is Answer.UNSAT:
                    return Outcome(Verdict(Status.PROVED, "z3"), queries=(text,))
        try:
            from eventb.refuter import find_counterexample
        except ImportError:
            return Outcome(Verdict(Status.UNKNOWN), lasting=False)
        found = find_counterexample(sequent, seconds=deadline - time.monotonic())
        return Outcome(Verdict(Status.REFUTED, "z3", found) if found else Verdict(Status.UNKNOWN))
