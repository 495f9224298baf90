"""Recognising shapes of formulas: maplet patterns, bounds, and enumerated sets."""

from collections.abc import Container, Iterable, Iterator
from functools import cache
from itertools import combinations

from eventb.formula.build import make, neg
from eventb.formula.nodes import Apply, Formula, Name, Number
from eventb.formula.operators import MIRRORED, Op

Enumeration = tuple[Name, tuple[Name, ...]]
"""A set, and the names that list its members."""


def maplet_leaves(pattern: Formula) -> list[Formula]:
    """The parts of nested maplets, from the left: `a`, `b` and `c` of `a ↦ (b ↦ c)`."""
    if isinstance(pattern, Apply) and pattern.op is Op.MAPLET:
        return maplet_leaves(pattern.args[0]) + maplet_leaves(pattern.args[1])
    return [pattern]


def bounds_in(conjunct: Formula) -> Iterator[tuple[Op, Formula, Formula]]:
    """Each reading of the conjunct as `x op e`, where `e` confines `x`: `a < b` gives two."""
    if isinstance(conjunct, Apply) and conjunct.op is not Op.NE:
        op, args = conjunct.op, conjunct.args
        if op in MIRRORED or op in (Op.IN, Op.SUBSET_EQ, Op.SUBSET):
            yield op, args[0], args[1]
        if op in MIRRORED:
            yield MIRRORED[op], args[1], args[0]


def fits_pattern(
    pattern: Formula, term: Formula, unknown: Container[str], values: dict[str, Formula]
) -> bool:
    """Whether the term is the pattern with values for its `unknown` names. It adds to `values`."""
    if pattern.type != term.type:
        return False
    if isinstance(pattern, Name) and pattern.name in unknown:
        return values.setdefault(pattern.name, term) == term
    if isinstance(pattern, Apply) and isinstance(term, Apply):
        if pattern.op is not term.op or len(pattern.args) != len(term.args):
            return False
        pairs = zip(pattern.args, term.args, strict=True)
        return all(fits_pattern(p, t, unknown, values) for p, t in pairs)
    return pattern == term


def enumeration(conjunct: Formula) -> Enumeration | None:
    """The set and its members, if the conjunct is `s = {a, b}` or `partition(s, {a}, {b})`."""
    if not isinstance(conjunct, Apply) or conjunct.op not in (Op.EQ, Op.PARTITION):
        return None
    whole, *parts = conjunct.args
    if conjunct.op is Op.EQ and not isinstance(whole, Name):
        whole, parts = parts[0], [whole]
    members: list[Formula] = []
    for part in parts:
        if not (isinstance(part, Apply) and part.op is Op.SET):
            return None
        members += part.args
    names = tuple(dict.fromkeys(member for member in members if isinstance(member, Name)))
    if isinstance(whole, Name) and members and len(names) == len(members):
        return whole, names
    return None


def enumerated_carriers(
    conjuncts: Iterable[Formula], facts: Iterable[Formula]
) -> Iterator[Enumeration]:
    """The carrier sets that a conjunct lists by names whose values are known to differ.

    Either each has its own part of a partition, or `facts` count the set or part every two.
    """
    known = cache(lambda: set(facts))

    def differ(a: Name, b: Name) -> bool:
        ways = ((Apply(Op.NE, pair), neg(Apply(Op.EQ, pair))) for pair in ((a, b), (b, a)))
        return not all(map(known().isdisjoint, ways))

    for conjunct in conjuncts:
        if isinstance(conjunct, Apply) and (found := enumeration(conjunct)) and found[0].is_carrier:
            carrier, members = found
            if (
                len(conjunct.args) - 1 == len(members)
                or make(Op.EQ, make(Op.CARD, carrier), Number(len(members))) in known()
                or all(differ(a, b) for a, b in combinations(members, 2))
            ):
                yield found
