"""States at real sizes: one is found with small capacities, and grown by copying its elements."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice
from typing import NamedTuple

from eventb.evaluator import Element, State, Undecided, Value, ordered
from eventb.formula import COMPARISONS, INT, Apply, Formula, Number, Op, free_names, walk
from eventb.formula.rewriting import transformed
from eventb.refuter.attempts import Solution
from eventb.refuter.large.judging import judged
from eventb.refuter.models import satisfy
from eventb.refuter.solver import Limits

_SMALL = 4
"""A size up to this needs no miniature."""
_LARGEST = 70_000
_MOST_PARTS = 1_000_000
_MOST_SIZES = 4
_MOST_GROUPS = 40
_TRIAL = 2
"""A way to grow is tried with so many copies, before it is used in earnest."""

_Atom = tuple[str | None, int]
"""An element with its carrier set, or an integer."""
_Group = frozenset[_Atom]
_Size = list[int]
"""Numbers that are so near as to be one size, such as those of `card(A)≤300` and `n<301`."""


def from_miniatures(conjuncts: Sequence[Formula], limits: Limits) -> Iterator[Solution]:
    every, of_goal = _sizes(conjuncts), _numbers(conjuncts[-1:], conjuncts)
    nearest = [size for size in every if not of_goal.isdisjoint(size)]
    for sizes in [nearest] + [every] * (every != nearest):
        if 0 < len(sizes) <= _MOST_SIZES and (found := _Miniature(conjuncts, sizes).grown(limits)):
            yield found


def _has(formula: Formula, *ops: Op) -> bool:
    return any(isinstance(node, Apply) and node.op in ops for node in walk(formula))


def _numbers(sources: Sequence[Formula], conjuncts: Sequence[Formula]) -> set[int]:
    """The numbers in the sources, and in the comparisons that their integer names lead to."""
    linked, names = dict.fromkeys(sources), set[str]()
    comparisons = [c for c in conjuncts if isinstance(c, Apply) and c.op in COMPARISONS]
    while new := {k for f in linked for k, x in free_names(f).items() if x.type == INT} - names:
        names |= new
        linked.update(dict.fromkeys(c for c in comparisons if not new.isdisjoint(free_names(c))))
    return {node.value for each in linked for node in walk(each) if isinstance(node, Number)}


def _sizes(conjuncts: Sequence[Formula]) -> list[_Size]:
    """The large numbers that bear on what is counted or spanned."""
    numbers = _numbers([each for each in conjuncts if _has(each, Op.CARD, Op.UPTO)], conjuncts)
    sizes: list[_Size] = []
    for number in sorted(n for n in numbers if _SMALL < n <= _LARGEST):
        if sizes and number - sizes[-1][-1] <= 1:
            sizes[-1].append(number)
        else:
            sizes.append([number])
    return sizes


class _Growth(NamedTuple):
    groups: tuple[_Group, ...]
    """The atoms of a group are copied in step, so that a one-to-one relation stays so."""
    counters: int | None = None
    """Integers from this one on count the copies, and so grow with them."""
    within_sets: bool = False
    """Whether that holds of integers in sets and pairs too."""


class _Miniature:
    def __init__(self, conjuncts: Sequence[Formula], sizes: Sequence[_Size]) -> None:
        self._conjuncts, self._sizes = conjuncts, sizes
        has_halves = any(_has(c, Op.TIMES, Op.DIV) and _has(c, Op.CARD) for c in conjuncts)
        self._small: list[int] = []
        """What the least number of each size is in the miniature."""
        least = 3
        for size in sizes:
            least += has_halves and (size[0] - least) % 2
            self._small.append(least)
            least += size[-1] - size[0] + 2

    def _at(self, starts: Sequence[int]) -> list[Formula]:
        numbers: Mapping[Formula, Formula] = {
            Number(n): Number(start + n - size[0])
            for size, start in zip(self._sizes, starts, strict=True)
            for n in size
        }
        return [transformed(each, lambda node: numbers.get(node, node)) for each in self._conjuncts]

    def grown(self, limits: Limits) -> Solution | None:
        """A solution at the real sizes. They are reached in turn, from the least."""
        starts = self._small
        found = satisfy(self._at(starts), limits, tolerant=True)
        for index, size in enumerate(self._sizes):
            if found is None:
                return None
            more, state = size[0] - starts[index], found.state
            trial, real = (
                [start + amount * (n >= index) for n, start in enumerate(starts)]
                for amount in (min(more, _TRIAL), more)
            )
            cheaply, fully = self._at(trial), self._at(real)
            solutions = (
                judged(fully, _grow(state, growth, more), replace(limits, effort=2))
                for growth in _growths(state, starts[index])
                if judged(cheaply, _grow(state, growth, min(more, _TRIAL)), limits)
            )
            found, starts = next(filter(None, islice(solutions, 3)), None), real
        return found


def _atom(value: Value) -> _Atom | None:
    if isinstance(value, Element):
        return value.carrier, value.index
    return (None, value) if type(value) is int else None


def _atoms(member: Value) -> list[_Atom]:
    """The atoms of a member of a set, but for those in the sets that it holds."""
    if isinstance(member, tuple):
        return _atoms(member[0]) + _atoms(member[1])
    return [atom] if (atom := _atom(member)) else []


def _sets(value: Value) -> Iterator[frozenset[Value]]:
    if isinstance(value, frozenset):
        yield value
    if isinstance(value, frozenset | tuple):
        for part in ordered(value) if isinstance(value, frozenset) else value:
            yield from _sets(part)


def _growths(state: State, size: int) -> Iterator[_Growth]:
    """Ways to grow a state in which something has about this size, the simplest first."""
    sets = [each for value in state.values() for each in _sets(value)]
    sets.sort(key=lambda each: abs(len(each) - size))
    rows = [frozenset(_atoms(member)) for each in sets for member in ordered(each)[:_MOST_GROUPS]]
    links = [
        frozenset(_atoms(pair))
        for each in sets
        if all(isinstance(pair, tuple) for pair in each)
        and len({pair[0] for pair in each}) == len({pair[1] for pair in each}) == len(each)
        for pair in each
    ]

    def linked(group: _Group) -> _Group:
        wider = group.union(*(link for link in links if link & group))
        return group if wider == group else linked(wider)

    groups = [
        group
        for row in rows
        for group in (*(frozenset({atom}) for atom in sorted(row, key=str)), row, linked(row))
    ]
    groups = list(dict.fromkeys(groups))[:_MOST_GROUPS]
    singles = [group for group in groups if len(group) == 1 and next(iter(group))[0]][:6]
    for chosen in ((), *((group,) for group in groups), *combinations(singles, 2)):
        yield _Growth(chosen)
        if all(carrier for group in chosen for carrier, _ in group):
            for least in size - 1, size:
                yield from (_Growth(chosen, least), _Growth(chosen, least, within_sets=True))


def _grow(state: State, growth: _Growth, amount: int) -> State:
    def counted(value: Value, inside: bool) -> Value:
        if type(value) is int and growth.counters is not None and value >= growth.counters:
            return value + amount
        if inside and isinstance(value, tuple | frozenset):
            return type(value)(counted(part, inside) for part in value)
        return value

    state = {key: counted(value, growth.within_sets) for key, value in state.items()}
    for index, group in enumerate(growth.groups):
        share = (amount + index) // len(growth.groups)
        state = _Copier(state, group, share).state()
    return state


class _Copier:
    """Gives each atom of a group copies that stand wherever it does. Larger integers make room."""

    def __init__(self, state: State, group: _Group, copies: int) -> None:
        self._state, self._group, self._copies = state, group, copies
        self._parts = 0
        self._integers = [number for carrier, number in group if carrier is None]

    def state(self) -> State:
        return {key: self._moved(value) for key, value in self._state.items()}

    def _moved(self, value: Value, copy: int = 0) -> Value:
        """The value in the grown state, with this copy of the group's atoms; 0 is the original."""
        self._parts += 1
        if self._parts > _MOST_PARTS:
            raise Undecided("a state is too large to list")
        if isinstance(value, tuple):
            return self._moved(value[0], copy), self._moved(value[1], copy)
        if isinstance(value, frozenset):
            return frozenset(
                self._moved(member, number)
                for member in value
                for number in range(
                    1 if self._group.isdisjoint(_atoms(member)) else self._copies + 1
                )
            )
        copy *= _atom(value) in self._group
        if type(value) is int:
            return value + copy + self._copies * sum(n < value for n in self._integers)
        members = self._state.get(value.carrier) if copy else None
        if isinstance(members, frozenset):
            before = sum(c == value.carrier and n < value for c, n in self._group)
            return Element(value.carrier, len(members) + before * self._copies + copy - 1)
        return value
