"""The operators on relations, and the sets of relations that the arrows denote."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product
from math import inf

from eventb.evaluator.sets import (
    EMPTY,
    Filtered,
    LazySet,
    Product,
    Set,
    Subsets,
    Union,
    Written,
    cardinal,
    cartesian,
    difference,
    intersection,
    is_infinite,
    ordered,
    require_listable,
    samples,
    subset,
    union,
)
from eventb.evaluator.values import IllDefined, Undecided, Value
from eventb.formula.operators import Op

# Not taken from `ARROWS`, which the encodings read: the evaluator judges them.
_BOTH_WAYS = {Op.TOTAL_SURJECTIVE_RELATIONS, Op.TOTAL_SURJECTIONS, Op.BIJECTIONS}
_TOTAL = _BOTH_WAYS | {Op.TOTAL_RELATIONS, Op.TOTAL_FUNCTIONS, Op.TOTAL_INJECTIONS}
_ONTO = _BOTH_WAYS | {Op.SURJECTIVE_RELATIONS, Op.PARTIAL_SURJECTIONS}
_INJECTIVE = {Op.PARTIAL_INJECTIONS, Op.TOTAL_INJECTIONS, Op.BIJECTIONS}
_FUNCTIONAL = _INJECTIVE | {
    Op.PARTIAL_FUNCTIONS,
    Op.TOTAL_FUNCTIONS,
    Op.PARTIAL_SURJECTIONS,
    Op.TOTAL_SURJECTIONS,
}


class LazyRelation(LazySet):
    """A relation known by what it relates each value to.

    `sources` holds its domain, and is exactly that if `total`. `functional` is True only if known.
    """

    def __init__(
        self,
        written: Written,
        forward: Callable[[Value], Set],
        sources: Set | None = None,
        *,
        total: bool = False,
        functional: bool = False,
        inverse: Callable[[], Set] | None = None,
    ) -> None:
        self.written, self.forward, self.sources = written, forward, sources
        self.total, self.functional, self.inverse = total, functional, inverse

    def __contains__(self, value: Value) -> bool:
        return value[1] in self.forward(value[0])

    def is_infinite(self) -> bool:
        return self.total and self.sources is not None and is_infinite(self.sources)

    def _members(self) -> Iterable[Value]:
        if self.sources is None:
            return super()._members()
        return ((x, y) for x in self.sources for y in self.forward(x))

    def samples(self, limit: int) -> list[Value]:
        sources = [] if self.sources is None else samples(self.sources, limit)
        return [(x, y) for x in sources for y in samples(self.forward(x), 1)]


class Described(LazySet):
    """A set of which only the membership test is known."""

    def __init__(self, written: Written, test: Callable[[Value], bool]) -> None:
        self.written, self.test = written, test

    def __contains__(self, value: Value) -> bool:
        return self.test(value)


class Arrow(LazySet):
    """The relations or functions of one kind between two sets."""

    def __init__(self, op: Op, source: Set, target: Set) -> None:
        self.op, self.source, self.target = op, source, target
        self.written = op, (source, target)

    def __contains__(self, value: Value) -> bool:
        op = self.op
        if op in _FUNCTIONAL and not is_functional(value):
            return False
        if op in _INJECTIVE and not is_functional(converse(value)):
            return False
        sources, targets = domain(value), range_of(value)
        return (
            subset(sources, self.source)
            and subset(targets, self.target)
            and (op not in _TOTAL or subset(self.source, sources))
            and (op not in _ONTO or subset(self.target, targets))
        )

    def is_infinite(self) -> bool:
        plain = self.op not in _TOTAL and self.op not in _ONTO
        return plain and is_infinite(cartesian(self.source, self.target))

    def _members(self) -> Iterable[Value]:
        candidates: Iterable[Value]
        if self.op in _FUNCTIONAL:
            sources = list(self.source)
            targets = list(self.target) if sources else []
            require_listable((len(targets) + (self.op not in _TOTAL)) ** len(sources))
            candidates = self._functions(sources, targets)
        else:
            candidates = Subsets(cartesian(self.source, self.target))
        return filter(self.__contains__, candidates)

    def _functions(self, sources: list[Value], targets: list[Value]) -> Iterator[Value]:
        choices = targets if self.op in _TOTAL else [None, *targets]
        for images in product(choices, repeat=len(sources)):
            yield frozenset(p for p in zip(sources, images, strict=True) if p[1] is not None)

    def samples(self, limit: int) -> list[Value]:
        if self.op not in _TOTAL:
            sources = samples(self.source, 3)
        elif isinstance(self.source, frozenset):
            sources = ordered(self.source)
        else:
            constant = (cartesian(self.source, frozenset({y})) for y in samples(self.target, limit))
            return list(filter(self.__contains__, constant))
        distinct = len(sources) if self.op in _INJECTIVE or self.op in _ONTO else 0
        targets = samples(self.target, max(3, distinct))
        candidates = [frozenset(zip(sources, targets, strict=False))]
        candidates[:0] = islice(self._functions(sources, targets), 8 * limit)
        return list(filter(self.__contains__, dict.fromkeys(candidates)))[:limit]


def related(relation: Set, source: Value) -> Set:
    """The image of one value."""
    if isinstance(relation, LazyRelation):
        return relation.forward(source)
    if isinstance(relation, Product):
        return relation.right if source in relation.left else EMPTY
    if isinstance(relation, Union):
        return union(related(relation.left, source), related(relation.right, source))
    if isinstance(relation, Filtered):
        targets = related(relation.base, source)
        return frozenset(y for y in targets if relation.test((source, y)))
    return frozenset(y for x, y in relation if x == source)


def image(relation: Set, sources: Set) -> Set:
    if isinstance(relation, frozenset):
        return frozenset([y for x, y in relation if x in sources])
    if not isinstance(sources, frozenset):
        return range_of(restrict_domain(sources, relation))
    targets: Set = EMPTY
    for source in sources:
        targets = union(targets, related(relation, source))
    return targets


def preimage(relation: Set, targets: Set) -> Set:
    if isinstance(relation, frozenset):
        return frozenset([x for x, y in relation if y in targets])
    return image(converse(relation), targets)


def is_functional(relation: Set) -> bool:
    if isinstance(relation, frozenset):
        return len(dict(relation)) == len(relation)
    if isinstance(relation, LazyRelation) and relation.functional:
        return True
    if isinstance(relation, Product):
        return not relation or cardinal(relation.right) == 1
    if isinstance(relation, Union):
        parts = relation.left, relation.right
        if not all(map(is_functional, parts)):
            return False
        shared = intersection(*map(domain, parts))
        return all(cardinal(related(relation, x)) == 1 for x in shared)
    if isinstance(relation, Filtered) and _known_functional(relation.base):
        return True
    return is_functional(relation.listed())


def _known_functional(relation: Set) -> bool:
    try:
        return is_functional(relation)
    except Undecided:
        return False


def call(function: Set, argument: Value, assume_functional: bool = False) -> Value:
    targets = related(function, argument)
    if cardinal(targets) != 1 or not (assume_functional or is_functional(function)):
        raise IllDefined("a function is applied outside its domain, or is not a function")
    return next(iter(targets))


def domain(relation: Set) -> Set:
    if isinstance(relation, frozenset):
        return frozenset([x for x, _ in relation])
    if isinstance(relation, Product):
        return relation.left if relation.right else EMPTY
    if isinstance(relation, Union):
        return union(domain(relation.left), domain(relation.right))
    if isinstance(relation, LazyRelation) and relation.total and relation.sources is not None:
        return relation.sources
    try:
        return frozenset([x for x, _ in relation])
    except Undecided:
        return Described((Op.DOM, (relation,)), lambda x: bool(related(relation, x)))


def range_of(relation: Set) -> Set:
    if isinstance(relation, frozenset):
        return frozenset([y for _, y in relation])
    return domain(converse(relation))


def converse(relation: Set) -> Set:
    if isinstance(relation, Product):
        return Product(relation.right, relation.left)
    if isinstance(relation, Union):
        return Union(converse(relation.left), converse(relation.right))
    if isinstance(relation, LazyRelation) and relation.inverse is not None:
        return relation.inverse()
    try:
        return frozenset([(y, x) for x, y in relation])
    except Undecided:
        return Described((Op.CONVERSE, (relation,)), lambda p: (p[1], p[0]) in relation)


def restrict_domain(kept: Set, relation: Set) -> Set:
    if isinstance(relation, frozenset):
        return frozenset([p for p in relation if p[0] in kept])
    if isinstance(relation, Product):
        return cartesian(intersection(relation.left, kept), relation.right)
    if isinstance(relation, Union):
        return union(restrict_domain(kept, relation.left), restrict_domain(kept, relation.right))
    if isinstance(kept, frozenset):
        try:
            return frozenset([(x, y) for x in kept for y in related(relation, x)])
        except Undecided:
            pass
    if isinstance(relation, LazyRelation) and relation.sources is not None:
        return LazyRelation(
            (Op.DOM_RESTRICT, (kept, relation)),
            lambda x: relation.forward(x) if x in kept else EMPTY,
            intersection(relation.sources, kept),
            total=relation.total,
            functional=relation.functional,
        )
    return Filtered(relation, lambda p: p[0] in kept, Op.DOM_RESTRICT, kept, relation)


def subtract_domain(dropped: Set, relation: Set) -> Set:
    if isinstance(relation, frozenset):
        return frozenset([p for p in relation if p[0] not in dropped])
    if isinstance(relation, Product):
        return cartesian(difference(relation.left, dropped), relation.right)
    if isinstance(relation, Union):
        left, right = relation.left, relation.right
        return union(subtract_domain(dropped, left), subtract_domain(dropped, right))
    return Filtered(relation, lambda p: p[0] not in dropped, Op.DOM_SUBTRACT, dropped, relation)


def restrict_range(relation: Set, kept: Set) -> Set:
    if isinstance(relation, frozenset):
        return frozenset([p for p in relation if p[1] in kept])
    if isinstance(relation, Product | Union) or (
        isinstance(relation, LazyRelation) and relation.inverse
    ):
        return converse(restrict_domain(kept, converse(relation)))
    return Filtered(relation, lambda p: p[1] in kept, Op.RAN_RESTRICT, relation, kept)


def subtract_range(relation: Set, dropped: Set) -> Set:
    if isinstance(relation, frozenset):
        return frozenset([p for p in relation if p[1] not in dropped])
    if isinstance(relation, Product | Union):
        return converse(subtract_domain(dropped, converse(relation)))
    return Filtered(relation, lambda p: p[1] not in dropped, Op.RAN_SUBTRACT, relation, dropped)


def override(base: Set, changes: Set) -> Set:
    kept = subtract_domain(domain(changes), base)
    if isinstance(kept, Union) and isinstance(kept.right, frozenset):
        # Keeps a function that is updated again and again from growing ever deeper.
        return union(kept.left, union(kept.right, changes))
    return union(kept, changes)


def compose(first: Set, second: Set) -> Set:
    if isinstance(first, frozenset) and isinstance(second, frozenset):
        targets: dict[Value, list[Value]] = {}
        for y, z in second:
            targets.setdefault(y, []).append(z)
        return frozenset([(x, z) for x, y in first for z in targets.get(y, ())])
    if isinstance(second, frozenset) and isinstance(first, LazyRelation) and first.inverse:
        return converse(compose(converse(second), converse(first)))
    return _pointwise(Op.FORWARD, first, second, lambda x: image(second, related(first, x)))


def direct_product(left: Set, right: Set) -> Set:
    def forward(x: Value) -> Set:
        return cartesian(related(left, x), related(right, x))

    return _pointwise(Op.DIRECT_PRODUCT, left, right, forward)


def parallel_product(left: Set, right: Set) -> Set:
    def forward(pair: Value) -> Set:
        return cartesian(related(left, pair[0]), related(right, pair[1]))

    return _pointwise(Op.PARALLEL_PRODUCT, left, right, forward)


def _pointwise(op: Op, left: Set, right: Set, forward: Callable[[Value], Set]) -> Set:
    sources = domain(left)
    if op is Op.PARALLEL_PRODUCT:
        sources = cartesian(sources, domain(right))
    rule = LazyRelation((op, (left, right)), forward, sources)
    try:
        return rule.listed()
    except Undecided:
        rule.functional = _known_functional(left) and _known_functional(right)
        return rule


def built_in(op: Op, sources: Set) -> Set:
    """`id`, `prj1`, `prj2`, `succ` or `pred`, on all the values of its source type."""
    functions: dict[Op, Callable[[Value], Value]] = {
        Op.ID: lambda x: x,
        Op.PRJ1: lambda pair: pair[0],
        Op.PRJ2: lambda pair: pair[1],
        Op.SUCC: lambda n: n + 1,
        Op.PRED: lambda n: n - 1,
    }
    function = functions[op]
    if isinstance(sources, frozenset):
        return frozenset([(x, function(x)) for x in sources])
    opposite = {Op.ID: Op.ID, Op.SUCC: Op.PRED, Op.PRED: Op.SUCC}.get(op)
    return LazyRelation(
        (op, (sources,)),
        lambda x: frozenset({function(x)}),
        sources,
        total=True,
        functional=True,
        inverse=None if opposite is None else lambda: built_in(opposite, sources),
    )


def card(members: Set) -> int:
    size = cardinal(members)
    if size == inf:
        raise IllDefined("card of an infinite set")
    return int(size)
