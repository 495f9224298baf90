"""The likeliest invariant that rules out a counterexample to induction."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations_with_replacement
from math import inf, log2

from eventb.drafting.simplification import simplified
from eventb.evaluator import State
from eventb.formula import (
    Apply,
    Formula,
    Name,
    Op,
    conj,
    conjuncts,
    forall,
    free_names,
    implies,
    walk,
)
from eventb.inference.language.clauses import PER_VARIABLE, ClauseTemplate, Effort, UniversalClause
from eventb.inference.language.facts import Facts, finiteness
from eventb.inference.language.signature import MachineSignature
from eventb.inference.language.tables import StateTable
from eventb.inference.language.vocabulary import AtomVocabulary
from eventb.inference.language.wording import Wording
from eventb.inference.runs import Runs
from eventb.pog import Sequent
from eventb.repair.budget import Budget

_SHAPES = sorted(
    [(count, length) for count in range(4) for length in range(2, 6)]
    + [(0, 1), (4, 3), (5, 3), (4, 4)],
    key=lambda shape: PER_VARIABLE * shape[0] + shape[1],
)
"""How many variables and literals a clause has, the simplest first."""
_MOST_VARIABLES = 12
_MOST_CONSTANTS = 8
_MOST_COMPARED = 60
_STEPS = 25_000
"""For the clauses of one shape."""
_COSTLIEST = 2.2
"""For a literal, on average."""
_NARROW = 2.0
"""For ruling out none of the like counterexamples. The true cause rules out most."""
_PER_HALVING = 0.3
_SURPRISE = 0.6
"""How much a costlier shape is expected to lose by the two above, at the least."""
_ASIDE = 0.3
"""For each variable that the failure doesn't read."""
_IRRELEVANT = 2.5
"""For reading none of its variables."""
_COUNTING = 1.2
"""For the size of a set, in a model that takes none: it needs `finite`, and is hard to prove."""
_MULTIPLYING = 2.5
"""For a product of names, in a model that has none: a polynomial fits any few values."""
_FROZEN = 1.5
"""For `x = c`: whoever declares a variable means it to change."""


@dataclass(frozen=True)
class InvariantCandidate:
    formula: Formula
    cost: float = field(compare=False)
    clause: UniversalClause | None = field(default=None, compare=False)


class Candidates:
    def __init__(self, signature: MachineSignature, runs: Runs, budget: Budget) -> None:
        self._signature, self._runs, self._budget = signature, runs, budget
        self._counts = any(_sizes_in(each.formula) for each in signature.phrases)
        self._multiplies = any(_is_nonlinear(each.formula) for each in signature.phrases)
        self.wording = Wording(signature)
        self._vocabularies: dict[tuple[str, ...], AtomVocabulary] = {}
        self._facts: dict[AtomVocabulary, dict[Formula, float]] = {}
        self._templates: dict[tuple[AtomVocabulary, tuple[Formula, ...]], ClauseTemplate] = {}

    def against(
        self, sequent: Sequent, bad: Sequence[State], usable: Callable[[Formula], bool]
    ) -> InvariantCandidate | None:
        """The best that is false in the first bad state. The others are like it."""
        focus = _read_by(sequent)
        vocabulary = self._vocabulary(focus, bad[0])
        first, batch = StateTable(bad[:1]), StateTable(bad)
        aside = vocabulary.variables - focus
        best, least = None, inf

        def prior(each: InvariantCandidate) -> float:
            names = vocabulary.variables.intersection(free_names(each.formula))
            return each.cost + _ASIDE * len(names & aside) + _IRRELEVANT * (names <= aside)

        def consider(found: Sequence[InvariantCandidate], *, tested: bool) -> None:
            nonlocal best, least
            compared = 0
            for each in sorted(found, key=prior):
                if prior(each) >= least or compared >= _MOST_COMPARED:
                    return
                if not usable(each.formula) or not first.where(each.formula, False):
                    continue
                compared += 1
                missed = 1 - batch.where(each.formula, False).bit_count() / len(bad)
                score = prior(each) + _NARROW * missed
                score += self._weakness(each.formula) if score < least else 0
                if score < least and (tested or self._runs.hold(each.formula)):
                    best, least = each, score

        consider(self._facts_of(vocabulary), tested=False)
        for count, length in _SHAPES:
            if PER_VARIABLE * count + length + _SURPRISE >= least or self._budget.spent:
                break
            for without in dict.fromkeys([aside, frozenset[str]()]):
                if without == aside or PER_VARIABLE * count + length + _SURPRISE + _ASIDE < least:
                    effort = Effort(
                        _STEPS, min(least - _SURPRISE, PER_VARIABLE * count + _COSTLIEST * length)
                    )
                    found = self._clauses(vocabulary, first, count, length, without, effort)
                    consider(list(found), tested=True)
        return best

    def _weakness(self, formula: Formula) -> float:
        """More, the less a formula rules out: it is likelier to hold by chance, and helps less."""
        noise = self._runs.noise
        ruled_out = noise.where(formula, False).bit_count()
        return _PER_HALVING * log2((len(noise.states) + 2) / (ruled_out + 2))

    def finite(self, sequent: Sequent) -> list[InvariantCandidate]:
        """That the sets are finite whose size a sequent needs. No small state shows the lack."""
        names = [name for name in self._signature.variables if name in _read_by(sequent)]
        found = finiteness(AtomVocabulary(self._signature, names))
        return [InvariantCandidate(each, 1.5) for each in found if self._runs.hold(each)]

    def from_goal(self, sequent: Sequent) -> InvariantCandidate | None:
        """That the guards imply the goal, with as few guards as the reachable states allow."""
        names = free_names(conj([*sequent.local, sequent.goal]))
        chosen = [name for key, name in names.items() if key not in self._signature.machine.types]
        if any(name.name.endswith("'") for name in chosen):
            return None
        kept = [part for each in sequent.local for part in conjuncts(each)]

        def claim(premises: Sequence[Formula]) -> Formula:
            return forall(chosen, implies(conj(premises), simplified(sequent.goal)))

        if not self._runs.hold(claim(kept)):
            return None
        for guard in reversed(kept):
            fewer = [each for each in kept if each is not guard]
            kept = fewer if self._runs.hold(claim(fewer)) else kept
        changes = not free_names(claim(kept)).keys().isdisjoint(self._signature.variables)
        return InvariantCandidate(claim(kept), 8.0) if changes else None

    def _vocabulary(self, focus: Collection[str], state: State) -> AtomVocabulary:
        signature = self._signature
        listed = {member for members in signature.members.values() for member in members}
        known = [n for n in signature.names.values() if n.name in state and n not in listed]
        constants = [
            n.name for n in known if not n.is_carrier and n.name not in signature.variables
        ]
        variables = [name for name in signature.variables if name in state]
        variables = signature.nearest(focus, variables, _MOST_VARIABLES)
        names = (*variables, *signature.nearest([*focus, *variables], constants, _MOST_CONSTANTS))
        if names not in self._vocabularies:
            self._vocabularies[names] = AtomVocabulary(signature, names)
        return self._vocabularies[names]

    def _facts_of(self, vocabulary: AtomVocabulary) -> list[InvariantCandidate]:
        if vocabulary not in self._facts:
            self._facts[vocabulary] = Facts(vocabulary, self._runs.tables[0]).likely()
        return [self._candidate(*entry) for entry in self._facts[vocabulary].items()]

    def _clauses(
        self,
        vocabulary: AtomVocabulary,
        bad: StateTable,
        count: int,
        length: int,
        without: Collection[str],
        effort: Effort,
    ) -> Iterator[InvariantCandidate]:
        for sorts in combinations_with_replacement(vocabulary.sorts, count):
            if (count > 3 and max(map(sorts.count, sorts)) > 2) or self._budget.spent:
                continue
            if (vocabulary, sorts) not in self._templates:
                self._templates[vocabulary, sorts] = ClauseTemplate(vocabulary, sorts)
            template = self._templates[vocabulary, sorts]
            found = template.separating(self._runs.tables, bad, length, without, effort)
            for clause, cost in sorted(found, key=lambda entry: entry[1])[:_MOST_COMPARED]:
                yield self._candidate(self.wording.of(clause), cost, clause)

    def _candidate(
        self, formula: Formula, cost: float, clause: UniversalClause | None = None
    ) -> InvariantCandidate:
        match formula:
            case Apply(Op.EQ, (Name(), value)):
                cost += _FROZEN * free_names(value).keys().isdisjoint(self._signature.variables)
        if not self._counts:
            cost += _COUNTING * min(2, len(_sizes_in(formula)))
        cost += _MULTIPLYING * (not self._multiplies and _is_nonlinear(formula))
        return InvariantCandidate(formula, cost, clause)


def _is_nonlinear(formula: Formula) -> bool:
    return any(
        isinstance(node, Apply)
        and node.op in (Op.TIMES, Op.DIV, Op.MOD, Op.EXP)
        and all(map(free_names, node.args[-2:] if node.op is not Op.EXP else node.args[:1]))
        for node in walk(formula)
    )


def _sizes_in(formula: Formula) -> set[Formula]:
    return {node for node in walk(formula) if isinstance(node, Apply) and node.op is Op.CARD}


def _read_by(sequent: Sequent) -> frozenset[str]:
    return frozenset(name for each in sequent.failure for name in free_names(each))
