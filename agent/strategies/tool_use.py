"""The `agent` strategy: an LLM with the typed tools."""

from collections.abc import Callable
from functools import partial

from agent.dialogue import DialogueFactory, Stop
from agent.strategies.options import LlmFailure, RepairOptions, RepairResult
from agent.trace import records
from agent.trace.events import Note
from agent.trace.writer import TraceWriter
from eventb.repair import Outcome, RepairTask
from prompts import render
from tools.briefing import agent_briefing
from tools.tool import ToolContext
from tools.toolbox import Toolbox, ToolResult
from tools.workspace import Workspace


def repair_with_tools(
    task: RepairTask,
    options: RepairOptions,
    trace: TraceWriter,
    llm: DialogueFactory,
    suggest: Callable[[], str] | None = None,
) -> RepairResult:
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
    dialogue = llm(instructions, Toolbox(ToolContext(workspace, suggest=suggest), record))
    turn = dialogue.send(
        None,
        briefer=partial(agent_briefing, workspace, options.intent, remedies=suggest is not None),
        until=lambda: workspace.runs_left == 0 or workspace.checked.clean,
    )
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
