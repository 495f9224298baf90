"""Symbolic values: terms, pairs of symbolic values, and symbolic sets.

An element of a carrier set is its index. A set is a `MemberTable` of possible members wherever
one can be made, and otherwise just a membership test, which brings quantifiers into the query.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import combinations
from typing import Any, TypeAlias

from eventb.formula.types import (
    INT,
    BoolType,
    GivenType,
    IntType,
    PowerType,
    ProductType,
    ScalarType,
    Type,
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
    implies,
    negate,
    render,
    same,
    there_is,
    total,
)

Symbolic: TypeAlias = Any
Variables: TypeAlias = list[tuple[str, str]]

LARGEST_TABLE = 1100
_LONGEST_INTERVAL = 130
_LARGEST_POWER_BASE = 8


class Space:
    """What the sets of one formula share: the carrier sets, and the limits of the encoding.

    With a `window`, the encoding may narrow the states that it covers, by `restrictions`, or be
    approximate. Without one it is exact, or raises `Unencodable`.
    """

    def __init__(self, carrier: Callable[[str], SymbolicSet], window: int, work: int) -> None:
        self.carrier, self.window, self.work_left = carrier, window, work
        self.restrictions: list[Term] = []
        self.narrowed = False
        self.long_intervals = False
        """Whether to leave the length of intervals alone, even with a window."""
        self._bound = 0

    def spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise Unencodable("the formula is too large at this size")

    def restrict(self, condition: Term) -> bool:
        """Whether the search could be narrowed to the states where the condition holds."""
        if not self.window or condition is False or "?" in render(condition):
            return False
        self.restrictions.append(condition)
        self.narrowed = True
        return True

    def universe(self, type_: Type) -> SymbolicSet:
        type_ = encodable(type_)
        match type_:
            case IntType():
                return Interval(self, None, None)
            case BoolType():
                return MemberTable([(False, True), (True, True)])
            case GivenType(name):
                return self.carrier(name)
            case ProductType(left, right):
                return Product(self, type_, self.universe(left), self.universe(right))
            case PowerType(element):
                return power_set(self, type_, self.universe(element))

    def bound(self, type_: Type, variables: Variables) -> Symbolic:
        """A value made of new variables for a quantifier, which are added to `variables`."""
        type_ = encodable(type_)
        if isinstance(type_, ProductType):
            return self.bound(type_.left, variables), self.bound(type_.right, variables)
        if isinstance(type_, PowerType):
            if not self.window:
                raise Unencodable("a quantifier ranges over too many sets")
            self.narrowed = True
            return MemberTable(
                (self.bound(type_.element, variables), self.bound(BoolType(), variables))
                for _ in range(min(self.window, 3))
            )
        self._bound += 1
        variables.append((f"?{self._bound}", sort_of(type_)))
        return variables[-1][0]


class SymbolicSet:
    def contains(self, value: Symbolic) -> Term:
        raise NotImplementedError

    def table(self) -> MemberTable | None:
        raise NotImplementedError

    def related(self, source: Symbolic) -> SymbolicSet | None:
        """The image of one value under this relation, where that is easy to give."""
        table = self.table()
        return None if table is None else table.related(source)


class MemberTable(SymbolicSet):
    """Each possible member with the condition that it is one. Two entries may be equal."""

    def __init__(self, entries: Iterable[tuple[Symbolic, Term]]) -> None:
        found: dict[Symbolic, Term] = {}
        for value, guard in entries:
            if guard is not False:
                found[value] = either(found[value], guard) if value in found else guard
        self.entries = found
        self._tested: dict[Symbolic, Term] = {}

    @cached_property
    def plain(self) -> bool:
        return all(map(is_plain, self.entries))

    @cached_property
    def _rows(self) -> dict[Symbolic, MemberTable] | None:
        rows: dict[Symbolic, list[tuple[Symbolic, Term]]] = {}
        for (source, target), guard in self.entries.items():
            if not is_plain(source):
                return None
            rows.setdefault(source, []).append((target, guard))
        return {source: MemberTable(row) for source, row in rows.items()}

    def contains(self, value: Symbolic) -> Term:
        if value not in self._tested:
            self._tested[value] = self._test(value)
        return self._tested[value]

    def _test(self, value: Symbolic) -> Term:
        if self.plain and is_plain(value):
            return self.entries.get(value, False)
        if isinstance(value, tuple) and is_plain(value[0]) and self._rows is not None:
            return self.related(value[0]).contains(value[1])
        return any_of(both(guard, equal(member, value)) for member, guard in self.entries.items())

    def table(self) -> MemberTable:
        return self

    def related(self, source: Symbolic) -> MemberTable:
        if is_plain(source) and self._rows is not None:
            return self._rows.get(source) or MemberTable(())
        return MemberTable(
            (y, both(guard, equal(x, source))) for (x, y), guard in self.entries.items()
        )

    def by_source(self) -> list[list[tuple[Symbolic, Term]]]:
        """The pairs of a relation, in groups that cannot have a source in common."""
        if self._rows is None:
            return [list(self.entries.items())]
        return [[((x, y), g) for y, g in row.entries.items()] for x, row in self._rows.items()]

    def where(self, test: Callable[[Symbolic], Term]) -> MemberTable:
        return MemberTable(
            (value, both(guard, test(value))) for value, guard in self.entries.items()
        )

    def count(self) -> Term:
        counted = []
        earlier: list[tuple[Symbolic, Term]] = []
        for value, guard in self.entries.items():
            repeated = any_of(both(held, equal(other, value)) for other, held in earlier)
            counted.append(choose(both(guard, negate(repeated)), 1, 0))
            if not self.plain:
                earlier.append((value, guard))
        return total(counted)


class ImplicitSet(SymbolicSet):
    """A membership test, with ways to list the members and to take images where there are any."""

    def __init__(
        self,
        space: Space,
        element: Type,
        test: Callable[[Symbolic], Term],
        lister: Callable[[], MemberTable | None] | None = None,
        forward: Callable[[Symbolic], SymbolicSet | None] | None = None,
    ) -> None:
        self.space, self.element = space, element
        self._test, self._lister, self._forward = test, lister, forward
        self._table: MemberTable | None = None

    def contains(self, value: Symbolic) -> Term:
        self.space.spend(1)
        return self._test(value)

    def table(self) -> MemberTable | None:
        if self._lister is not None:
            self._table, self._lister = self._lister(), None
            if self._table is not None:
                self.space.spend(len(self._table.entries))
        return self._table

    def related(self, source: Symbolic) -> SymbolicSet | None:
        targets = None if self._forward is None else self._forward(source)
        return targets or super().related(source)


class Interval(ImplicitSet):
    """The integers between two terms. None stands for no bound."""

    def __init__(self, space: Space, first: Term, last: Term) -> None:
        super().__init__(space, INT, self._holds, self._list)
        self.first, self.last = first, last

    def _holds(self, value: Term) -> Term:
        return both(
            self.first is None or compare("<=", self.first, value),
            self.last is None or compare("<=", value, self.last),
        )

    def _list(self) -> MemberTable | None:
        if self.first is None or self.last is None:
            return None
        width = arithmetic("-", self.last, self.first)
        if isinstance(width, int):
            if width >= _LONGEST_INTERVAL:
                return None
            return MemberTable((self.first + i, True) for i in range(width + 1))
        window = self.space.window
        if self.space.long_intervals or not self.space.restrict(compare("<", width, window)):
            return None
        return MemberTable(
            (arithmetic("+", self.first, i), compare("<=", i, width)) for i in range(window)
        )


class Product(ImplicitSet):
    def __init__(self, space: Space, element: Type, left: SymbolicSet, right: SymbolicSet) -> None:
        super().__init__(space, element, self._holds, self._list, self._targets)
        self.left, self.right = left, right

    def _holds(self, pair: Symbolic) -> Term:
        return both(self.left.contains(pair[0]), self.right.contains(pair[1]))

    def _targets(self, source: Symbolic) -> SymbolicSet:
        inside = self.left.contains(source)
        return filtered(self.right, lambda _: inside)

    def _list(self) -> MemberTable | None:
        if any(
            isinstance(side, MemberTable) and not side.entries for side in (self.left, self.right)
        ):
            return MemberTable(())
        left = self.left.table()
        right = left and self.right.table()
        if not left or not right or len(left.entries) * len(right.entries) > LARGEST_TABLE:
            return None
        rights = right.entries.items()
        return MemberTable(((x, y), both(g, h)) for x, g in left.entries.items() for y, h in rights)


def sort_of(type_: ScalarType) -> str:
    """The solver's sort for a type. An element of a carrier set is its index."""
    return "Bool" if isinstance(type_, BoolType) else "Int"


def is_plain(value: Symbolic) -> bool:
    """Whether it is a constant with no set in it."""
    if isinstance(value, tuple):
        return is_plain(value[0]) and is_plain(value[1])
    return isinstance(value, int)


def equal(a: Symbolic, b: Symbolic) -> Term:
    if a is b:
        return True
    if isinstance(a, tuple):
        left = equal(a[0], b[0])
        return False if left is False else both(left, equal(a[1], b[1]))
    if not isinstance(a, SymbolicSet):
        return same(a, b)
    if isinstance(a, MemberTable) and isinstance(b, MemberTable) and a.plain and b.plain:
        ours, theirs = a.entries, b.entries
        return all_of(same(ours.get(x, False), theirs.get(x, False)) for x in ours | theirs)
    within = subset(a, b)
    return False if within is False else both(within, subset(b, a))


def subset(a: SymbolicSet, b: SymbolicSet) -> Term:
    if a is b or (isinstance(b, Interval) and b.first is None and b.last is None):
        return True
    if isinstance(a, Interval) and isinstance(b, Interval | MemberTable):
        return _interval_within(a, b)
    table = a.table()
    if table is not None:
        return all_of(implies(guard, b.contains(x)) for x, guard in table.entries.items())
    assert isinstance(a, ImplicitSet)
    variables: Variables = []
    x = a.space.bound(a.element, variables)
    typed = a.space.universe(a.element).contains(x)
    return negate(there_is(variables, all_of((typed, a.contains(x), negate(b.contains(x))))))


def _interval_within(a: Interval, b: Interval | MemberTable) -> Term:
    bounded = a.first is not None and a.last is not None
    empty = bounded and compare("<", a.last, a.first)
    if isinstance(b, Interval):
        low = b.first is None or (a.first is not None and compare("<=", b.first, a.first))
        high = b.last is None or (a.last is not None and compare("<=", a.last, b.last))
        return either(empty, both(low, high))
    if not bounded:
        return False
    # The table holds the first member, and the successor of each member but the last.
    steps = (
        implies(
            all_of((guard, compare("<=", a.first, x), compare("<", x, a.last))),
            b.contains(arithmetic("+", x, 1)),
        )
        for x, guard in b.entries.items()
    )
    return either(empty, both(b.contains(a.first), all_of(steps)))


def filtered(base: SymbolicSet, test: Callable[[Symbolic], Term]) -> SymbolicSet:
    if isinstance(base, MemberTable):
        return base.where(test)
    assert isinstance(base, ImplicitSet)

    def forward(source: Symbolic) -> SymbolicSet | None:
        targets = base.related(source)
        return targets and filtered(targets, lambda y: test((source, y)))

    def lister() -> MemberTable | None:
        table = base.table()
        return table and table.where(test)

    return ImplicitSet(
        base.space, base.element, lambda x: both(base.contains(x), test(x)), lister, forward
    )


def union(*parts: SymbolicSet) -> SymbolicSet:
    def lister() -> MemberTable | None:
        entries: list[tuple[Symbolic, Term]] = []
        for part in parts:
            table = part.table()
            if table is None:
                return None
            entries += table.entries.items()
        return MemberTable(entries)

    def forward(source: Symbolic) -> SymbolicSet | None:
        images = [part.related(source) for part in parts]
        return union(*filter(None, images)) if all(images) else None

    rule = next((part for part in parts if isinstance(part, ImplicitSet)), None)
    if rule is None:
        return lister() or MemberTable(())
    return ImplicitSet(
        rule.space, rule.element, lambda x: any_of(p.contains(x) for p in parts), lister, forward
    )


def intersection(a: SymbolicSet, b: SymbolicSet) -> SymbolicSet:
    if isinstance(a, MemberTable) or (not isinstance(b, MemberTable) and a.table()):
        return filtered(a, b.contains)
    return filtered(b, a.contains)


def power_set(space: Space, element: Type, base: SymbolicSet) -> ImplicitSet:
    def lister() -> MemberTable | None:
        table = base.table()
        if table is None or len(table.entries) > _LARGEST_POWER_BASE:
            return None
        return MemberTable(
            (MemberTable((x, True) for x, _ in chosen), all_of(guard for _, guard in chosen))
            for size in range(len(table.entries) + 1)
            for chosen in combinations(table.entries.items(), size)
        )

    return ImplicitSet(space, element, lambda members: subset(members, base), lister)


def pick(entries: list[tuple[Symbolic, Term]], type_: Type) -> Symbolic:
    """The value whose condition holds; any value of the type if none does."""
    type_ = encodable(type_)
    if len(entries) == 1:
        return entries[0][0]
    if isinstance(type_, ProductType):
        lefts, rights = ([(pair[side], guard) for pair, guard in entries] for side in (0, 1))
        return pick(lefts, type_.left), pick(rights, type_.right)
    if isinstance(type_, PowerType):
        return union(*(_only_if(members, guard) for members, guard in entries))
    if not entries:
        return False if sort_of(type_) == "Bool" else 0
    picked = entries[-1][0]
    for value, guard in reversed(entries[:-1]):
        picked = choose(guard, value, picked)
    return picked


def _only_if(members: SymbolicSet, condition: Term) -> SymbolicSet:
    return filtered(members, lambda _: condition)
