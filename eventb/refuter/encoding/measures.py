"""`finite`, `card`, `min`, `max` and `^` on symbolic values."""

from __future__ import annotations

from functools import reduce
from typing import assert_never

from eventb.formula.types import INT, BoolType, GivenType, IntType, PowerType, ProductType, Type
from eventb.refuter.encoding.symbolic import (
    ImplicitSet,
    Interval,
    Product,
    Space,
    SymbolicSet,
    Variables,
)
from eventb.refuter.encoding.terms import (
    Term,
    Unencodable,
    all_of,
    any_of,
    arithmetic,
    both,
    choose,
    compare,
    either,
    encodable,
    negate,
    same,
    there_is,
)

_LARGEST_EXPONENT = 8
_WORD = 64
"""The powers of a number cost nothing, so they are tried to beyond a machine word."""
_FAR = 10**12
"""The search takes a set with a member this large to be infinite; the judge does not."""


def finite(members: SymbolicSet) -> Term:
    if isinstance(members, Interval):
        return members.first is not None and members.last is not None
    if not isinstance(members, ImplicitSet) or _is_finite_type(members.space, members.element):
        return True
    if members.table() is not None:
        return True
    # Finite means that some number bounds every integer in every member.
    space = members.space
    outer: Variables = []
    inner: Variables = []
    if space.window and isinstance(members.element, IntType | GivenType):
        typed = space.universe(members.element)
        return negate(any_of(both(typed.contains(x), members.contains(x)) for x in (_FAR, -_FAR)))
    bound = _FAR if space.window else space.bound(INT, outer)
    member = space.bound(members.element, inner)
    beyond = any_of(
        either(compare("<", bound, x), compare("<", x, arithmetic("-", 0, bound)))
        for x, sort in inner
        if sort == "Int"
    )
    typed = space.universe(members.element).contains(member)
    escapes = there_is(inner, all_of((typed, members.contains(member), beyond)))
    return there_is(outer, negate(escapes))


def _is_finite_type(space: Space, type_: Type) -> bool:
    type_ = encodable(type_)
    match type_:
        case GivenType(name):
            return finite(space.carrier(name)) is True
        case PowerType(element):
            return _is_finite_type(space, element)
        case ProductType(left, right):
            return _is_finite_type(space, left) and _is_finite_type(space, right)
        case BoolType():
            return True
        case IntType():
            return False
    assert_never(type_)


def card(members: SymbolicSet) -> Term:
    if isinstance(members, Interval):
        if members.first is None or members.last is None:
            return 0
        size = arithmetic("+", arithmetic("-", members.last, members.first), 1)
        return choose(compare("<", 0, size), size, 0)
    table = members.table()
    if table is not None:
        return table.count()
    if isinstance(members, Product):
        return arithmetic("*", card(members.left), card(members.right))
    raise Unencodable("a set cannot be counted")


def extreme(members: SymbolicSet, least: bool) -> Term:
    if isinstance(members, Interval):
        end = members.first if least else members.last
        return 0 if end is None else end
    table = members.table()
    if table is None:
        raise Unencodable("a set cannot be listed")
    best, seen = 0, False
    for value, guard in table.entries.items():
        better = compare("<", value, best) if least else compare("<", best, value)
        best = choose(both(guard, either(negate(seen), better)), value, best)
        seen = either(seen, guard)
    return best


def power(space: Space, base: Term, exponent: Term) -> Term:
    is_small = isinstance(base, int) and base.bit_length() <= _WORD
    largest = _WORD + 1 if is_small else _LARGEST_EXPONENT
    if isinstance(exponent, int):
        if isinstance(base, int) and base.bit_length() * exponent < 10_000:
            return base ** max(exponent, 0)
        if exponent <= 2 * _LARGEST_EXPONENT:
            return reduce(lambda a, b: arithmetic("*", a, b), [base] * exponent, 1)
    elif space.restrict(compare("<=", exponent, largest)):
        result = 1
        for n in range(1, largest + 1):
            result = choose(same(exponent, n), power(space, base, n), result)
        return result
    raise Unencodable("an exponent is too large")
