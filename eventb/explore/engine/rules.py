"""An event, compiled: the moves that it can make from a state.

A rule remembers its moves by the values of the variables that it reads. Most events read few, so
most states cost it one look-up, and so does the same state after an edit to another event.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import product
from math import prod
from operator import itemgetter
from random import Random
from typing import NamedTuple

from eventb.evaluator import EvaluationError, Value
from eventb.explore.engine.abstract_step import AbstractStep
from eventb.explore.engine.choosing import (
    MOST_CHOICES,
    BoundedChooser,
    Chosen,
    Valuation,
    after_values,
)
from eventb.explore.engine.instances import Instance
from eventb.formula import Assignment, Name, assignment_names, free_names
from eventb.static import CheckedEvent, MachineState

Row = tuple[Value, ...]
"""Values in a fixed order: of a machine's variables, or of an event's parameters."""

_HEAVIEST_VALUE = 3000
_MOST_REMEMBERED = 20_000


class Moves(NamedTuple):
    options: Sequence[tuple[Row, Row]]
    """The parameters' values, each with the new values of the variables that the event writes."""
    complete: bool
    cost: int


def projection(variables: Sequence[str], names: Collection[str]) -> Callable[[Row], Value]:
    places = [place for place, name in enumerate(variables) if name in names]
    return itemgetter(*places) if places else lambda _: None


def guard_names(event: CheckedEvent) -> set[str]:
    return {name for g in event.guards if not g.theorem for name in free_names(g.formula)}


class Rule:
    """An event compiled over `variables` alone. With `joint`, vanished variables move too."""

    def __init__(
        self, event: CheckedEvent, variables: tuple[str, ...], joint: MachineState | None
    ) -> None:
        self.event, self.label = event, event.label
        self.parameters = tuple(event.parameters)
        self._variables = variables
        self._guards = BoundedChooser(
            [Name(name, type_) for name, type_ in event.parameters.items()],
            [guard.formula for guard in event.guards if not guard.theorem],
        )
        assignments = [part for part in _assignments(event) if part.targets[0].name in variables]
        self._actions = [after_values(assignment) for assignment in assignments]
        self._assigned = [target.name for each in assignments for target in each.targets]
        self._abstract = AbstractStep.of(joint, event) if joint else None
        written = [*self._assigned, *(self._abstract.written if self._abstract else ())]
        self.places = tuple(variables.index(name) for name in written)
        tested = guard_names(event)
        read = tested.union(*map(assignment_names, assignments))
        # Where the parameters have no effect, one value stands for all.
        effects = set[str]().union(*map(assignment_names, assignments))
        self._indifferent = not self._abstract and effects.isdisjoint(self.parameters)
        self._tested = projection(variables, tested)
        self._read = projection(variables, read | self._abstract.read if self._abstract else read)
        self._tables: dict[Instance, tuple[dict[Value, Chosen], dict[Value, Moves]]] = {}

    @staticmethod
    def of(event: CheckedEvent, variables: tuple[str, ...], joint: MachineState | None) -> Rule:
        return event.memo.get(lambda: Rule(event, variables, joint), variables, joint)

    def on(self, instance: Instance) -> Callable[[Row], Moves | Chosen]:
        """A function from a state to its moves, or to an empty choice where the guards fail."""
        enabling, moving = self._tables.setdefault(instance, ({}, {}))
        if len(enabling) + len(moving) > _MOST_REMEMBERED:
            enabling.clear()
            moving.clear()
        tested, read = self._tested, self._read

        def moves(state: Row) -> Moves | Chosen:
            scope = None
            chosen = enabling.get(key := tested(state))
            if chosen is None:
                scope = instance.scope(self._variables, state)
                chosen = enabling[key] = self._guards(scope)
            if not chosen.values:
                return chosen
            found = moving.get(key := read(state))
            if found is None:
                scope = scope or instance.scope(self._variables, state)
                found = moving[key] = self._fire(scope, chosen)
            return found

        return moves

    def _fire(self, scope: Valuation, chosen: Chosen) -> Moves:
        options: dict[tuple[Row, Row], None] = {}
        complete, cost = chosen.complete or self._indifferent, chosen.cost
        share = max(2, MOST_CHOICES // len(chosen.values))
        for arguments in chosen.values:
            scope.update(zip(self.parameters, arguments, strict=True))
            parts = [action(scope) for action in self._actions]
            rows, whole = _combined([part.values for part in parts], share)
            if self._abstract:
                above = [self._abstract(scope, zip(self._assigned, r, strict=True)) for r in rows]
                rows = [r + more for r, s in zip(rows, above, strict=True) for more in s.values]
                parts += above
            complete = complete and whole and all(part.complete for part in parts)
            cost += sum(part.cost for part in parts)
            for row in rows:
                weight = sum(map(_weight, row))
                cost += 1 + weight // 16
                try:
                    if weight <= _HEAVIEST_VALUE:
                        options[arguments, row] = None
                        continue
                except EvaluationError:
                    pass  # It holds a set that can't be compared with others.
                complete = False
        return Moves(list(options), complete, cost)


def _assignments(event: CheckedEvent) -> Iterator[Assignment]:
    """The event's assignments, one for each variable unless one predicate chooses several."""
    for action in event.actions:
        whole = action.assignment
        if len(whole.targets) > 1 and len(whole.values) > 1:
            for target, value in zip(whole.targets, whole.values, strict=True):
                yield Assignment(whole.kind, (target,), (value,))
        elif action.default:
            yield from (Assignment(whole.kind, (target,), whole.values) for target in whole.targets)
        else:
            yield whole


def tied_variables(event: CheckedEvent) -> Iterator[tuple[set[str], set[str]]]:
    """For each assignment: the variables that it writes, and the names that it reads."""
    for assignment in _assignments(event):
        yield {target.name for target in assignment.targets}, set(assignment_names(assignment))


def _combined(choices: Sequence[Sequence[Row]], most: int) -> tuple[list[Row], bool]:
    """The ways to take one choice of each action, and whether those are all."""
    count = prod(map(len, choices))
    picks: Iterable[Sequence[Row]] = product(*choices)
    if count > MOST_CHOICES:
        # The start of a long product would vary the last action only.
        draw = Random(0)
        drawn = [[draw.choice(each) for each in choices] for _ in range(most - 1)]
        picks = [[each[0] for each in choices], *drawn]
    return [sum(pick, ()) for pick in picks], count <= MOST_CHOICES


def _weight(value: Value) -> int:
    """The rough size of a value. One that doubles at each step must not fill the memory."""
    if isinstance(value, int):
        return 1 + value.bit_length() // 4
    if isinstance(value, tuple | frozenset):
        return 1 + sum(map(_weight, value))
    return 1
