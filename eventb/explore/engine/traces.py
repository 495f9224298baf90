"""Sequences of steps from the initialisation, and their text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from eventb.evaluator import State
from eventb.explore.engine.instances import Instance

_LONGEST_SUMMARY = 8
_LONGEST_VALUES = 120
_MOST_NAMED = 6
_ENDS_SHOWN = 15


@dataclass(frozen=True, slots=True)
class Step:
    event: str
    parameters: State
    state: State
    """The variables after the step."""

    def text(self, instance: Instance, previous: Step | None = None) -> StepText:
        before = previous.state if previous else {}
        moved = {n: v for n, v in self.state.items() if n not in before or before[n] is not v}
        old = instance.texts({name: before[name] for name in moved if name in before})
        changes = {name: new for name, new in instance.texts(moved).items() if old.get(name) != new}
        return StepText(self.event, instance.texts(self.parameters), changes)


class StepText(NamedTuple):
    event: str
    parameters: dict[str, str]
    changes: dict[str, str]
    """The new value of each variable that changed."""

    @property
    def call(self) -> str:
        return f"{self.event}({equations(self.parameters)})" if self.parameters else self.event


@dataclass(frozen=True, slots=True)
class Trace:
    instance: Instance
    steps: tuple[Step, ...]
    """The first is the initialisation."""
    used: Collection[str]
    """The sets and constants that the machine mentions."""

    @property
    def setting(self) -> dict[str, str]:
        return self.instance.setting(self.used)

    def texts(self) -> list[StepText]:
        pairs = zip(self.steps, (None, *self.steps), strict=False)
        return [step.text(self.instance, previous) for step, previous in pairs]

    def abridged(self) -> list[tuple[str, StepText]]:
        """The numbered steps. The middle of a long trace is one row, which counts its events."""
        rows = [(str(number), text) for number, text in enumerate(self.texts())]
        middle = Counter(step.event for step in self.steps[_ENDS_SHOWN:-_ENDS_SHOWN])
        if middle.total() > _ENDS_SHOWN // 2:
            events = ", ".join(f"{event} ×{times}" for event, times in middle.items())
            rows[_ENDS_SHOWN:-_ENDS_SHOWN] = [("…", StepText(events, {}, {}))]
        return rows

    def summary(self, longest: int = _LONGEST_SUMMARY) -> str:
        """One line: `INITIALISATION, enter ×2 (with cap = 2)`."""
        setting = brief(self.setting)
        return ", ".join(self.calls(longest)) + (f" (with {setting})" if setting else "")

    def calls(self, longest: int = _LONGEST_SUMMARY) -> list[str]:
        """The steps. Repeated ones are counted, and so is the middle of a long trace."""
        runs: list[tuple[str, int]] = []
        for text in self.texts():
            repeats = runs.pop()[1] if runs and runs[-1][0] == text.call else 0
            runs.append((text.call, repeats + 1))
        calls = [call if count == 1 else f"{call} ×{count}" for call, count in runs]
        if len(runs) > longest:
            head, tail = longest // 2 - 1, longest // 2
            calls[head:-tail] = [f"… {sum(count for _, count in runs[head:-tail])} steps …"]
        return calls


def equations(values: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def brief(values: Mapping[str, str], longest: int = _LONGEST_VALUES) -> str:
    """As many of the equations as fit."""
    shown = {}
    for name, value in values.items():
        if len(name) + len(value) + 5 <= longest:
            shown[name] = value
            longest -= len(name) + len(value) + 5
    return equations(shown) + (", …" if shown and len(shown) < len(values) else "")


def listed(names: list[str], word: str = "and") -> str:
    if len(names) > _MOST_NAMED:
        return f"{', '.join(names[:_MOST_NAMED])} {word} {len(names) - _MOST_NAMED} more"
    return f"{', '.join(names[:-1])} {word} {names[-1]}" if len(names) > 1 else names[0]
