"""From a typed predicate to an SMT-LIB formula that has the same truth wherever it is defined."""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import reduce
from itertools import combinations

from eventb.formula import (
    ARROWS,
    Apply,
    Binder,
    Formula,
    Name,
    Number,
    Op,
    conjuncts,
    well_definedness,
)
from eventb.formula.types import GivenType, PowerType, ProductType, Type
from eventb.prover.encoding import numbers, smt
from eventb.prover.encoding.algebra import (
    Converse,
    Gathered,
    Interval,
    Overlap,
    Override,
    Product,
    Restricted,
    Union,
    image,
    members,
    projection,
)
from eventb.prover.encoding.binders import (
    Bindings,
    Comprehension,
    bound_claimed,
    quantified,
    type_of,
)
from eventb.prover.encoding.relations import (
    Composition,
    Graph,
    InhabitedSubsets,
    Named,
    NamedFunction,
    Paired,
    RelationSpace,
    Subsets,
    common,
    whole,
)
from eventb.prover.encoding.sets import (
    LEFT,
    RIGHT,
    Guarded,
    Listed,
    Maybe,
    Set,
    Value,
    as_set,
    as_term,
    assemble,
    equal,
    listed,
    part,
)
from eventb.prover.encoding.smt import FALSE, TRUE
from eventb.prover.encoding.vocabulary import Signature, escape

_NEGATED = {
    Op.NE: Op.EQ,
    Op.NOT_IN: Op.IN,
    Op.NOT_SUBSET: Op.SUBSET,
    Op.NOT_SUBSET_EQ: Op.SUBSET_EQ,
    Op.GT: Op.LE,
    Op.GE: Op.LT,
}
_RESTRICTIONS = {
    Op.DOM_RESTRICT: (LEFT, True),
    Op.DOM_SUBTRACT: (LEFT, False),
    Op.RAN_RESTRICT: (RIGHT, True),
    Op.RAN_SUBTRACT: (RIGHT, False),
}


class Translator:
    """`functions` are the free names that the hypotheses say are functions."""

    def __init__(self, words: Signature, functions: Container[str]) -> None:
        self.words = words
        self._functions = functions
        self._conditions: dict[Binder, list[Formula]] = {}

    def truth(self, predicate: Formula, scope: Bindings) -> str:
        if bound := bound_claimed(predicate):
            return numbers.bounded(as_set(self.value(bound[0], scope)), below=bound[1])
        if isinstance(predicate, Binder):
            return quantified(self, predicate, scope)
        assert isinstance(predicate, Apply)
        match predicate.op, predicate.args:
            case Op.TOP, _:
                return TRUE
            case Op.BOTTOM, _:
                return FALSE
            case Op.NOT, (inner,):
                return smt.negate(self.truth(inner, scope))
            case Op.AND, parts:
                return smt.all_of(self.truth(each, scope) for each in parts)
            case Op.OR, parts:
                return smt.any_of(self.truth(each, scope) for each in parts)
            case Op.IMPLIES, (left, right):
                premise = self.truth(left, scope)
                return TRUE if premise == FALSE else smt.implies(premise, self.truth(right, scope))
            case Op.IFF, (left, right):
                return smt.same(self.truth(left, scope), self.truth(right, scope))
        values = [self.value(each, scope) for each in predicate.args]
        if predicate.op in _NEGATED:
            return smt.negate(_relate(_NEGATED[predicate.op], values))
        return _relate(predicate.op, values)

    def value(self, expression: Formula, scope: Bindings) -> Value:
        self.words.spend("")
        if isinstance(expression, Name):
            return scope[expression.name] if expression.name in scope else self._free(expression)
        if isinstance(expression, Number):
            return smt.number(expression.value)
        if isinstance(expression, Binder):
            return self._gather(expression, scope)
        if expression.op is Op.BOOL_OF:
            return self.truth(expression.args[0], scope)
        values = [self.value(each, scope) for each in expression.args]
        if expression.op is Op.MAPLET:
            return values[LEFT], values[RIGHT]
        if expression.op is Op.CALL:
            return as_set(values[0]).related(LEFT, values[1]).pick()
        if isinstance(expression.type, PowerType):
            return _set(self.words, expression.op, expression.type.element, values)
        return _scalar(self.words, expression.op, values)

    def _free(self, name: Name) -> Value:
        words, type_ = self.words, type_of(name)
        if isinstance(type_, GivenType) and (element := words.element(name.name, type_)):
            return element
        symbol = f"{escape(name.name)}@{words.tag(type_)}"
        if not isinstance(type_, PowerType):
            return assemble(words, type_, iter(words.declare_each(symbol, [], type_)))
        if name.is_carrier:
            return whole(words, type_.element)
        kind = NamedFunction if name.name in self._functions else Named
        return kind(words, type_.element, symbol)

    def _gather(self, binder: Binder, scope: Bindings) -> Set:
        assert binder.expression is not None
        if binder not in self._conditions:
            # The body is translated anew for each use. Leaving out the values for which it is
            # undefined makes all those uses agree, even where the whole is not well defined.
            parts = well_definedness(binder.predicate), binder.predicate
            parts_in_order = (*parts, well_definedness(binder.expression))
            self._conditions[binder] = [c for each in parts_in_order for c in conjuncts(each)]
        values = Comprehension(self, binder, self._conditions[binder], scope)
        if binder.op is Op.COMPREHENSION:
            return values
        op = Op.UNION_ALL if binder.op is Op.UNION_OF else Op.INTER_ALL
        return _set(self.words, op, members(values.element), [values])


def _relate(op: Op, values: Sequence[Value]) -> str:
    match op, values:
        case Op.EQ, (left, right):
            return equal(left, right)
        case Op.LE, (str(left), str(right)):
            return smt.at_most(left, right)
        case Op.LT, (str(left), str(right)):
            return smt.less(left, right)
        case Op.IN, (element, Set() as container):
            return container.has(element)
        case Op.SUBSET_EQ, (Set() as small, Set() as large):
            return small.within(large)
        case Op.SUBSET, (Set() as small, Set() as large):
            return smt.both(small.within(large), smt.negate(large.within(small)))
        case Op.FINITE, (Set() as counted,):
            return numbers.finite(counted)
    assert op is Op.PARTITION, op
    return _partition(*map(as_set, values))


def _partition(total: Set, *parts: Set) -> str:
    """Parts with one element are often many, and need no formula for each two of them."""
    singles: list[str] = []
    others: list[Set] = []
    for each in parts:
        if isinstance(each, Maybe) and each.condition == TRUE and isinstance(each.value, str):
            singles.append(each.value)
        else:
            others.append(each)
    listing = Listed(total.words, total.element, [Guarded((), TRUE, value) for value in singles])
    groups = [listing, *others]
    covered = total.every(lambda x: smt.any_of(each.has(x) for each in groups))
    apart = (smt.negate(a.some(b.has)) for a, b in combinations(groups, 2))
    inside = (each.within(total) for each in groups)
    return smt.all_of((covered, *inside, smt.distinct(singles), *apart))


def _scalar(words: Signature, op: Op, values: Sequence[Value]) -> str:
    match op, values:
        case Op.TRUE, _:
            return TRUE
        case Op.FALSE, _:
            return FALSE
        case Op.PLUS, _:
            return smt.total(map(as_term, values))
        case Op.TIMES, _:
            return smt.product(map(as_term, values))
        case Op.NEG, (str(inner),):
            return smt.opposite(inner)
        case Op.MINUS, (str(left), str(right)):
            return smt.minus(left, right)
        case Op.DIV, (str(left), str(right)):
            return words.spend(numbers.quotient(left, right))
        case Op.MOD, (str(left), str(right)):
            return numbers.remainder(left, right)
        case Op.EXP, (str(left), str(right)):
            return words.spend(numbers.power(words, left, right))
        case Op.CARD, (Set() as counted,):
            return numbers.card(counted)
    assert op in (Op.MIN, Op.MAX), op
    return numbers.extreme(as_set(values[0]), least=op is Op.MIN)


def _set(words: Signature, op: Op, element: Type, values: Sequence[Value]) -> Set:
    match op:
        case Op.INTEGER | Op.BOOL:
            return whole(words, element)
        case Op.NATURAL:
            return Interval(words, "0", None)
        case Op.NATURAL1:
            return Interval(words, "1", None)
        case Op.UPTO:
            return Interval(words, as_term(values[0]), as_term(values[1]))
        case Op.EMPTY | Op.SET:
            return listed(words, element, [Guarded((), TRUE, value) for value in values])
    if not values:
        assert isinstance(element, ProductType)
        return _built_in(words, op, element)
    return _combine(op, element, [as_set(value) for value in values])


def _built_in(words: Signature, op: Op, element: ProductType) -> Set:
    if op is Op.ID:
        return Graph(words, element, lambda x: x, lambda x: x)
    if op in (Op.PRJ1, Op.PRJ2):
        return Graph(words, element, lambda p: part(p, LEFT if op is Op.PRJ1 else RIGHT))
    step = smt.number({Op.SUCC: 1, Op.PRED: -1}[op])
    return Graph(
        words,
        element,
        lambda n: smt.total((as_term(n), step)),
        lambda n: smt.minus(as_term(n), step),
    )


def _combine(op: Op, element: Type, sets: Sequence[Set]) -> Set:
    first, last = sets[0], sets[-1]
    match op:
        case Op.POW:
            return Subsets(first)
        case Op.POW1:
            return InhabitedSubsets(first)
        case Op.UNION_ALL:
            return Gathered(first, element, as_set)
        case Op.INTER_ALL:
            return common(first, element)
        case Op.DOM:
            return projection(first, LEFT)
        case Op.RAN:
            return projection(first, RIGHT)
        case Op.CONVERSE:
            return Converse(first)
        case Op.IMAGE:
            return image(first, LEFT, last)
        case Op.UNION:
            return reduce(Union, sets)
        case Op.INTER | Op.SET_MINUS:
            return reduce(lambda a, b: Overlap(a, b, keep=op is Op.INTER), sets)
        case Op.CARTESIAN:
            return Product(first, last)
        case Op.DIRECT_PRODUCT | Op.PARALLEL_PRODUCT:
            return Paired(first, last, element, parallel=op is Op.PARALLEL_PRODUCT)
        case Op.FORWARD:
            return reduce(Composition, sets)
        case Op.BACKWARD:
            return reduce(Composition, reversed(sets))
        case Op.OVERRIDE:
            return reduce(Override, sets)
    if op in ARROWS:
        return RelationSpace(ARROWS[op], first, last)
    side, keep = _RESTRICTIONS[op]
    return Restricted(sets[1 - side], side, sets[side], keep=keep)
