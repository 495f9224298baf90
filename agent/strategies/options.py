"""What goes into a repair, and what comes out."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from agent.errors import SettingsError
from agent.settings import SETTINGS, LlmSettings, load_settings

if TYPE_CHECKING:
    from eventb.causes import Cause
    from eventb.questions import Answer
    from eventb.repair import Assessment, Outcome
    from eventb.search import Suggestion

STRATEGIES = ("auto", "symbolic", "agent", "hybrid", "paper")
CONSTRAINTS = ("C1", "C2", "C3")


@dataclass(frozen=True)
class RepairOptions:
    """An LLM setting left at None comes from the environment, a settings file or its default."""

    strategy: str = "auto"
    model: str | None = None
    base_url: str | None = None
    intent: str | None = None
    rechecks: int = 2
    trace: Path | None = None
    """None for a new file in the user's data folder."""
    budget: float | None = None
    """Seconds for the search."""
    alternatives: int = 0
    constraints: tuple[str, ...] = CONSTRAINTS
    by_kind: bool = False
    """For `paper`: ask for guards, actions and invariants in turn, and keep the best."""
    api: str | None = None
    reasoning_effort: str | None = None
    max_turns: int | None = None
    max_tokens: int | None = None
    reply_tokens: int | None = None
    context_tokens: int | None = None
    llm_timeout: float | None = None
    project_path: Path | None = None
    """Where the project is: for its settings file, and for the trace."""
    questions: int | None = None
    """The most that the search may ask. None is 5 for a person, and 0 in an evaluation."""

    def __post_init__(self) -> None:
        if self.strategy not in STRATEGIES:
            raise SettingsError(f"--strategy must be one of {', '.join(STRATEGIES)}")
        if self.rechecks < 0:
            raise SettingsError("--rechecks must be 0 or more")
        if (self.questions or 0) < 0:
            raise SettingsError("--questions must be 0 or more")
        if self.questions and self.strategy in ("agent", "paper"):
            raise SettingsError(f"--questions needs the search, which {self.strategy} doesn't use")
        if any(name not in CONSTRAINTS for name in self.constraints):
            raise SettingsError("--constraints takes C1, C2 and C3, with commas between, or none")
        if self.by_kind and self.strategy != "paper":
            raise SettingsError("--by-kind is an option of --strategy paper")

    def llm(self) -> LlmSettings:
        if self.strategy == "symbolic":
            return LlmSettings()
        flags = {name: getattr(self, name) for name in SETTINGS}
        return load_settings(flags, self.project_path, llm_wanted=self.strategy != "auto")

    def chosen_strategy(self, llm: LlmSettings) -> str:
        """What will run. Raises `SettingsError` if that needs an LLM and none can be called."""
        strategy = self.strategy
        if strategy == "auto":
            strategy = "hybrid" if llm.model else "symbolic"
        if strategy != "symbolic":
            llm.require()
        return str(strategy)


def parse_constraints(text: str) -> tuple[str, ...]:
    """`C1,C3`, or `none`."""
    return tuple(sorted(set(re.findall(r"[^\s,+]+", text.upper())) - {"NONE"}))


class LlmFailure(StrEnum):
    """Why the outcome is `invalid` or `error`."""

    WRONG_FORMAT = "wrong-format"
    UNSUPPORTED_OPERATION = "unsupported-operation"
    NO_EDIT = "no-edit"
    ILL_FORMED = "ill-formed"
    """A syntax, type or scope error; for the agent, every edit was refused for one."""
    NO_SUCH_CLAUSE = "no-such-clause"


@dataclass(frozen=True)
class RepairResult:
    outcome: Outcome
    """Use this one: a reply that made no edit has no assessment of its own."""
    assessment: Assessment
    strategy: str = ""
    prover_runs: int = 0
    llm_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    search_seconds: float = 0.0
    trace: Path | None = None
    alternatives: tuple[Suggestion, ...] = ()
    reason: str = ""
    """Why the search chose this repair, if it did."""
    doubts: tuple[str, ...] = ()
    """Why it may not be what the author meant."""
    causes: tuple[Cause, ...] = ()
    answers: tuple[Answer, ...] = ()
    notes: tuple[str, ...] = ()
    failure: LlmFailure | None = None
    refused: tuple[str, ...] = ()
    """The formulas or entries of the LLM's that could not be applied."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def clean(self) -> bool:
        """Solved, with no objection."""
        return self.outcome == self.assessment.outcome and self.assessment.clean

    @property
    def sure(self) -> bool:
        """Clean and beyond doubt, so that it may be written unasked."""
        return self.clean and not self.doubts
