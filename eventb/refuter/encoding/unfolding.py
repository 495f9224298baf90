"""Unfolds a binder into its instances, over the possible members of the sets that bound it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

from eventb.formula import NEGATED, bounds_in, free_names, is_type_set, maplet_leaves
from eventb.formula.nodes import Apply, Formula, Name
from eventb.formula.operators import Op
from eventb.formula.types import INT
from eventb.refuter.encoding.symbolic import (
    Interval,
    MemberTable,
    Space,
    Symbolic,
    SymbolicSet,
    Variables,
    equal,
    power_set,
)
from eventb.refuter.encoding.terms import Term, any_of, arithmetic, both, there_is

SymbolicState = Mapping[str, Symbolic]


class FormulaEncoder(Protocol):
    space: Space

    def encode(self, formula: Formula, scope: SymbolicState) -> Symbolic: ...


class Unlisted(Exception):
    """A bound name has no table of values."""


class _Draw(NamedTuple):
    """Names, their possible values, and the conjunct that those satisfy if there is one."""

    pattern: Formula
    table: MemberTable
    used: Formula | None = None


@lru_cache(maxsize=4096)
def conditions(predicate: Formula, holds: bool = True) -> tuple[Formula, ...]:
    """Conjuncts that say that the predicate holds, or that it doesn't."""
    match predicate:
        case Apply(Op.NOT, (inner,)):
            return conditions(inner, not holds)
        case Apply(op, args) if op is (Op.AND if holds else Op.OR):
            return tuple(part for arg in args for part in conditions(arg, holds))
        case Apply(Op.IMPLIES, (premise, conclusion)) if not holds:
            return conditions(premise) + conditions(conclusion, False)
        case Apply(Op.NOT_IN | Op.NE as op, args) if not holds:
            return (Apply(NEGATED[op], args),)
    return (predicate if holds else Apply(Op.NOT, (predicate,)),)


class Unfolder:
    def __init__(self, encoder: FormulaEncoder) -> None:
        self._encode, self._space = encoder.encode, encoder.space

    def exists(
        self, names: Sequence[Name], conjuncts: Sequence[Formula], scope: SymbolicState
    ) -> Term:
        guard, waiting = self._test_closed(names, conjuncts, scope)
        if guard is False or not names:
            return guard
        draw = self._draw(names, waiting, scope)
        if draw is not None:
            cases = self._cases(draw, names, waiting, scope)
            return both(guard, any_of(both(held, self.exists(*rest)) for held, *rest in cases))
        name = _most_basic(names, waiting)
        assert name.type is not None
        variables: Variables = []
        value = self._space.bound(name.type, variables)
        others = [other for other in names if other is not name]
        body = self.exists(others, waiting, {**scope, name.name: value})
        typed = self._space.universe(name.type).contains(value)
        return both(guard, there_is(variables, both(typed, body)))

    def instances(
        self, names: Sequence[Name], conjuncts: Sequence[Formula], scope: SymbolicState
    ) -> Iterator[tuple[Term, SymbolicState]]:
        """Each instance with the condition that it satisfies the conjuncts."""
        guard, waiting = self._test_closed(names, conjuncts, scope)
        if guard is False:
            return
        if not names:
            yield guard, scope
            return
        draw = self._draw(names, waiting, scope)
        if draw is None:
            raise Unlisted
        for held, *rest in self._cases(draw, names, waiting, scope):
            for inner, instance in self.instances(*rest):
                yield both(both(guard, held), inner), instance

    def _test_closed(
        self, names: Sequence[Name], conjuncts: Sequence[Formula], scope: SymbolicState
    ) -> tuple[Term, list[Formula]]:
        self._space.spend(1)
        unknown = {name.name for name in names}
        guard, waiting = True, []
        for conjunct in conjuncts:
            if not unknown.isdisjoint(free_names(conjunct)):
                waiting.append(conjunct)
            elif (guard := both(guard, self._encode(conjunct, scope))) is False:
                break
        return guard, waiting

    def _cases(
        self, draw: _Draw, names: Sequence[Name], conjuncts: list[Formula], scope: SymbolicState
    ) -> Iterator[tuple[Symbolic, ...]]:
        """For each value drawn: its condition, then the names, conjuncts and scope that remain."""
        unknown = {name.name for name in names}
        leaves = maplet_leaves(draw.pattern)
        binds = {x.name for x in leaves if isinstance(x, Name)} & unknown
        settled = all(isinstance(x, Name) or unknown.isdisjoint(free_names(x)) for x in leaves)
        rest = [name for name in names if name.name not in binds]
        waiting = [c for c in conjuncts if not (settled and c is draw.used)]
        for value, guard in draw.table.entries.items():
            inner, open_names = dict(scope), set(unknown)
            for leaf, part in zip(leaves, _parts(draw.pattern, value), strict=True):
                if isinstance(leaf, Name) and leaf.name in open_names:
                    inner[leaf.name] = part
                    open_names.remove(leaf.name)
                elif settled:
                    guard = both(guard, equal(self._encode(leaf, inner), part))
            if guard is not False:
                yield guard, rest, waiting, inner

    def _draw(
        self, names: Sequence[Name], conjuncts: list[Formula], scope: SymbolicState
    ) -> _Draw | None:
        unknown = {name.name for name in names}
        usable = [
            (conjunct, op, pattern, operand)
            for conjunct in conjuncts
            for op, pattern, operand in bounds_in(conjunct)
            if unknown.isdisjoint(free_names(operand))
            and any(isinstance(x, Name) and x.name in unknown for x in maplet_leaves(pattern))
        ]
        for conjunct, op, pattern, operand in usable:
            if op is Op.EQ:
                return _Draw(pattern, MemberTable([(self._encode(operand, scope), True)]), conjunct)
        # Listing an interval may narrow the search, so any other set is better.
        for conjunct, op, pattern, operand in sorted(usable, key=lambda u: _is_interval(u[3])):
            if op in (Op.IN, Op.SUBSET_EQ, Op.SUBSET) and not is_type_set(operand):
                members: SymbolicSet | None = self._encode(operand, scope)
                assert members is not None and pattern.type is not None
                if op is not Op.IN:
                    members = power_set(self._space, pattern.type, members)
                while members and isinstance(pattern, Apply) and pattern.op is Op.MAPLET:
                    source, target = pattern.args
                    if not unknown.isdisjoint(free_names(source)):
                        break
                    members, pattern = members.related(self._encode(source, scope)), target
                if members and (table := members.table()):
                    return _Draw(pattern, table, None if op is Op.SUBSET else conjunct)
        for name in names:
            assert name.type is not None
            members = self._space.universe(name.type)
            if name.type == INT:
                members = self._range([u[1::2] for u in usable if u[2] == name], scope)
            if table := members.table():
                return _Draw(name, table)
        return None

    def _range(self, bounds: list[tuple[Op, Formula]], scope: SymbolicState) -> Interval:
        first = last = None
        for op, operand in bounds:
            value = self._encode(operand, scope)
            if isinstance(value, Interval):
                first = value.first if first is None else first
                last = value.last if last is None else last
            elif op in (Op.GE, Op.GT):
                first = arithmetic("+", value, int(op is Op.GT))
            elif op in (Op.LE, Op.LT):
                last = arithmetic("-", value, int(op is Op.LT))
        return Interval(self._space, first, last)


def _most_basic(names: Sequence[Name], conjuncts: list[Formula]) -> Name:
    """The first name that no equation gives: the others may then follow from it."""
    given = [x for c in conjuncts for op, x, _ in bounds_in(c) if op is Op.EQ]
    return next((name for name in names if name not in given), names[0])


def _is_interval(formula: Formula) -> bool:
    return isinstance(formula, Apply) and formula.op is Op.UPTO


def _parts(pattern: Formula, value: Symbolic) -> list[Symbolic]:
    if isinstance(pattern, Apply) and pattern.op is Op.MAPLET:
        return _parts(pattern.args[0], value[0]) + _parts(pattern.args[1], value[1])
    return [value]
