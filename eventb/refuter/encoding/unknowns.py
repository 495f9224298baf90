"""What a free name stands for in one query: a value, an expression, or solver variables.

These are values: equal if they were made from equal parts. So a formula is encoded once for all the
queries that give its names the same meaning.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeAlias, assert_never

from eventb.evaluator import Closure, Element, InfiniteCarrier, LazySet, Undecided, Value, ordered
from eventb.evaluator.sets import Integers
from eventb.formula import free_names, names_needed, type_set
from eventb.formula.nodes import Apply, Formula, Name
from eventb.formula.operators import Op
from eventb.formula.types import (
    BoolType,
    GivenType,
    IntType,
    PowerType,
    ProductType,
    ScalarType,
    Type,
)
from eventb.refuter.encoding.encoder import Encoder
from eventb.refuter.encoding.symbolic import Interval, MemberTable, Space, Symbolic, union
from eventb.refuter.encoding.terms import Term, Unencodable, encodable

_LONGEST_LISTED_RUN = 64


class _ByRecipe:
    """Compared by how it and its needs were made. The list is flat, as needs are often shared."""

    needs: tuple[Unknown, ...] = ()

    def recipe(self) -> Hashable:
        raise NotImplementedError

    @cached_property
    def _key(self) -> tuple[int, Hashable]:
        recipes = tuple([each.recipe() for each in (self, *with_needs(self.needs))])
        return hash(recipes), recipes

    def __hash__(self) -> int:
        return self._key[0]

    def __eq__(self, other: object) -> bool:
        try:
            return isinstance(other, type(self)) and self._key == other._key
        except Undecided:  # Sets with infinite members cannot always be compared.
            return False


@dataclass(frozen=True, eq=False)
class Known(_ByRecipe):
    name: Name
    value: Value

    def recipe(self) -> Hashable:
        if isinstance(self.value, InfiniteCarrier):
            return self.name, self.value.name
        return self.name, self.value if _is_listed(self.value) else f"@{id(self.value)}"


@dataclass(frozen=True, eq=False)
class Defined(_ByRecipe):
    name: Name
    expression: Formula
    needs: tuple[Unknown, ...] = ()

    def recipe(self) -> Hashable:
        return self.name, self.expression


@dataclass(frozen=True, eq=False)
class Free(_ByRecipe):
    name: Name
    scope: tuple[Formula | None, int]
    """A set that holds its value, and the size that bounds it. All else follows from these."""
    symbolic: Symbolic
    """Made of constants and symbols only."""
    choices: tuple[tuple[str, ScalarType | PowerType], ...]
    """The symbols that the solver chooses. One that stands for a membership has the set's type."""
    commands: str
    """Their declarations and constraints."""
    needs: tuple[Unknown, ...] = ()
    narrowed: bool = False
    """Whether a wider window would allow more values."""

    def recipe(self) -> Hashable:
        return self.name, *self.scope


Unknown: TypeAlias = Known | Defined | Free


def _is_listed(value: Value) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_listed, value))
    return not isinstance(value, LazySet)


names_in = lru_cache(maxsize=32768)(names_needed)


def encoder_over(unknowns: Iterable[Unknown], window: int, work: int) -> Encoder:
    needed = with_needs(unknowns)
    behind = (c for each in needed if isinstance(each, Known) for c in _carriers_behind(each.value))
    by_name = {unknown.name.name: unknown for unknown in (*behind, *needed)}
    values: dict[str, Symbolic] = {}

    def value(name: str) -> Symbolic:
        if name not in values:
            match by_name[name]:
                case Known(Name(type=type_), constant):
                    assert type_ is not None
                    values[name] = _constant(encoder, constant, type_)
                case Defined(_, expression):
                    values[name] = encoder.encode(expression, {})
                case Free(symbolic=symbolic):
                    values[name] = symbolic
        return values[name]

    encoder = Encoder(Space(value, window, work), lambda name: value(name.name))
    return encoder


def _carriers_behind(value: Value) -> Iterator[Known]:
    """A set that is kept as its definition may rest on carrier sets that its type doesn't name."""
    if isinstance(value, tuple):
        for part in value:
            yield from _carriers_behind(part)
    elif isinstance(value, LazySet) and not isinstance(value, InfiniteCarrier | Integers):
        if isinstance(value.written, Closure):
            formula, state = value.written
            for key, name in names_in(formula).items():
                if name.is_carrier:
                    yield Known(name, state[key])
                else:
                    yield from _carriers_behind(state[key])
        else:
            yield from _carriers_behind(tuple(value.written[1]))


def with_needs(unknowns: Iterable[Unknown]) -> list[Unknown]:
    """The unknowns and all that they rest on, each after what it needs."""
    found: dict[Unknown, None] = {}

    def visit(unknown: Unknown) -> None:
        if unknown not in found:
            for needed in unknown.needs:
                visit(needed)
            found[unknown] = None

    for unknown in unknowns:
        visit(unknown)
    return list(found)


def _constant(encoder: Encoder, value: Value, type_: Type) -> Symbolic:
    type_ = encodable(type_)
    if isinstance(type_, ProductType):
        return _constant(encoder, value[0], type_.left), _constant(encoder, value[1], type_.right)
    if isinstance(type_, ScalarType):
        return value if isinstance(value, bool) else int(value)
    space = encoder.space
    if isinstance(value, frozenset):
        if len(value) <= _LONGEST_LISTED_RUN or isinstance(type_.element, ProductType | PowerType):
            space.spend(len(value) // 4)
            return MemberTable((_constant(encoder, x, type_.element), True) for x in ordered(value))
        value = Integers.of(frozenset(map(int, value)))
    if isinstance(value, InfiniteCarrier):
        return Interval(space, 0, None)
    if isinstance(value, Integers):
        runs = [Interval(space, first, last) for first, last in value.runs()]
        return runs[0] if len(runs) == 1 else union(*runs)
    if isinstance(value.written, Closure):
        formula, state = value.written
        scope = {
            key: _constant(encoder, state[key], name.type)
            for key, name in free_names(formula).items()
            if name.type is not None
        }
        return encoder.encode(formula, scope)
    op, operands = value.written
    types = _operand_types(op, type_)
    encoded = [_constant(encoder, x, t) for x, t in zip(operands, types, strict=False)]
    return encoder.apply(op, encoded, types, type_)


def _operand_types(op: Op, result: PowerType) -> list[Type]:
    element = result.element
    if op in (Op.UNION, Op.INTER, Op.SET_MINUS):
        return [result, result]
    if op in (Op.ID, Op.PRJ1, Op.PRJ2, Op.SUCC, Op.PRED):
        return []
    if op in (Op.POW, Op.POW1):
        return [element]
    pair = element.element if isinstance(element, PowerType) else element
    if isinstance(pair, ProductType) and op is not Op.DOM:
        left, right = PowerType(pair.left), PowerType(pair.right)
        if op is Op.CARTESIAN or pair is not element:
            return [left, right]
        if op in (Op.DOM_RESTRICT, Op.DOM_SUBTRACT):
            return [left, result]
        if op in (Op.RAN_RESTRICT, Op.RAN_SUBTRACT):
            return [result, right]
        if op is Op.CONVERSE:
            return [PowerType(ProductType(pair.right, pair.left))]
    raise Unencodable("a value is too intricate")


def decode(symbolic: Symbolic, type_: Type, model: Mapping[str, int]) -> Value:
    """The evaluator's value for a `Free` one. A symbol that the model lacks may have any value."""

    type_ = encodable(type_)

    def atom(term: Term) -> int:
        return model.get(term, 0) if isinstance(term, str) else int(term)

    match type_:
        case ProductType(left, right):
            return decode(symbolic[0], left, model), decode(symbolic[1], right, model)
        case PowerType(element):
            entries = symbolic.entries.items()
            return frozenset([decode(x, element, model) for x, guard in entries if atom(guard)])
        case GivenType(name):
            return Element(name, atom(symbolic))
        case BoolType():
            return bool(atom(symbolic))
        case IntType():
            return atom(symbolic)
    assert_never(type_)


@lru_cache(maxsize=4096)
def typing(name: Name) -> Formula:
    """A conjunct that is always true, and makes the search give the name a value."""
    assert name.type is not None
    return Apply(Op.IN, (name, type_set(name.type)))
