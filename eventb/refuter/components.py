"""Settles the names that can have only one value, and splits the rest into independent parts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

from eventb.evaluator import Element, carrier_set
from eventb.formula.nodes import Apply, Formula, Name, Number
from eventb.formula.operators import Op
from eventb.formula.types import GivenType, PowerType
from eventb.refuter.confirmation import compute
from eventb.refuter.scopes.unknowns import Known, known, names_in
from eventb.refuter.solver import Limits

_LARGEST_CARRIER = 70_000


@dataclass(frozen=True, slots=True)
class Part:
    """Conjuncts that share no open name with any other part."""

    conjuncts: tuple[Formula, ...]
    settled: tuple[Known, ...]


def independent_parts(
    conjuncts: Sequence[Formula], given: Mapping[str, Known], limits: Limits
) -> tuple[dict[str, Known], list[Part]]:
    """The settled names, and the parts: first that of the last conjunct, and so on backwards."""
    settled = dict(given)
    conjuncts = list(dict.fromkeys(conjuncts))
    _settle_carriers(conjuncts, settled)
    remaining = _settle_equations(conjuncts, settled, limits)

    leaders: dict[str | int, str | int] = {}

    def leader(key: str | int) -> str | int:
        while (above := leaders.setdefault(key, key)) != key:
            leaders[key] = leaders[above]
            key = above
        return key

    for index, conjunct in enumerate(remaining):
        for name in names_in(conjunct):
            if name not in settled:
                leaders[leader(index)] = leader(name)
    groups: dict[str | int, list[Formula]] = {}
    for index in reversed(range(len(remaining))):
        groups.setdefault(leader(index), []).append(remaining[index])
    parts = []
    for group in groups.values():
        group.reverse()
        used = {settled[n]: None for c in group for n in names_in(c) if n in settled}
        parts.append(Part(tuple(group), tuple(used)))
    return settled, parts


def equations(conjunct: Formula) -> Iterator[tuple[Name, Formula]]:
    """Each way to read the conjunct as the definition of a name."""
    if isinstance(conjunct, Apply) and conjunct.op is Op.EQ:
        for name, expression in (conjunct.args, conjunct.args[::-1]):
            if isinstance(name, Name) and name.name not in names_in(expression):
                yield name, expression


@lru_cache(maxsize=8192)
def enumeration(conjunct: Formula) -> tuple[Name, tuple[Name, ...]] | None:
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


def _settle_carriers(conjuncts: Sequence[Formula], settled: dict[str, Known]) -> None:
    """Elements are interchangeable, so those of an enumerated set may be numbered in any order."""
    sizes: dict[str, int] = {}
    apart: set[tuple[Formula, ...]] = set()
    for conjunct in conjuncts:
        match conjunct:
            case Apply(Op.NE, (Name(), Name()) as pair) | Apply(
                Op.NOT, (Apply(Op.EQ, (Name(), Name()) as pair),)
            ):
                apart.update((pair, pair[::-1]))
            case Apply(Op.EQ, (Apply(Op.CARD, (Name() as whole,)), Number(size))):
                if whole.is_carrier and 0 < size <= _LARGEST_CARRIER:
                    sizes[whole.name] = size
    for conjunct in conjuncts:
        found = enumeration(conjunct)
        if found is None or not found[0].is_carrier or found[0].name in settled:
            continue
        carrier, members = found
        assert isinstance(conjunct, Apply)
        if (
            len(conjunct.args) - 1 == len(members)
            or sizes.get(carrier.name) == len(members)
            or all(pair in apart for pair in combinations(members, 2))
        ):
            settled[carrier.name] = sized_carrier(carrier.name, len(members))
            for index, member in enumerate(members):
                settled.setdefault(member.name, known(member, Element(carrier.name, index)))
    for name, size in sizes.items():
        settled.setdefault(name, sized_carrier(name, size))


@lru_cache(maxsize=1024)
def sized_carrier(name: str, size: int) -> Known:
    return Known(Name(name, PowerType(GivenType(name))), carrier_set(name, size))


def _settle_equations(
    conjuncts: Sequence[Formula], settled: dict[str, Known], limits: Limits
) -> list[Formula]:
    """Returns the conjuncts other than the definitions that were used."""
    waiting = [(c, *reading) for c in conjuncts for reading in equations(c)]
    used: set[Formula] = set()
    progress = True
    while progress:
        progress = False
        for conjunct, name, expression in waiting:
            if name.name not in settled and names_in(expression).keys() <= settled.keys():
                value = compute(name, expression, settled, limits)
                if isinstance(value, Known):
                    settled[name.name] = value
                    used.add(conjunct)
                    progress = True
    return [conjunct for conjunct in conjuncts if conjunct not in used]
