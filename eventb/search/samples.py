"""Concrete states before an event, sorted by whether its POs fail there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random

from eventb.evaluator import State, Value, holds
from eventb.explore import RandomWalk, instances_of, scaled_down
from eventb.formula import (
    Apply,
    Formula,
    GivenType,
    Number,
    Op,
    PowerType,
    conjuncts,
    free_names,
    make,
    neg,
)
from eventb.pog import Sequent
from eventb.questions import Answer
from eventb.refuter import find_states
from eventb.repair.budget import Budget
from eventb.search import tuning
from eventb.search.po_tests import failure_test, fingerprint
from eventb.search.site import Site
from eventb.static import Role

_MOST_GOOD = 90
_FEW_GOOD = 8
_MOST_ALIKE = 36
"""How many states are kept that fail the very same POs."""
_MOST_BAD = 100
_MOST_BLOCKED = 16
_AGAINST_ANSWER = ""
"""Stands for a PO where the user has said that a step should not be possible."""


class Samples:
    """In each state the axioms and invariants hold, and the parameters have values."""

    def __init__(self, site: Site, budget: Budget) -> None:
        self.site = site
        self.good: list[State] = []
        """The guards hold, and no PO fails."""
        self.bad: list[State] = []
        self.enabled: list[State] = []
        """The guards hold."""
        self.blocked: list[list[State]] = [[] for _ in site.guards]
        """For each guard, states in which it alone is false."""
        self.failing: set[str] = set()
        self.budget = budget
        self._seen: set[tuple[Value, ...]] = set()
        self._alike: Counter[tuple[str, ...]] = Counter()
        self._guards = [holds(guard) for guard in site.guards]
        tests = [(po, failure_test(site, po, site.names)) for po in site.obligations]
        self._tests = [(po.name, test) for po, test in tests]
        self._guard_tests = [(po.name, test) for po, test in tests if site.is_of_guard(po)]
        answered = {each: _completed(site, each) for each in site.answers}
        forbidden = {
            _key(site, s) for each, s in answered.items() if s is not None and each.forbids
        }
        if forbidden:
            self._tests.append((_AGAINST_ANSWER, lambda state: _key(site, state) in forbidden))
        self._wanderer: RandomWalk | None = None
        self._random = Random(0)
        self._met = self._met_bad = 0
        for state in filter(None, answered.values()):
            self.add(state, wanted=True)

    @property
    def failure_rate(self) -> float:
        """The share of the event's steps that break a PO, over all states met, kept or not."""
        return self._met_bad / max(1, self._met)

    @property
    def states(self) -> list[State]:
        return [*self.good, *self.bad, *(state for states in self.blocked for state in states)]

    def solve(self, predicates: Iterable[Formula], limit: int) -> list[State]:
        """New states from the solver that satisfy these predicates. They join the samples."""
        site = self.site
        query, names = [*site.assumptions, *predicates], list(site.names.values())
        share = self.budget.slice(tuning.SAMPLING_SECONDS, tuning.DEFAULT_BUDGET)
        found = find_states(query, limit=limit, seconds=share.left, names=names)
        share.note_if_spent()
        states: list[State] = [
            {name: state[name] for name in site.names if name in state} for state in found
        ]
        return [state for state in states if self.add(state, wanted=True)]

    def solve_against(
        self, sequent: Sequent, limit: int, also: Sequence[Formula] = ()
    ) -> list[State]:
        return self.solve([*also, *sequent.local, neg(sequent.goal)], limit)

    def add(self, state: State, *, wanted: bool = False) -> bool:
        """Whether it is new, and there was room for one of its sort. A `wanted` one makes room."""
        key = fingerprint(state.values())
        if key in self._seen:
            return False
        self._seen.add(key)
        verdicts = [guard(state) for guard in self._guards]
        enabled = all(verdicts)
        tests = self._tests if enabled else self._guard_tests
        failed = tuple(name for name, fails in tests if fails(state))
        self._met += enabled or bool(failed)
        self._met_bad += bool(failed)
        if failed:
            room = not self._alike[failed] or (
                self._alike[failed] < _MOST_ALIKE and len(self.bad) < _MOST_BAD
            )
            home = self.bad
        elif enabled:
            home, room = self.good, len(self.good) < _MOST_GOOD
        elif verdicts.count(False) == 1:
            home = self.blocked[verdicts.index(False)]
            room = len(home) < _MOST_BLOCKED
        else:
            return False
        if room or wanted:
            home.append(state)
            self._alike[failed] += 1
            self.failing.update(failed)
            if enabled:
                self.enabled.append(state)
        return room or wanted

    def spread(self, starts: Sequence[State], focus: Sequence[str], steps: int) -> None:
        """Takes in the states met on random walks that keep close to where the event can occur."""
        movable = {
            name: node
            for name, node in self.site.names.items()
            if not node.is_carrier
            and not (self.site.role(name) is Role.CONSTANT and isinstance(node.type, GivenType))
        }
        if not starts or not movable:
            return
        if self._wanderer is None:
            self._wanderer = RandomWalk(self.site.assumptions, movable)
        changing = [name for name in movable if self.site.role(name) is not Role.CONSTANT]
        near = [name for name in focus if name in movable]
        favoured = (changing[:60] or list(movable)) + near * 2 + [*self.site.event.parameters] * 2
        # A walk goes on for a while between two samples, so that they differ in more than one name.
        walkers = list(starts)
        for count in range(steps):
            if count % 64 == 0 and self.budget.spent:
                return
            at = count % len(walkers)
            state = self._wanderer.step(walkers[at], favoured)
            if state is None:
                continue
            inside = all(guard(state) is not False for guard in self._guards)
            if inside or not all(guard(walkers[at]) is not False for guard in self._guards):
                walkers[at] = state
            if self._random.random() < 0.4:
                self.add(state)


def _key(site: Site, state: State) -> tuple[Value, ...]:
    return fingerprint(state.get(name) for name in site.names)


def _completed(site: Site, answer: Answer) -> State | None:
    """The state that was asked about, with a value for every name, if the invariants allow it."""
    if answer.choice is None:
        return None
    state = answer.question.occasion.state
    if not site.names.keys() <= state.keys() or not all(holds(a)(state) for a in site.assumptions):
        names = site.names.values()
        state = next(iter(find_states(site.assumptions, limit=1, names=names, given=state)), {})
    return {name: state[name] for name in site.names} if state else None


def focus_of(site: Site, failing: Iterable[str]) -> list[str]:
    """The names in the failing goals and in the event itself."""
    wanted = set(failing)
    formulas = [po.sequent.goal for po in site.obligations if po.name in wanted]
    formulas += site.guards
    formulas += [value for action in site.event.actions for value in action.assignment.values]
    names = [name.rstrip("'") for formula in formulas for name in free_names(formula)]
    names += [*site.event.parameters, *sorted(site.assigned)]
    return [name for name in dict.fromkeys(names) if name in site.names]


def sampled(site: Site, failing: Sequence[str], budget: Budget) -> Samples:
    """States on both sides of each failing PO: of a miniature, if the axioms allow no small one."""
    sites = [site, *(replace(site, miniature=each) for each in scaled_down(site.axioms))]
    if sites[1:] and next(instances_of(site.machine).usual(), None) is None:
        del sites[0]
    for each in sites:
        samples = _sampled(each, failing, budget)
        if samples.states or budget.spent:
            break
    return samples


def _sampled(site: Site, failing: Sequence[str], budget: Budget) -> Samples:
    samples = Samples(site, budget)
    open_pos = [po for po in site.obligations if po.name in failing]
    for po in open_pos:
        if po.name not in samples.failing and not budget.spent:
            samples.solve_against(po.sequent, 2)
    known = site.names.keys()
    goals = [po.sequent.goal for po in open_pos if free_names(po.sequent.goal).keys() <= known]
    if not samples.solve([*site.guards, *goals], 2) and not samples.bad:
        samples.solve(site.guards, 3)
    if samples.states and (room := _room(site, samples.states)):
        samples.solve([*room, *site.guards], 2)
    samples.spread(samples.states, focus_of(site, failing), 1200)
    # Where the guards tie names together, a walk that changes one at a time stays where it began.
    stuck = 0 < len(samples.good) < _FEW_GOOD and not budget.spent
    if stuck and (more := samples.solve([*site.guards, *goals], _FEW_GOOD)):
        samples.spread(more, focus_of(site, failing), 200)
    return samples


def _room(site: Site, states: Sequence[State]) -> list[Formula]:
    """Predicates that give two elements to the constant sets which have been tiny so far.

    Models use them as types, and in a set of one, `s ∖ {x}` can't be told from `∅`.
    """
    fixed = {key for axiom in site.axioms for key in _defined(axiom)}
    used = {name for each in site.machine.invariants for name in free_names(each.formula)}
    return [
        make(Op.GE, make(Op.CARD, node), Number(2))
        for name, node in site.names.items()
        if site.role(name) is Role.CONSTANT and name in used - fixed
        if isinstance(node.type, PowerType) and isinstance(node.type.element, GivenType)
        if all(isinstance(s.get(name), frozenset) and len(s[name]) < 2 for s in states)
    ]


def _defined(axiom: Formula) -> list[str]:
    equations = (part for part in conjuncts(axiom) if isinstance(part, Apply) and part.op is Op.EQ)
    return [name for equation in equations for name in free_names(equation.args[0])]
