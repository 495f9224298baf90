"""Choosing the instances of the laws that bear on the terms of a sequent."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import combinations, islice, permutations
from typing import NamedTuple

from eventb.formula import (
    ARROWS,
    INT,
    Apply,
    Binder,
    Formula,
    Name,
    Number,
    Op,
    PowerType,
    ProductType,
    conj,
    conjuncts,
    free_names,
    implies,
    make,
    maplet_leaves,
    type_set,
)
from eventb.prover.encoding.algebra import members
from eventb.prover.encoding.binders import bound_claimed, type_of
from eventb.prover.tactics.laws import Law, Lemma
from eventb.prover.tactics.terms import MEASURES, all_ground_terms

_INTEGERS = PowerType(INT)
_LISTED = (Op.SET, Op.EMPTY, Op.UPTO, Op.BOOL, Op.INTEGER, Op.NATURAL, Op.NATURAL1)
_INCLUSIONS = (Op.SUBSET, Op.SUBSET_EQ, Op.EQ)
_PIGEONHOLES = (Op.TOTAL_INJECTIONS, Op.TOTAL_SURJECTIONS, Op.PARTIAL_SURJECTIONS, Op.BIJECTIONS)
_MOST_TERMS = 6
_MOST_BOUNDS = 4


class Terms(NamedTuple):
    """What a source of lemmas chooses by."""

    of_sequent: Sequence[Formula]
    """The ground terms of the goal, then those of the hypotheses, the most relevant first."""
    of_goal: Sequence[Formula]
    most_sets: int
    """How many sets may be counted."""


def lemmas_for(goal: Sequence[Formula], hypotheses: Sequence[Formula], sets: int) -> list[Lemma]:
    """The lemmas of all `LEMMA_SOURCES`, each once."""
    terms = Terms(all_ground_terms([*goal, *hypotheses]), all_ground_terms(goal), sets)
    return list(dict.fromkeys(lemma for source in LEMMA_SOURCES for lemma in source(terms)))


def _arithmetic(terms: Terms) -> Iterator[Lemma]:
    """Lemmas on the quotients and powers that are not linear."""
    applied = [term for term in terms.of_sequent if isinstance(term, Apply)]
    divisions = [
        t.args for t in applied if t.op in (Op.DIV, Op.MOD) and not isinstance(t.args[1], Number)
    ]
    divisions = list(dict.fromkeys(divisions))[:_MOST_TERMS]
    yield from (Law.QUOTIENT.of(a=a, b=b) for a, b in divisions)
    for (a, b), (m, n) in permutations(divisions[:3], 2):
        yield Law.QUOTIENTS.of(a=a, b=b, m=m, n=n)
    powers = [term.args for term in applied if term.op is Op.EXP]
    if not all(isinstance(n, Number) for _, n in powers):
        powers = sorted(powers, key=lambda args: isinstance(args[1], Number))[:_MOST_TERMS]
        yield from (Law.POWER.of(a=a, n=n) for a, n in powers)
        for (a, n), (b, m) in permutations(powers, 2):
            yield Law.POWERS.of(a=a, n=n, b=b, m=m)


def _counting(terms: Terms) -> Iterator[Lemma]:
    """Lemmas on the sizes and bounds of sets."""
    return _Counting(terms.of_sequent, terms.of_goal).lemmas(terms.most_sets)


LEMMA_SOURCES: tuple[Callable[[Terms], Iterator[Lemma]], ...] = (_arithmetic, _counting)
"""Their lemmas are assumed unproved, so each must be well defined and true in every state."""


def _measured(terms: Sequence[Formula]) -> dict[Formula, set[Op]]:
    """The sets whose size or bounds the terms speak of, and with which operators."""
    found: dict[Formula, set[Op]] = {}
    for term in terms:
        if isinstance(term, Apply) and term.op in MEASURES:
            found.setdefault(term.args[0], set()).add(term.op)
        elif bound := bound_claimed(term):
            found.setdefault(bound[0], set()).add(Op.MIN)
    return found


class _Counting:
    """Spreads from the measured sets to their parts, and to the sets that hypotheses link."""

    def __init__(self, terms: Sequence[Formula], goal_terms: Sequence[Formula]) -> None:
        self._terms, self._goal_terms = terms, goal_terms
        self._measured = _measured(terms)
        self._waiting: deque[Formula] = deque()
        self._links: dict[Formula, list[Apply]] = {}
        for term in terms:
            if isinstance(term, Apply):
                for linked in _linked_by(term):
                    self._links.setdefault(linked, []).append(term)
        used = {op for ops in self._measured.values() for op in ops}
        self._extremes = not used.isdisjoint((Op.MIN, Op.MAX))

    def lemmas(self, limit: int) -> Iterator[Lemma]:
        wanted = _measured(self._goal_terms)
        self._waiting.extend(wanted)
        yield from self._unmeasured()
        seen: dict[Formula, None] = {}
        # What is near the goal gets half the room before the sets that only hypotheses measure.
        for roots, room in ((), limit // 2), (list(self._measured)[: limit // 2], limit):
            self._waiting.extendleft(reversed(roots))
            while self._waiting and len(seen) < room:
                counted = self._waiting.popleft()
                if counted not in seen:
                    seen[counted] = None
                    yield from self._about(counted)
        roots = [each for each in self._measured if each in seen]
        pairs = ((a, b) for a, b in combinations(roots, 2) if a.type == b.type)
        for a, b in islice(pairs, limit // 2):
            yield from self._compare(a, b)
        for counted, ops in wanted.items():
            if counted.type == _INTEGERS and ops != {Op.CARD}:
                yield from self._bounds(counted)

    def _unmeasured(self) -> Iterator[Lemma]:
        """Lemmas for goals with no measure: that a set is not empty, or a range the longer."""
        for term in self._goal_terms:
            match term:
                case Apply(Op.NE, (Apply(op, (a, b)), Apply(Op.EMPTY))) if op in ARROWS:
                    self._waiting.extend((a, b))
                    yield Law.MATCHING.of(A=a, B=b)
                case Apply(Op.NE, (Apply(Op.SET_MINUS) as rest, Apply(Op.EMPTY))) if self._measured:
                    self._waiting.append(rest)
        for term in self._terms:
            match term:
                case Apply(Op.IN, (relation, Apply(op, (Apply(Op.UPTO), Apply(Op.UPTO))))):
                    if op in _PIGEONHOLES:
                        self._waiting.append(relation)

    def _compare(self, a: Formula, b: Formula) -> Iterator[Lemma]:
        yield Law.COMPARISON.of(A=a, B=b)
        for difference in make(Op.SET_MINUS, a, b), make(Op.SET_MINUS, b, a):
            yield Law.SMALL.of(A=difference)
        if a.type == _INTEGERS and self._extremes:
            yield Law.BOUNDED_UNION.of(A=a, B=b, C=b)
            yield Law.BOUNDED_UNION.of(A=b, B=a, C=a)

    def _bounds(self, counted: Formula) -> Iterator[Lemma]:
        yield Law.INTEGERS.of(A=counted)
        yield Law.ANY_BOUND.of(A=counted)
        near = all_ground_terms([counted, *self._links.get(counted, ())]) + list(self._terms)
        integers = (t for t in near if isinstance(t, Name | Number) and t.type == INT)
        for bound in islice(dict.fromkeys((Number(0), *integers)), _MOST_BOUNDS):
            yield Law.BOUND.of(A=counted, b=bound)

    def _subset(self, small: Formula, large: Formula) -> Iterator[Lemma]:
        self._waiting.extend((small, large))
        yield Law.SUBSET.of(A=small, B=large)
        if small.type == _INTEGERS and self._extremes:
            yield Law.BOUNDED_UNION.of(A=small, B=large, C=large)

    def _equal(self, one: Formula, other: Formula) -> Iterator[Lemma]:
        yield from self._subset(one, other)
        yield from self._subset(other, one)

    def _about(self, counted: Formula) -> Iterator[Lemma]:
        if not (isinstance(counted, Apply) and counted.op in _LISTED):
            yield Law.SMALL.of(A=counted)
            if Op.CARD in self._measured.get(counted, ()) and Number(2) in self._terms:
                yield Law.TWO.of(A=counted)
            if counted.type == _INTEGERS and (self._extremes or counted in self._measured):
                yield Law.INTEGERS.of(A=counted)
                yield Law.BOUND.of(A=counted, b=Number(0))
            yield from self._by_form(counted)
            yield from self._by_type(counted)
        for link in self._links.get(counted, ()):
            yield from self._by_link(link)

    def _by_type(self, counted: Formula) -> Iterator[Lemma]:
        element = members(type_of(counted))
        if isinstance(element, ProductType):
            if not (isinstance(counted, Apply) and counted.op is Op.CARTESIAN):
                self._waiting.extend((make(Op.DOM, counted), make(Op.RAN, counted)))
                yield Law.RELATION.of(r=counted, **_ends(counted))
        elif element != INT and counted != type_set(element):
            yield from self._subset(counted, type_set(element))

    def _by_form(self, counted: Formula) -> Iterator[Lemma]:
        match counted:
            case Apply(Op.UNION):
                yield from self._union(*_operands(counted))
            case Apply(Op.INTER):
                for operand in _operands(counted):
                    yield from self._equal(counted, operand)
            case Apply(Op.SET_MINUS, (a, b)):
                self._waiting.extend((a, make(Op.INTER, a, b)))
                yield Law.DIFFERENCE.of(A=a, B=b)
                yield from self._subset(counted, a)
            case Apply(Op.CARTESIAN, (a, b)):
                self._waiting.extend((a, b))
                yield Law.PRODUCT.of(A=a, B=b)
            case Apply(Op.POW, (a,)):
                self._waiting.append(a)
                yield Law.POWER_SET.of(A=a)
            case Apply(Op.POW1, (a,)):
                yield from self._subset(counted, make(Op.POW, a))
            case Apply(op, (a, b)) if op in ARROWS:
                yield from self._subset(counted, make(Op.POW, make(Op.CARTESIAN, a, b)))
            case Apply(Op.UNION_ALL | Op.INTER_ALL as op, (family,)):
                self._waiting.append(family)
                yield (Law.UNION_ALL if op is Op.UNION_ALL else Law.INTER_ALL).of(F=family)
            case Binder(Op.COMPREHENSION):
                yield from self._comprehension(counted)
            case Binder(op, names, predicate, each):
                family = Binder(
                    Op.COMPREHENSION, names, predicate, each, PowerType(type_of(counted))
                )
                gather = Op.UNION_ALL if op is Op.UNION_OF else Op.INTER_ALL
                yield from self._equal(counted, make(gather, family))
            case Apply():
                yield from self._relational(counted)

    def _relational(self, counted: Apply) -> Iterator[Lemma]:
        match counted.op, counted.args:
            case Op.DOM | Op.RAN, (relation,):
                self._waiting.append(relation)
                if isinstance(relation, Apply):
                    yield from self._projected(counted, relation)
            case Op.CONVERSE, (relation,):
                self._waiting.append(relation)
                yield Law.CONVERSE.of(r=relation)
            case Op.IMAGE, (relation, source):
                self._waiting.append(source)
                yield Law.IMAGE.of(r=relation, A=source, **_ends(relation))
                yield from self._subset(counted, make(Op.RAN, relation))
            case Op.OVERRIDE, _:
                old, new = _operands(counted)
                yield from self._subset(counted, make(Op.UNION, old, new))
            case Op.DOM_RESTRICT | Op.DOM_SUBTRACT, (_, relation):
                yield from self._subset(counted, relation)
            case Op.RAN_RESTRICT | Op.RAN_SUBTRACT, (relation, _):
                yield from self._subset(counted, relation)

    def _projected(self, counted: Apply, relation: Apply) -> Iterator[Lemma]:
        """Lemmas that put the domain or range of a compound relation within a simpler set."""
        is_domain = counted.op is Op.DOM
        match relation.op:
            case Op.FORWARD | Op.BACKWARD:
                end = relation.args[0 if is_domain == (relation.op is Op.FORWARD) else -1]
                yield from self._subset(counted, make(counted.op, end))
            case Op.DOM_RESTRICT if is_domain:
                yield from self._subset(counted, relation.args[0])
            case Op.RAN_RESTRICT if not is_domain:
                yield from self._subset(counted, relation.args[1])
            case Op.CONVERSE:
                flipped = make(Op.RAN if is_domain else Op.DOM, relation.args[0])
                yield from self._equal(counted, flipped)
            case Op.OVERRIDE if is_domain:
                domains = [make(Op.DOM, each) for each in _operands(relation)]
                yield from self._equal(counted, make(Op.UNION, *domains))

    def _union(self, a: Formula, b: Formula) -> Iterator[Lemma]:
        self._waiting.extend((a, b))
        yield Law.UNION.of(A=a, B=b)
        yield Law.SMALL.of(A=make(Op.INTER, a, b))
        if a.type == _INTEGERS and self._extremes:
            yield Law.BOUNDED_UNION.of(A=make(Op.UNION, a, b), B=a, C=b)

    def _comprehension(self, counted: Binder) -> Iterator[Lemma]:
        """Lemmas that a comprehension has no more elements than its names have values."""
        bound = {name.name for name in counted.names}
        unfixed, sources = set(bound), []
        conditions = conjuncts(counted.predicate)
        for condition in conditions:
            match condition:
                case Apply(Op.IN, (element, source)) if bound.isdisjoint(free_names(source)):
                    if _fixed_by(element) & unfixed and not _is_membership_in_infinite_set(
                        condition
                    ):
                        unfixed -= _fixed_by(element)
                        sources.append(source)
                    if element == counted.expression:
                        yield from self._subset(counted, source)
        for condition in conditions:
            if isinstance(condition, Apply) and condition.op is Op.EQ:
                for one, other in permutations(condition.args):
                    if unfixed.isdisjoint(free_names(other)):
                        unfixed -= _fixed_by(one)
        if sources and not unfixed:
            self._waiting.extend(sources)
            most = reduce(lambda a, b: make(Op.TIMES, a, b), (make(Op.CARD, s) for s in sources))
            size = conj((make(Op.FINITE, counted), make(Op.LE, make(Op.CARD, counted), most)))
            yield Lemma(implies(conj(make(Op.FINITE, source) for source in sources), size))

    def _by_link(self, link: Apply) -> Iterator[Lemma]:
        match link.op, link.args:
            case Op.EQ, (a, b):
                yield from self._equal(a, b)
            case Op.SUBSET | Op.SUBSET_EQ, (a, b):
                yield from self._subset(a, b)
            case Op.IN, (a, Apply(Op.POW | Op.POW1, (b,))):
                yield from self._subset(a, b)
            case Op.IN, (relation, Apply(_, (source, target))):
                self._waiting.append(relation)
                yield from self._equal(make(Op.DOM, relation), source)
                yield from self._equal(make(Op.RAN, relation), target)
            case Op.PARTITION, (whole, first, *others):
                for other in others:
                    yield from self._union(first, other)
                    first = make(Op.UNION, first, other)
                yield from self._equal(whole, first)


def _linked_by(predicate: Apply) -> Sequence[Formula]:
    """The sets whose sizes a predicate relates."""
    match predicate.op, predicate.args:
        case op, (a, b) if op in _INCLUSIONS and isinstance(a.type, PowerType):
            return [each for each in (a, b) if not _is_plain(each)]
        case Op.IN, (a, Apply(Op.POW | Op.POW1, (b,))):
            return [each for each in (a, b) if not _is_plain(each)]
        case Op.IN, (relation, Apply(op, ends)) if op in ARROWS:
            return [relation, *(each for each in ends if not _is_plain(each))]
        case Op.PARTITION, (whole, *parts):
            return [whole, *(each for each in parts if not _is_plain(each))]
    return ()


def _is_plain(members: Formula) -> bool:
    return isinstance(members, Apply) and members.op in _LISTED


def _is_membership_in_infinite_set(condition: Formula) -> bool:
    match condition:
        case Apply(Op.IN, (_, Apply(Op.INTEGER | Op.NATURAL | Op.NATURAL1))):
            return True
    return False


def _fixed_by(pattern: Formula) -> set[str]:
    """The names whose values follow from that of the expression."""
    return {leaf.name for leaf in maplet_leaves(pattern) if isinstance(leaf, Name)}


def _operands(chain: Apply) -> tuple[Formula, Formula]:
    *rest, last = chain.args
    return make(chain.op, *rest) if len(rest) > 1 else rest[0], last


def _ends(relation: Formula) -> dict[str, Formula]:
    pair = members(type_of(relation))
    assert isinstance(pair, ProductType)
    return {"S": type_set(pair.left), "T": type_set(pair.right)}
