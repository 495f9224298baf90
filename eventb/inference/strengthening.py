"""Adds invariants until the proof goes through, and then takes away those that it doesn't need.

This is Houdini, run lazily: a candidate is only taken up to rule out a counterexample to induction,
and is given up once one of its own can't be ruled out.
"""

from __future__ import annotations

from collections.abc import Sequence

from eventb.evaluator import State
from eventb.formula import Apply, Formula, Op, canonical, walk
from eventb.inference.candidates import Candidates, InvariantCandidate
from eventb.inference.language.wording import partiality
from eventb.inference.proof import Goal, HelperLemma, Proof
from eventb.inference.runs import Runs
from eventb.prover import Status
from eventb.repair.budget import Budget

_PLAIN = 1.75
"""A costlier candidate may be an accident of a small counterexample."""
_MOST_HELPERS = 8
"""For one goal of a lemma. One that needs more is most likely false on a larger instance."""
_DEEPEST = 12
_MOST_HARD_FAILURES = 2
_HARD_SECONDS = 8.0
"""The prover's full effort is only asked for with this much time left."""


class Strengthening:
    def __init__(self, proof: Proof, candidates: Candidates, runs: Runs, budget: Budget) -> None:
        self._proof, self._candidates, self._runs, self._budget = proof, candidates, runs, budget
        self.lemmas: list[HelperLemma] = []
        self.stuck: dict[Goal, State | None] = {}
        """The targets that were given up, each with the counterexample that stayed."""
        self._refused: set[Formula] = set()
        self._undecided: set[Goal] = set()
        self._taken_up = self._hard_failures = 0

    def assume(self, guesses: Sequence[Formula]) -> None:
        """Starts from someone's guesses."""
        needy = next((goal for goal in self._proof.targets if goal.before), None)
        for guess in guesses:
            lemma = self._proof.lemma(InvariantCandidate(guess, 0.0), needy)
            lemma.serves = None
            self.lemmas.append(lemma)

    def run(self, most_taken_up: int, most_given_up: int) -> None:
        """Goes on until every goal is proved or given up, or so many lemmas have been."""
        while not self._budget.spent and self._taken_up < most_taken_up:
            goals = self._open_goals()
            if not goals or len(self._refused) + len(self.stuck) >= most_given_up:
                return
            # An undecided goal waits for the lemmas that the others bring.
            goal = next((each for each in goals if each not in self._undecided), goals[0])
            status = self._proof.attempt(goal, self.lemmas)
            if status is Status.UNKNOWN and self._fails_on(goal, self._runs.roomy):
                status = Status.REFUTED
            elif status is Status.UNKNOWN and goal in self._undecided:
                status = self._insist(goal)
            if status is Status.REFUTED:
                self._undecided.discard(goal)
                self._rule_out(goal)
            elif status is Status.UNKNOWN and goal not in self._undecided:
                self._undecided.add(goal)
                self._assume_finite(goal)
            elif status is Status.UNKNOWN:
                self._give_up(goal, None)

    @property
    def has_succeeded(self) -> bool:
        return all(goal.optional for goal in (*self._open_goals(), *self.stuck))

    def _open_goals(self) -> list[Goal]:
        """The newest lemma's come first, so that little is built on one that must go."""
        goals = [goal for lemma in reversed(self.lemmas) for goal in lemma.goals]
        goals += [goal for goal in self._proof.targets if goal not in self.stuck]
        return [goal for goal in goals if not self._proof.is_proved(goal, self.lemmas)]

    def _fails_on(self, goal: Goal, instances: Sequence[State]) -> bool:
        return any(self._proof.widen(goal, self.lemmas, each) for each in instances)

    def _insist(self, goal: Goal) -> Status:
        hurried = self._hard_failures >= _MOST_HARD_FAILURES or self._budget.left < _HARD_SECONDS
        if hurried or goal.optional:
            return Status.UNKNOWN
        status = self._proof.attempt(goal, self.lemmas, hard=True)
        self._hard_failures += status is Status.UNKNOWN
        return status

    def _assume_finite(self, goal: Goal) -> None:
        nodes = (node for node in walk(goal.sequent.goal) if isinstance(node, Apply))
        if any(node.op in (Op.FINITE, Op.CARD, Op.MIN, Op.MAX) for node in nodes):
            for candidate in self._candidates.finite(goal.sequent):
                if self._is_usable(candidate.formula, goal):
                    self._take_up(candidate, goal)

    def _is_usable(self, formula: Formula, goal: Goal) -> bool:
        assumed = (each.formula for each in self.lemmas if goal.may_assume(each.turn))
        return (
            goal.may_assume((self._proof.place_for(goal), partiality(formula)))
            and canonical(formula) not in self._refused
            and formula not in assumed
        )

    def _take_up(self, candidate: InvariantCandidate, goal: Goal) -> None:
        self._taken_up += 1
        self.lemmas.append(self._proof.lemma(candidate, goal))

    def _rule_out(self, goal: Goal) -> None:
        bad = list(self._proof.known_failures(goal, self.lemmas))
        owner = goal.owner
        if self._runs.visit(bad[0]) and self._drop_refuted() and goal not in self._open_goals():
            return
        if isinstance(owner, HelperLemma):
            helpers = sum(each.serves is goal for each in self.lemmas)
            is_initial = goal.event is not None and goal.before is not None
            if is_initial or helpers >= _MOST_HELPERS or _depth(owner) > _DEEPEST:
                self._give_up(goal, bad[0])
                return
        found = self._candidates.against(goal.sequent, bad, lambda f: self._is_usable(f, goal))
        if found and found.cost > _PLAIN and self._fails_on(goal, self._runs.roomy[:1]):
            bad = list(self._proof.known_failures(goal, self.lemmas))
            found = self._candidates.against(goal.sequent, bad, lambda f: self._is_usable(f, goal))
        if found is None and not isinstance(owner, HelperLemma):
            found = self._candidates.from_goal(goal.sequent)
        if found and self._is_usable(found.formula, goal):
            self._take_up(found, goal)
        elif not self._budget.spent:
            self._give_up(goal, bad[0])
            if isinstance(owner, HelperLemma) and goal.event:
                self._runs.concede(bad[0])
                self._drop_refuted()

    def _drop_refuted(self) -> bool:
        """Whether the states that came later refuted a lemma."""
        late = self._runs.tables[1:]
        false = [x for x in self.lemmas if any(table.where(x.formula, False) for table in late)]
        for lemma in false:
            self._drop(lemma)
        return bool(false)

    def _give_up(self, goal: Goal, state: State | None) -> None:
        if isinstance(goal.owner, HelperLemma):
            self._drop(goal.owner)
        elif state is None and not goal.optional and (last := self._last_resort(goal)):
            self._take_up(last, goal)
        else:
            self.stuck[goal] = state

    def _last_resort(self, goal: Goal) -> InvariantCandidate | None:
        found = self._candidates.from_goal(goal.sequent)
        return found if found and self._is_usable(found.formula, goal) else None

    def _drop(self, lemma: HelperLemma) -> None:
        """Refuses it for good. Its helpers go too unless they are proved, and may come again."""
        self._refused.add(canonical(lemma.formula))
        gone = [lemma]
        for each in self.lemmas:
            if each.serves and each.serves.owner in gone:
                if all(
                    g.proved_from is not None and g.proved_from.isdisjoint(gone) for g in each.goals
                ):
                    continue
                gone.append(each)
        self.lemmas = [each for each in self.lemmas if each not in gone]

    def inductive(self, budget: Budget) -> list[HelperLemma]:
        """The largest group of the lemmas that can be proved. The targets are tried with it."""
        lemmas = list(self.lemmas)
        while failed := self._failing(lemmas, (), None):
            assert isinstance(failed.owner, HelperLemma)
            if budget.spent:
                return []
            lemmas.remove(failed.owner)
        for goal in self._proof.targets if lemmas else ():
            if goal not in self.stuck and not budget.spent:
                self._proof.attempt(goal, lemmas)
        return lemmas

    def needed(
        self, lemmas: list[HelperLemma], targets: Sequence[Goal], budget: Budget
    ) -> list[HelperLemma]:
        """Those of some inductive lemmas that these targets can't do without."""
        for lemma in sorted(lemmas, key=lambda each: -each.candidate.cost):
            if lemma in lemmas and targets and not budget.spent:
                lemmas = self._without(lemma, lemmas, targets)
        for lemma in lemmas if targets else ():
            owner = lemma.serves.owner if lemma.serves else None
            if isinstance(owner, HelperLemma) and owner not in lemmas and not budget.spent:
                rest = [each for each in lemmas if each is not lemma]
                lemma.serves = self._failing(rest, targets, None)
        return lemmas if targets else []

    def _without(
        self, lemma: HelperLemma, lemmas: list[HelperLemma], targets: Sequence[Goal]
    ) -> list[HelperLemma]:
        """The lemmas less this one and those that need it; all of them if a target then fails."""
        rest = [each for each in lemmas if each is not lemma]
        first = None
        while failed := self._failing(rest, targets, lemma.serves):
            first = first or failed
            if not isinstance(failed.owner, HelperLemma):
                lemma.serves = first
                return lemmas
            rest.remove(failed.owner)
        return rest

    def _failing(
        self, lemmas: Sequence[HelperLemma], targets: Sequence[Goal], likely: Goal | None
    ) -> Goal | None:
        proof = self._proof
        goals = [*targets, *(goal for lemma in lemmas for goal in lemma.goals)]
        goals = [goal for goal in goals if not proof.is_proved(goal, lemmas)]
        for goal in goals:
            if next(proof.known_failures(goal, lemmas), None) is not None:
                return goal
        goals.sort(key=lambda goal: goal is not likely)
        return next((g for g in goals if proof.attempt(g, lemmas) is not Status.PROVED), None)


def _depth(lemma: HelperLemma) -> int:
    owner = lemma.serves.owner if lemma.serves else None
    return 1 + _depth(owner) if isinstance(owner, HelperLemma) else 1
