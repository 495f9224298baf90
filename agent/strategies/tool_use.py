"""The `agent` strategy: an LLM with the typed tools."""

import re
from collections.abc import Callable
from functools import partial

from agent.dialogue import Dialogue, DialogueFactory, Stop, Turn
from agent.strategies.options import LlmFailure, RepairOptions, RepairResult
from agent.trace import records
from agent.trace.events import Note
from agent.trace.writer import TraceWriter
from eventb.repair import Outcome, RepairTask
from prompts import render
from tools.briefing import Briefer, agent_briefing
from tools.proving import prover_report
from tools.tool import ToolContext
from tools.toolbox import Toolbox, ToolResult
from tools.workspace import Workspace

_RETRIES = 2
"""For replies in a row with no tool call: as many as the paper gives a wrong format."""


def repair_with_tools(
    task: RepairTask,
    options: RepairOptions,
    trace: TraceWriter,
    llm: DialogueFactory,
    suggest: Callable[[], str] | None = None,
    rivals: str = "",
) -> RepairResult:
    """`suggest` gives the search's repairs on request, and `rivals` are shown unasked."""
    runs = 1 + options.rechecks
    workspace = Workspace(
        task, runs=runs, on_run=lambda *run: trace.write(records.prover_run(*run))
    )
    untouched = workspace.checked
    if suggest is not None and task.project.machines:  # its tools reach the contexts from there
        workspace.machine = workspace.machine or task.machine or task.project.machines[-1].name
    if workspace.machine is None:
        trace.write(Note(text="what is wrong is in a context, which the LLM's tools can't edit"))
        return RepairResult(untouched.outcome, untouched)
    refusals: list[ToolResult] = []

    def record(result: ToolResult) -> None:
        trace.write(records.tool_call(result, workspace.edits))
        if not result.ok:
            refusals.append(result)

    instructions = render(
        "agent_system",
        runs=runs,
        constraints=options.constraints,
        suggestions=suggest is not None,
        chat=False,
    )
    toolbox = Toolbox(ToolContext(workspace, suggest=suggest), record)
    briefer = partial(
        agent_briefing,
        workspace,
        options.intent,
        remedies=suggest is not None,
        rivals=rivals,
        request=True,
    )
    turn = _converse(llm(instructions, toolbox), toolbox, briefer)
    if turn.stop not in (Stop.ANSWERED, Stop.DONE):
        trace.write(Note(text=f"the LLM was stopped: {turn.stop}"))
    if workspace.stale and workspace.edits and workspace.runs_left:
        workspace.run_prover()

    best, used = workspace.best, len(workspace.attempts)
    formulas = tuple(r.formula for r in refusals if r.formula is not None)
    if best is not None:
        return RepairResult(best.outcome, best, prover_runs=used, refused=formulas)
    failure = LlmFailure.WRONG_FORMAT if refusals else LlmFailure.NO_EDIT
    return RepairResult(
        Outcome.INVALID,
        untouched,
        prover_runs=used,
        failure=LlmFailure.ILL_FORMED if formulas else failure,
        refused=formulas,
    )


def _converse(dialogue: Dialogue, toolbox: Toolbox, briefer: Briefer) -> Turn:
    """The LLM's last turn. One that only talks while work is left is asked again."""
    workspace = toolbox.workspace

    def is_over() -> bool:
        return workspace.runs_left == 0 or workspace.checked.clean

    turn, retries = dialogue.send(None, briefer=briefer, until=is_over), 0
    while turn.stop is Stop.ANSWERED:
        # A call that was demanded is no sign of life unless it made an edit.
        is_working = turn.used_tools and (retries == 0 or bool(workspace.edits))
        machine, retries = workspace.machine, 0 if is_working else retries
        unchecked = workspace.stale and workspace.edits and not is_over()
        report = prover_report(toolbox.context) if unchecked else ""
        if is_over() or retries == _RETRIES:
            break
        names = "|".join(spec.name for spec in toolbox.specs())
        written = re.search(rf"""\b({names})\b["'`]?\s*[(,:{{\[>}}]""", turn.text)
        retry = render("agent_retry", written=written and written[1], report=report)
        moved = workspace.machine != machine
        # A small model that only talks, or writes its call as text, goes on so whatever it is told.
        must_call = bool(written) or not workspace.edits
        turn = dialogue.send(
            retry, briefer=briefer, rebrief=moved, until=is_over, must_call=must_call
        )
        retries += 1
    return turn
