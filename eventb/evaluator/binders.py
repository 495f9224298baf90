"""Compiles quantifiers and the set binders."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from eventb.evaluator.operations import intersection_all, union_all
from eventb.evaluator.relations import Described, LazyRelation
from eventb.evaluator.sets import Closure
from eventb.evaluator.solutions import (
    Compiling,
    Solutions,
    StepBudget,
    half_lines,
    scope_for_binder,
    split,
)
from eventb.evaluator.values import Compiled, State, Undecided, Value
from eventb.formula import maplet_leaves
from eventb.formula.nodes import Apply, Binder, Formula, Name
from eventb.formula.operators import Op

_WITNESS_SAMPLES = 8
_GIVEN = "given value"
"""Not an identifier, so it hides none."""


def compile_binder(binder: Binder, compiler: Compiling) -> Compiled:
    if binder.op is Op.EXISTS:
        return _exists(binder, split(binder.predicate), compiler)
    if binder.op is Op.FORALL:
        has_exception = _exists(binder, split(binder.predicate, False), compiler)
        return lambda state: not has_exception(state)
    members = _comprehension(binder, compiler)
    if binder.op is Op.COMPREHENSION:
        return members
    combine = {Op.UNION_OF: union_all, Op.INTER_OF: intersection_all}[binder.op]
    return lambda state: combine(members(state))


def _exists(binder: Binder, conjuncts: list[Formula], compiler: Compiling) -> Compiled:
    solutions = Solutions(binder.names, conjuncts, compiler)

    def any_solution(state: State) -> bool:
        budget = StepBudget(_WITNESS_SAMPLES)
        for _ in solutions.search(scope_for_binder(state), budget):
            return True
        if not budget.complete:
            raise Undecided("a quantifier ranges over a set that cannot be listed")
        return False

    def any_after_trying_all(state: State) -> bool:
        # One ill-defined instance makes the whole ill-defined, whatever the others give.
        return bool(list(solutions.search(scope_for_binder(state), StepBudget())))

    return any_solution if compiler.is_total(binder) else any_after_trying_all


def _collector(
    binder: Binder, conjuncts: list[Formula], expression: Formula, compiler: Compiling
) -> Callable[[dict[str, Value]], frozenset[Value]]:
    solutions = Solutions(binder.names, conjuncts, compiler)
    member = compiler.compile(expression)
    return lambda state: frozenset([member(state) for _ in solutions.search(state, StepBudget())])


def _comprehension(binder: Binder, compiler: Compiling) -> Compiled:
    assert binder.expression is not None
    collect = _collector(binder, split(binder.predicate), binder.expression, compiler)
    describe = cache(lambda: _description(binder, compiler))

    def members(state: State) -> Value:
        try:
            return collect(scope_for_binder(state))
        except Undecided:
            if not compiler.is_total(binder):
                raise
            return describe()(dict(state))

    return members


def _description(binder: Binder, compiler: Compiling) -> Compiled:
    """For a comprehension that cannot be listed: the set as a test, or as a rule if a relation."""
    expression = binder.expression
    assert expression is not None
    alone = binder.names == (expression,)
    if alone and (bounded := half_lines(binder.names[0], split(binder.predicate), compiler)):
        return bounded

    def given(part: Formula) -> list[Formula]:
        return [*split(binder.predicate), Apply(Op.EQ, (part, Name(_GIVEN, part.type)))]

    if isinstance(expression, Apply) and expression.op is Op.MAPLET:
        source, target = expression.args
        if set(maplet_leaves(source)) == set(binder.names):
            targets = _collector(binder, given(source), target, compiler)
            return lambda state: LazyRelation(
                Closure(binder, state), lambda x: targets({**state, _GIVEN: x}), functional=True
            )
        if set(maplet_leaves(source)) <= set(binder.names):
            targets = _collector(binder, given(source), target, compiler)
            holds = _exists(binder, given(expression), compiler)
            return lambda state: _TestedRelation(Closure(binder, state), targets, holds)
    holds = _exists(binder, given(expression), compiler)
    return lambda state: Described(Closure(binder, state), lambda x: holds({**state, _GIVEN: x}))


class _TestedRelation(LazyRelation):
    """A relation whose pairs can be tested even where the image of a value is infinite."""

    def __init__(
        self,
        origin: Closure,
        targets: Callable[[dict[str, Value]], frozenset[Value]],
        holds: Compiled,
    ) -> None:
        super().__init__(origin, lambda x: targets({**origin.state, _GIVEN: x}))
        self._state, self._holds = origin.state, holds

    def __contains__(self, value: Value) -> bool:
        return bool(self._holds({**self._state, _GIVEN: value}))
