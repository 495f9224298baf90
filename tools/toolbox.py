"""The one way in to the tools, for the agent, the chat, the MCP server and a replay."""

import json
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from pydantic import ValidationError

from eventb.model import EditError, Machine
from tools.editing import AddAction, AddGuard, AddInvariant, RemoveClause
from tools.elements import AddElement, RemoveElement, ReplaceClause
from tools.guessing import TryInvariants
from tools.proving import ListPos, RunProver, SuggestRepairs
from tools.spelling import choices
from tools.tool import Decision, Proposal, Tool, ToolContext, ToolError
from tools.workspace import Workspace

TOOLS: tuple[type[Tool], ...] = (
    ListPos,
    AddGuard,
    AddAction,
    AddInvariant,
    RemoveClause,
    RunProver,
)
TOOLS_WITH_SEARCH: tuple[type[Tool], ...] = (
    *TOOLS,
    SuggestRepairs,
    TryInvariants,
    ReplaceClause,
    AddElement,
    RemoveElement,
)


class Skip(StrEnum):
    """Why a `run_prover` among the calls of one reply would be wasted."""

    REFUSAL = "Skipped, at no cost, since an edit before it was refused. Correct that first."
    TOO_EARLY = "Skipped, at no cost: your edits come after it. Call it once they are made."


# OpenAI refuses a strict schema with more than 1,000 enum values in all, and three tools have one.
_MOST_EVENTS_IN_ENUM = 250


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    schema: dict[str, Any]
    edits: bool


@dataclass(frozen=True)
class ToolResult:
    name: str
    arguments: str
    text: str
    ok: bool
    seconds: float
    decision: Decision | None = None
    formula: str | None = None
    """The formula, if that is what the call was refused for."""


def tool_specs(tools: Iterable[type[Tool]], machines: Iterable[Machine]) -> list[ToolSpec]:
    events = list(dict.fromkeys(event.label for machine in machines for event in machine.events))
    if len(events) > _MOST_EVENTS_IN_ENUM:
        events = []
    return [ToolSpec(t.name, t.description(), t.strict_schema(events), t.edits) for t in tools]


class Toolbox:
    def __init__(
        self, context: ToolContext, on_result: Callable[[ToolResult], None] | None = None
    ) -> None:
        self.context = context
        self._on_result = on_result
        offered = TOOLS_WITH_SEARCH if context.is_guided else TOOLS
        self._tools = {tool.name: tool for tool in offered}

    @property
    def workspace(self) -> Workspace:
        return self.context.workspace

    def specs(self) -> list[ToolSpec]:
        """The tools, with schemas for the machine at hand."""
        return tool_specs(self._tools.values(), [self.workspace.source()])

    def edits(self, name: str) -> bool:
        return name in self._tools and self._tools[name].edits

    def call(self, name: str, arguments: str, *, skip: Skip | None = None) -> ToolResult:
        """`arguments` is the caller's JSON, unchecked. A bad call is answered, not raised."""
        started = time.monotonic()
        decisions: list[Decision] = []
        review = self.context.review

        def remembered(proposal: Proposal) -> Decision:
            assert review is not None
            decisions.append(review(proposal))
            return decisions[-1]

        context = replace(self.context, review=remembered if review else None)
        formula = None
        try:
            if skip and name == RunProver.name:
                text, ok = skip.value, False
            else:
                text, ok = self._parse(name, arguments).run(context), True
        except ToolError as error:
            text, ok, formula = f"{error}\nNothing was changed.", False, error.formula
        except EditError as error:
            text, ok = f"{error}\nNothing was changed.", False
        seconds = time.monotonic() - started
        decision = decisions[0] if decisions else None
        result = ToolResult(name, arguments, text, ok, seconds, decision, formula)
        if self._on_result is not None:
            self._on_result(result)
        return result

    def _parse(self, name: str, arguments: str) -> Tool:
        tool = self._tools.get(name)
        if tool is None:
            raise ToolError(f"There is no tool {name}. {choices(name, self._tools)}")
        expected = f"{name} takes {', '.join(tool.model_fields) or 'no arguments'}."
        try:
            values = json.loads(arguments) if arguments.strip() else {}
        except (ValueError, RecursionError) as error:
            raise ToolError(f"The arguments are not valid JSON: {error}. {expected}") from None
        try:
            return tool.model_validate({} if values is None else values)
        except ValidationError as error:
            causes = "; ".join(
                f"{'.'.join(map(str, fault['loc'])) or 'arguments'}: {fault['msg']}"
                for fault in error.errors()
            )
            raise ToolError(f"Wrong arguments ({causes}). {expected}") from None
