"""Named sets, functions, composed relations, and sets of sets."""

from __future__ import annotations

from collections.abc import Callable

from eventb.formula.operators import ArrowKind
from eventb.formula.types import (
    BoolType,
    GivenType,
    IntType,
    PowerType,
    ProductType,
    Type,
    core_type,
)
from eventb.prover.encoding import smt
from eventb.prover.encoding.algebra import (
    Filter,
    Gathered,
    Interval,
    Mapped,
    Product,
    Whole,
    image,
    mapped,
    projection,
)
from eventb.prover.encoding.sets import (
    LEFT,
    RIGHT,
    Described,
    Guarded,
    Listed,
    Maybe,
    Set,
    Symbolic,
    Value,
    as_set,
    assemble,
    flatten,
    part,
    subsets_of,
)
from eventb.prover.encoding.smt import TRUE
from eventb.prover.encoding.vocabulary import Signature


class Named(Symbolic):
    """A constant or variable, as a predicate on its elements."""

    def __init__(self, words: Signature, element: Type, symbol: str) -> None:
        super().__init__(words, element)
        self.symbol = symbol

    def has(self, value: Value) -> str:
        self.words.declare(self.symbol, self.words.sorts(self.element), "Bool")
        return smt.call(self.symbol, flatten(value))

    def stem(self) -> tuple[str, list[str], list[str]]:
        return self.symbol, [], []


class NamedFunction(Named):
    """A name that a hypothesis says is a function: its domain, and an SMT function."""

    def __init__(self, words: Signature, element: Type, symbol: str) -> None:
        super().__init__(words, element, symbol + ".fn")
        self.domain: Set = Named(words, self.side(LEFT), self.symbol + ".at")

    def at(self, argument: Value) -> Value:
        words, result = self.words, self.side(RIGHT)
        symbols = words.declare_each(self.symbol, words.sorts(self.side(LEFT)), result)
        arguments = flatten(argument)
        return assemble(words, result, (smt.call(symbol, arguments) for symbol in symbols))

    def _graph(self) -> Set:
        return Mapped(self.domain, self.element, lambda x: (x, self.at(x)))

    def has(self, value: Value) -> str:
        return self.related(LEFT, part(value, LEFT)).has(part(value, RIGHT))

    def listing(self) -> list[Guarded] | None:
        return None if self.domain.listing() is None else self._graph().listing()

    def open_cases(self) -> list[Guarded]:
        return self._graph().open_cases()

    def related(self, side: int, value: Value) -> Set:
        if side == LEFT:
            return Maybe(self.words, self.side(RIGHT), self.domain.has(value), self.at(value))
        listing = self.listing()
        if listing is None:
            return super().related(side, value)
        return Listed(self.words, self.element, listing).related(side, value)

    def unique(self, side: int) -> str:
        return TRUE if side == LEFT else super().unique(side)


class Graph(Mapped):
    """A total function that is built in: `id`, `succ`, `pred`, `prj1` or `prj2`."""

    def __init__(
        self,
        words: Signature,
        element: ProductType,
        forward: Callable[[Value], Value],
        backward: Callable[[Value], Value] | None = None,
    ) -> None:
        super().__init__(whole(words, element.left), element, lambda x: (x, forward(x)))
        self._directions = forward, backward

    def has(self, value: Value) -> str:
        return self.related(LEFT, part(value, LEFT)).has(part(value, RIGHT))

    def related(self, side: int, value: Value) -> Set:
        function = self._directions[side]
        if function is None:
            return super().related(side, value)
        return Maybe(self.words, self.side(1 - side), TRUE, function(value))


class Composition(Gathered):
    def __init__(self, first: Set, second: Set) -> None:
        element = ProductType(first.side(LEFT), second.side(RIGHT))

        def onward(p: Value) -> Set:
            ends = second.related(LEFT, part(p, RIGHT))
            return mapped(ends, element, lambda end: (part(p, LEFT), end))

        super().__init__(first, element, onward)
        self.steps = first, second

    def has(self, value: Value) -> str:
        return self.related(LEFT, part(value, LEFT)).has(part(value, RIGHT))

    def related(self, side: int, value: Value) -> Set:
        return image(self.steps[1 - side], side, self.steps[side].related(side, value))


class Paired(Gathered):
    """The direct product of two relations, or with `parallel` their parallel product."""

    def __init__(self, first: Set, second: Set, element: Type, *, parallel: bool) -> None:
        def partners(p: Value) -> Set:
            x, y = part(p, LEFT), part(p, RIGHT)
            if parallel:
                return mapped(second, element, lambda q: ((x, part(q, LEFT)), (y, part(q, RIGHT))))
            return mapped(second.related(LEFT, x), element, lambda z: (x, (y, z)))

        super().__init__(first, element, partners)
        self._relations, self._parallel = (first, second), parallel

    def has(self, value: Value) -> str:
        return self.related(LEFT, part(value, LEFT)).has(part(value, RIGHT))

    def related(self, side: int, value: Value) -> Set:
        if side == RIGHT:
            return super().related(side, value)
        left, right = (
            relation.related(LEFT, part(value, index) if self._parallel else value)
            for index, relation in enumerate(self._relations)
        )
        if isinstance(left, Maybe) and isinstance(right, Maybe):
            present = smt.both(left.condition, right.condition)
            return Maybe(self.words, self.side(RIGHT), present, (left.value, right.value))
        return Product(left, right)


class Subsets(Set):
    def __init__(self, base: Set) -> None:
        super().__init__(base.words, PowerType(base.element))
        self.base = base

    def has(self, value: Value) -> str:
        return as_set(value).within(self.base)

    def listing(self) -> list[Guarded] | None:
        listing = self.base.listing()
        if listing is None or len(listing) >= self.words.copies.bit_length():
            return None
        return subsets_of(self.words, self.base.element, listing)

    def nonempty(self) -> str:
        return TRUE

    def pick(self) -> Value:
        return Listed(self.words, self.base.element, [])


class InhabitedSubsets(Filter):
    def __init__(self, base: Set) -> None:
        super().__init__(Subsets(base), lambda subset: as_set(subset).nonempty())
        self._largest = base

    def nonempty(self) -> str:
        return self._largest.nonempty()

    def pick(self) -> Value:
        return self._largest


class RelationSpace(Filter):
    """The relations between two sets that an arrow admits."""

    def __init__(self, arrow: ArrowKind, source: Set, target: Set) -> None:
        super().__init__(Subsets(Product(source, target)), self._admits)
        self.ends = source, target
        self._unique = arrow.functional, arrow.injective
        self._covered = arrow.total, arrow.surjective

    def has(self, value: Value) -> str:
        relation = as_set(value)
        inside = [projection(relation, side).within(self.ends[side]) for side in (LEFT, RIGHT)]
        return smt.both(*inside, self._admits(value))

    def _admits(self, value: Value) -> str:
        relation, demands = as_set(value), []
        for side in LEFT, RIGHT:
            if self._unique[side]:
                demands.append(relation.unique(side))
            if self._covered[side]:
                demands.append(self.ends[side].within(projection(relation, side)))
        return smt.all_of(demands)

    def example(self) -> Set:
        """A relation that is in the space unless that depends on the sizes of its ends."""
        source, target = self.ends
        if self._covered[RIGHT]:
            return Product(source, target)
        if self._covered[LEFT]:
            return Product(source, Maybe(self.words, target.element, TRUE, target.pick()))
        return Listed(self.words, ProductType(source.element, target.element), [])

    def _is_plain(self) -> bool:
        unique, covered = self._unique, self._covered
        return not (covered[LEFT] and unique[RIGHT]) and not (covered[RIGHT] and unique[LEFT])

    def nonempty(self) -> str:
        if not self._is_plain():
            return super().nonempty()
        return smt.all_of(
            smt.implies(self.ends[side].nonempty(), self.ends[1 - side].nonempty())
            for side in (LEFT, RIGHT)
            if self._covered[side]
        )

    def pick(self) -> Value:
        return self.example() if self._is_plain() else super().pick()


def whole(words: Signature, type_: Type) -> Set:
    """All the values of a type."""
    type_ = core_type(type_)
    match type_:
        case IntType():
            return Interval(words, None, None)
        case ProductType(left, right):
            return Product(whole(words, left), whole(words, right))
        case PowerType(element):
            return Subsets(whole(words, element))
        case BoolType() | GivenType():
            return Whole(words, type_)


def common(family: Set, element: Type) -> Set:
    """The intersection of a set of sets."""
    return Described(family.words, element, lambda v: family.every(lambda s: as_set(s).has(v)))
