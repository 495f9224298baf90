"""Deciding a sequent that uses theories: proofs in core Event-B, counterexamples as it stands.

The encodings take each hypothesis to be well defined. So a definition is unfolded, or an axiom
used, only once that is proved of it, and a theorem only once it is proved itself.
"""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from math import inf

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
from eventb.smt import Satisfiability
from eventb.theories import Theory, library_of, theories_in, uses_theories
from eventb.theories.induction import conjectures, inductions
from eventb.theories.instances import matching_instances, typed_instances, uses_in
from eventb.theories.library import theory_types
from eventb.theories.lowering import (
    case_splits,
    datatype_facts,
    definedness_claim,
    defining_fact,
    defining_facts,
    general,
    lowered,
    subset_facts,
    totality,
)
from eventb.theories.unfolding import unfolded

_ROUNDS = 3
"""How often the operators that facts bring in get their own axioms and theorems."""
_MOST_INDUCTIONS = 3
_SHARE_OF_A_CLAIM = 0.25
"""Of a sequent's time, for a first try at a claim about a theory. A second and last gets all."""
_EFFORTS = {
    Mode.QUICK: (0,),
    Mode.BRIEF: (0,),
    Mode.REFUTE: (1,),
    Mode.FULL: (0, 1),
    Mode.SIFT: (),
    Mode.DOUBT: (0,),
}

_Claim = tuple[Formula, frozenset[Formula]]
_settled: dict[_Claim, bool] = {}
"""Whether each claim about a theory was proved, with what help. It lasts as long as the worker."""
_cut_short: set[_Claim] = set()


def decide_with_theories(solvers: Solvers, task: Task, sequent: Sequent) -> TaskResult:
    from eventb.refuter import find_counterexample

    reasoner = _Reasoner(solvers, task.timeout)
    result = TaskResult(Verdict(Status.UNKNOWN))
    lemmas: list[Formula] = []

    def attempt(goal: Formula, mode: Mode, share: float, theorems: bool = False) -> bool:
        nonlocal result
        core = reasoner.core(sequent.hypotheses, goal, theorems=theorems, lemmas=lemmas)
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
        if effort == 0 and task.mode in (Mode.BRIEF, Mode.FULL):
            lemmas = reasoner.lemmas(conjectures(list(sequent.predicates())))
            steps = reasoner.inductions(sequent) if task.mode is Mode.FULL else []
            # A failing attempt takes all the time that it gets, and a succeeding one little.
            goals = [sequent.goal, *steps] if lemmas else steps
            if any(attempt(goal, Mode.SIFT, 0.2) for goal in goals):
                return result
            if attempt(sequent.goal, Mode.BRIEF, 0.3 if steps else 0.5):
                return result
            if any(attempt(goal, Mode.BRIEF, 0.3, theorems=True) for goal in steps):
                return result
    if task.mode is Mode.FULL and attempt(sequent.goal, Mode.FULL, 1, theorems=True):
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
    def __init__(self, solvers: Solvers, seconds: float) -> None:
        self._solvers, self.deadline = solvers, time.monotonic() + seconds
        self._allowance = seconds * _SHARE_OF_A_CLAIM
        self.doubts: dict[str, None] = {}
        """What is wrong with a theory, or may be."""
        self._pending: set[Extension | Theory] = set()
        """Those being tested, which their own test must not rely on."""

    def inductions(self, sequent: Sequent) -> list[Formula]:
        return list(islice(inductions(sequent.goal, sequent.hypotheses), _MOST_INDUCTIONS))

    def follows(self, core: Sequent, seconds: float = inf) -> bool:
        deadline = min(self.deadline, time.monotonic() + seconds)
        proof = ProofSearch(self._solvers, _index(core.shared), core.local, core.goal, deadline)
        return proof.open() is Satisfiability.UNSAT or proof.advance(
            portfolio.QUICK + portfolio.STEADY
        )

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
        core, axioms = self._stated(hypotheses, goal, lemmas, axioms=True, theorems=theorems)
        # They may agree in general, and clash at these types or with another theory's.
        if axioms and self._contradict(axioms):
            self.doubts = {"the axioms of the theories contradict each other": None}
            return self._stated(hypotheses, goal, (), axioms=False, theorems=False)[0]
        return core

    def _contradict(self, axioms: tuple[Formula, ...]) -> bool:
        key = BOTTOM, frozenset(axioms)
        if key not in _settled:
            core, _ = self._stated(axioms, BOTTOM, (), axioms=False, theorems=False)
            # It nearly always fails, and `check` makes a longer test of its own.
            if (found := self.follows(core, self._allowance)) or time.monotonic() < self.deadline:
                _settled[key] = found
        return _settled.get(key, False)

    def _stated(
        self,
        hypotheses: Sequence[Formula],
        goal: Formula,
        lemmas: Sequence[Formula],
        *,
        axioms: bool,
        theorems: bool,
    ) -> tuple[Sequent, tuple[Formula, ...]]:
        """The core sequent, and the instances of axioms that it assumes."""
        assumed: dict[Formula, None] = {}
        stated = [each for each in (*hypotheses, goal) if uses_theories([each])]
        hypotheses, goal = [self._unfold(each) for each in hypotheses], self._unfold(goal)
        facts: dict[Formula, None] = {}
        seen = [*stated, *hypotheses, goal]
        for _ in range(_ROUNDS):
            used = self._usable(theories_in(seen)) if axioms else []
            typed = [t for u in used for a in self._axioms(u) for t in typed_instances(a, seen)]
            assumed.update(dict.fromkeys(typed))
            proved = [*lemmas, *(each for u in used if theorems for each in self._theorems(u))]
            typed += [each for fact in proved for each in typed_instances(fact, seen)]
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
        return Sequent(_block(known), local, lowered(goal)), tuple(assumed)

    def _definitions(self, formulas: Sequence[Formula]) -> Iterator[Formula]:
        free = {name for each in formulas for name in free_names(each).values()}
        for use in uses_in(formulas):
            defined = extension_of(use)
            is_closed = free >= set(free_names(use).values())
            if defined is None or defined in self._pending:
                continue
            if defined.cases:
                yield from defining_facts(use, self._unfold, defined=self._is_defined(defined))
            elif defined.body is not None and not self._is_defined(defined):
                if is_closed:
                    yield self._unfold(defining_fact(use))
                else:
                    yield from defining_facts(use, self._unfold, defined=False)
            elif defined.sort is Sort.TYPE and is_closed:
                condition = self._unfold(well_definedness(use))
                plain = self._unfold(use)
                assert isinstance(plain, Apply)
                yield from (implies(condition, fact) for fact in subset_facts(plain, self._unfold))

    def _usable(self, used: Sequence[Theory]) -> list[Theory]:
        closure = dict.fromkeys(each for one in used for each in one.closure)
        return [theory for theory in closure if theory not in self._pending]

    def _is_defined(self, defined: Extension) -> bool:
        if defined in self._pending:
            return False
        self._pending.add(defined)
        sound = self._proves(_claim(defined))
        self._pending.remove(defined)
        if not sound:
            doubt = f"the definition of {defined.symbol} was not shown to be well defined"
            self.doubts[doubt + ", so it is used only where it is"] = None
        return sound

    def _axioms(self, theory: Theory) -> list[Formula]:
        axioms: list[Formula] = []
        self._pending.add(theory)
        for label, axiom in library_of(theory).axioms.items():
            if self._proves(_definedness(axiom), axioms):
                axioms.append(axiom)
            else:
                self.doubts[f"{label} of {theory.name} was not shown to be well defined"] = None
        self._pending.remove(theory)
        return axioms

    def _theorems(self, theory: Theory) -> list[Formula]:
        library = library_of(theory)
        return self.lemmas(t for t in library.theorems.values() if t not in library.axioms.values())

    def lemmas(self, claims: Iterable[Formula]) -> list[Formula]:
        """Those that are proved in half of the time that is left. The next sequent goes on."""
        proved: list[Formula] = []
        deadline, self.deadline = self.deadline, (time.monotonic() + self.deadline) / 2
        for theorem in claims:
            goals = (*islice(inductions(theorem), _MOST_INDUCTIONS), theorem)
            if self._proves(_definedness(theorem), proved) and any(
                self._proves(goal, proved) for goal in goals
            ):
                proved.append(theorem)
        self.deadline = deadline
        return proved

    def _proves(self, claim: Formula, lemmas: Sequence[Formula] = ()) -> bool:
        """Whether a closed claim follows from the lemmas."""
        key = claim, frozenset(lemmas)
        if claim != TOP and key not in _settled and time.monotonic() < self.deadline:
            self._settle(key, self.core((), claim, lemmas=lemmas))
        return claim == TOP or _settled.get(key, False)

    def _settle(self, key: _Claim, core: Sequent) -> None:
        start, is_last = time.monotonic(), key in _cut_short
        proved = self.follows(core, inf if is_last else self._allowance)
        now = time.monotonic()
        had_its_share = now - start >= self._allowance
        if proved or (is_last if had_its_share else now < self.deadline):
            _settled[key] = proved
        elif had_its_share:
            _cut_short.add(key)


_claim = lru_cache(maxsize=1024)(definedness_claim)
_definedness = lru_cache(maxsize=1024)(well_definedness)
