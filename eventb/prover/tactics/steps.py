"""Deciding one sequent by the steps in `STEPS`: the cheap first, proof and refutation in turn."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from eventb.advice import Advice
from eventb.formula import (
    Apply,
    Formula,
    GivenType,
    Op,
    carriers_in,
    conj,
    conjuncts,
    make,
    neg,
    type_set,
    walk,
)
from eventb.prover.encoding.binders import type_of
from eventb.prover.tactics import portfolio
from eventb.prover.tactics.hypothesis_index import HypothesisIndex
from eventb.prover.tactics.impasse import impasse
from eventb.prover.tactics.portfolio import ProofAttempt
from eventb.prover.tactics.proofs import ProofSearch, Solvers
from eventb.prover.tactics.terms import MEASURES, operators
from eventb.prover.tasks import DEFAULT_TIMEOUT, Mode, Task, TaskResult
from eventb.prover.verdict import PROVED, Counterexample, Status, Verdict
from eventb.sequents import Sequent
from eventb.smt import Satisfiability

if TYPE_CHECKING:
    from eventb.refuter import Refutation

_USUAL = portfolio.QUICK + portfolio.STEADY
_UNHINDERED = 0.5
"""With this share of a core, it was hardly the machine's load that used up the time."""
_ENDLESS = "large counterexample"
"""It takes whatever time is left, also on a true goal. To end there shows no lack of time."""


def decide(solvers: Solvers, task: Task, index: HypothesisIndex, sequent: Sequent) -> TaskResult:
    """The verdict of the first step that gives one, or else `unknown`."""
    start, processor = time.monotonic(), time.process_time()
    search = _Search(solvers, task, index, sequent, start + task.timeout)
    verdict: Verdict | None = None
    begun: list[str] = []
    for step in (each for each in STEPS if task.mode in each.modes):
        if not begun or time.monotonic() - start < task.timeout:
            begun.append(step.name)
        if verdict := step.run(search):
            break
    queries = tuple(search.proof.queries)
    if verdict and verdict.proved:
        return TaskResult(verdict, queries=queries)
    queries += (search.proof.stuck,) if search.proof.stuck else ()
    if verdict:
        return TaskResult(verdict, queries=queries)
    spent = time.monotonic() - start
    lasting = spent < task.timeout or time.process_time() - processor >= _UNHINDERED * spent
    cut_short = spent >= task.timeout and begun[-1] != _ENDLESS
    hint, stuck = search.hint, None
    if cut_short:
        hint = hint or f"no verdict within {task.timeout:g} s; {Advice.TIMEOUT}"
    if task.mode is Mode.FULL:
        local = [part for each in sequent.local for part in conjuncts(each)]
        stuck = impasse(search.proof.left, index, local, begun, out_of_time=cut_short)
    return TaskResult(Verdict(Status.UNKNOWN, hint=hint, impasse=stuck), lasting, queries)


class _Search:
    """What the steps for one sequent share."""

    def __init__(
        self,
        solvers: Solvers,
        task: Task,
        index: HypothesisIndex,
        sequent: Sequent,
        deadline: float,
    ) -> None:
        self._solvers, self.task, self.index = solvers, task, index
        self.sequent, self._deadline = sequent, deadline
        self.proof = self.proof_with(())
        self.hint: str | None = None

    def proof_with(self, assumed: Sequence[Formula]) -> ProofSearch:
        """A new search for a proof of the goal, with further hypotheses."""
        local, goal = (*self.sequent.local, *assumed), self.sequent.goal
        audit = self.task.audit
        return ProofSearch(self._solvers, self.index, local, goal, self._deadline, audit=audit)

    def prove(self, attempts: Sequence[ProofAttempt]) -> Verdict | None:
        return PROVED if self.proof.advance(attempts) else None

    def refute(self, effort: int) -> Verdict | None:
        """`refuted`, if the refuter finds a counterexample with this effort, from 0 to 2."""
        # A project that is correct seldom needs the refuter, and it is slow to import.
        from eventb.refuter import find_counterexample

        seconds = self._deadline - time.monotonic()
        proves = self._proves if effort else None
        return self._refuted(
            find_counterexample(self.sequent, seconds=seconds, effort=effort, proves=proves)
        )

    def refute_at_large(self) -> Verdict | None:
        from eventb.refuter import find_large_counterexample

        seconds = self._deadline - time.monotonic()
        return self._refuted(
            find_large_counterexample(
                self.sequent, seconds=seconds, proves=self._proves_with_methods
            )
        )

    def _refuted(self, found: Refutation | None) -> Verdict | None:
        if found is None:
            return None
        shown = Counterexample(found.values, found.relevant, found.failing)
        return Verdict(Status.REFUTED, "z3", shown, self.missing_finiteness() or found.hint)

    def _proof_of(self, lemma: Sequent) -> ProofSearch:
        index = HypothesisIndex(None, lemma.shared.all())
        return ProofSearch(self._solvers, index, lemma.local, lemma.goal, self._deadline)

    def _proves(self, lemma: Sequent) -> bool:
        proof = self._proof_of(lemma)
        return proof.open() is Satisfiability.UNSAT or proof.advance(_USUAL)

    def _proves_with_methods(self, lemma: Sequent) -> bool:
        proof = self._proof_of(lemma)
        return proof.open() is Satisfiability.UNSAT or proof.advance(_USUAL) or _by_methods(proof)

    def missing_finiteness(self) -> str | None:
        """Advice for a goal that fails only where a carrier set is infinite."""
        carriers = {
            carrier: make(Op.FINITE, type_set(GivenType(carrier)))
            for node in walk(self.sequent.goal)
            if isinstance(node, Apply) and node.op is Op.FINITE
            for carrier in carriers_in(type_of(node.args[0]))
        }
        choices = [[name] for name in carriers] + [list(carriers)] * (len(carriers) > 1)
        for names in choices:
            finite = [carriers[name] for name in names]
            if self.proof_with(finite).advance(portfolio.QUICK) and self._may_hold(finite):
                axiom = " ∧ ".join(f"finite({name})" for name in names)
                return f"a carrier set may be infinite; this holds with the axiom {axiom}"
        return None

    def _may_hold(self, predicates: Sequence[Formula]) -> bool:
        """Whether a state satisfies these and the hypotheses. A contradiction proves anything."""
        from eventb.refuter import find_counterexample

        denial = replace(self.sequent, goal=neg(conj(predicates)))
        seconds = self._deadline - time.monotonic()
        return find_counterexample(denial, seconds=seconds, proves=self._proves) is not None


def _sift(search: _Search) -> Verdict | None:
    return PROVED if search.proof.open() is Satisfiability.UNSAT else search.prove(portfolio.QUICK)


def _open(search: _Search) -> Verdict | None:
    """The verdict on an easy sequent. The solver's first answer says what to try first."""
    answer = Satisfiability.UNSAT if search.proof.glance() else search.proof.open()
    if answer is Satisfiability.UNSAT:
        return PROVED
    if answer is Satisfiability.SAT and operators(search.sequent.goal).isdisjoint(MEASURES):
        return search.refute(0) or search.prove(portfolio.QUICK)
    # Under many hypotheses even a small search is slow, and the goal is more often just hard.
    few = search.index.size <= portfolio.FEW_HYPOTHESES
    return search.prove(portfolio.QUICK + portfolio.AFRESH) or (search.refute(0) if few else None)


def _by_methods(proof: ProofSearch) -> bool:
    from eventb.prover.tactics.methods import Methods  # Seldom needed, and slow to import.

    return proof.overcome(Methods(proof).prove, _USUAL)


def _by_relevance(search: _Search) -> Verdict | None:
    if search.proof.advance(portfolio.SLICED):
        return PROVED
    from eventb.prover.tactics.methods import Methods

    cheap = portfolio.QUICK + portfolio.SLICED
    return PROVED if search.proof.overcome(Methods(search.proof).specialise, cheap) else None


def _hint_at_finiteness(search: _Search) -> None:
    search.hint = search.missing_finiteness()


def _use_extra_time(search: _Search) -> Verdict | None:
    """`proved`, if the resources suffice that a timeout above the default buys in proportion."""
    factor = min(int(search.task.timeout / DEFAULT_TIMEOUT), 200)
    if factor < 2:
        return None
    attempts = portfolio.STEADY + portfolio.THOROUGH
    return search.prove([each._replace(resources=each.resources * factor) for each in attempts])


class ProofStep(NamedTuple):
    name: str
    modes: Collection[Mode]
    run: Callable[[_Search], Verdict | None]
    """Gives a verdict, or None to leave the sequent to the next step."""


STEPS = (
    ProofStep("quick proof", {Mode.SIFT}, _sift),
    ProofStep("opening", {Mode.QUICK, Mode.BRIEF, Mode.FULL}, _open),
    ProofStep("proof from the most relevant hypotheses", {Mode.FULL}, _by_relevance),
    ProofStep("steady proof", {Mode.BRIEF, Mode.FULL}, lambda s: s.prove(portfolio.STEADY)),
    ProofStep("small counterexample", {Mode.BRIEF, Mode.DOUBT, Mode.FULL}, lambda s: s.refute(0)),
    ProofStep("methods", {Mode.FULL}, lambda s: PROVED if _by_methods(s.proof) else None),
    ProofStep("medium counterexample", {Mode.REFUTE, Mode.FULL}, lambda s: s.refute(1)),
    ProofStep("generalised counterexample", {Mode.FULL}, _Search.refute_at_large),
    ProofStep("finiteness hint", {Mode.FULL}, _hint_at_finiteness),
    ProofStep("thorough proof", {Mode.FULL}, lambda s: s.prove(portfolio.THOROUGH)),
    ProofStep("large counterexample", {Mode.FULL}, lambda s: s.refute(2)),
    ProofStep("proof in extra time", {Mode.FULL}, _use_extra_time),
)
