"""Deciding a sequent that uses theories: proofs in core Event-B, counterexamples as it stands.

The encodings take each hypothesis to be well defined. So a definition or an axiom is used only
once that is proved of it, and a theorem only once it is proved itself.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from eventb.formula import (
    BOTTOM,
    TOP,
    Apply,
    Extension,
    Formula,
    Sort,
    extension_of,
    free_names,
    implies,
    well_definedness,
)
from eventb.prover.tactics import portfolio
from eventb.prover.tactics.hypothesis_index import HypothesisIndex
from eventb.prover.tactics.proofs import ProofSearch, Solvers
from eventb.prover.tactics.steps import decide
from eventb.prover.tasks import Mode, Task, TaskResult
from eventb.prover.verdict import Counterexample, Status, Verdict
from eventb.sequents import Assumptions, Sequent
from eventb.smt import Answer
from eventb.theories import Theory, library_of, theories_in, uses_theories
from eventb.theories.instances import matching_instances, typed_instances, uses_in
from eventb.theories.library import theory_types
from eventb.theories.lowering import (
    case_splits,
    datatype_facts,
    definedness_claim,
    general,
    inductions,
    lowered,
    recursion_facts,
    subset_facts,
    totality,
)
from eventb.theories.unfolding import unfolded

_ROUNDS = 3
"""How often the operators that facts bring in get their own axioms and theorems."""
_MOST_INDUCTIONS = 3
_EFFORTS = {
    Mode.QUICK: (0,),
    Mode.BRIEF: (0,),
    Mode.REFUTE: (1,),
    Mode.FULL: (0, 1),
    Mode.SIFT: (),
    Mode.DOUBT: (0,),
}

_settled: dict[tuple[Formula, tuple[Formula, ...]], bool] = {}
"""Whether each claim about a theory was proved, with what help. It lasts as long as the worker."""


def decide_with_theories(solvers: Solvers, task: Task, sequent: Sequent) -> TaskResult:
    from eventb.refuter import find_counterexample

    start = time.monotonic()
    reasoner = _Reasoner(solvers, start + task.timeout)
    result = TaskResult(Verdict(Status.UNKNOWN))

    def attempt(goal: Formula, mode: Mode, share: float, theorems: bool = False) -> bool:
        nonlocal result
        core = reasoner.core(sequent.hypotheses, goal, theorems=theorems)
        if (seconds := share * (reasoner.deadline - time.monotonic())) > 0:
            limited = task._replace(mode=mode, timeout=seconds)
            result = decide(solvers, limited, _index(core.shared), core)
        return result.verdict.proved

    proving = task.mode not in (Mode.REFUTE, Mode.DOUBT)
    if proving and attempt(sequent.goal, Mode.SIFT, 1):
        return result
    for effort in _EFFORTS[task.mode]:
        seconds = (reasoner.deadline - time.monotonic()) / (2 if proving else 1)
        if found := find_counterexample(
            sequent, seconds=seconds, effort=effort, proves=reasoner.follows if effort else None
        ):
            shown = Counterexample(found.values, found.relevant, found.failing)
            return TaskResult(Verdict(Status.REFUTED, "z3", shown))
        if (
            effort == 0
            and task.mode in (Mode.BRIEF, Mode.FULL)
            and attempt(sequent.goal, Mode.BRIEF, 0.5)
        ):
            return result
    if task.mode is Mode.FULL:
        if any(attempt(goal, Mode.BRIEF, 0.3) for goal in reasoner.inductions(sequent.goal)):
            return result
        if attempt(sequent.goal, Mode.FULL, 1, theorems=True):
            return result
    # A counterexample in core Event-B may give the operators a meaning that they don't have.
    verdict = Verdict(Status.UNKNOWN, hint=next(iter(reasoner.doubts), None))
    lasting = result.lasting and time.monotonic() < reasoner.deadline
    return TaskResult(verdict, lasting, result.queries)


@lru_cache(maxsize=64)
def _block(predicates: tuple[Formula, ...]) -> Assumptions:
    return Assumptions(None, predicates)


@lru_cache(maxsize=64)
def _index(block: Assumptions) -> HypothesisIndex:
    return HypothesisIndex(None, block.predicates)


class _Reasoner:
    def __init__(self, solvers: Solvers, deadline: float) -> None:
        self._solvers, self.deadline = solvers, deadline
        self.doubts: dict[str, None] = {}
        """What is wrong with a theory, or may be."""
        self._pending: set[Extension | Theory] = set()
        """Those being tested, which their own test must not rely on."""

    def inductions(self, goal: Formula) -> Iterator[Formula]:
        return islice(inductions(goal), _MOST_INDUCTIONS)

    def follows(self, core: Sequent) -> bool:
        proof = ProofSearch(
            self._solvers, _index(core.shared), core.local, core.goal, self.deadline
        )
        return proof.open() is Answer.UNSAT or proof.advance(portfolio.QUICK + portfolio.STEADY)

    def _unfold(self, formula: Formula) -> Formula:
        return unfolded(formula, self._is_defined)

    def core(
        self,
        hypotheses: Sequence[Formula],
        goal: Formula,
        *,
        theorems: bool = False,
        lemmas: Sequence[Formula] = (),
    ) -> Sequent:
        """A sequent in core Event-B from which the given one follows."""
        stated = [each for each in (*hypotheses, goal) if uses_theories([each])]
        hypotheses, goal = [self._unfold(each) for each in hypotheses], self._unfold(goal)
        facts: dict[Formula, None] = {}
        seen = [*stated, *hypotheses, goal]
        for _ in range(_ROUNDS):
            general_facts = [*lemmas, *self._general_facts(theories_in(seen), theorems)]
            typed = [each for fact in general_facts for each in typed_instances(fact, seen)]
            matched = [each for fact in typed for each in matching_instances(fact, seen)]
            new = [self._unfold(each) for each in (*typed, *matched)]
            new = [
                each
                for each in dict.fromkeys([*new, *self._definitions(seen)])
                if each not in facts
            ]
            if not new:
                break
            facts.update(dict.fromkeys(new))
            seen += new
        plain = [*facts, *hypotheses]
        types = dict.fromkeys(type_ for each in (*plain, goal) for type_ in theory_types(each))
        plain[:0] = [fact for type_ in types for fact in datatype_facts(type_)]
        uses = dict.fromkeys(map(general, uses_in([*plain, goal])))
        predicates = (*map(totality, uses), *map(lowered, plain))
        known = tuple(each for each in predicates if each != TOP)
        # Equations are few and all needed, but too far from the goal to be picked as relevant.
        local = tuple(map(lowered, (*self._definitions([goal]), *case_splits([goal]))))
        return Sequent(_block(known), local, lowered(goal))

    def _definitions(self, formulas: Sequence[Formula]) -> Iterator[Formula]:
        free = {name for each in formulas for name in free_names(each).values()}
        for use in uses_in(formulas):
            defined = extension_of(use)
            if defined and defined.cases and self._is_defined(defined):
                yield from recursion_facts(use, self._unfold)
            elif defined and defined.sort is Sort.TYPE and free >= set(free_names(use).values()):
                condition = self._unfold(well_definedness(use))
                plain = self._unfold(use)
                assert isinstance(plain, Apply)
                yield from (implies(condition, fact) for fact in subset_facts(plain, self._unfold))

    def _general_facts(self, used: Sequence[Theory], theorems: bool) -> Iterator[Formula]:
        for theory in dict.fromkeys(each for one in used for each in one.closure):
            if theory not in self._pending:
                yield from self._axioms(theory)
                yield from self._theorems(theory) if theorems else ()

    def _is_defined(self, defined: Extension) -> bool:
        if defined in self._pending:
            return False
        self._pending.add(defined)
        sound = self._proves(_claim(defined))
        self._pending.remove(defined)
        if not sound:
            doubt = f"the definition of {defined.symbol} was not shown to be well defined"
            self.doubts[doubt + ", so it is not used"] = None
        return sound

    def _axioms(self, theory: Theory) -> list[Formula]:
        axioms: list[Formula] = []
        self._pending.add(theory)
        for label, axiom in library_of(theory).axioms.items():
            if self._proves(_definedness(axiom), axioms):
                axioms.append(axiom)
            else:
                self.doubts[f"{label} of {theory.name} was not shown to be well defined"] = None
        if axioms and self._proves(BOTTOM, axioms, outright=True):
            self.doubts = {f"the axioms of the theory {theory.name} contradict each other": None}
            axioms = []
        self._pending.remove(theory)
        return axioms

    def _theorems(self, theory: Theory) -> list[Formula]:
        """Those that are proved in half of the time that is left. The next sequent goes on."""
        proved: list[Formula] = []
        deadline, self.deadline = self.deadline, (time.monotonic() + self.deadline) / 2
        for theorem in library_of(theory).theorems.values():
            if theorem in library_of(theory).axioms.values():
                continue
            goals = (theorem, *self.inductions(theorem))
            if self._proves(_definedness(theorem), proved) and any(
                self._proves(goal, proved) for goal in goals
            ):
                proved.append(theorem)
        self.deadline = deadline
        return proved

    def _proves(
        self, claim: Formula, lemmas: Sequence[Formula] = (), outright: bool = False
    ) -> bool:
        """Whether a closed claim follows from the lemmas, at the claim's types or `outright`."""
        key = claim, tuple(lemmas)
        if claim == TOP or key in _settled:
            return _settled.get(key, True)
        if time.monotonic() > self.deadline:
            return False
        core = self.core(lemmas if outright else (), claim, lemmas=lemmas)
        proved = self.follows(core)
        if proved or time.monotonic() < self.deadline:
            _settled[key] = proved
        return proved


_claim = lru_cache(maxsize=1024)(definedness_claim)
_definedness = lru_cache(maxsize=1024)(well_definedness)
