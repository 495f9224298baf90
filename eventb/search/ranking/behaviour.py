"""What a clause does to an event, as far as the sampled states show."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from eventb.evaluator import EvaluationError, State, compile_formula, holds, successors
from eventb.formula import Apply, Assignment, Becomes, Formula, Op, conj, free_names
from eventb.search.po_tests import glance
from eventb.search.ranking.candidates import Features
from eventb.search.ranking.similarity import Idiom
from eventb.search.samples import Samples
from eventb.search.synthesis.borrowing import from_above

_ENOUGH_BLOCKED = 3
_DIGITS = bytes.maketrans(b"\0\1", b"01")


def mask_of(predicate: Formula, states: Sequence[State], *, undefined: bool = False) -> int | None:
    """One bit for each state in which it holds.

    None if it has no value in some state, unless `undefined` counts those states as holding it.
    """
    try:
        values = list(map(compile_formula(predicate), states))
    except EvaluationError:
        if not undefined:
            return None
        test = holds(predicate)
        values = [test(state) is not False for state in states]
    return int(b"0" + bytes(values).translate(_DIGITS), 2)


def uniformly(predicate: Formula, states: Sequence[State], truth: bool) -> bool:
    """Whether it is well defined in all the states, with this truth value."""
    values = map(compile_formula(predicate), states)
    try:
        return all(values) if truth else not any(values)
    except EvaluationError:
        return False


def _unchanged(action: Assignment) -> list[Formula]:
    """For each variable that gets a definite value, that it has that value already."""
    pairs = zip(action.targets, action.values, strict=False)
    return [Apply(Op.EQ, pair) for pair in pairs] if action.kind is Becomes.EQUAL else []


def is_idle(action: Assignment, states: Sequence[State]) -> bool:
    """Whether it changes nothing in any of the states, though it is not written `x ≔ x`."""
    if not states or action.kind is not Becomes.EQUAL or action.values == action.targets:
        return False
    whole = conj(_unchanged(action))
    return free_names(whole).keys() <= states[0].keys() and uniformly(whole, states, True)


class Behaviour:
    def __init__(self, samples: Samples, idiom: Idiom) -> None:
        self._samples = samples
        self._idiom = idiom
        self._all = (1 << len(samples.good)) - 1

    def of_guard(self, guard: Formula, kept: int) -> Features:
        if not self._all:
            return {"unsampled": not self._samples.enabled}
        share = kept.bit_count() / self._all.bit_count()
        guards = range(len(self._samples.blocked))
        return {
            "exact": kept == self._all,
            "lost": 1 - share,
            "lost_unasked": (1 - share) * (not self._samples.bad),
            "narrow": share < 0.15,
            "mostly_fails": self._samples.failure_rate,
            "consumed": not (mask_of(guard, self._after, undefined=True) or 0) & kept,
            "as_abstract": kept != self._all and kept in self._abstract,
            "arms": any(idle and not idle & kept for idle in self._idle),
            "disarms": sum(idle != self._all and kept & idle == kept for idle in self._idle),
            "separates": any(twin and not twin & kept for twin in self._twins),
            "complements": any(twin and twin ^ kept == self._all for twin in self._twins),
            "subsumes": sum(self.implies_guard(guard, index) for index in guards),
        }

    @cached_property
    def _after(self) -> list[State]:
        """For each good state, one that the event leads to."""
        actions = [action.assignment for action in self._samples.site.event.actions]
        found: list[State] = []
        for state in self._samples.good:
            after = dict(state)
            for action in actions:
                with suppress(EvaluationError):
                    after |= next(iter(successors(action, state, glance())), {})
            found.append(after)
        return found

    def implies_guard(self, guard: Formula, index: int) -> bool:
        blocked = self._samples.blocked[index]
        return len(blocked) >= _ENOUGH_BLOCKED and mask_of(guard, blocked) == 0

    def _masks(self, predicates: list[Formula]) -> list[int]:
        names = self._samples.site.names
        known = [p for p in predicates if all(names.get(k) == n for k, n in free_names(p).items())]
        masks = (mask_of(predicate, self._samples.good) for predicate in known)
        return [mask for mask in masks if mask is not None]

    @cached_property
    def _abstract(self) -> list[int]:
        above = from_above(self._samples.site)
        return self._masks([clause for clause in above if not isinstance(clause, Assignment)])

    @cached_property
    def _idle(self) -> list[int]:
        """For each definite assignment, the states in which it changes nothing."""
        actions = self._samples.site.event.actions
        return self._masks([same for each in actions for same in _unchanged(each.assignment)])

    @cached_property
    def _twins(self) -> list[int]:
        """For each similar event, the states in which it can occur as well."""
        return self._masks([conj(g.formula for g in twin.guards) for twin in self._idiom.twins])
