"""Counting by the regions of a Venn diagram, which reduces `card` to linear arithmetic."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from eventb.formula import (
    Apply,
    Binder,
    Formula,
    Name,
    Number,
    Op,
    PowerType,
    conj,
    empty_set,
    implies,
    is_type_set,
    make,
    replaced,
    walk,
)
from eventb.prover.encoding.binders import type_of
from eventb.prover.tactics.laws import Lemma
from eventb.prover.tactics.terms import all_ground_terms

_BOOLEAN = (Op.UNION, Op.INTER, Op.SET_MINUS)
_LINKS = (Op.SUBSET, Op.SUBSET_EQ, Op.EQ, Op.NE, Op.PARTITION)
_MOST_TYPES = 2
_MOST_COUNTED = 16

_Region = frozenset[Formula]
"""The circles that it lies in. It lies outside the others."""


def region_lemmas(near: Sequence[Formula], far: Sequence[Formula], circles: int) -> list[Lemma]:
    """For each type that is counted, a diagram of the sets nearest to the goal."""
    formulas = [*near, *far]
    counted = (
        type_of(node.args[0])
        for formula in formulas
        for node in walk(formula)
        if isinstance(node, Apply) and node.op is Op.CARD
    )
    lemmas = []
    for type_ in list(dict.fromkeys(counted))[:_MOST_TYPES]:
        assert isinstance(type_, PowerType)
        sets = list(dict.fromkeys(_sets(all_ground_terms(near), all_ground_terms(far), type_)))
        leaves = list(dict.fromkeys(leaf for each in sets for leaf in _leaves(each)))
        chosen = [leaf for leaf in leaves if not is_type_set(leaf)][:circles]
        if len(chosen) > 1:
            lemmas.append(diagram(chosen, next(filter(is_type_set, leaves), None), sets))
    return lemmas


def _sets(near: Sequence[Formula], far: Sequence[Formula], type_: PowerType) -> Iterator[Formula]:
    """The sets of one type that are worth a place in the diagram, the best first."""
    for terms in near, far:
        for term in terms:
            if isinstance(term, Apply) and term.op in (Op.CARD, Op.FINITE):
                yield from (each for each in term.args if each.type == type_)
        # A set may be counted under a quantifier or in a comprehension that it belongs to.
        for term in terms:
            if isinstance(term, Apply) and term.op in (*_LINKS, Op.IN):
                sides = term.args[:1] if term.op is Op.IN else term.args
                yield from (s for s in sides if s.type == type_ and not isinstance(s, Binder))
    for term in near:
        if isinstance(term, Name) and term.type == type_.element:
            yield make(Op.SET, term)


def _leaves(members: Formula) -> list[Formula]:
    if isinstance(members, Apply) and members.op in _BOOLEAN:
        return [leaf for operand in members.args for leaf in _leaves(operand)]
    return [] if members == empty_set(members.type) else [members]


def diagram(circles: Sequence[Formula], whole: Formula | None, sets: Sequence[Formula]) -> Lemma:
    """The lemma that each set made of the circles is as large as its regions together.

    `whole` is the set of all values of the type, if that is to be counted too.
    """
    everything = [*circles, *filter(None, [whole])]
    names: dict[Formula, Formula] = {
        each: Name(f"circle#{chr(ord('a') + index)}", each.type)
        for index, each in enumerate(everything)
    }
    regions: dict[_Region, Formula] = {}
    for flags in product((True, False), repeat=len(circles)):
        inside = [each for each, flag in zip(circles, flags, strict=True) if flag]
        if within := inside or everything[len(circles) :]:
            region = _joined(Op.INTER, [names[each] for each in within])
            for other in circles:
                region = region if other in inside else make(Op.SET_MINUS, region, names[other])
            regions[frozenset([*inside, *everything[len(circles) :]])] = region
    facts: list[Formula] = []
    for region in regions.values():
        none = conj((make(Op.FINITE, region), make(Op.EQ, make(Op.CARD, region), Number(0))))
        facts.append(make(Op.IFF, make(Op.EQ, region, empty_set(region.type)), none))
    drawn = [each for each in (*everything, *sets) if all(x in names for x in _leaves(each))]
    for members in list(dict.fromkeys(drawn))[:_MOST_COUNTED]:
        if parts := [region for inside, region in regions.items() if _covers(members, inside)]:
            members = replaced(members, names)
            finite = make(Op.FINITE, members)
            total = _joined(Op.PLUS, [make(Op.CARD, part) for part in parts])
            facts.append(make(Op.IFF, finite, conj(make(Op.FINITE, part) for part in parts)))
            facts.append(implies(finite, make(Op.EQ, make(Op.CARD, members), total)))
    arguments = tuple((name.name, each) for each, name in names.items() if isinstance(name, Name))
    return Lemma(conj(facts), arguments)


def _joined(op: Op, operands: Sequence[Formula]) -> Formula:
    return make(op, *operands) if len(operands) > 1 else operands[0]


def _covers(members: Formula, region: _Region) -> bool:
    match members:
        case Apply(Op.UNION, parts):
            return any(_covers(part, region) for part in parts)
        case Apply(Op.INTER, parts):
            return all(_covers(part, region) for part in parts)
        case Apply(Op.SET_MINUS, (kept, dropped)):
            return _covers(kept, region) and not _covers(dropped, region)
    return members in region
