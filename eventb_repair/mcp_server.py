"""The typed tools over the Model Context Protocol, on standard input and output."""

import asyncio
import json
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from agent.session import Session
from eventb.errors import EventBError
from eventb.formats import waiting_for_writes
from eventb.repair import Outcome
from eventb_repair.render.diff import diff_lines
from prompts import render
from tools.briefing import Detail, agent_briefing
from tools.spelling import choices
from tools.toolbox import TOOLS_WITH_SEARCH, ToolSpec, tool_specs

_LONGEST_VIEW = 60_000
_ONLY_ADD = ("add_guard", "add_action", "add_invariant", "add_element")
_NO_ARGUMENTS = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}


class SessionTools:
    """The agent's tools, and those that a client needs in place of a briefing and commands."""

    def __init__(self, session: Session, force: bool) -> None:
        self._session = session
        self._force = force
        self._own: dict[str, Callable[[dict[str, Any]], str]] = {
            "show_machine": self._show_machine,
            "diff": self._diff,
            "undo": self._undo,
            "save": self._save,
        }

    def specs(self) -> list[ToolSpec]:
        """They suit every machine, since many clients list the tools only once."""
        machines = self._session.files.project.machines
        names = [machine.name for machine in machines]
        machine = {
            "anyOf": [{"type": "string", "enum": names}, {"type": "null"}],
            "description": "The machine to edit from now on; null keeps the present one.",
        }
        choice = _NO_ARGUMENTS | {"properties": {"machine": machine}, "required": ["machine"]}
        show = "Show a machine, its abstractions, contexts and faults. The edit tools act on it."
        save = "Write the edits into the user's files. Call it only when the user asks to save."
        return [
            ToolSpec("show_machine", show, choice, edits=False),
            *tool_specs(TOOLS_WITH_SEARCH, machines),
            ToolSpec("diff", "Show the unsaved edits as a diff.", _NO_ARGUMENTS, edits=False),
            ToolSpec("undo", "Take back the last unsaved edit.", _NO_ARGUMENTS, edits=True),
            ToolSpec("save", save, _NO_ARGUMENTS, edits=True),
        ]

    def call(self, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        """The answer, and whether the call went well."""
        notes: list[str] = []
        try:
            if changed := self._session.files.changed_on_disk():
                notes += [f"Read again, as changed on disk: {', '.join(p.name for p in changed)}."]
                notes += [f"This edit was dropped: {edit}" for edit in self._session.reload()]
                if name == "save":
                    raise EventBError("Nothing was saved. Show the user the diff, then save again.")
            notes += [f"Tell the user: {p.message}" for p in self._session.files.unread]
            if name in self._own:
                self._refuse_unknown(name, arguments)
                text, ok = self._own[name](arguments), True
            else:
                result = self._session.toolbox("llm").call(name, json.dumps(arguments))
                text, ok = result.text, result.ok
        except EventBError as error:
            text, ok = str(error), False
        return "\n".join([*notes, text]), ok

    def _refuse_unknown(self, name: str, arguments: dict[str, Any]) -> None:
        known = next(spec for spec in self.specs() if spec.name == name).schema["properties"]
        if unknown := [each for each in arguments if each not in known]:
            takes = ", ".join(known) or "no arguments"
            raise EventBError(f"Wrong arguments ({', '.join(unknown)}). {name} takes {takes}.")

    def _show_machine(self, arguments: dict[str, Any]) -> str:
        if arguments.get("machine") is not None:
            self._session.choose_machine(str(arguments["machine"]))
        for detail in Detail:
            text = agent_briefing(self._session.workspace, None, detail, remedies=True).text
            if len(text) <= _LONGEST_VIEW:
                break
        return text

    def _diff(self, _: dict[str, Any]) -> str:
        workspace = self._session.workspace
        rows = diff_lines(workspace.task.project, workspace.project)
        return "\n".join(row.plain for row in rows) or "There are no unsaved edits."

    def _undo(self, _: dict[str, Any]) -> str:
        if not self._session.undo():
            raise EventBError("There is no unsaved edit to undo.")
        return f"Undone. Unsaved edits left: {len(self._session.workspace.edits)}."

    def _save(self, _: dict[str, Any]) -> str:
        now = self._session.workspace.check()
        if not now.edits:
            return "There are no unsaved edits."
        sound = now.outcome in (Outcome.SOLVED, Outcome.PARTIAL) and not now.opened
        if not self._force and (now.objections or not sound):
            objections = "".join(f" Objection ({o.kind}): {o.message}" for o in now.objections)
            raise EventBError(
                "Nothing was saved: the edits must close something, open nothing and draw no "
                f"objection, unless the user starts this server with --force. The outcome is "
                f"{now.outcome}, with {len(now.opened)} opened.{objections}"
            )
        if not self._force and (doubts := self._session.doubts()):
            raise EventBError(
                f"Nothing was saved, since the edits are unsure. {' '.join(doubts)} Show the user "
                "the diff. They can make the edits themselves, or start this server with --force."
            )
        warnings = [f"Tell the user: {warning}" for warning in self._session.save_warnings()]
        written = ", ".join(map(str, self._session.save()))
        return "\n".join([f"Saved ({now.outcome}): {written}", *warnings])


def serve(session: Session, *, force: bool = False) -> None:
    """Until the client closes standard input. Calls are taken one at a time, in order."""
    tools, turn = SessionTools(session, force), asyncio.Lock()

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(spec) for spec in tools.specs()])

    async def call_tool(_: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        names = [spec.name for spec in tools.specs()]
        if request.name not in names:
            message = f"There is no tool {request.name}. {choices(request.name, names)}"
            raise MCPError(types.INVALID_PARAMS, message)

        async def in_turn() -> tuple[str, bool]:
            async with turn:
                return await asyncio.to_thread(tools.call, request.name, request.arguments or {})

        # A call that the client cancels runs on in its thread, so it must keep its turn.
        text, ok = await asyncio.shield(in_turn())
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=not ok)

    async def run() -> None:
        server: Server[Any] = Server(
            "eventb-repair",
            version=version("eventb-repair"),
            instructions=render(
                "agent_system", runs=None, constraints=("C2", "C3"), suggestions=True, chat=False
            ),
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    with waiting_for_writes():
        asyncio.run(run())


def _described(spec: ToolSpec) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=not spec.edits,
        destructive_hint=spec.edits and spec.name not in _ONLY_ADD,
        open_world_hint=False,
    )
    return types.Tool(
        name=spec.name, description=spec.description, input_schema=spec.schema, annotations=hints
    )
