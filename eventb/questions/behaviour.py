"""What one version of an event does in a concrete state."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product

from eventb.evaluator import EvaluationError, State, holds
from eventb.explore import BoundedChooser, after_values, guards_of
from eventb.formula import (
    Assignment,
    Becomes,
    Formula,
    assignment_names,
    before_after,
    free_names,
    to_text,
)
from eventb.static import CheckedEvent

_MOST_OUTCOMES = 8


@dataclass(frozen=True)
class Behaviour:
    """A state that it is given has the parameters too. None means that the evaluator can't tell."""

    guards: tuple[Formula, ...]
    actions: tuple[Assignment, ...]

    @staticmethod
    def of(event: CheckedEvent) -> Behaviour:
        """The event's behaviour, with one action for each variable where that can be."""
        return Behaviour(guards_of(event), ()).with_actions(a.assignment for a in event.actions)

    def with_actions(self, actions: Iterable[Assignment]) -> Behaviour:
        """The behaviour with these in place of what it does to their variables."""
        new = [part for action in actions for part in _parts(action)]
        written = {target for action in new for target in action.targets}
        kept = [action for action in self.actions if written.isdisjoint(action.targets)]
        return Behaviour(self.guards, (*kept, *new))

    @cached_property
    def names(self) -> frozenset[str]:
        """What it reads or writes."""
        read = (*map(free_names, self.guards), *map(assignment_names, self.actions))
        written = (target.name for action in self.actions for target in action.targets)
        return frozenset(written).union(*read)

    def beyond(self, others: Collection[Behaviour]) -> str:
        """The text of its clauses that one of the others lacks."""
        clauses: list[Formula | Assignment] = [*self.guards, *self.actions]
        own = (c for c in clauses if any(c not in (*o.guards, *o.actions) for o in others))
        return "; ".join(to_text(each, spaced=True) for each in own)

    def is_possible(self, state: State) -> bool | None:
        truths = [holds(guard)(state) for guard in self.guards]
        return False if False in truths else None if None in truths else True

    def outcomes(self, state: State) -> list[State]:
        """Some of the ways in which its actions can set their variables."""
        names = [target.name for action in self.actions for target in action.targets]
        choices = [after_values(action)(dict(state)).values for action in self.actions]
        rows = islice(product(*choices), _MOST_OUTCOMES)
        return [dict(zip(names, sum(row, ()), strict=True)) for row in rows]

    def can_give(self, state: State, outcome: State) -> bool | None:
        """Whether its actions can leave these variables with these values."""
        actions = [a for a in self.actions if any(t.name in outcome for t in a.targets)]
        written = {target.name: target for action in actions for target in action.targets}
        try:
            if any(
                name not in state or state[name] != outcome[name]
                for name in outcome.keys() - written
            ):
                return False
        except EvaluationError:
            return None
        others = [target.primed() for name, target in written.items() if name not in outcome]
        primed = {f"{name}'": value for name, value in outcome.items()}
        found = BoundedChooser(others, list(map(before_after, actions)))({**state, **primed}, 1)
        return True if found.values else False if found.complete else None


def _parts(action: Assignment) -> list[Assignment]:
    if action.kind is Becomes.SUCH_THAT and free_names(action.values[0]):
        return [action]
    values = action.values if action.kind is Becomes.EQUAL else action.values * len(action.targets)
    pairs = zip(action.targets, values, strict=True)
    return [Assignment(action.kind, (target,), (value,)) for target, value in pairs]
