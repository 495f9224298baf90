"""The `agent` and `hybrid` strategies: an LLM with the typed tools."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from agent.dialogue import DialogueFactory, Stop
from agent.strategies.options import Failure, RepairOptions, RepairResult
from agent.strategies.symbolic import search
from agent.trace import records
from agent.trace.events import Note
from agent.trace.writer import TraceWriter
from eventb.repair import Outcome, RepairTask
from prompts import render
from tools.briefing import agent_briefing
from tools.tool import ToolContext
from tools.toolbox import Toolbox, ToolResult
from tools.wording import edit_text
from tools.workspace import Workspace

_SUGGESTIONS = 4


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
    if workspace.machine is None:
        trace.write(Note(text="what is wrong is in a context, which a repair never edits"))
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
        briefer=partial(agent_briefing, workspace, options.intent),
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
    failure = Failure.WRONG_FORMAT if refusals else Failure.NO_EDIT
    return RepairResult(
        Outcome.INVALID,
        untouched,
        prover_runs=used,
        failure=Failure.ILL_FORMED if formulas else failure,
        refused=formulas,
    )


def repair_with_search(
    task: RepairTask, options: RepairOptions, trace: TraceWriter, llm: DialogueFactory
) -> RepairResult:
    searched = search(task, options.budget, max(options.alternatives, _SUGGESTIONS), trace)
    own = repair_with_tools(task, options, trace, llm, partial(_suggestions, searched))
    # Among clean repairs the LLM's choice stands: it has read the names and the intent.
    beaten = own.outcome is Outcome.INVALID or own.assessment.rank < searched.assessment.rank
    if beaten and not own.clean:
        verdict = "; ".join([own.outcome, *records.objections(own.assessment)])
        trace.write(Note(text=f"the result is the search's, since the LLM's was: {verdict}"))
        own = replace(own, outcome=searched.outcome, assessment=searched.assessment, failure=None)
    others = [s for s in searched.alternatives if tuple(s.edits) != tuple(own.assessment.edits)]
    return replace(
        own,
        search_seconds=searched.search_seconds,
        alternatives=tuple(others[: options.alternatives]),
    )


def _suggestions(searched: RepairResult) -> str:
    best = searched.assessment
    verdict = "; ".join([f"The solver's first choice: {best.outcome}", *records.objections(best)])
    found = [(verdict, best.edits)] if best.edits else []
    found += [(other.reason, other.edits) for other in searched.alternatives]
    return render(
        "suggestions",
        suggestions=[{"reason": r, "edits": list(map(edit_text, edits))} for r, edits in found],
    )
