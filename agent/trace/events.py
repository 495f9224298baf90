"""The lines of a trace. Each is one of these, with `at`: the seconds since the start."""

from dataclasses import dataclass, field
from typing import Any, Literal

from eventb.model import Edit, Project

FORMAT = 1
UNCHECKED = "unchecked"
"""Stands for the outcome of a session whose last edits were never proved."""


@dataclass(frozen=True, kw_only=True)
class Started:
    """The first line."""

    event: Literal["started"] = "started"
    format: int = FORMAT
    created: str
    command: str
    """`repair`, `chat` or `mcp`."""
    project: str
    path: str | None = None
    strategy: str
    settings: dict[str, Any] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Loaded:
    """The model that later edits apply to. A conversation has one more after each save."""

    event: Literal["loaded"] = "loaded"
    machine: str | None = None
    """The only one that may be edited."""
    at_hand: str | None = None
    """The one that a session starts on."""
    pos: tuple[str, ...] = ()
    unknown: bool = False
    ignore: tuple[tuple[str, str], ...] = ()
    only: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    proved_by_rodin: tuple[tuple[str, str], ...] = ()
    model: Project


@dataclass(frozen=True, kw_only=True)
class Prompt:
    event: Literal["prompt"] = "prompt"
    role: Literal["system", "briefing", "user"]
    text: str


@dataclass(frozen=True, kw_only=True)
class Reply:
    event: Literal["reply"] = "reply"
    text: str
    calls: tuple[str, ...] = ()
    """The names of the tools that it calls."""
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0


@dataclass(frozen=True, kw_only=True)
class ToolCall:
    event: Literal["tool_call"] = "tool_call"
    by: Literal["llm", "user"] = "llm"
    name: str
    arguments: str
    """As they were sent, which may not be JSON."""
    result: str
    ok: bool
    seconds: float = 0.0
    rejected: str | None = None
    """If the user rejected the edit: their reason, which may be empty."""
    changed_to: str | None = None
    edits: tuple[Edit, ...] = ()
    """All the edits in place after the call."""


@dataclass(frozen=True, kw_only=True)
class ProverRun:
    event: Literal["prover_run"] = "prover_run"
    outcome: str
    closed: tuple[str, ...] = ()
    opened: tuple[str, ...] = ()
    remaining: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    objections: tuple[str, ...] = ()
    seconds: float = 0.0
    edits: tuple[Edit, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Searched:
    """The solver-driven search. Its work is not counted in the prover runs."""

    event: Literal["search"] = "search"
    outcome: str
    closed: tuple[str, ...] = ()
    alternatives: tuple[tuple[Edit, ...], ...] = ()
    seconds: float = 0.0
    edits: tuple[Edit, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Asked:
    """A question of the search's, with its answer."""

    event: Literal["asked"] = "asked"
    question: str
    choices: tuple[str, ...] = ()
    choice: int | None = None
    """Counted from 0. None for "I don't know"."""


@dataclass(frozen=True, kw_only=True)
class Changed:
    """The user changed the workspace other than by a tool, as by an undo."""

    event: Literal["changed"] = "changed"
    cause: str
    machine: str | None = None
    edits: tuple[Edit, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Saved:
    """The user had the edits written into the project."""

    event: Literal["saved"] = "saved"
    files: tuple[str, ...]
    outcome: str
    edits: tuple[Edit, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Stopped:
    """The LLM's turn is over."""

    event: Literal["stopped"] = "stopped"
    reason: str


@dataclass(frozen=True, kw_only=True)
class Note:
    event: Literal["note"] = "note"
    text: str


@dataclass(frozen=True, kw_only=True)
class Failed:
    """The work could not be done. This is no outcome."""

    event: Literal["failed"] = "failed"
    message: str


@dataclass(frozen=True, kw_only=True)
class Finished:
    event: Literal["finished"] = "finished"
    outcome: str
    objections: tuple[str, ...] = ()
    prover_runs: int = 0
    llm_calls: int = 0
    tokens: int = 0
    edits: tuple[Edit, ...] = ()


TraceEvent = (
    Started
    | Loaded
    | Prompt
    | Reply
    | ToolCall
    | ProverRun
    | Searched
    | Asked
    | Changed
    | Saved
    | Stopped
    | Note
    | Failed
    | Finished
)
