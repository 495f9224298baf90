"""Ways to a failure that lies many like steps away, as when a counter overflows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from math import inf

from eventb.evaluator import Value
from eventb.explore.engine.choosing import Definite
from eventb.explore.engine.instances import Instance
from eventb.explore.engine.rules import Row
from eventb.explore.engine.system import System
from eventb.formula import INT, TOP, Apply, Formula, Number, Op, conj, free_names, substitute, walk

Gauge = Callable[[Row], float]
"""Less is nearer to the failure. It is a guide, never evidence."""

_COMPARISONS = (Op.EQ, Op.NE, Op.LT, Op.LE, Op.GT, Op.GE)
_PATIENCE = 120


class Climb:
    """A frontier: breadth first from the best state so far. It gives up once none gets better."""

    def __init__(self, gauge: Gauge) -> None:
        self._gauge = gauge
        self._heap: list[tuple[float, int, Row]] = []
        self._turns: dict[Row, float] = {}
        self._order = count()
        self._best, self._idle = inf, 0

    def push(self, source: Row | None, state: Row, written: Sequence[int]) -> None:
        reading = self._gauge(state)
        if reading < self._best:
            self._best, self._idle = reading, 0
        # A detour may lead on, so a state that is worse than its source keeps the source's turn.
        turn = reading if source is None else min(reading, self._turns[source])
        self._turns[state] = turn
        heappush(self._heap, (turn, next(self._order), state))

    def pop(self) -> Row | None:
        self._idle += 1
        return heappop(self._heap)[-1] if self._heap and self._idle <= _PATIENCE else None


def gauges(
    system: System, instance: Instance, guards: Sequence[Formula], goal: Formula
) -> Iterator[Gauge]:
    """The gap in each comparison, then the growth and the fall of each variable that is read."""
    known, predicates = {*system.variables, *instance.values}, [goal, *guards]
    enabled = [guard for guard in guards if known.issuperset(free_names(guard))]
    for sides in dict.fromkeys(sides for each in predicates for sides in _compared(each)):
        names = {key: name for side in sides for key, name in free_names(side).items()}
        chosen = [name for key, name in names.items() if key not in known]
        if not names.keys().isdisjoint(system.variables) and all(n.type == INT for n in chosen):
            zeros: dict[str, Formula] = {name.name: Number(0) for name in chosen}
            closed = [substitute(side, zeros) for side in sides]
            yield _gap(system, instance, closed, TOP)
            if enabled and sides in _compared(goal):
                # The straightest way to the limit may disable the event.
                yield _gap(system, instance, closed, conj(enabled))
    read = dict.fromkeys(name for each in predicates for name in free_names(each))
    places = [system.variables.index(name) for name in read if name in system.variables]
    yield from (_trend(place, sign) for place in places for sign in (-1, 1))


def _compared(predicate: Formula) -> Iterator[tuple[Formula, Formula]]:
    for node in walk(predicate):
        match node:
            case Apply(op, (left, right)) if op in _COMPARISONS and left.type == INT:
                yield left, right
            case Apply(Op.IN | Op.NOT_IN, (member, Apply(Op.UPTO, (low, high)))):
                yield from ((member, high), (member, low))


def _gap(system: System, instance: Instance, sides: Sequence[Formula], where: Formula) -> Gauge:
    evaluate = Definite([where, *sides])

    def gap(state: Row) -> float:
        values = evaluate(instance.scope(system.variables, state)).values
        return min((abs(left - right) for holds, left, right in values if holds), default=inf)

    return gap


def _trend(place: int, sign: int) -> Gauge:
    return lambda state: sign * _magnitude(state[place])


def _magnitude(value: Value) -> int:
    """A number, or the size of a set plus the numbers that it maps to."""
    if isinstance(value, frozenset):
        return len(value) + sum(_magnitude(m[1]) for m in value if isinstance(m, tuple))
    return value if isinstance(value, int) else 0
