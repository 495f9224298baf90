"""A question about one step, and what its answer demands of an event."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from eventb.errors import EventBError
from eventb.evaluator import State
from eventb.explore import Trace, brief
from eventb.questions.behaviour import Behaviour
from eventb.questions.occasions import Occasion
from eventb.static import CheckedMachine, CheckedProject

Reaction = tuple[bool, ...]
"""Whether the step is possible; if so, then for each outcome in question whether it can have it."""
IMPOSSIBLE: Reaction = (False,)
_LONGEST_VALUES = 240


def reaction(behaviour: Behaviour, state: State, outcomes: Sequence[State]) -> Reaction | None:
    """What the behaviour makes of the step; None if the evaluator can't tell."""
    possible = behaviour.is_possible(state)
    truths = [possible, *(behaviour.can_give(state, each) for each in outcomes if possible)]
    return None if None in truths else tuple(map(bool, truths))


@dataclass(frozen=True, eq=False)
class Question:
    """Whether one step of an event should be possible, or which outcome it should have."""

    text: str
    values: dict[str, str]
    """The variables and constants that bear on the step, as they are before it."""
    choices: tuple[str, ...]
    """`yes` and `no`, or the outcomes."""
    clauses: tuple[str, ...]
    """For each choice, what the likeliest repair that agrees with it says; empty if none does."""
    occasion: Occasion = field(repr=False)
    outcomes: tuple[State, ...] = field(repr=False)
    reactions: tuple[Reaction, ...] = field(repr=False)
    """What each choice stands for. One more choice after these stands for any other."""

    @property
    def machine(self) -> str:
        return self.occasion.machine.name

    @property
    def is_yes_or_no(self) -> bool:
        return not self.outcomes

    @property
    def event(self) -> str:
        return self.occasion.event.label

    @property
    def way(self) -> Trace | None:
        """The steps that lead there. None at the initialisation, or if no run was found."""
        return self.occasion.way

    @property
    def where(self) -> str:
        text = brief(self.values, _LONGEST_VALUES)
        return f" where {text}" if text else ""

    def choice_of(self, behaviour: Behaviour) -> int | None:
        """The index of the choice that is true of this behaviour; None if that can't be told."""
        found = reaction(behaviour, self.occasion.state, self.outcomes)
        if found is None:
            return None
        return self.reactions.index(found) if found in self.reactions else len(self.reactions)

    def choice_in(self, checked: CheckedProject) -> int | None:
        """As `choice_of`, for the event as this project has it."""
        machine = checked.machines.get(self.machine)
        if machine is None or not self.is_about(machine, self.event):
            return None
        return self.choice_of(Behaviour.of(machine.events[self.event]))

    def is_about(self, machine: CheckedMachine, label: str) -> bool:
        """Whether it is about this event, and the event still has the names that it had."""
        ours, event = self.occasion, machine.events.get(label)
        if event is None or (machine.name, label) != (self.machine, self.event):
            return False
        return (machine.types, event.parameters) == (ours.machine.types, ours.event.parameters)

    def claim(self, choice: int) -> str:
        """What a choice says of the step: `is not possible`."""
        if self.reactions[choice : choice + 1] == (IMPOSSIBLE,):
            return "is not possible"
        if self.is_yes_or_no:
            return "is possible"
        if choice < len(self.reactions):
            return f"gives {self.choices[choice]}"
        listed = (t for t, r in zip(self.choices, self.reactions, strict=False) if r != IMPOSSIBLE)
        return f"gives none of these: {'; '.join(listed)}"


@dataclass(frozen=True)
class Answer:
    question: Question
    choice: int | None
    """An index of the question's choices; None for "I don't know"."""

    def __post_init__(self) -> None:
        count = len(self.question.choices)
        if self.choice is not None and (
            type(self.choice) is not int or self.choice not in range(count)
        ):
            raise EventBError(
                f"an answer is a choice from 0 to {count - 1}, or None; not {self.choice!r}"
            )

    @property
    def forbids(self) -> bool:
        """Whether it says that the step should not be possible."""
        return self.choice is not None and IMPOSSIBLE in self.question.reactions[self.choice :][:1]

    def admits(self, behaviour: Behaviour) -> bool:
        return self.choice is None or self.question.choice_of(behaviour) in (self.choice, None)

    def is_contradicted_by(self, checked: CheckedProject) -> bool:
        return self.choice is not None and self.question.choice_in(checked) not in (
            self.choice,
            None,
        )

    def __str__(self) -> str:
        question = self.question
        claim = "may do anything" if self.choice is None else question.claim(self.choice)
        return f"{question.occasion.call} in {question.machine}{question.where} {claim}"


Ask = Callable[[Question], int | None]
"""Gives the index of a choice, or None for "I don't know". `EOFError` ends the questions."""


def contradicted(answers: Iterable[Answer], checked: CheckedProject) -> list[Answer]:
    """The answers that the project is known to disagree with."""
    return [answer for answer in answers if answer.is_contradicted_by(checked)]


def doubts_from(answers: Iterable[Answer], checked: CheckedProject) -> list[str]:
    return [f"It goes against your answer that {each}." for each in contradicted(answers, checked)]
