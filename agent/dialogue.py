"""What a strategy needs of an LLM. The real loop gives it, and so does a recorded trace."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from tools.briefing import Briefer
    from tools.toolbox import Toolbox


class Stop(StrEnum):
    """Why the LLM's turn ended."""

    ANSWERED = "answered"
    DONE = "done"
    """The caller had what it wanted."""
    TURNS = "turn limit"
    TOKENS = "token limit"
    CUT_OFF = "reply cut off"
    REFUSED = "refused"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class Turn:
    text: str
    stop: Stop
    used_tools: bool = False


@dataclass
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    charged: int = 0
    """Tokens towards the bound: as reported, or estimated where the endpoint reports none."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Dialogue(Protocol):
    def send(
        self,
        text: str | None,
        *,
        briefer: Briefer,
        rebrief: bool = False,
        until: Callable[[], bool] | None = None,
        must_call: bool = False,
    ) -> Turn:
        """Let the LLM reply and use its tools, until it answers or `until` holds.

        With `must_call`, the endpoint is asked to allow only a tool call as the next reply.
        """


class DialogueFactory(Protocol):
    def __call__(self, instructions: str, toolbox: Toolbox | None) -> Dialogue: ...
