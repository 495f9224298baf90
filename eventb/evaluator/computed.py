"""Functions that no expression denotes: those given by recursion, closures and sums."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice

from eventb.evaluator.relations import LazyRelation, compose
from eventb.evaluator.sets import EMPTY, Set, is_finite, ordered
from eventb.evaluator.values import Undecided, Value
from eventb.formula.operators import Op

_MOST_CALLS = 5000
_MOST_SHOWN = 8


class Computed(LazyRelation):
    """A total function whose values are worked out as they are asked for."""

    def __init__(self, sources: Set, rule: Callable[[Value], Value]) -> None:
        super().__init__((Op.CALL, ()), self._image, sources, total=True, functional=True)
        self._domain, self._rule = sources, rule
        self._known: dict[Value, Value] = {}
        self._calls = 0

    def _image(self, source: Value) -> Set:
        if source not in self._domain:
            return EMPTY
        if source not in self._known:
            self._calls += 1
            if self._calls > _MOST_CALLS:
                raise Undecided("a recursion is too long")
            self._known[source] = self._rule(source)
        return frozenset({self._known[source]})

    def first_asked(self) -> list[Value]:
        """The first few pairs that were worked out."""
        return ordered(islice(self._known.items(), _MOST_SHOWN))


def transitive_closure(relation: Set) -> Set:
    steps = closure = frozenset(relation)
    while (longer := closure.union(compose(closure, steps))) != closure:
        closure = longer
    return closure


def sum_of_values(relation: Set) -> int:
    """The sum of the second parts of its pairs, and 0 if they are infinitely many."""
    return sum(value for _, value in relation) if is_finite(relation) else 0
