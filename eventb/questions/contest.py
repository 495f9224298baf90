"""The versions of an event that a repair could give it, and the step that best tells them apart."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from math import exp, log2

from eventb.evaluator import EvaluationError, State, holds
from eventb.explore import is_lemma, stated_axioms, stated_invariants
from eventb.formula import Assignment, Formula, Name, Op, before_after, conj, make, neg
from eventb.questions.behaviour import Behaviour
from eventb.questions.occasions import Occasion, reached
from eventb.questions.question import Answer, Question
from eventb.questions.wording import question_on
from eventb.refuter import SMALLEST, find_states
from eventb.static import CheckedEvent, CheckedMachine, CheckedProject, Role

_SCEPTICISM = 1.5
"""Costs are divided by this: on a new model the ranking is surer than it should be."""
_WORTH_ASKING, _WORTH_ASKING_IN_DOUBT = 0.5, 0.1
"""The bits that an answer must be expected to give; fewer while the repair is unsure."""
_UNREACHED, _EACH_STEP = 0.5, 0.8
"""What a question is worth if no way to its state is known, and what a way adds to that:
so much less for each of its steps."""
_MOST_CHOICES = 4
_WORTH_LISTING = 0.05
"""The likelihood below which a third or fourth choice is left to "something else"."""
_MOST_GUARDINGS = 4
_SOLVER_SECONDS = 2.0
_NO_CHANGE = frozenset([frozenset([()])])
_FIXED = (Role.SET, Role.CONSTANT)

_Row = tuple[Hashable, ...]
"""What a version does on each occasion. None where the evaluator can't tell."""


@dataclass(frozen=True)
class Version:
    behaviour: Behaviour
    cost: float
    """How unlikely it is, in nats."""
    clauses: str
    """What sets it apart, for the user."""
    is_rival: bool = False
    """It is known to differ from the first version, so the solver is asked where."""


@dataclass(frozen=True, eq=False)
class Contest:
    machine: CheckedMachine
    """With the first version of the event. Its runs lead to the steps."""
    event: CheckedEvent
    versions: Sequence[Version]
    states: Sequence[State] = ()
    """Further states with parameters that keep the invariants."""

    def question(self, answers: Iterable[Answer], unsure: bool) -> tuple[float, Question] | None:
        """The question that is worth most, after its worth. It goes beyond any that was passed."""
        passed = [
            answer.question
            for answer in answers
            if answer.choice is None and answer.question.is_about(self.machine, self.event.label)
        ]
        occasions, rows = self._table
        least = min(version.cost for version in rows.values())
        weights = {row: exp((least - each.cost) / _SCEPTICISM) for row, each in rows.items()}
        weights = {row: weight / sum(weights.values()) for row, weight in weights.items()}
        known = {row: [q.choice_of(each.behaviour) for q in passed] for row, each in rows.items()}
        before = _entropy((tuple(known[row]), weights[row]) for row in rows)
        ranked = []
        for at, occasion in enumerate(occasions):
            groups = _groups(weights, at)
            listed = [row[at] for row in groups]
            bits = _entropy(
                ((*known[row], listed[0] if row[at] is None else row[at] in listed and row[at]), w)
                for row, w in weights.items()
            )
            if bits - before >= (_WORTH_ASKING_IN_DOUBT if unsure else _WORTH_ASKING):
                ranked.append(((bits - before) * _ease(occasion), occasion, groups))
        for worth, occasion, groups in sorted(ranked, key=lambda each: -each[0]):
            rivals = {rows[row].behaviour: rows[row].clauses for row in groups}
            if question := question_on(occasion, rivals):
                return worth, question
        return None

    def first_difference(self) -> Question | None:
        """The question on the nearest step in which the first two versions differ."""
        one, other = self.versions[:2]
        rivals = {each.behaviour: each.clauses for each in (one, other)}
        for occasion in chain(self._occasions([one, other]), self._solved(one, other)):
            if question := question_on(occasion, rivals):
                return question
        return None

    @cached_property
    def _table(self) -> tuple[list[Occasion], dict[_Row, Version]]:
        """The occasions, and the likeliest version for each way to behave on them."""
        versions = sorted(self.versions, key=lambda each: each.cost)
        occasions = list(self._occasions(versions))
        rows = _rows(versions, occasions)
        first = self.versions[0]
        hidden = [v for v in versions if v.is_rival and rows[v] == rows[first]]
        if more := [each for rival in hidden for each in self._solved(first, rival)]:
            occasions += more
            rows = _rows(versions, occasions)
        distinct: dict[_Row, Version] = {}
        for version in versions:
            distinct.setdefault(rows[version], version)
        return occasions, distinct

    def _occasions(self, versions: Sequence[Version]) -> Iterator[Occasion]:
        own = list(dict.fromkeys(each.behaviour.guards for each in versions))[:_MOST_GUARDINGS]
        common = tuple(guard for guard in own[0] if all(guard in each for each in own))
        guardings = list(dict.fromkeys([common, *own]))
        names = frozenset().union(*(each.behaviour.names for each in versions))
        yield from reached(self.machine, self.event, guardings, names)
        yield from (Occasion.at(self.machine, self.event, state) for state in self.states)

    def _solved(self, one: Version, other: Version) -> Iterator[Occasion]:
        """An occasion from the solver on which the two differ, if it finds one."""
        machine, event = self.machine, self.event
        known = stated_axioms(machine.contexts).predicates
        types = {n: t for n, t in machine.types.items() if machine.state.roles[n] in _FIXED}
        if not event.is_initialisation:
            known, types = (
                stated_invariants(machine.state).all(),
                {**machine.types, **event.parameters},
            )
        names = [Name(name, type_) for name, type_ in types.items()]
        actions = (*one.behaviour.actions, *other.behaviour.actions)
        written = list(dict.fromkeys(target for action in actions for target in action.targets))
        differ = neg(make(Op.IFF, *(_transition(v.behaviour, written) for v in (one, other))))
        wanted = [*(each for each in known if not is_lemma(each)), differ]
        states = find_states(wanted, limit=1, seconds=_SOLVER_SECONDS, names=names, seed=SMALLEST)
        for state in states:
            yield Occasion.at(machine, event, {name: state[name] for name in types})


def _transition(behaviour: Behaviour, variables: Sequence[Name]) -> Formula:
    written = {target for action in behaviour.actions for target in action.targets}
    kept = [make(Op.EQ, each.primed(), each) for each in variables if each not in written]
    return conj([*behaviour.guards, *map(before_after, behaviour.actions), *kept])


def _rows(versions: Sequence[Version], occasions: Sequence[Occasion]) -> dict[Version, _Row]:
    """What each version does on each occasion. Most of their clauses are shared."""
    states = [each.state for each in occasions]

    @cache
    def truths(guard: Formula) -> list[bool | None]:
        return list(map(holds(guard), states))

    @cache
    def changes(action: Assignment) -> Callable[[int], Hashable]:
        return cache(lambda at: _changes(action, states[at]))

    @cache
    def effects(actions: tuple[Assignment, ...]) -> Callable[[int], Hashable]:
        parts = list(map(changes, actions))

        @cache
        def effect(at: int) -> Hashable:
            found = frozenset(part(at) for part in parts)
            return None if None in found else found - _NO_CHANGE

        return effect

    def row(behaviour: Behaviour) -> Iterator[Hashable]:
        columns, effect = list(map(truths, behaviour.guards)), effects(behaviour.actions)
        for at in range(len(states)):
            verdicts = [column[at] for column in columns]
            if all(verdicts):
                yield effect(at)
            else:
                yield "impossible" if False in verdicts else None

    return {version: tuple(row(version.behaviour)) for version in versions}


def _changes(action: Assignment, state: State) -> Hashable:
    """For each of its outcomes, the variables that get another value, with that value."""
    try:
        moved = (
            tuple(
                (name, new) for name, new in each.items() if name not in state or state[name] != new
            )
            for each in Behaviour((), (action,)).outcomes(state)
        )
        return frozenset(moved) or None
    except EvaluationError:
        return None


def _groups(weights: dict[_Row, float], at: int) -> list[_Row]:
    """The likeliest row of each of the likeliest things to do on one occasion."""
    leaders: dict[Hashable, _Row] = {}
    totals: dict[Hashable, float] = defaultdict(float)
    for row, weight in weights.items():
        if row[at] is not None:
            leaders.setdefault(row[at], row)
            totals[row[at]] += weight
    likeliest = sorted(totals, key=lambda each: -totals[each])[:_MOST_CHOICES]
    likely = [each for each in likeliest[2:] if totals[each] >= _WORTH_LISTING]
    listed = [leaders[each] for each in (*likeliest[:2], *likely)]
    return listed or [next(iter(weights))]


def _entropy(parts: Iterable[tuple[Hashable, float]]) -> float:
    totals: dict[Hashable, float] = defaultdict(float)
    for key, weight in parts:
        totals[key] += weight
    return -sum(share * log2(share) for share in totals.values() if share)


def _ease(occasion: Occasion) -> float:
    steps = len(occasion.way.steps) if occasion.way else 0
    return _UNREACHED + (1 - _UNREACHED) * _EACH_STEP**steps * occasion.is_reached


def best_question(
    contests: Iterable[Contest], answers: Sequence[Answer], *, unsure: bool
) -> Question | None:
    """The question that is worth most in any of the contests; None if none is worth asking."""
    found = [each for contest in contests if (each := contest.question(answers, unsure))]
    return max(found, key=lambda each: each[0])[1] if found else None


def contests_among(projects: Sequence[tuple[float, CheckedProject]]) -> Iterator[Contest]:
    """A contest for each event that some of the projects change. Each comes after its cost."""
    for name, machine in projects[0][1].machines.items():
        for label, event in machine.events.items():
            costs: dict[Behaviour, float] = {}
            for cost, checked in projects:
                other = checked.machines[name]
                theirs = other.events.get(label)
                if theirs and (other.types, theirs.parameters) == (machine.types, event.parameters):
                    costs.setdefault(Behaviour.of(theirs), cost)
            if len(costs) > 1:
                versions = [
                    Version(each, cost, each.beyond(costs), is_rival=number > 0)
                    for number, (each, cost) in enumerate(costs.items())
                ]
                yield Contest(machine, event, versions)
