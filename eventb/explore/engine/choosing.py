"""Bounded choices of values: for parameters, for after-values, and for witnesses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from eventb.evaluator import (
    Effort,
    EvaluationError,
    Value,
    compile_formula,
    settled,
    sort_key,
    with_steps,
)
from eventb.evaluator.compiler import Compiler
from eventb.evaluator.solutions import Solutions, split
from eventb.formula import (
    INT,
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

MOST_CHOICES = 96
LANDMARKS = "numbers of interest"
"""Not an identifier. A scope that has it also tries these where numbers must be sampled."""
_SAMPLES = 4
_WIDEST = 128
_STEPS = 1500
_QUANTIFIER_STEPS = 20_000
_BINDER_COST = 12
_MIRRORED = {Op.LT: Op.GT, Op.GT: Op.LT, Op.LE: Op.GE, Op.GE: Op.LE, Op.EQ: Op.EQ}

Scope = dict[str, Value]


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

    def __call__(self, scope: Scope) -> Chosen:
        if self._cost > _BINDER_COST:
            scope = with_steps(scope, _QUANTIFIER_STEPS)
        try:
            values = tuple([settled(value(scope)) for value in self._values])
        except EvaluationError:
            return Chosen((), False, self._cost * _BINDER_COST)
        return Chosen((values,), True, self._cost)


class Chooser:
    """The values of some names that satisfy some predicates. It never raises."""

    def __init__(self, names: Sequence[Name], predicates: Sequence[Formula]) -> None:
        self.names = tuple(name.name for name in names)
        self._typed = names
        self._numbers = [name for name in names if name.type == INT]
        conjuncts = [part for predicate in predicates for part in split(predicate)]
        bounds = [b for name in self._numbers for c in conjuncts for b in _solved_for(name, c)]
        self._conjuncts = conjuncts + bounds
        self._solutions = Solutions(names, self._conjuncts, Compiler(assume_defined=True))
        self._cost = _cost_of(predicates)

    @cached_property
    def _at_landmarks(self) -> Solutions:
        landmarks = Name(LANDMARKS, PowerType(INT))
        drawn = [make(Op.IN, name, landmarks) for name in self._numbers]
        return Solutions(self._typed, drawn + self._conjuncts, Compiler(assume_defined=True))

    def __call__(self, scope: Scope, most: int = MOST_CHOICES) -> Chosen:
        found: dict[tuple[Value, ...], None] = {}
        complete, steps = self._collect(self._solutions, scope, most, found)
        if not complete and self._numbers and LANDMARKS in scope and len(found) < most:
            steps += self._collect(self._at_landmarks, scope, most, found)[1]
        values = list(found)
        if len(values) > 1:
            with suppress(EvaluationError):
                values = sorted(values, key=lambda row: [sort_key(value) for value in row])
        return Chosen(values, complete, self._cost * (2 + steps) // 2)

    def _collect(
        self, solutions: Solutions, scope: Scope, most: int, found: dict[tuple[Value, ...], None]
    ) -> tuple[bool, int]:
        """Whether every solution was found, and in how many steps."""
        effort = Effort(samples=_SAMPLES, widest=_WIDEST, steps=_STEPS)
        if self.names or self._cost > _BINDER_COST:
            scope = with_steps(scope, _QUANTIFIER_STEPS)
        try:
            for _ in solutions.search(scope, effort):
                found[tuple([settled(scope[name]) for name in self.names])] = None
                if self.names and len(found) >= most:
                    effort.complete = False
                    break
        except EvaluationError:
            return False, _STEPS - effort.steps + _BINDER_COST
        return effort.complete, _STEPS - effort.steps


@lru_cache(maxsize=4096)
def after_values(assignment: Assignment) -> Chooser | Definite:
    if assignment.kind is Becomes.EQUAL:
        return Definite(assignment.values)
    return Chooser([target.primed() for target in assignment.targets], [before_after(assignment)])


@lru_cache(maxsize=4096)
def truth(predicate: Formula) -> Definite:
    return Definite([predicate])


def _cost_of(formulas: Sequence[Formula]) -> int:
    """The likely work of one evaluation, where a few plain operators count as 1."""
    nodes = [node for formula in formulas for node in walk(formula)]
    return 1 + len(nodes) // 12 + _BINDER_COST * sum(isinstance(node, Binder) for node in nodes)


def _solved_for(name: Name, conjunct: Formula) -> Iterator[Formula]:
    """`k ≤ cap − n` from `n + k ≤ cap`. With that bound, the values of k can be listed."""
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
    if conjunct.op not in _MIRRORED or conjunct.args[0].type != INT or name in conjunct.args:
        return
    terms = [*_terms(conjunct.args[0], 1), *_terms(conjunct.args[1], -1)]
    own = [(sign, term) for sign, term in terms if name.name in free_names(term)]
    if len(own) == 1 and own[0][1] == name:
        direction = own[0][0]
        bound: Formula = Number(0)
        for sign, term in terms:
            if term != name:
                bound = make(Op.MINUS if sign == direction else Op.PLUS, bound, term)
        yield make(conjunct.op if direction > 0 else _MIRRORED[conjunct.op], name, bound)


def _terms(expression: Formula, sign: int) -> Iterator[tuple[int, Formula]]:
    if isinstance(expression, Apply) and expression.op in (Op.PLUS, Op.MINUS):
        for place, operand in enumerate(expression.args):
            yield from _terms(operand, -sign if place and expression.op is Op.MINUS else sign)
    else:
        yield sign, expression
