"""Settles the names that can have only one value, and splits the rest into independent parts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from eventb.evaluator import Element, carrier_set
from eventb.formula import enumerated_carriers
from eventb.formula.nodes import Apply, Formula, Name, Number
from eventb.formula.operators import Op
from eventb.formula.types import GivenType, PowerType
from eventb.refuter.confirmation import compute
from eventb.refuter.encoding.unknowns import Known, names_in
from eventb.refuter.solver import Limits

_LARGEST_CARRIER = 70_000


@dataclass(frozen=True, slots=True)
class Subproblem:
    """Conjuncts that share no open name with any other part."""

    conjuncts: tuple[Formula, ...]
    settled: tuple[Known, ...]


def independent_parts(
    conjuncts: Sequence[Formula], given: Mapping[str, Known], limits: Limits
) -> tuple[dict[str, Known], list[Subproblem]]:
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
        parts.append(Subproblem(tuple(group), tuple(used)))
    return settled, parts


def equations(conjunct: Formula) -> Iterator[tuple[Name, Formula]]:
    """Each way to read the conjunct as the definition of a name."""
    if isinstance(conjunct, Apply) and conjunct.op is Op.EQ:
        for name, expression in (conjunct.args, conjunct.args[::-1]):
            if isinstance(name, Name) and name.name not in names_in(expression):
                yield name, expression


def _settle_carriers(conjuncts: Sequence[Formula], settled: dict[str, Known]) -> None:
    """Settles the carrier sets of known size. Listed elements may be numbered in any order."""
    for carrier, members in enumerated_carriers(conjuncts, conjuncts):
        if carrier.name not in settled:
            settled[carrier.name] = sized_carrier(carrier.name, len(members))
            for index, member in enumerate(members):
                settled.setdefault(member.name, Known(member, Element(carrier.name, index)))
    for conjunct in conjuncts:
        match conjunct:
            case Apply(Op.EQ, (Apply(Op.CARD, (Name() as whole,)), Number(size))):
                if whole.is_carrier and 0 < size <= _LARGEST_CARRIER:
                    settled.setdefault(whole.name, sized_carrier(whole.name, size))


@lru_cache(maxsize=1024)
def sized_carrier(name: str, size: int) -> Known:
    return Known(Name(name, PowerType(GivenType(name))), carrier_set(name, size))


def _settle_equations(
    conjuncts: Sequence[Formula], settled: dict[str, Known], limits: Limits
) -> list[Formula]:
    """The conjuncts that remain once each name that an equation fixes is in `settled`."""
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
