"""The choices that an event has: values for its parameters, and after-values for its actions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TypeAlias

from eventb.evaluator.compiler import Compiler, compile_formula
from eventb.evaluator.sets import settled, sort_key
from eventb.evaluator.solutions import Solutions, StepBudget, split
from eventb.evaluator.values import State, Value
from eventb.formula import before_after
from eventb.formula.nodes import Assignment, Becomes, Formula, Name

Choices: TypeAlias = Callable[[State, StepBudget], list[tuple[Value, ...]]]
"""Gives each choice once, in a fixed order. The budget records whether some were left out."""


class Chooser:
    """The values of some names that satisfy some predicates, which are taken to be well defined."""

    def __init__(self, names: Sequence[Name], predicates: Sequence[Formula]) -> None:
        conjuncts = [part for predicate in predicates for part in split(predicate)]
        self._solutions = Solutions(names, conjuncts, Compiler(assume_defined=True))
        self._keys = [name.name for name in names]

    def each(self, scope: dict[str, Value], budget: StepBudget) -> Iterator[tuple[Value, ...]]:
        """The choices as they are found, some perhaps twice. The names are set in `scope`."""
        for _ in self._solutions.search(scope, budget):
            yield tuple([settled(scope[key]) for key in self._keys])

    def __call__(self, state: State, budget: StepBudget) -> list[tuple[Value, ...]]:
        return in_order(set(self.each(dict(state), budget)))


def in_order(choices: Iterable[tuple[Value, ...]]) -> list[tuple[Value, ...]]:
    return sorted(choices, key=lambda values: [sort_key(value) for value in values])


@lru_cache(maxsize=4096)
def compile_assignment(assignment: Assignment) -> Choices:
    """The after-values of the assignment's targets."""
    if assignment.kind is Becomes.EQUAL:
        values = [compile_formula(value, assume_defined=True) for value in assignment.values]
        return lambda state, _: [tuple([settled(value(state)) for value in values])]
    return Chooser([target.primed() for target in assignment.targets], [before_after(assignment)])


def successors(
    assignment: Assignment, state: State, budget: StepBudget | None = None
) -> list[dict[str, Value]]:
    """Each way in which the action can set its targets: all of them, unless `budget` samples."""
    names = [target.name for target in assignment.targets]
    choices = compile_assignment(assignment)(state, budget or StepBudget())
    return [dict(zip(names, values, strict=True)) for values in choices]
