"""Finds the values of some names that satisfy a list of conjuncts.

This serves quantifiers, comprehensions, event parameters and `:∣`. Values are drawn from the
conjuncts themselves (`x ∈ s`, `x = e`, `x ⊆ s`, bounds) and only failing that from the type.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Protocol

from eventb.evaluator.sets import (
    INTEGERS,
    LISTING_LIMIT,
    Integers,
    Set,
    Subsets,
    has_at_most,
    intersection,
    samples,
)
from eventb.evaluator.values import Compiled, EvaluationError, IllDefined, State, Undecided, Value
from eventb.formula import free_names, is_type_set, maplet_leaves, type_set
from eventb.formula.nodes import Apply, Formula, Name
from eventb.formula.operators import Op
from eventb.formula.types import INT

_MOST_STEPS = 1_000_000

_OPPOSITE = {
    Op.EQ: Op.NE,
    Op.LT: Op.GE,
    Op.LE: Op.GT,
    Op.IN: Op.NOT_IN,
    Op.SUBSET: Op.NOT_SUBSET,
    Op.SUBSET_EQ: Op.NOT_SUBSET_EQ,
}
_OPPOSITE |= {b: a for a, b in _OPPOSITE.items()}
"""The evaluator judges the encodings, so it shares none of their tables of operators."""
_MIRRORED = {Op.LT: Op.GT, Op.GT: Op.LT, Op.LE: Op.GE, Op.GE: Op.LE, Op.EQ: Op.EQ}
_ALLOWED: dict[Op, Callable[[Value], Set]] = {
    Op.EQ: lambda value: frozenset({value}),
    Op.IN: lambda members: members,
    Op.SUBSET_EQ: Subsets,
    Op.SUBSET: Subsets,
    Op.LT: lambda n: Integers(True, (n,)),
    Op.LE: lambda n: Integers(True, (n + 1,)),
    Op.GT: lambda n: Integers(False, (n + 1,)),
    Op.GE: lambda n: Integers(False, (n,)),
}
"""For `x op e`: a set that holds x, from the value of e."""


class Compiling(Protocol):
    def __hash__(self) -> int: ...

    def compile(self, formula: Formula) -> Compiled: ...

    def is_total(self, formula: Formula) -> bool: ...


@dataclass(slots=True)
class StepBudget:
    """How far one search may go, and whether that was far enough."""

    samples: int = 0
    """How many values to try from a set that is not listed; with 0, such a set is `Undecided`."""
    widest: int = LISTING_LIMIT
    """The largest set that is listed."""
    steps: int = 300_000
    complete: bool = True


class MeteredState(dict[str, Value]):
    """A state in which all quantifiers together may try only so many values."""

    __slots__ = ("steps",)
    steps: list[int]
    """One counter, which the states of nested binders share."""


def with_steps(state: State, steps: int) -> MeteredState:
    """A copy of the state, with a budget of its own."""
    metered = MeteredState(state)
    metered.steps = [steps]
    return metered


def scope_for_binder(state: State) -> MeteredState:
    """A copy of the state, on the same budget if it has one."""
    metered = MeteredState(state)
    metered.steps = state.steps if isinstance(state, MeteredState) else [_MOST_STEPS]
    return metered


@dataclass(slots=True)
class _Source:
    """One way to give values to the names of a pattern."""

    pattern: Formula
    bounds: list[tuple[Callable[[Value], Set], Compiled]]
    binds: tuple[str, ...]
    settles: int | None = None
    """The conjunct that every value drawn satisfies."""
    following: _Step | None = None
    single: str | None = None
    two: tuple[str, str] | None = None
    """The names, if the pattern is just one or a pair of them: the usual cases, kept fast."""

    def __post_init__(self) -> None:
        match self.pattern:
            case Name(name):
                self.single = name
            case Apply(Op.MAPLET, (Name(left), Name(right))) if self.binds == (left, right):
                self.two = left, right

    def values(self, state: dict[str, Value]) -> Set:
        allowed, operand = self.bounds[0]
        members = allowed(operand(state))
        for allowed, operand in self.bounds[1:]:
            try:
                members = intersection(members, allowed(operand(state)))
            except EvaluationError:
                continue  # The conjunct is still tested in its turn.
        return members


@dataclass(slots=True)
class _Step:
    unbound: tuple[Name, ...]
    pending: tuple[int, ...]
    tests: list[Compiled]
    sources: list[_Source]


def split(predicate: Formula, holds: bool = True) -> list[Formula]:
    """Conjuncts, in order of evaluation, that say that the predicate holds or that it doesn't."""
    if isinstance(predicate, Apply):
        op, args = predicate.op, predicate.args
        if op is Op.NOT:
            return split(args[0], not holds)
        if op is (Op.AND if holds else Op.OR):
            return [part for arg in args for part in split(arg, holds)]
        if not holds and op is Op.IMPLIES:
            return split(args[0]) + split(args[1], False)
        if not holds and op in _OPPOSITE:
            return [Apply(_OPPOSITE[op], args)]
    return [predicate if holds else Apply(Op.NOT, (predicate,))]


class Solutions:
    """The solutions of conjuncts. No order of evaluation is used that could hide a WD fault."""

    def __init__(
        self, names: Sequence[Name], conjuncts: Sequence[Formula], compiler: Compiling
    ) -> None:
        self._conjuncts = conjuncts
        self._compiler = compiler
        self._first = self._plan(tuple(names), tuple(range(len(conjuncts))))

    def search(self, state: dict[str, Value], budget: StepBudget) -> Iterator[None]:
        """Stops at each solution, which is then in `state`. A solution may come more than once."""
        step = self._first
        for test in step.tests:
            if not test(state):
                return iter(())
        return self._extend(step, state, budget) if step.unbound else iter((None,))

    def _extend(self, step: _Step, state: dict[str, Value], budget: StepBudget) -> Iterator[None]:
        source, values = _choose(step, state, budget)
        if source.following is None:
            source.following = self._plan(
                tuple(name for name in step.unbound if name.name not in source.binds),
                tuple(index for index in step.pending if index != source.settles),
            )
        following, pattern, binds = source.following, source.pattern, source.binds
        tests = following.tests
        common = state.steps if isinstance(state, MeteredState) else [budget.steps]
        single, two = source.single, source.two
        for value in values:
            budget.steps -= 1
            common[0] -= 1
            if budget.steps < 0 or common[0] < 0:
                raise Undecided("too many values to try")
            if single:
                state[single] = value
            elif two:
                state[two[0]], state[two[1]] = value
            else:
                _bind(pattern, value, binds, state)
            for test in tests:
                if not test(state):
                    break
            else:
                if following.unbound:
                    yield from self._extend(following, state, budget)
                else:
                    yield None

    def _plan(self, unbound: tuple[Name, ...], pending: tuple[int, ...]) -> _Step:
        compiler = self._compiler
        unknown = {name.name for name in unbound}
        tests: list[Compiled] = []
        waiting: list[int] = []
        usable: list[int] = []
        may_skip = True
        for index in pending:
            conjunct = self._conjuncts[index]
            total = compiler.is_total(conjunct)
            closed = unknown.isdisjoint(free_names(conjunct))
            if closed and (not waiting or (may_skip and total)):
                tests.append(
                    _early(compiler.compile(conjunct)) if waiting else compiler.compile(conjunct)
                )
                if not waiting:
                    continue
            waiting.append(index)
            if may_skip:
                usable.append(index)
            may_skip = may_skip and total
        return _Step(unbound, tuple(waiting), tests, self._sources(unbound, usable))

    def _sources(self, unbound: tuple[Name, ...], usable: list[int]) -> list[_Source]:
        compile_ = self._compiler.compile
        unknown = {name.name for name in unbound}
        equations: list[_Source] = []
        memberships: list[_Source] = []
        by_name: dict[str, _Source] = {}
        for name in unbound:
            assert name.type is not None
            everything = (_ALLOWED[Op.IN], compile_(type_set(name.type)))
            by_name[name.name] = _Source(name, [everything], (name.name,))
        for index in usable:
            for op, pattern, operand in _readings(self._conjuncts[index]):
                leaves = maplet_leaves(pattern)
                binds = [x.name for x in leaves if isinstance(x, Name) and x.name in unknown]
                if not binds or not unknown.isdisjoint(free_names(operand)):
                    continue
                if not self._compiler.is_total(pattern):
                    continue
                bound = (_ALLOWED[op], compile_(operand))
                if pattern.type == INT and op is not Op.EQ:
                    by_name[binds[0]].bounds.append(bound)
                    if op is not Op.IN or not _is_listed(operand):
                        continue
                if op is Op.EQ or not is_type_set(operand):
                    exact = len(set(binds)) == len(leaves) and op is not Op.SUBSET
                    source = _Source(pattern, [bound], tuple(binds), index if exact else None)
                    (equations if op is Op.EQ else memberships).append(source)
        return [*equations, *memberships, *by_name.values()]


def half_lines(name: Name, conjuncts: Sequence[Formula], compiler: Compiling) -> Compiled | None:
    """The integers that satisfy the conjuncts, if each only bounds the name."""
    bounds = []
    for conjunct in conjuncts:
        for op, pattern, operand in _readings(conjunct):
            if pattern == name and name.type == INT and name.name not in free_names(operand):
                bounds.append((_ALLOWED[op], compiler.compile(operand)))
                break
        else:
            return None
    return lambda state: reduce(intersection, [allowed(value(state)) for allowed, value in bounds])


def _early(test: Compiled) -> Compiled:
    """The test, for use before its turn: it passes where it has no value yet."""

    def may_hold(state: Value) -> Value:
        try:
            return test(state)
        except EvaluationError:
            return True

    return may_hold


def _is_listed(integers: Formula) -> bool:
    """Whether a set of integers is better drawn from at once than narrowed by other bounds."""
    wide = (Op.UPTO, Op.NATURAL, Op.NATURAL1, Op.INTEGER)
    return not (isinstance(integers, Apply) and integers.op in wide)


def _choose(
    step: _Step, state: dict[str, Value], budget: StepBudget
) -> tuple[_Source, Iterable[Value]]:
    """The first source whose values can be listed, or else samples from the first that has any."""
    wide: list[tuple[_Source, Set]] = []
    for source in step.sources:
        try:
            members = source.values(state)
        except (IllDefined, Undecided):
            continue  # If the conjunct is reached, its own test raises this again.
        try:
            if has_at_most(members, budget.widest):
                return source, iter(members)
        except Undecided:
            pass
        wide.append((source, members))
    if budget.samples:
        budget.complete = False
        for source, members in sorted(wide, key=lambda entry: entry[1] is INTEGERS):
            if drawn := samples(members, budget.samples):
                return source, drawn
    names = ", ".join(name.name for name in step.unbound)
    raise Undecided(f"the values of {names} cannot be listed")


def _readings(conjunct: Formula) -> Iterator[tuple[Op, Formula, Formula]]:
    if isinstance(conjunct, Apply) and conjunct.op in _ALLOWED:
        left, right = conjunct.args
        yield conjunct.op, left, right
        if conjunct.op in _MIRRORED:
            yield _MIRRORED[conjunct.op], right, left


def _bind(pattern: Formula, value: Value, names: tuple[str, ...], state: dict[str, Value]) -> None:
    if isinstance(pattern, Name):
        if pattern.name in names:
            state[pattern.name] = value
    elif isinstance(pattern, Apply) and pattern.op is Op.MAPLET:
        _bind(pattern.args[0], value[0], names, state)
        _bind(pattern.args[1], value[1], names, state)
