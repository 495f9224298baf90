"""Every small comparison between the terms of a vocabulary, likeliest first."""

from __future__ import annotations

import heapq
from collections.abc import Iterator

from eventb.formula import (
    BOOL,
    INT,
    Apply,
    Formula,
    Op,
    PowerType,
    children,
    empty_set,
    is_type_set,
)
from eventb.search.site import Site
from eventb.search.synthesis.vocabulary import CostedTerm, Vocabulary

_Atom = tuple[float, Op, Formula, Formula]
_MOST = 3500
_MOST_SETS = 30


def atoms(site: Site, vocabulary: Vocabulary) -> list[Formula]:
    cheapest = heapq.nsmallest(_MOST, _atoms(site, vocabulary), key=lambda atom: atom[0])
    return [_built(op, left, right) for _, op, left, right in cheapest]


def _built(op: Op, left: Formula, right: Formula) -> Formula:
    if op is Op.INTER:
        return Apply(Op.EQ, (Apply(op, (left, right), left.type), empty_set(left.type)))
    return Apply(op, (left, right))


def _atoms(site: Site, vocabulary: Vocabulary) -> Iterator[_Atom]:
    for type_ in vocabulary.types:
        terms = vocabulary.of(type_)
        ops: tuple[Op, ...] = (Op.EQ, Op.NE)
        if type_ == INT:
            ops = (Op.LT, Op.GT, Op.LE, Op.GE, Op.EQ, Op.NE)
        elif isinstance(type_, PowerType):
            terms = [term for term in terms if not is_type_set(term[1])][:_MOST_SETS]
            yield from _memberships(site, vocabulary.of(type_.element), terms)
        for cost, left, right in _pairs(site, terms):
            if _is_singleton(left) and _is_singleton(right):
                continue  # That compares their elements, the long way.
            yield from ((cost, op, left, right) for op in ops if type_ != BOOL or op is Op.EQ)
            if isinstance(type_, PowerType) and right != empty_set(type_):
                yield cost + 0.3, Op.SUBSET_EQ, left, right
                yield cost + 0.3, Op.SUBSET_EQ, right, left
                yield cost + 0.8, Op.INTER, left, right


def _is_singleton(term: Formula) -> bool:
    return isinstance(term, Apply) and term.op is Op.SET and len(term.args) == 1


def _pairs(site: Site, terms: list[CostedTerm]) -> Iterator[tuple[float, Formula, Formula]]:
    """Each pair once, with the term that can change on the left."""
    changing = [term for term in terms if not site.is_fixed(term[1])]
    fixed = [term for term in terms if site.is_fixed(term[1])]
    for index, (one, left) in enumerate(changing):
        for two, right in (*fixed, *changing[index + 1 :]):
            yield one + two, left, right


def _memberships(site: Site, elements: list[CostedTerm], sets: list[CostedTerm]) -> Iterator[_Atom]:
    for one, element in elements[:_MOST_SETS]:
        fixed = site.is_fixed(element)
        for two, members in sets:
            # Nobody writes `x ∈ {a}` for `x = a`, or asks whether something is in `∅`.
            listed = isinstance(members, Apply) and members.op in (Op.SET, Op.EMPTY)
            tiny = listed and len(children(members)) < 2
            if not tiny and not (fixed and site.is_fixed(members)):
                yield one + two - 0.4, Op.IN, element, members
                yield one + two - 0.4, Op.NOT_IN, element, members
