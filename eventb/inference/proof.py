"""A proof by induction under way: the new invariants, their goals, and what is known of each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

from eventb.evaluator import EvaluationError, State, holds
from eventb.explore import RandomWalk
from eventb.formula import TOP, Formula, free_names, well_definedness
from eventb.inference.candidates import InvariantCandidate
from eventb.inference.language.wording import partiality
from eventb.pog import Assumptions, Obligation, Sequent, axioms_of, invariants_of
from eventb.pog.transition import Transition
from eventb.prover import Prover, Status, Verdict
from eventb.refuter import find_states, read_state
from eventb.static import CheckedMachine, Role

_LIKE_STATES = 24
_SECONDS = 5.0
"""A safety net: the solver's own bound counts steps."""
_block = lru_cache(maxsize=256)(Assumptions)


@dataclass(eq=False)
class HelperLemma:
    """A new invariant."""

    candidate: InvariantCandidate
    place: int
    """How many of the author's invariants stand before it."""
    serves: Goal | None
    """A goal that fails without it."""
    goals: list[Goal] = field(default_factory=list)

    @property
    def formula(self) -> Formula:
        return self.candidate.formula

    @property
    def turn(self) -> tuple[int, int]:
        """Its order among the lemmas."""
        return self.place, partiality(self.formula)


@dataclass(eq=False)
class Goal:
    """A PO of the author's, or one that a lemma will have. Its sequent assumes no lemma."""

    owner: Obligation | HelperLemma
    event: str | None
    sequent: Sequent
    before: tuple[int, int] | None = None
    """It may only assume the lemmas whose turn is earlier than this."""
    optional: bool = False
    """It was undecided and not asked for, so little is spent on it."""
    proved_from: frozenset[HelperLemma] | None = None
    counterexamples: list[State] = field(default_factory=list)

    def may_assume(self, turn: tuple[int, int]) -> bool:
        return self.before is None or turn < self.before


class Proof:
    def __init__(self, machine: CheckedMachine, failing: Sequence[Obligation], prover: Prover):
        self._machine, self._prover = machine, prover
        self._transitions = {e: Transition(machine.state, e) for e in machine.events.values()}
        self._truth: dict[tuple[Formula, int], bool] = {}
        self.end = len(machine.invariants)
        places = {clause.label: index for index, clause in enumerate(machine.invariants)}
        self.targets = [
            Goal(po, po.event, po.sequent, (places[po.label] + 1, -1))
            if po.event is None and po.label in places
            else Goal(po, po.event, po.sequent)
            for po in sorted(failing, key=lambda po: po.event is not None)
        ]

    def lemma(self, candidate: InvariantCandidate, serves: Goal | None) -> HelperLemma:
        """The candidate with its goals, placed where the goal that it serves can assume it."""
        lemma = HelperLemma(candidate, self.place_for(serves), serves)
        machine, formula = self._machine, candidate.formula
        # Beside the lemma that it helps, it may well do that one's job too.
        if serves and isinstance(serves.owner, HelperLemma) and not partiality(formula):
            later = machine.invariants[serves.owner.place :]
            earlier = machine.invariants[: serves.owner.place]
            typed = {name for clause in earlier for name in free_names(clause.formula)}
            if later and typed >= free_names(formula).keys() & machine.variables.keys():
                lemma.place = min(lemma.place, serves.owner.place)
        everything = invariants_of(machine.state)
        for event, transition in self._transitions.items():
            changed = {*transition.assigned, *transition.abstractly_assigned}
            if event.is_initialisation or not changed.isdisjoint(free_names(formula)):
                after, _ = transition.after(formula)
                local = (*(each.formula for each in event.guards), *transition.hypotheses(after))
                goal = Goal(lemma, event.label, Sequent(everything, local, after))
                if event.is_initialisation:
                    goal.sequent = replace(goal.sequent, shared=axioms_of(machine.contexts))
                    goal.before = (-1, 0)
                lemma.goals.append(goal)
        lemma.goals.sort(key=lambda goal: goal.before is None)
        if (defined := well_definedness(formula)) != TOP:
            known = everything.all()
            prefix = _block(None, known[: len(known) - self.end + lemma.place])
            lemma.goals.insert(1, Goal(lemma, None, Sequent(prefix, (), defined), lemma.turn))
        return lemma

    def place_for(self, goal: Goal | None) -> int:
        if goal is None or goal.before is None:
            return self.end
        return goal.before[0] - isinstance(goal.owner, Obligation)

    def sequent(self, goal: Goal, lemmas: Sequence[HelperLemma]) -> Sequent:
        facts = tuple(each.formula for each in _assumed(goal, lemmas))
        shared = _block(goal.sequent.shared, facts) if facts else goal.sequent.shared
        return replace(goal.sequent, shared=shared)

    def is_proved(self, goal: Goal, lemmas: Sequence[HelperLemma]) -> bool:
        return goal.proved_from is not None and goal.proved_from.issubset(lemmas)

    def known_failures(self, goal: Goal, lemmas: Sequence[HelperLemma]) -> Iterator[State]:
        """The counterexamples that were met before, and that these lemmas allow."""
        facts = [each.formula for each in _assumed(goal, lemmas)]
        return (s for s in goal.counterexamples if all(self._allows(f, s) for f in facts))

    def _allows(self, fact: Formula, state: State) -> bool:
        key = fact, id(state)
        if key not in self._truth:
            try:
                self._truth[key] = holds(fact)(state) is True
            except KeyError:
                self._truth[key] = False
        return self._truth[key]

    def attempt(self, goal: Goal, lemmas: Sequence[HelperLemma], *, hard: bool = False) -> Status:
        """The goal's status. The prover is asked only if no earlier answer settles it."""
        if self.is_proved(goal, lemmas):
            return Status.PROVED
        if next(self.known_failures(goal, lemmas), None) is not None:
            return Status.REFUTED
        sequent = self.sequent(goal, lemmas)
        verdict: Verdict = (self._prover.prove if hard else self._prover.prove_briefly)(sequent)
        if verdict.proved:
            goal.proved_from = frozenset(_assumed(goal, lemmas))
            return Status.PROVED
        shown = verdict.counterexample
        if shown is None or (state := read_state(sequent, shown.values)) is None:
            return Status.UNKNOWN
        self._keep(goal, lemmas, state)
        return Status.REFUTED

    def widen(self, goal: Goal, lemmas: Sequence[HelperLemma], instance: State) -> bool:
        """Whether the goal fails on that instance too. The counterexamples are kept."""
        sequent = self.sequent(goal, lemmas)
        wanted = [*sequent.hypotheses, sequent.failure[-1]]
        found = find_states(wanted, limit=1, seconds=_SECONDS, given=instance)
        for state in found:
            self._keep(goal, lemmas, state)
        return bool(found)

    def _keep(self, goal: Goal, lemmas: Sequence[HelperLemma], state: State) -> None:
        goal.counterexamples += self._like(self.sequent(goal, lemmas), state)
        # The solver may know of an infinite set what the evaluator can't tell.
        self._truth.update(((each.formula, id(state)), True) for each in _assumed(goal, lemmas))

    def _like(self, sequent: Sequent, state: State) -> list[State]:
        """The counterexample, then others near it, in which what doesn't matter has changed."""
        predicates = [*sequent.hypotheses, sequent.failure[-1]]
        roles = self._machine.state.roles
        names = {key: name for each in predicates for key, name in free_names(each).items()}
        movable = {
            key: name
            for key, name in names.items()
            if key in state and roles.get(key) not in (Role.SET, Role.CONSTANT)
        }
        read = [name for each in sequent.failure for name in free_names(each) if name in movable]
        walk, found, now = RandomWalk(predicates, movable), [state], state
        with suppress(EvaluationError, KeyError):
            for turn in range(3 * _LIKE_STATES if movable else 0):
                now = walk.step(now, [*movable, *read]) or now
                if turn % 3 == 2 and now not in found:
                    found.append(now)
        return found


def _assumed(goal: Goal, lemmas: Sequence[HelperLemma]) -> list[HelperLemma]:
    return sorted((each for each in lemmas if goal.may_assume(each.turn)), key=lambda x: x.turn)
