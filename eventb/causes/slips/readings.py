"""The nearest texts to a faulty clause that parse and type in its place, searched best first."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from math import inf

from eventb.causes.slips.changes import changes, guesses
from eventb.causes.slips.line import GUESS, HABIT, Change, Line
from eventb.causes.slips.written import Written
from eventb.formula import Assignment, canonical, to_text
from eventb.model import Problem
from eventb.repair.budget import Budget
from eventb.static import Code
from eventb.static.formulas import Tree
from eventb.static.refinement import assignment_key

_MARGIN = 0.45
"""A reading that costs at most so much more than the nearest is about as likely."""
_MOST_COST = 9.0
_MOST_TEXTS = 3000
_RETYPED = {"∈": "⊆", "⊆": "∈", "=": "∈", "×": "↔"}
_STAGES: dict[str, int] = {Code.SYNTAX: 0, Code.UNDECLARED: 1, Code.INITIALISATION: 1, Code.TYPE: 2}
"""The errors that a slip can cause, in the order in which the checker meets them."""


@dataclass(frozen=True)
class Reading:
    text: str
    cost: float = 0.0
    guessed: bool = False
    trees: tuple[Tree, ...] = ()
    """None, if it parses but uses a name that another mistake has left without a type."""

    @property
    def meaning(self) -> object:
        keys = (assignment_key(t) if isinstance(t, Assignment) else canonical(t) for t in self.trees)
        return tuple(keys) or self.text

    @property
    def idle_brackets(self) -> int:
        """People mostly write a pair of brackets because it matters."""
        return abs(self.text.count("(") - sum(to_text(tree).count("(") for tree in self.trees))


def is_slip(error: Problem) -> bool:
    """A type that can't be inferred is a sign of a lost typing, not of a fault in this clause."""
    return error.code in _STAGES and not error.message.endswith("can't be inferred")


def readings(written: Written, budget: Budget) -> list[Reading]:
    """The readings that are about as near as the nearest, one for each meaning, nearest first."""
    error = written.read(written.clause.text)
    if not isinstance(error, Problem) or not is_slip(error):
        return []
    search = _Search(written, budget)
    found = search.run(error)
    best: dict[object, Reading] = {}
    for each in sorted(found, key=lambda each: (each.cost, each.idle_brackets)):
        best.setdefault(each.meaning, each)
    return list(best.values())


@dataclass
class _Search:
    written: Written
    budget: Budget
    _queue: list[tuple[float, int, Reading, Problem]] = field(default_factory=list)
    """Each text that is still to be tried, with the error of the text that it came from."""
    _order: count[int] = field(default_factory=count)

    def run(self, first: Problem) -> list[Reading]:
        start = Reading(self.written.clause.text)
        self._expand(start, first)
        found: list[Reading] = []
        seen, bound = {start.text}, inf
        while self._queue and self._queue[0][0] <= min(bound, _MOST_COST):
            if len(seen) > _MOST_TEXTS or self.budget.spent:
                return [Reading(each.text, each.cost, True, each.trees) for each in found]
            _, _, reading, earlier = heappop(self._queue)
            if reading.text in seen:
                continue
            seen.add(reading.text)
            result = self.written.read(reading.text)
            if not isinstance(result, Problem):
                found.append(Reading(reading.text, reading.cost, reading.guessed, result))
            elif result.code == Code.UNTYPED and earlier.code == Code.SYNTAX:
                found.append(reading)
            elif is_slip(result) and self._is_progress(reading.text, earlier, result):
                self._expand(reading, result, bound)
            bound = found[0].cost + _MARGIN if found else inf
        return found

    def _expand(self, reading: Reading, error: Problem, bound: float = inf) -> None:
        if reading.cost + 1 > bound:
            return
        line = Line(reading.text, self.written.language)
        self._push(reading, changes(self.written, line, error), error)
        if not reading.guessed and error.code in (Code.SYNTAX, Code.TYPE):
            self._push(reading, guesses(line, error), error)

    def _push(self, reading: Reading, found: Iterable[Change], error: Problem) -> None:
        for change in found:
            guessed = reading.guessed or change.cost >= GUESS
            child = Reading(change.text, reading.cost + change.cost, guessed)
            heappush(self._queue, (child.cost, next(self._order), child, error))

    def _is_progress(self, text: str, earlier: Problem, error: Problem) -> bool:
        """Whether the checker gets further than it did before the last change."""
        if error.code != earlier.code:
            return _STAGES[error.code] >= _STAGES[earlier.code]
        assert error.span and earlier.span
        if error.code == Code.SYNTAX:
            return error.message != earlier.message or error.span[0] > earlier.span[1]
        return error.span[0] >= earlier.span[0] or error.span[1] >= earlier.span[1]


def retypings(written: Written) -> list[Reading]:
    """The readings of a sound clause with `∈` for `⊆`, or the like, which give other types."""
    line, found = Line(written.clause.text, written.language), []
    for at, kind in enumerate(line.kinds):
        for sign in _RETYPED.get(kind, ()):
            text = line.replaced(at, at + 1, sign)
            if not isinstance(trees := written.read(text), Problem):
                found.append(Reading(text, HABIT, trees=trees))
    return found
