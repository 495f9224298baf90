"""Bounded choices of values: for parameters, for after-values, and for witnesses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from eventb.evaluator import (
    Chooser,
    EvaluationError,
    StepBudget,
    Value,
    compile_formula,
    in_order,
    settled,
    split,
    with_steps,
)
from eventb.formula import (
    INT,
    MIRRORED,
    Apply,
    Assignment,
    Becomes,
    Binder,
    Formula,
    Name,
    Number,
    Op,
    PowerType,
    before_after,
    free_names,
    make,
    walk,
)
from eventb.formula.linear import isolated

MOST_CHOICES = 96
LANDMARKS = "numbers of interest"
"""Not an identifier. A scope that has it also tries these where numbers must be sampled."""
_SAMPLES = 4
_WIDEST = 128
_STEPS = 1500
_QUANTIFIER_STEPS = 20_000
_BINDER_COST = 12

Valuation = dict[str, Value]


class Chosen(NamedTuple):
    values: Sequence[tuple[Value, ...]]
    complete: bool
    """False if there may be others."""
    cost: int
    """A measure of the work done, the same on every computer."""


class Definite:
    """The values of some formulas: the one choice that `≔` leaves, or the truth of an invariant."""

    def __init__(self, formulas: Sequence[Formula]) -> None:
        self._values = [compile_formula(formula, assume_defined=True) for formula in formulas]
        self._cost = _cost_of(formulas)

    def __call__(self, scope: Valuation) -> Chosen:
        if self._cost > _BINDER_COST:
            scope = with_steps(scope, _QUANTIFIER_STEPS)
        try:
            values = tuple([settled(value(scope)) for value in self._values])
        except EvaluationError:
            return Chosen((), False, self._cost * _BINDER_COST)
        return Chosen((values,), True, self._cost)


class BoundedChooser:
    """A `Chooser` that bounds and counts its work, and never raises."""

    def __init__(self, names: Sequence[Name], predicates: Sequence[Formula]) -> None:
        self.names = tuple(name.name for name in names)
        self._typed = names
        self._numbers = [name for name in names if name.type == INT]
        conjuncts = [part for predicate in predicates for part in split(predicate)]
        bounds = [b for name in self._numbers for c in conjuncts for b in _solved_for(name, c)]
        self._conjuncts = conjuncts + bounds
        self._chooser = Chooser(names, self._conjuncts)
        self._cost = _cost_of(predicates)

    @cached_property
    def _at_landmarks(self) -> Chooser:
        landmarks = Name(LANDMARKS, PowerType(INT))
        drawn = [make(Op.IN, name, landmarks) for name in self._numbers]
        return Chooser(self._typed, drawn + self._conjuncts)

    def __call__(self, scope: Valuation, most: int = MOST_CHOICES) -> Chosen:
        found: dict[tuple[Value, ...], None] = {}
        complete, steps = self._collect(self._chooser, scope, most, found)
        if not complete and self._numbers and LANDMARKS in scope and len(found) < most:
            steps += self._collect(self._at_landmarks, scope, most, found)[1]
        values = list(found)
        if len(values) > 1:
            with suppress(EvaluationError):
                values = in_order(values)
        return Chosen(values, complete, self._cost * (2 + steps) // 2)

    def _collect(
        self, chooser: Chooser, scope: Valuation, most: int, found: dict[tuple[Value, ...], None]
    ) -> tuple[bool, int]:
        """Whether every solution was found, and in how many steps."""
        budget = StepBudget(samples=_SAMPLES, widest=_WIDEST, steps=_STEPS)
        if self.names or self._cost > _BINDER_COST:
            scope = with_steps(scope, _QUANTIFIER_STEPS)
        try:
            for values in chooser.each(scope, budget):
                found[values] = None
                if self.names and len(found) >= most:
                    budget.complete = False
                    break
        except EvaluationError:
            return False, _STEPS - budget.steps + _BINDER_COST
        return budget.complete, _STEPS - budget.steps


@lru_cache(maxsize=4096)
def after_values(assignment: Assignment) -> BoundedChooser | Definite:
    if assignment.kind is Becomes.EQUAL:
        return Definite(assignment.values)
    return BoundedChooser(
        [target.primed() for target in assignment.targets], [before_after(assignment)]
    )


@lru_cache(maxsize=4096)
def truth(predicate: Formula) -> Definite:
    return Definite([predicate])


def _cost_of(formulas: Sequence[Formula]) -> int:
    """The likely work of one evaluation, where a few plain operators count as 1."""
    nodes = [node for formula in formulas for node in walk(formula)]
    return 1 + len(nodes) // 12 + _BINDER_COST * sum(isinstance(node, Binder) for node in nodes)


def _solved_for(name: Name, conjunct: Formula) -> Iterator[Formula]:
    """The bounds that let a name's values be listed: `k ≤ cap − n` from `n + k ≤ cap`."""
    if not (isinstance(conjunct, Apply) and conjunct.args and name.name in free_names(conjunct)):
        return
    if conjunct.op is Op.IN and conjunct.args[0] != name:
        value, members = conjunct.args
        match members:
            case Apply(Op.UPTO, (first, last)):
                yield from _solved_for(name, make(Op.GE, value, first))
                yield from _solved_for(name, make(Op.LE, value, last))
            case Apply(Op.NATURAL | Op.NATURAL1 as op):
                yield from _solved_for(name, make(Op.GE, value, Number(int(op is Op.NATURAL1))))
    elif conjunct.op in MIRRORED and conjunct.op is not Op.NE and name not in conjunct.args:
        left, right = conjunct.args
        if left.type == INT and (bound := isolated(name, conjunct.op, left, right)):
            yield bound
