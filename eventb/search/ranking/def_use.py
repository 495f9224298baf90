"""Which variables the other events use together: a sign of whether to test one or to set it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from eventb.drafting.spelling import declaration
from eventb.formula import Assignment, Becomes, Name, conjuncts, free_names
from eventb.search.ranking.candidates import Features
from eventb.search.site import clauses_in, typing
from eventb.search.synthesis.borrowing import reads
from eventb.static import CheckedEvent


class Use(NamedTuple):
    tested: frozenset[str]
    written: frozenset[str]
    parameters: frozenset[Name]
    plain: frozenset[Name]
    """The parameters that a guard does no more than give a type."""
    chosen: frozenset[str]
    """The variables that it sets by a choice or from its parameters alone."""


def use_by(event: CheckedEvent, variables: AbstractSet[str]) -> Use:
    clauses = clauses_in(event)
    actions = [each for each in clauses if isinstance(each, Assignment)]
    guards = [each for each in clauses if not isinstance(each, Assignment)]
    choices = [
        action
        for action in actions
        if action.kind is not Becomes.EQUAL
        or (
            any(free_names(value).keys() & event.parameters.keys() for value in action.values)
            and all(variables.isdisjoint(free_names(value)) for value in action.values)
        )
    ]
    parameters = frozenset(Name(name, type_) for name, type_ in event.parameters.items())
    parts = {part for guard in guards for part in conjuncts(guard)}
    return Use(
        frozenset(name for guard in guards for name in reads(guard) if name in variables),
        frozenset(target.name for action in actions for target in action.targets),
        parameters,
        frozenset(p for p in parameters if {declaration(p), typing([p])} & parts),
        frozenset(target.name for action in choices for target in action.targets),
    )


class Habits:
    def __init__(
        self, event: CheckedEvent, others: Iterable[CheckedEvent], variables: AbstractSet[str]
    ) -> None:
        self._own = use_by(event, variables)
        self._others = [use_by(other, variables) for other in others]
        self._allies = [each for each in self._others if each.written & self._own.written]
        """The events that write a variable that this one writes."""

    def of_guard(self, variables: AbstractSet[str]) -> Features:
        new = variables - self._own.tested
        return {
            "mutual": any(map(self._waits_for_us, new)),
            "tests_input": any(map(self._is_input, new)),
        }

    def of_typing(self, parameters: AbstractSet[Name]) -> Features:
        """For a guard that only types these parameters: do other events leave theirs as free?"""
        types = {each.type for each in parameters}
        namesakes = [each for each in self._others if each.parameters & parameters]
        alike = [each for each in self._others if types & {p.type for p in each.parameters}]
        return {
            "namesakes_bound": _share(namesakes, lambda each: not each.plain & parameters),
            "others_bound": _share(alike, lambda each: not types & {p.type for p in each.plain}),
        }

    def of_action(self, target: str) -> Features:
        together = _share(self._allies, lambda each: target in each.written)
        written = any(target in each.written for each in self._others)
        return {
            "written_by_allies": together,
            "written_apart": written and bool(self._allies) and not together,
            "overrules": self._waits_for_us(target),
        }

    def _waits_for_us(self, name: str) -> bool:
        """Whether an event that sets it tests, and leaves alone, what this one sets."""
        return name not in self._own.written and any(
            name in each.written and (each.tested - each.written) & self._own.written
            for each in self._others
        )

    def _is_input(self, name: str) -> bool:
        writers = [each for each in self._others if name in each.written]
        return bool(writers) and all(name in each.chosen for each in writers)


def _share(uses: Sequence[Use], test: Callable[[Use], bool]) -> float:
    return sum(map(test, uses)) / (0.5 + len(uses))
