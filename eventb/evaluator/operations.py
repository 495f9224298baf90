"""What each strict operator does to the values of its arguments."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce

from eventb.evaluator import relations, sets
from eventb.evaluator.sets import EMPTY, Integers, Set, Subsets, subset
from eventb.evaluator.values import IllDefined, Undecided, Value
from eventb.formula.operators import Op

_MOST_BITS = 100_000


def _divide(a: int, b: int) -> int:
    if b == 0:
        raise IllDefined("division by zero")
    quotient = abs(a) // abs(b)
    return quotient if (a < 0) == (b < 0) else -quotient


def _modulo(a: int, b: int) -> int:
    if a < 0 or b <= 0:
        raise IllDefined("mod needs a natural number and a positive one")
    return a % b


def _power(a: int, b: int) -> Value:
    if a < 0 or b < 0:
        raise IllDefined("^ needs natural numbers")
    if a > 1 and a.bit_length() * b > _MOST_BITS:
        raise Undecided("a power is too large to compute")
    return a**b


def _minimum(members: Set) -> Value:
    if not members or (isinstance(members, Integers) and members.low):
        raise IllDefined("min of a set with no least member")
    return members.edges[0] if isinstance(members, Integers) else min(members)


def _maximum(members: Set) -> Value:
    if not members or (isinstance(members, Integers) and members.high):
        raise IllDefined("max of a set with no greatest member")
    return members.edges[-1] - 1 if isinstance(members, Integers) else max(members)


def union_all(family: Value) -> Set:
    if isinstance(family, Subsets):
        return family.base
    nothing: Set = EMPTY
    return reduce(sets.union, family, nothing)


def intersection_all(family: Value) -> Value:
    if not family:
        raise IllDefined("the intersection of no sets")
    return reduce(sets.intersection, family)


def partition(whole: Set, *parts: Set) -> bool:
    covered: Set = EMPTY
    for part in parts:
        if sets.intersection(covered, part):
            return False
        covered = sets.union(covered, part)
    return covered == whole


def _proper_subset(a: Set, b: Set) -> bool:
    return subset(a, b) and not subset(b, a)


CONSTANTS: dict[Op, Value] = {
    Op.TOP: True,
    Op.BOTTOM: False,
    Op.TRUE: True,
    Op.FALSE: False,
    Op.EMPTY: EMPTY,
    Op.INTEGER: sets.INTEGERS,
    Op.NATURAL: sets.NATURALS,
    Op.NATURAL1: sets.POSITIVES,
    Op.BOOL: frozenset({False, True}),
}

UNARY: dict[Op, Callable[[Value], Value]] = {
    Op.NOT: operator.not_,
    Op.BOOL_OF: bool,
    Op.NEG: operator.neg,
    Op.FINITE: sets.is_finite,
    Op.POW: Subsets,
    Op.POW1: lambda base: Subsets(base, nonempty=True),
    Op.UNION_ALL: union_all,
    Op.DOM: relations.domain,
    Op.RAN: relations.range_of,
    Op.CONVERSE: relations.converse,
}

BINARY: dict[Op, Callable[[Value, Value], Value]] = {
    Op.IFF: operator.eq,
    Op.EQ: operator.eq,
    Op.NE: operator.ne,
    Op.LT: operator.lt,
    Op.LE: operator.le,
    Op.GT: operator.gt,
    Op.GE: operator.ge,
    Op.SUBSET_EQ: subset,
    Op.NOT_SUBSET_EQ: lambda a, b: not subset(a, b),
    Op.SUBSET: _proper_subset,
    Op.NOT_SUBSET: lambda a, b: not _proper_subset(a, b),
    Op.UNION: sets.union,
    Op.INTER: sets.intersection,
    Op.SET_MINUS: sets.difference,
    Op.CARTESIAN: sets.cartesian,
    Op.UPTO: sets.interval,
    Op.DIRECT_PRODUCT: relations.direct_product,
    Op.PARALLEL_PRODUCT: relations.parallel_product,
    Op.FORWARD: relations.compose,
    Op.BACKWARD: lambda a, b: relations.compose(b, a),
    Op.OVERRIDE: relations.override,
    Op.DOM_RESTRICT: relations.restrict_domain,
    Op.DOM_SUBTRACT: relations.subtract_domain,
    Op.RAN_RESTRICT: relations.restrict_range,
    Op.RAN_SUBTRACT: relations.subtract_range,
    Op.IMAGE: relations.image,
    Op.PLUS: operator.add,
    Op.MINUS: operator.sub,
    Op.TIMES: operator.mul,
}
"""An associative operator with more arguments is folded from the left."""

TOTAL = frozenset({*CONSTANTS, *UNARY, *BINARY})
"""The operators so far, which always have a value. Those below may raise `IllDefined`."""
UNARY |= {
    Op.CARD: relations.card,
    Op.INTER_ALL: intersection_all,
    Op.MIN: _minimum,
    Op.MAX: _maximum,
}
BINARY |= {Op.DIV: _divide, Op.MOD: _modulo, Op.EXP: _power}
