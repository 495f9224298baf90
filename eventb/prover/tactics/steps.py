"""Deciding one sequent: cheap attempts first, with proof and refutation in turn."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace

from eventb.formula import (
    Apply,
    Formula,
    GivenType,
    Op,
    carriers_in,
    conj,
    make,
    neg,
    type_set,
    walk,
)
from eventb.pog import Sequent
from eventb.prover.encoding.binders import type_of
from eventb.prover.runtime.tasks import DEFAULT_TIMEOUT, Effort, Outcome, Task
from eventb.prover.tactics import portfolio
from eventb.prover.tactics.hypothesis_index import Theory
from eventb.prover.tactics.portfolio import Attempt
from eventb.prover.tactics.proofs import Proof, Solvers
from eventb.prover.tactics.terms import MEASURES, operators
from eventb.prover.verdict import PROVED, Counterexample, Status, Verdict
from eventb.smt import Answer

_UNHINDERED = 0.5
"""With this share of a core, it was hardly the machine's load that used up the time."""


def decide(solvers: Solvers, task: Task, theory: Theory, sequent: Sequent) -> Outcome:
    start, processor = time.monotonic(), time.process_time()
    search = _Search(solvers, task, theory, sequent, start + task.timeout)
    verdict = search.run()
    queries = tuple(search.proof.queries)
    if verdict and verdict.proved:
        return Outcome(verdict, queries=queries)
    queries += (search.proof.stuck,) if search.proof.stuck else ()
    if verdict:
        return Outcome(verdict, queries=queries)
    spent = time.monotonic() - start
    if spent < task.timeout:
        return Outcome(Verdict(Status.UNKNOWN, hint=search.hint), queries=queries)
    hint = search.hint or f"no verdict within {task.timeout:g} s; a longer --timeout may give one"
    lasting = time.process_time() - processor >= _UNHINDERED * spent
    return Outcome(Verdict(Status.UNKNOWN, hint=hint), lasting, queries)


class _Search:
    def __init__(
        self, solvers: Solvers, task: Task, theory: Theory, sequent: Sequent, deadline: float
    ) -> None:
        self._solvers, self._task, self._theory = solvers, task, theory
        self._sequent, self._deadline = sequent, deadline
        self.proof = self._proof_with(())
        self.hint: str | None = None

    def _proof_with(self, assumed: Sequence[Formula]) -> Proof:
        local, goal = (*self._sequent.local, *assumed), self._sequent.goal
        audit = self._task.audit
        return Proof(self._solvers, self._theory, local, goal, self._deadline, audit=audit)

    def run(self) -> Verdict | None:
        effort = self._task.effort
        if effort is Effort.REFUTE:
            return self._refute(1)
        verdict = self._easy()
        if verdict or effort is Effort.QUICK:
            return verdict
        verdict = self._prove(portfolio.STEADY) or self._refute(0)
        if verdict or effort is Effort.BRIEF:
            return verdict
        verdict = self._refute(1)
        if verdict is None:
            self.hint = self._missing_finiteness()
        return verdict or self._prove(portfolio.THOROUGH) or self._refute(2) or self._persist()

    def _easy(self) -> Verdict | None:
        answer = self.proof.open()
        if answer is Answer.UNSAT:
            return PROVED
        if answer is Answer.SAT and operators(self._sequent.goal).isdisjoint(MEASURES):
            return self._refute(0) or self._prove(portfolio.QUICK)
        if self._prove(portfolio.QUICK):
            return PROVED
        # Under many hypotheses even a small search is slow, and the goal is more often just hard.
        return self._refute(0) if self._theory.size <= portfolio.FEW_HYPOTHESES else None

    def _prove(self, attempts: Sequence[Attempt]) -> Verdict | None:
        return PROVED if self.proof.advance(attempts) else None

    def _persist(self) -> Verdict | None:
        """A timeout above the default buys resources in proportion."""
        factor = min(int(self._task.timeout / DEFAULT_TIMEOUT), 200)
        if factor < 2:
            return None
        attempts = portfolio.STEADY + portfolio.THOROUGH
        return self._prove([each._replace(resources=each.resources * factor) for each in attempts])

    def _refute(self, effort: int) -> Verdict | None:
        # A project that is correct seldom needs the refuter, and it is slow to import.
        from eventb.refuter import find_counterexample

        seconds = self._deadline - time.monotonic()
        proves = self._proves if effort else None
        found = find_counterexample(self._sequent, seconds=seconds, effort=effort, proves=proves)
        if found is None:
            return None
        shown = Counterexample(found.values, found.relevant, found.failing)
        return Verdict(Status.REFUTED, "z3", shown, self._missing_finiteness() or found.hint)

    def _proves(self, lemma: Sequent) -> bool:
        theory = Theory(None, lemma.shared.all())
        proof = Proof(self._solvers, theory, lemma.local, lemma.goal, self._deadline)
        return proof.open() is Answer.UNSAT or proof.advance(portfolio.QUICK + portfolio.STEADY)

    def _missing_finiteness(self) -> str | None:
        """Advice for a goal that fails only where a carrier set is infinite."""
        carriers = {
            carrier: make(Op.FINITE, type_set(GivenType(carrier)))
            for node in walk(self._sequent.goal)
            if isinstance(node, Apply) and node.op is Op.FINITE
            for carrier in carriers_in(type_of(node.args[0]))
        }
        choices = [[name] for name in carriers] + [list(carriers)] * (len(carriers) > 1)
        for names in choices:
            finite = [carriers[name] for name in names]
            if self._proof_with(finite).advance(portfolio.QUICK) and self._may_hold(finite):
                axiom = " ∧ ".join(f"finite({name})" for name in names)
                return f"a carrier set may be infinite; this holds with the axiom {axiom}"
        return None

    def _may_hold(self, predicates: Sequence[Formula]) -> bool:
        """Whether a state satisfies these and the hypotheses. A contradiction proves anything."""
        from eventb.refuter import find_counterexample

        denial = replace(self._sequent, goal=neg(conj(predicates)))
        seconds = self._deadline - time.monotonic()
        return find_counterexample(denial, seconds=seconds, proves=self._proves) is not None
