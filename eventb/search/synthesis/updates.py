"""The assignments that a variable might get, from its type and from the goals that speak of it."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator

from eventb.drafting.simplification import simplified, value_of
from eventb.formula import (
    BOOL,
    INT,
    Apply,
    Assignment,
    Becomes,
    Formula,
    Name,
    Number,
    Op,
    PowerType,
    ProductType,
    free_names,
    make,
    walk,
)
from eventb.search.synthesis.vocabulary import CostedTerm, Vocabulary

_MOST = 1500
_FEW = 14


def becomes(target: Name, value: Formula) -> Assignment:
    return Assignment(Becomes.EQUAL, (target,), (value,))


def solved(target: Name, goals: Iterable[Formula]) -> Iterator[Assignment]:
    """What the goals, in which the target's after-value is still open, ask of that value."""
    after = target.primed()
    for node in (node for goal in goals for node in walk(goal)):
        if after.name not in free_names(node):
            continue
        match node:
            case Apply(Op.EQ | Op.IFF | Op.LE | Op.GE | Op.SUBSET_EQ, (left, right)):
                if (value := value_of(after, left, right)) is not None:
                    yield from (becomes(target, each) for each in (simplified(value), value))
            case Apply(Op.IN, (element, members)) if element == after:
                yield Assignment(Becomes.MEMBER, (target,), (members,))


def enumerated(target: Name, vocabulary: Vocabulary) -> list[Assignment]:
    values = heapq.nsmallest(_MOST, _values(target, vocabulary), key=lambda term: term[0])
    assert target.type is not None
    choices = vocabulary.of(PowerType(target.type))[1:_FEW]
    return [becomes(target, value) for _, value in values] + [
        Assignment(Becomes.MEMBER, (target,), (members,)) for _, members in choices
    ]


def _values(target: Name, vocabulary: Vocabulary) -> Iterator[CostedTerm]:
    type_ = target.type
    yield from vocabulary.of(type_)
    yield from _changes(target, vocabulary, 2 * _FEW)
    if not isinstance(type_, PowerType):
        return
    for cost, element in vocabulary.of(type_.element)[:_FEW]:
        yield cost + 1, Apply(Op.SET, (element,), type_)
    if isinstance(type_.element, ProductType):
        yield from _relation_changes(target, type_.element, vocabulary)


def _changes(old: Formula, vocabulary: Vocabulary, most: int) -> Iterator[CostedTerm]:
    """A value with something added or taken away."""
    type_ = old.type
    if type_ == INT:
        for cost, term in [(0.5, Number(1)), *vocabulary.of(INT)[:most]]:
            if term != Number(0):
                yield from ((cost + 1, Apply(op, (old, term), INT)) for op in (Op.PLUS, Op.MINUS))
    elif type_ == BOOL:
        yield 3.0, make(Op.BOOL_OF, Apply(Op.EQ, (old, make(Op.FALSE))))
    elif isinstance(type_, PowerType):
        for cost, members in _sets(type_, vocabulary, most):
            for extra, op in ((1, Op.UNION), (1, Op.SET_MINUS), (2, Op.INTER)):
                yield cost + extra, Apply(op, (old, members), type_)


def _sets(type_: PowerType, vocabulary: Vocabulary, most: int) -> Iterator[CostedTerm]:
    for cost, element in vocabulary.of(type_.element)[:most]:
        yield cost, Apply(Op.SET, (element,), type_)
    yield from ((cost + 0.5, members) for cost, members in vocabulary.of(type_)[1:most])


def _with_entry(op: Op, relation: Formula, key: Formula, value: Formula) -> Formula:
    return make(op, relation, make(Op.SET, make(Op.MAPLET, key, value)))


def _entries(row: Formula, vocabulary: Vocabulary) -> Iterator[CostedTerm]:
    """A row of a table of functions, with one entry set or dropped."""
    match row.type:
        case PowerType(ProductType(left, right)):
            for one, key in vocabulary.of(left)[:6]:
                yield one + 1, make(Op.DOM_SUBTRACT, make(Op.SET, key), row)
                for two, value in vocabulary.of(right)[:6]:
                    yield one + two, _with_entry(Op.OVERRIDE, row, key, value)


def _relation_changes(
    old: Formula, pair: ProductType, vocabulary: Vocabulary
) -> Iterator[CostedTerm]:
    type_ = old.type

    for one, key in vocabulary.of(pair.left)[:8]:
        present = Apply(Op.CALL, (old, key), pair.right)
        for two, value in vocabulary.of(pair.right)[: 2 * _FEW]:
            for op in (Op.OVERRIDE, Op.UNION, Op.SET_MINUS):
                yield one + two, _with_entry(op, old, key, value)
        for two, value in (*_changes(present, vocabulary, _FEW), *_entries(present, vocabulary)):
            yield one + two, _with_entry(Op.OVERRIDE, old, key, value)
    for cost, keys in _sets(PowerType(pair.left), vocabulary, _FEW):
        yield cost + 1, Apply(Op.DOM_SUBTRACT, (keys, old), type_)
        yield cost + 2, Apply(Op.DOM_RESTRICT, (keys, old), type_)
        for more, values in _sets(PowerType(pair.right), vocabulary, 8):
            block = Apply(Op.CARTESIAN, (keys, values), type_)
            yield cost + more, block
            for op in (Op.OVERRIDE, Op.UNION):
                yield cost + more + 2, Apply(op, (old, block), type_)
    for cost, values in _sets(PowerType(pair.right), vocabulary, _FEW):
        yield cost + 1, Apply(Op.RAN_SUBTRACT, (old, values), type_)
        yield cost + 2, Apply(Op.RAN_RESTRICT, (old, values), type_)
    for cost, other in vocabulary.of(type_)[1:_FEW]:
        yield cost + 2, Apply(Op.OVERRIDE, (old, other), type_)
