"""The orders in which a search takes up the states that it has met."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import Protocol

from eventb.evaluator import Value
from eventb.explore.engine.rules import Row

_COMMON_VALUES = 24
_NEW_VALUE, _NEW_PAIR, _LATE_VALUE, _NOTHING_NEW = range(4)


class Frontier(Protocol):
    def push(self, source: Row | None, state: Row, written: Sequence[int]) -> None: ...

    def pop(self) -> Row | None: ...


class ByDistance:
    """Breadth first, so traces are the shortest there are."""

    def __init__(self) -> None:
        self._queue: deque[Row] = deque()

    def push(self, source: Row | None, state: Row, written: Sequence[int]) -> None:
        self._queue.append(state)

    def pop(self) -> Row | None:
        return self._queue.popleft() if self._queue else None


class _Novelty:
    """Whether a state has a new value, or a new pair of values.

    Only a variable's first values count, or a counter would take the whole search.
    """

    def __init__(self) -> None:
        self._bits: defaultdict[int, dict[Value, int]] = defaultdict(dict)
        """A bit for each variable and value."""
        self._partners: defaultdict[object, dict[int, int]] = defaultdict(dict)
        """For each such bit, those that were seen beside it."""
        self._masks: dict[Row | None, int] = {None: 0}

    def rank(self, source: Row | None, state: Row, written: Sequence[int], group: int = 0) -> int:
        """How new the state is, the newest least. Pairs are new once in each `group`."""
        rank, changed, mask = _NOTHING_NEW, [], self._masks[source]
        for place in written:
            bits, start = self._bits[place], place * (_COMMON_VALUES + 1)
            bit = bits.get(state[place])
            if bit is None:
                rank = min(rank, _NEW_VALUE if len(bits) < _COMMON_VALUES else _LATE_VALUE)
                bit = bits[state[place]] = 1 << start + min(len(bits), _COMMON_VALUES)
            if not mask & bit:
                mask = mask & ~((2 << _COMMON_VALUES) - 1 << start) | bit
                changed.append(bit)
        partners = self._partners[group]
        for bit in changed:
            known = partners.get(bit, 0)
            if mask & ~known:
                partners[bit] = known | mask
                rank = min(rank, _NEW_PAIR)
        self._masks[state] = mask
        return rank


class ByNovelty:
    """States unlike those seen come first, which reaches rare events far sooner."""

    def __init__(self) -> None:
        self._novelty = _Novelty()
        self._queues: list[deque[Row]] = [deque() for _ in range(4)]
        self._turn = 0

    def push(self, source: Row | None, state: Row, written: Sequence[int]) -> None:
        self._queues[self._novelty.rank(source, state, written)].append(state)

    def pop(self) -> Row | None:
        value, pair, late, rest = self._queues
        self._turn ^= 1
        queue = value or pair or (late if self._turn else rest) or late or rest
        return queue.popleft() if queue else None


class ByNearness:
    """States that nearly satisfy a goal come first, as long as they show something new."""

    def __init__(self, shortfall: Callable[[Row], float]) -> None:
        self._shortfall = shortfall
        self._novelty = _Novelty()
        self._heap: list[tuple[bool, float, int, Row]] = []
        self._order = count()

    def push(self, source: Row | None, state: Row, written: Sequence[int]) -> None:
        shortfall = self._shortfall(state)
        stale = self._novelty.rank(source, state, written, int(shortfall)) == _NOTHING_NEW
        heappush(self._heap, (stale, shortfall, next(self._order), state))

    def pop(self) -> Row | None:
        return heappop(self._heap)[-1] if self._heap else None
