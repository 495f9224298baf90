"""Sets that may be infinite or too large to list, and the algebra of all sets.

A finite `LazySet` hashes and compares like the `frozenset` of its members, so the two kinds mix
freely. Whatever would need an infinite set to be listed raises `Undecided`.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import combinations, count, islice, product
from math import inf
from typing import NamedTuple, TypeAlias

from eventb.evaluator.values import Constructed, Element, State, Undecided, Value
from eventb.formula.nodes import Formula
from eventb.formula.operators import Op

LISTING_LIMIT = 70_000
"""The most members that are ever listed."""
EAGER_LIMIT = 2048
"""Intervals and products up to this size are listed at once."""
EMPTY: frozenset[Value] = frozenset()


class Closure(NamedTuple):
    """A set binder, and the state in which it was evaluated."""

    formula: Formula
    state: State


Written: TypeAlias = tuple[Op, tuple[Value, ...]] | Closure


class LazySet:
    """A set known by its membership test. Subclasses add what else they know."""

    written: Written
    """What gave the set: an operator with its operands, or a binder."""
    _listed: frozenset[Value] | None = None

    def __contains__(self, value: Value) -> bool:
        raise NotImplementedError

    def _members(self) -> Iterable[Value]:
        raise Undecided("a set that may be infinite cannot be listed")

    def is_infinite(self) -> bool:
        """Whether the set is known to be infinite."""
        return False

    def size(self) -> int | float:
        return inf if self.is_infinite() else len(self.listed())

    def has_at_most(self, limit: int) -> bool:
        """Whether it has at most so many members. Unlike `size`, it stops listing at the limit."""
        if self._listed is None and type(self).size is LazySet.size and not self.is_infinite():
            members: set[Value] = set()
            for member in self._members():
                members.add(member)
                if len(members) > limit:
                    return False
            self._listed = frozenset(members)
        return self.size() <= limit

    def samples(self, limit: int) -> list[Value]:
        """A few members, simple ones first."""
        try:
            return ordered(self.listed())[:limit]
        except Undecided:
            return []

    def listed(self) -> frozenset[Value]:
        if self._listed is None:
            if self.is_infinite():
                raise Undecided("an infinite set cannot be listed")
            members = list(islice(self._members(), LISTING_LIMIT + 1))
            require_listable(len(members))
            self._listed = frozenset(members)
        return self._listed

    def __iter__(self) -> Iterator[Value]:
        return iter(self.listed())

    def __bool__(self) -> bool:
        return self.is_infinite() or bool(self.samples(1)) or self.size() > 0

    def __eq__(self, other: Value) -> bool:
        return subset(other, self) and subset(self, other)

    def __hash__(self) -> int:
        return 0 if self.is_infinite() else hash(self.listed())


Set: TypeAlias = frozenset[Value] | LazySet


class Integers(LazySet):
    """A union of intervals: membership flips at each of `edges`, starting from `low`."""

    def __init__(self, low: bool, edges: tuple[int, ...]) -> None:
        self.low = low
        self.edges = edges

    @staticmethod
    def of(members: Set) -> Integers:
        if isinstance(members, Integers):
            return members
        starts = frozenset(members)
        return Integers(False, tuple(sorted(starts ^ {n + 1 for n in starts})))

    @property
    def high(self) -> bool:
        return self.low != (len(self.edges) % 2 == 1)

    def __contains__(self, value: Value) -> bool:
        return self.low != (bisect_right(self.edges, value) % 2 == 1)

    def runs(self) -> list[tuple[int | None, int | None]]:
        """The first and last member of each interval; None where there is no end."""
        ends = [*([None] if self.low else []), *self.edges, *([None] if self.high else [])]
        pairs = zip(ends[::2], ends[1::2], strict=True)
        return [(first, None if stop is None else stop - 1) for first, stop in pairs]

    def is_infinite(self) -> bool:
        return self.low or self.high

    def size(self) -> int | float:
        return inf if self.is_infinite() else sum(self.edges[1::2]) - sum(self.edges[::2])

    def _members(self) -> Iterable[Value]:
        require_listable(self.size())
        pairs = zip(self.edges[::2], self.edges[1::2], strict=True)
        return (n for first, stop in pairs for n in range(first, stop))

    def samples(self, limit: int) -> list[Value]:
        near = {n + step for n in (0, *self.edges) for step in range(-limit, limit + 1)}
        return sorted((n for n in near if n in self), key=lambda n: (abs(n), n < 0))[:limit]

    def combined(self, other: Integers, keep: Callable[[bool, bool], bool]) -> Integers:
        low = inside = keep(self.low, other.low)
        edges = []
        for edge in sorted({*self.edges, *other.edges}):
            if keep(edge in self, edge in other) != inside:
                inside = not inside
                edges.append(edge)
        return Integers(low, tuple(edges))

    def simplified(self) -> Set:
        return self.listed() if self.size() <= EAGER_LIMIT else self


INTEGERS = Integers(True, ())
NATURALS = Integers(False, (0,))
POSITIVES = Integers(False, (1,))


class InfiniteCarrier(LazySet):
    def __init__(self, name: str) -> None:
        self.name = name

    def __contains__(self, value: Value) -> bool:
        return True

    def is_infinite(self) -> bool:
        return True

    def samples(self, limit: int) -> list[Value]:
        return [Element(self.name, index) for index in range(limit)]


class Product(LazySet):
    """A cartesian product of which neither side is known to be empty: see `cartesian`."""

    def __init__(self, left: Set, right: Set) -> None:
        self.left, self.right = left, right
        self.written = Op.CARTESIAN, (left, right)

    def __contains__(self, value: Value) -> bool:
        return value[0] in self.left and value[1] in self.right

    def is_infinite(self) -> bool:
        sides = self.left, self.right
        return any(map(is_infinite, sides)) and all(is_infinite(s) or samples(s, 1) for s in sides)

    def size(self) -> int | float:
        return cardinal(self.left) * cardinal(self.right) if self.left and self.right else 0

    def _members(self) -> Iterable[Value]:
        require_listable(self.size())
        return product(self.left, self.right)

    def samples(self, limit: int) -> list[Value]:
        lefts, rights = samples(self.left, limit), samples(self.right, limit)
        places = sorted(product(range(len(lefts)), range(len(rights))), key=max)
        return [(lefts[i], rights[j]) for i, j in places[:limit]]


class Subsets(LazySet):
    def __init__(self, base: Set, nonempty: bool = False) -> None:
        self.base, self.nonempty = base, nonempty
        self.written = (Op.POW1 if nonempty else Op.POW), (base,)

    def __contains__(self, value: Value) -> bool:
        return subset(value, self.base) and (not self.nonempty or bool(value))

    def is_infinite(self) -> bool:
        return is_infinite(self.base)

    def size(self) -> int | float:
        members = cardinal(self.base)
        if members == inf:
            return inf
        require_listable(members)
        return (1 << int(members)) - self.nonempty

    def _members(self) -> Iterable[Value]:
        require_listable(self.size())
        return self._drawn_from(list(self.base))

    def samples(self, limit: int) -> list[Value]:
        return list(islice(self._drawn_from(samples(self.base, limit.bit_length())), limit))

    def _drawn_from(self, pool: list[Value]) -> Iterator[Value]:
        for size in islice(count(), self.nonempty, len(pool) + 1):
            yield from map(frozenset, combinations(pool, size))


class Union(LazySet):
    def __init__(self, left: Set, right: Set) -> None:
        self.left, self.right = left, right
        self.written = Op.UNION, (left, right)

    def __contains__(self, value: Value) -> bool:
        return value in self.left or value in self.right

    def is_infinite(self) -> bool:
        return is_infinite(self.left) or is_infinite(self.right)

    def _members(self) -> Iterable[Value]:
        return frozenset(self.left).union(self.right)

    def samples(self, limit: int) -> list[Value]:
        return list(dict.fromkeys(samples(self.left, limit) + samples(self.right, limit)))[:limit]


class Filtered(LazySet):
    """The members of `base` that pass a test."""

    def __init__(
        self, base: LazySet, test: Callable[[Value], bool], op: Op, *operands: Value
    ) -> None:
        self.base, self.test = base, test
        self.written = op, operands
        few = op is Op.SET_MINUS and isinstance(operands[1], frozenset)
        self.missing: frozenset[Value] | None = operands[1] if few else None
        """What it lacks of `base`, if that is a short list."""

    def __contains__(self, value: Value) -> bool:
        return value in self.base and self.test(value)

    def is_infinite(self) -> bool:
        return self.missing is not None and self.base.is_infinite()

    def _members(self) -> Iterable[Value]:
        return filter(self.test, self.base)

    def samples(self, limit: int) -> list[Value]:
        return list(filter(self.test, self.base.samples(2 * limit + 8)))[:limit]


def require_listable(size: int | float) -> None:
    if size > LISTING_LIMIT:
        raise Undecided("a set is too large to list")


def is_infinite(members: Set) -> bool:
    return isinstance(members, LazySet) and members.is_infinite()


def is_finite(members: Set) -> bool:
    return cardinal(members) != inf


def cardinal(members: Set) -> int | float:
    return len(members) if isinstance(members, frozenset) else members.size()


def has_at_most(members: Set, limit: int) -> bool:
    return len(members) <= limit if isinstance(members, frozenset) else members.has_at_most(limit)


def samples(members: Set, limit: int) -> list[Value]:
    return ordered(members)[:limit] if isinstance(members, frozenset) else members.samples(limit)


def sort_key(value: Value) -> Value:
    """A key that orders the values of one type, small before large."""
    if isinstance(value, int):
        return value
    if isinstance(value, tuple):
        return sort_key(value[0]), sort_key(value[1])
    if isinstance(value, Constructed):
        return value.index, [sort_key(field) for field in value.fields]
    if is_infinite(value):
        return inf, []
    keys = sorted(map(sort_key, value))
    return len(keys), keys


def ordered(members: Iterable[Value]) -> list[Value]:
    return sorted(members, key=sort_key)


def interval(first: int, last: int) -> Set:
    if last - first < EAGER_LIMIT:
        return frozenset(range(first, last + 1))
    return Integers(False, (first, last + 1))


def cartesian(left: Set, right: Set) -> Set:
    if any(isinstance(side, frozenset) and not side for side in (left, right)):
        return EMPTY
    listed = isinstance(left, frozenset) and isinstance(right, frozenset)
    if listed and cardinal(left) * cardinal(right) <= EAGER_LIMIT:
        return frozenset(product(left, right))
    return Product(left, right)


def _are_intervals(a: Set, b: Set) -> bool:
    kinds = {type(a), type(b)}
    return Integers in kinds and kinds <= {Integers, frozenset}


def subset(a: Set, b: Set) -> bool:
    if isinstance(a, frozenset):
        return a <= b if isinstance(b, frozenset) else all(member in b for member in a)
    if a is b or isinstance(b, InfiniteCarrier):
        return True
    if _are_intervals(a, b):
        return not difference(a, b)
    if isinstance(a, Union):
        return subset(a.left, b) and subset(a.right, b)
    if isinstance(a, Product) and isinstance(b, Product):
        return not a or (subset(a.left, b.left) and subset(a.right, b.right))
    if isinstance(a, Subsets) and isinstance(b, Subsets):
        return a.nonempty >= b.nonempty and subset(a.base, b.base)
    if isinstance(b, frozenset) and a.is_infinite():
        return False
    if isinstance(a, Filtered) and a.base is b:
        return True
    return all(member in b for member in a.samples(8)) and all(member in b for member in a)


def union(a: Set, b: Set) -> Set:
    if isinstance(a, frozenset) and isinstance(b, frozenset):
        return a | b
    if _are_intervals(a, b):
        return Integers.of(a).combined(Integers.of(b), lambda x, y: x or y).simplified()
    if isinstance(a, frozenset):
        a, b = b, a
    if isinstance(b, frozenset):
        if isinstance(a, Filtered) and a.missing is not None and a.missing <= b:
            a = a.base
        with suppress(Undecided):
            if subset(b, a):
                return a
    return Union(a, b)


def intersection(a: Set, b: Set) -> Set:
    if isinstance(a, frozenset):
        return a & b if isinstance(b, frozenset) else frozenset(x for x in a if x in b)
    if isinstance(b, frozenset):
        return intersection(b, a)
    if isinstance(a, Integers) and isinstance(b, Integers):
        return a.combined(b, lambda x, y: x and y).simplified()
    if isinstance(a, Product) and isinstance(b, Product):
        return cartesian(intersection(a.left, b.left), intersection(a.right, b.right))
    if a.is_infinite():
        a, b = b, a
    return Filtered(a, b.__contains__, Op.INTER, a, b)


def difference(a: Set, b: Set) -> Set:
    if isinstance(a, frozenset):
        return a - b if isinstance(b, frozenset) else frozenset(x for x in a if x not in b)
    if a is b or isinstance(b, InfiniteCarrier):
        return EMPTY
    if isinstance(b, frozenset) and not b:
        return a
    if _are_intervals(a, b):
        return Integers.of(a).combined(Integers.of(b), lambda x, y: x and not y).simplified()
    return Filtered(a, lambda x: x not in b, Op.SET_MINUS, a, b)


def compact(value: Value) -> Value:
    """The value as `settled` gives it, except that a large set keeps its form."""
    with suppress(Undecided):
        if isinstance(value, LazySet) and not value.has_at_most(EAGER_LIMIT):
            return value
    return settled(value)


def settled(value: Value) -> Value:
    """The same value, with its sets listed where they can be: the form to keep in a state."""
    if isinstance(value, tuple):
        return settled(value[0]), settled(value[1])
    if isinstance(value, LazySet):
        try:
            return value.listed()
        except Undecided:
            pass
    return value
