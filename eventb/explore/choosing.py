"""Bounded choices of values: for parameters, for after-values, and for witnesses."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from eventb.evaluator import Effort, EvaluationError, Value, compile_formula, settled, sort_key
from eventb.evaluator.compiler import Compiler
from eventb.evaluator.solutions import Solutions, split
from eventb.formula import Assignment, Becomes, Binder, Formula, Name, before_after, walk

MOST_CHOICES = 96
_SAMPLES = 4
_WIDEST = 128
_STEPS = 1500
_BINDER_COST = 12

Scope = dict[str, Value]


class Chosen(NamedTuple):
    values: Sequence[tuple[Value, ...]]
    complete: bool
    """False if there may be others."""
    cost: int
    """A measure of the work done, the same on every computer."""


def cost_of(formulas: Sequence[Formula]) -> int:
    """The likely work of one evaluation, where a few plain operators count as 1."""
    nodes = [node for formula in formulas for node in walk(formula)]
    return 1 + len(nodes) // 12 + _BINDER_COST * sum(isinstance(node, Binder) for node in nodes)


class Chooser:
    """The values of some names that satisfy some predicates. It never raises."""

    def __init__(self, names: Sequence[Name], predicates: Sequence[Formula]) -> None:
        self.names = tuple(name.name for name in names)
        conjuncts = [part for predicate in predicates for part in split(predicate)]
        self._solutions = Solutions(names, conjuncts, Compiler(assume_defined=True))
        self._cost = cost_of(predicates)

    def __call__(self, scope: Scope, most: int = MOST_CHOICES) -> Chosen:
        effort = Effort(samples=_SAMPLES, widest=_WIDEST, steps=_STEPS)
        found: dict[tuple[Value, ...], None] = {}
        own = dict(scope) if self.names else scope
        try:
            for _ in self._solutions.search(own, effort):
                found[tuple([settled(own[name]) for name in self.names])] = None
                if self.names and len(found) >= most:
                    effort.complete = False
                    break
            values = sorted(found, key=_simplest_first) if len(found) > 1 else list(found)
        except EvaluationError:
            values, effort.complete = list(found), False
        return Chosen(values, effort.complete, self._cost * (2 + _STEPS - effort.steps) // 2)


def _simplest_first(values: tuple[Value, ...]) -> list[Value]:
    return [sort_key(value) for value in values]


class Definite:
    """The one choice that `≔` leaves."""

    def __init__(self, assignment: Assignment) -> None:
        self._values = [compile_formula(value, assume_defined=True) for value in assignment.values]
        self._cost = cost_of(assignment.values)

    def __call__(self, scope: Scope) -> Chosen:
        try:
            values = tuple([settled(value(scope)) for value in self._values])
        except EvaluationError:
            return Chosen((), False, self._cost)
        return Chosen((values,), True, self._cost)


@lru_cache(maxsize=4096)
def after_values(assignment: Assignment) -> Chooser | Definite:
    if assignment.kind is Becomes.EQUAL:
        return Definite(assignment)
    return Chooser([target.primed() for target in assignment.targets], [before_after(assignment)])
