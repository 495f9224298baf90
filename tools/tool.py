"""What a tool is, apart from any protocol: described arguments, and something to do with them."""

from __future__ import annotations

import inspect
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from eventb.errors import EventBError
from eventb.model import Edit
from tools.workspace import Workspace


class ToolError(EventBError):
    """A call that changed nothing. The message tells the caller how to correct it."""

    def __init__(self, message: str, formula: str | None = None) -> None:
        super().__init__(message)
        self.formula = formula


@dataclass(frozen=True)
class Decision:
    """What the user says to an edit."""

    accepted: bool
    reason: str = ""
    text: str | None = None
    """The formula that they want in its place."""


@dataclass(frozen=True)
class Proposal:
    """The edits of one call, such as the two of a replacement."""

    edits: tuple[Edit, ...]
    reworded: Callable[[str], tuple[Edit, ...]] | None = None
    """The same with another formula. It raises `ToolError` if that is faulty."""


Reviewer = Callable[[Proposal], Decision]


@dataclass(frozen=True)
class ToolContext:
    workspace: Workspace
    review: Reviewer | None = None
    """Asked before each edit. None accepts all."""
    suggest: Callable[[], str] | None = None
    """The search's verified repairs, where the caller may have them."""

    @property
    def is_guided(self) -> bool:
        """Whether the caller is shown the remedies of causes, and has the tools to make them."""
        return self.suggest is not None


class Tool(BaseModel):
    """A subclass is a tool: its docstring is the description, and its fields are the arguments."""

    model_config = ConfigDict(extra="forbid", strict=True)

    name: ClassVar[str]
    edits: ClassVar[bool] = False

    @abstractmethod
    def run(self, context: ToolContext) -> str:
        """The answer. Its first line must do as a summary."""

    @classmethod
    def description(cls) -> str:
        return " ".join(inspect.cleandoc(cls.__doc__ or "").split())

    @classmethod
    def strict_schema(cls, events: list[str]) -> dict[str, Any]:
        """Every argument is required, no other is allowed, and `event` is one of `events`."""
        properties = cls.model_json_schema()["properties"]
        for schema in properties.values():
            schema.pop("title", None)
            schema.pop("default", None)
        if "event" in properties and events:
            event = properties["event"]
            event.get("anyOf", [event])[0]["enum"] = events
        return {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }
