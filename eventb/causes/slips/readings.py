"""The nearest texts to a faulty clause that parse and type in its place, searched best first."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from heapq import heappop, heappush
from itertools import count

from eventb.causes.slips.changes import changes, guesses, other_typings
from eventb.causes.slips.line import GUESS, HABIT, Line, TextChange
from eventb.causes.slips.written import Written
from eventb.formula import Assignment, canonical, to_text
from eventb.formula.lexer import UNKNOWN
from eventb.model import Problem
from eventb.repair.budget import Budget
from eventb.static import Code
from eventb.static.formulas import Tree
from eventb.static.refinement import assignment_key

_MARGIN = 0.45
"""A reading that costs at most so much more than the nearest is about as likely."""
_MOST_COST = 9.0
_MOST_TEXTS = 2000
_MOST_CONVERSIONS = 2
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
        keys = (
            assignment_key(t) if isinstance(t, Assignment) else canonical(t) for t in self.trees
        )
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
    checked, name = written.checked, written.component.name
    home = checked.contexts.get(name) or checked.machines[name].state
    # A clause with no reading is met again after each other cause.
    around = (written.owner, *written.scope.types.items()) if written.event else ()
    return home.memo.get(lambda: _readings(written, budget), written.clause, around)


def _readings(written: Written, budget: Budget) -> list[Reading]:
    error = written.read(written.clause.text)
    if not isinstance(error, Problem) or not is_slip(error):
        return []
    found = _Search(written, budget).run(error)
    best: dict[object, Reading] = {}
    for each in sorted(found, key=lambda each: (each.cost, each.idle_brackets)):
        best.setdefault(each.meaning, each)
    return list(best.values())


@dataclass(frozen=True)
class _Faulty:
    reading: Reading
    line: Line
    error: Problem
    conversions: int = 0
    """How many of the changes that led here were made for a type error."""

    def is_passed_by(self, text: str, error: Problem) -> bool:
        """Whether the checker gets further in the changed text."""
        earlier = self.error
        if error.code != earlier.code:
            return _STAGES[error.code] >= _STAGES[earlier.code]
        if error.code != Code.SYNTAX:
            return error.message != earlier.message and self.conversions < _MOST_CONVERSIONS - 1
        assert error.span and earlier.span
        left, was_left = len(text) - error.span[1], len(self.line.text) - earlier.span[1]
        hid_others = not was_left or UNKNOWN in self.line.kinds or not self.line.is_balanced
        return left < was_left or hid_others


@dataclass
class _Search:
    written: Written
    budget: Budget
    _queue: list[tuple[float, int, TextChange, _Faulty]] = field(default_factory=list)
    _order: count[int] = field(default_factory=count)

    def run(self, first: Problem) -> list[Reading]:
        start = Reading(self.written.clause.text)
        self._expand(start, first, 0)
        found: list[Reading] = []
        seen, bound = {start.text}, _MOST_COST
        while self._queue and self._queue[0][0] <= bound:
            if len(seen) > _MOST_TEXTS or self.budget.spent:
                return [replace(each, guessed=True) for each in found]
            cost, _, change, parent = heappop(self._queue)
            if change.text in seen:
                continue
            seen.add(change.text)
            reading = Reading(change.text, cost, parent.reading.guessed or change.cost >= GUESS)
            result = self.written.read(reading.text)
            if not isinstance(result, Problem):
                found.append(replace(reading, trees=result))
            elif result.code == Code.UNTYPED and first.code == Code.SYNTAX:
                found.append(reading)
            elif (
                cost + HABIT <= bound
                and is_slip(result)
                and parent.is_passed_by(change.text, result)
            ):
                self._expand(reading, result, parent.conversions + (parent.error.code == Code.TYPE))
            bound = found[0].cost + _MARGIN if found else bound
        return found

    def _expand(self, reading: Reading, error: Problem, conversions: int) -> None:
        line = Line(reading.text, self.written.language)
        faulty = _Faulty(reading, line, error, conversions)
        found = list(changes(self.written, line, error))
        if not (reading.guessed or conversions) and error.code in (Code.SYNTAX, Code.TYPE):
            found += guesses(self.written, line, error)
        for change in found:
            heappush(self._queue, (reading.cost + change.cost, next(self._order), change, faulty))


def retypings(written: Written) -> list[Reading]:
    """The readings of a sound clause with `∈` for `⊆`, or the like, which give other types."""
    found = []
    for change in other_typings(Line(written.clause.text, written.language)):
        if not isinstance(trees := written.read(change.text), Problem):
            found.append(Reading(change.text, change.cost, trees=trees))
    return found
