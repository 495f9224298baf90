"""The choices that an event has: values for its parameters, and after-values for its actions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeAlias

from eventb.evaluator.compiler import Compiler, compile_formula
from eventb.evaluator.sets import settled, sort_key
from eventb.evaluator.solutions import Effort, Solutions, split
from eventb.evaluator.values import State, Value
from eventb.formula.nodes import Apply, Assignment, Becomes, Formula, Name
from eventb.formula.operators import Op

Choices: TypeAlias = Callable[[State, Effort], list[tuple[Value, ...]]]
"""Gives each choice once, in a fixed order. `Effort.complete` turns False if some were left out."""


def compile_choices(names: Sequence[Name], predicates: Sequence[Formula]) -> Choices:
    """The values of `names` that satisfy the predicates, which are taken to be well defined."""
    conjuncts = [part for predicate in predicates for part in split(predicate)]
    solutions = Solutions(names, conjuncts, Compiler(assume_defined=True))
    keys = [name.name for name in names]

    def choices(state: State, effort: Effort) -> list[tuple[Value, ...]]:
        scope = dict(state)
        found = {tuple([settled(scope[k]) for k in keys]) for _ in solutions.search(scope, effort)}
        return sorted(found, key=lambda values: [sort_key(value) for value in values])

    return choices


@lru_cache(maxsize=4096)
def compile_assignment(assignment: Assignment) -> Choices:
    """The after-values of the assignment's targets."""
    if assignment.kind is Becomes.EQUAL:
        values = [compile_formula(value, assume_defined=True) for value in assignment.values]
        return lambda state, _: [tuple([settled(value(state)) for value in values])]
    primed = [target.primed() for target in assignment.targets]
    (predicate,) = assignment.values
    if assignment.kind is Becomes.MEMBER:
        predicate = Apply(Op.IN, (primed[0], predicate))
    return compile_choices(primed, [predicate])


def successors(
    assignment: Assignment, state: State, effort: Effort | None = None
) -> list[dict[str, Value]]:
    """Each way in which the action can set its targets: all of them, unless `effort` samples."""
    names = [target.name for target in assignment.targets]
    choices = compile_assignment(assignment)(state, effort or Effort())
    return [dict(zip(names, values, strict=True)) for values in choices]
