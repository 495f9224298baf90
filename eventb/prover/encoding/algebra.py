"""The operators that make sets and relations from others."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product

from eventb.formula.types import INT, PowerType, ProductType, Type
from eventb.prover.encoding import smt
from eventb.prover.encoding.sets import (
    LEFT,
    RIGHT,
    Guarded,
    Listed,
    Maybe,
    Set,
    Test,
    Value,
    as_set,
    as_term,
    choose,
    listed,
    pair,
    part,
    possible,
    under,
)
from eventb.prover.encoding.smt import FALSE, TRUE
from eventb.prover.encoding.vocabulary import Signature

_INTERVAL_COST = 8
"""The solver reasons well about a range of integers, so only a short one is worth listing."""


class Whole(Set):
    """A carrier set or BOOL."""

    def has(self, value: Value) -> str:
        return TRUE

    def nonempty(self) -> str:
        return TRUE


class Interval(Set):
    """Integers. A bound of None is infinite."""

    def __init__(self, words: Signature, low: str | None, high: str | None) -> None:
        super().__init__(words, INT)
        self.low, self.high = low, high

    def has(self, value: Value) -> str:
        above = TRUE if self.low is None else smt.at_most(self.low, as_term(value))
        below = TRUE if self.high is None else smt.at_most(as_term(value), self.high)
        return smt.both(above, below)

    def listing(self) -> list[Guarded] | None:
        low, high = smt.literal(self.low or ""), smt.literal(self.high or "")
        if low is None or high is None or high - low > self.words.copies // _INTERVAL_COST:
            return None
        return [Guarded((), TRUE, smt.number(n)) for n in range(low, high + 1)]

    def nonempty(self) -> str:
        return smt.at_most(self.low, self.high) if self.low and self.high else TRUE

    def pick(self) -> Value:
        return self.low or self.high or "0"

    def within(self, other: Set) -> str:
        if isinstance(other, Interval) and self.low and self.high:
            ends = smt.both(other.has(self.low), other.has(self.high))
            return smt.implies(self.nonempty(), ends)
        return super().within(other)

    def meets(self, other: Interval) -> str:
        lows, highs = filter(None, (self.low, other.low)), filter(None, (self.high, other.high))
        return smt.all_of(smt.at_most(low, high) for low, high in product(lows, highs))


class Union(Set):
    def __init__(self, left: Set, right: Set) -> None:
        super().__init__(left.words, left.element)
        self.left, self.right = left, right

    def has(self, value: Value) -> str:
        return smt.either(self.left.has(value), self.right.has(value))

    def listing(self) -> list[Guarded] | None:
        left = self.left.listing()
        right = None if left is None else self.right.listing()
        return None if left is None or right is None else left + right

    def open_cases(self) -> list[Guarded]:
        return self.left.cases() + self.right.cases()

    def nonempty(self) -> str:
        return smt.either(self.left.nonempty(), self.right.nonempty())

    def pick(self) -> Value:
        return choose(self.right.nonempty(), self.right.pick(), self.left.pick())

    def related(self, side: int, value: Value) -> Set:
        return Union(self.left.related(side, value), self.right.related(side, value))


class Override(Union):
    def __init__(self, old: Set, new: Set) -> None:
        super().__init__(Restricted(old, LEFT, projection(new, LEFT), keep=False), new)
        self.old = old

    def has(self, value: Value) -> str:
        return self.related(LEFT, part(value, LEFT)).has(part(value, RIGHT))

    def related(self, side: int, value: Value) -> Set:
        if side == RIGHT:
            return super().related(side, value)
        new = self.right.related(side, value)
        changed = new.nonempty()
        if isinstance(new, Maybe):
            new = Maybe(new.words, new.element, TRUE, new.value)
        return as_set(choose(changed, new, self.old.related(side, value)))


class Filter(Set):
    """The elements of `base` that pass a test."""

    def __init__(self, base: Set, test: Test) -> None:
        super().__init__(base.words, base.element)
        self.base, self.test = base, test

    def has(self, value: Value) -> str:
        inside = self.base.has(value)
        return FALSE if inside == FALSE else smt.both(inside, self.test(value))

    def _passing(self, cases: list[Guarded]) -> list[Guarded]:
        with self.words.expanding(len(cases)):
            return possible([Guarded(v, smt.both(c, self.test(x)), x) for v, c, x in cases])

    def listing(self) -> list[Guarded] | None:
        listing = self.base.listing()
        return None if listing is None else self._passing(listing)

    def open_cases(self) -> list[Guarded]:
        return self._passing(self.base.cases())

    def related(self, side: int, value: Value) -> Set:
        return select(self.base.related(side, value), lambda v: self.test(pair(side, value, v)))


class Overlap(Filter):
    """An intersection (`keep`) or a difference."""

    def __init__(self, base: Set, other: Set, *, keep: bool) -> None:
        super().__init__(base, other.has if keep else lambda v: smt.negate(other.has(v)))
        self.other, self.keep = other, keep

    def listing(self) -> list[Guarded] | None:
        listing = super().listing()
        if listing is None and self.keep:
            return Filter(self.other, self.base.has).listing()
        return listing

    def nonempty(self) -> str:
        if self.keep and isinstance(self.base, Interval) and isinstance(self.other, Interval):
            return self.base.meets(self.other)
        return super().nonempty()


class Restricted(Filter):
    """The pairs whose value on one side is in `by` (`keep`), or is not."""

    def __init__(self, base: Set, side: int, by: Set, *, keep: bool) -> None:
        self._admits: Test = by.has if keep else lambda v: smt.negate(by.has(v))
        super().__init__(base, lambda p: self._admits(part(p, side)))
        self.on, self.by, self.keep = side, by, keep

    def listing(self) -> list[Guarded] | None:
        listing = super().listing()
        if listing is None and self.keep:
            return Gathered(self.by, self.element, self._pairs_at).listing()
        return listing

    def _pairs_at(self, value: Value) -> Set:
        others = self.base.related(self.on, value)
        return mapped(others, self.element, lambda other: pair(self.on, value, other))

    def related(self, side: int, value: Value) -> Set:
        if side != self.on:
            return super().related(side, value)
        return provided(self._admits(value), self.base.related(side, value))


class Provided(Filter):
    """A set if a condition holds, and otherwise nothing."""

    def __init__(self, condition: str, base: Set) -> None:
        super().__init__(base, lambda _: condition)
        self._condition = condition

    def nonempty(self) -> str:
        return smt.both(self._condition, self.base.nonempty())

    def at_most_one(self) -> str:
        return smt.implies(self._condition, self.base.at_most_one())

    def pick(self) -> Value:
        return self.base.pick()

    def related(self, side: int, value: Value) -> Set:
        return provided(self._condition, self.base.related(side, value))


class Product(Set):
    def __init__(self, left: Set, right: Set) -> None:
        super().__init__(left.words, ProductType(left.element, right.element))
        self.factors = left, right

    def has(self, value: Value) -> str:
        return smt.all_of(self.factors[side].has(part(value, side)) for side in (LEFT, RIGHT))

    @staticmethod
    def _pairs(lefts: list[Guarded], rights: list[Guarded]) -> list[Guarded]:
        return [
            Guarded([*v, *w], smt.both(c, d), (x, y)) for v, c, x in lefts for w, d, y in rights
        ]

    def listing(self) -> list[Guarded] | None:
        lefts = self.factors[LEFT].listing()
        rights = None if lefts is None else self.factors[RIGHT].listing()
        if lefts is None or rights is None:
            return None
        few = len(lefts) * len(rights) <= max(self.words.copies, len(lefts), len(rights))
        return self._pairs(lefts, rights) if few else None

    def open_cases(self) -> list[Guarded]:
        lefts = self.factors[LEFT].cases()
        with self.words.expanding(len(lefts)):
            return self._pairs(lefts, self.factors[RIGHT].cases())

    def nonempty(self) -> str:
        return smt.all_of(factor.nonempty() for factor in self.factors)

    def pick(self) -> Value:
        return self.factors[LEFT].pick(), self.factors[RIGHT].pick()

    def related(self, side: int, value: Value) -> Set:
        return provided(self.factors[side].has(value), self.factors[1 - side])


class Gathered(Set):
    """The union of `each(x)` for the elements x of `base`."""

    def __init__(self, base: Set, element: Type, each: Callable[[Value], Set]) -> None:
        super().__init__(base.words, element)
        self.base, self.each = base, each

    def has(self, value: Value) -> str:
        return self.base.some(lambda x: self.each(x).has(value))

    def listing(self) -> list[Guarded] | None:
        outer = self.base.listing()
        if outer is None:
            return super().listing()
        found = []
        for _, condition, value in outer:
            inner = self.each(value).listing()
            if inner is None:
                return None
            found += under(condition, inner)
        return found if len(found) <= max(self.words.copies, len(outer)) else self._fewer(found)

    def _fewer(self, found: list[Guarded]) -> list[Guarded] | None:
        """The cases, with those that give the same term joined; None if too many remain."""
        conditions: dict[Value, list[str]] = {}
        for _, condition, value in found:
            conditions.setdefault(value, []).append(condition)
        if len(conditions) > 2 * self.words.copies:
            return None
        return [Guarded((), smt.any_of(each), value) for value, each in conditions.items()]

    def open_cases(self) -> list[Guarded]:
        outer = self.base.cases()
        with self.words.expanding(len(outer)):
            return [
                Guarded([*v, *w], smt.both(c, d), y)
                for v, c, x in outer
                for w, d, y in self.each(x).cases()
            ]

    def nonempty(self) -> str:
        return self.base.some(lambda x: self.each(x).nonempty())


class Mapped(Gathered):
    """The values of a function on the elements of `base`."""

    def __init__(self, base: Set, element: Type, function: Callable[[Value], Value]) -> None:
        super().__init__(base, element, lambda x: Maybe(base.words, element, TRUE, function(x)))


class Projection(Mapped):
    """The domain (LEFT) or the range of a relation."""

    def __init__(self, relation: Set, side: int) -> None:
        super().__init__(relation, relation.side(side), lambda p: part(p, side))
        self.on = side

    def has(self, value: Value) -> str:
        return self.base.related(self.on, value).nonempty()

    def open_cases(self) -> list[Guarded]:
        return Set.open_cases(self) if self.on == LEFT else super().open_cases()


class Converse(Mapped):
    def __init__(self, relation: Set) -> None:
        element = ProductType(relation.side(RIGHT), relation.side(LEFT))
        super().__init__(relation, element, lambda p: (part(p, RIGHT), part(p, LEFT)))

    def has(self, value: Value) -> str:
        return self.base.has((part(value, RIGHT), part(value, LEFT)))

    def related(self, side: int, value: Value) -> Set:
        return self.base.related(1 - side, value)


class Image(Gathered):
    """What a relation pairs with the elements of `base`, when those stand on the given side."""

    def __init__(self, relation: Set, side: int, base: Set) -> None:
        super().__init__(base, relation.side(1 - side), lambda x: relation.related(side, x))
        self.relation, self.on = relation, side

    def has(self, value: Value) -> str:
        sources = self.relation.related(1 - self.on, value)
        if isinstance(sources, Maybe | Listed):
            return sources.some(self.base.has)
        return super().has(value)

    def listing(self) -> list[Guarded] | None:
        listing = super().listing()
        if listing is None:
            pairs = Restricted(self.relation, self.on, self.base, keep=True)
            return Projection(pairs, 1 - self.on).listing()
        return listing


def select(base: Set, test: Test) -> Set:
    if isinstance(base, Maybe):
        return provided(test(base.value), base)
    return Filter(base, test)


def provided(condition: str, base: Set) -> Set:
    if isinstance(base, Maybe):
        return Maybe(base.words, base.element, smt.both(condition, base.condition), base.value)
    if condition == FALSE:
        return Listed(base.words, base.element, [])
    return base if condition == TRUE else Provided(condition, base)


def mapped(base: Set, element: Type, function: Callable[[Value], Value]) -> Set:
    if isinstance(base, Maybe):
        return Maybe(base.words, element, base.condition, function(base.value))
    if isinstance(base, Listed):
        cases = [Guarded((), c, function(value)) for _, c, value in base.listing()]
        return listed(base.words, element, cases)
    return Mapped(base, element, function)


def image(relation: Set, side: int, base: Set) -> Set:
    if isinstance(base, Maybe):
        return provided(base.condition, relation.related(side, base.value))
    return Image(relation, side, base)


def projection(relation: Set, side: int) -> Set:
    """The domain or range, pushed inwards where it can be, which keeps listed values."""
    if isinstance(relation, Maybe | Listed):
        return mapped(relation, relation.side(side), lambda p: part(p, side))
    if isinstance(relation, Override) and side == LEFT:
        return Union(projection(relation.old, side), projection(relation.right, side))
    if isinstance(relation, Union):
        return Union(projection(relation.left, side), projection(relation.right, side))
    if isinstance(relation, Restricted) and relation.on == side:
        return Overlap(projection(relation.base, side), relation.by, keep=relation.keep)
    if isinstance(relation, Product):
        return provided(relation.factors[1 - side].nonempty(), relation.factors[side])
    if isinstance(relation, Converse):
        return projection(relation.base, 1 - side)
    return Projection(relation, side)


def members(set_type: Type | None) -> Type:
    """The type of a set's members."""
    assert isinstance(set_type, PowerType)
    return set_type.element
