"""A repair from start to finish: choose the strategy, run it, and keep its trace."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from agent.dialogue import Dialogue, DialogueFactory, Usage
from agent.settings import LlmSettings
from agent.strategies.options import RepairOptions, RepairResult
from agent.strategies.symbolic import search
from agent.trace import records
from agent.trace.events import Failed, Finished, Note, TraceEvent
from agent.trace.writer import TraceWriter
from eventb.causes import analyse, doubts_about
from eventb.repair import Outcome, RepairTask, minimise

if TYPE_CHECKING:
    from eventb.prover import Prover
    from eventb.questions import Ask
    from tools.toolbox import Toolbox

RECORDED_OPTIONS = ("intent", "rechecks", "budget", "alternatives", "constraints", "by_kind")


def run_repair(
    task: RepairTask,
    options: RepairOptions,
    on_event: Callable[[TraceEvent], None] | None = None,
    ask: Ask | None = None,
) -> RepairResult:
    """Raises `EndpointError` if the LLM can't be reached: that is no outcome."""
    llm = options.llm()
    strategy = options.chosen_strategy(llm)
    notes = list(llm.warnings)

    def watch(event: TraceEvent) -> None:
        if isinstance(event, Note):
            notes.append(event.text)
        if on_event is not None:
            on_event(event)

    trace, usage = TraceWriter(llm.secrets, watch).open(options.trace), Usage()
    try:
        used = None if strategy == "symbolic" else llm
        settings = recorded_settings(task.checker.prover, options, used)
        trace.start("repair", task.project.name, options.project_path, strategy, settings)
        trace.write(records.loaded(task))
        result = apply_strategy(strategy, task, options, trace, _Llm(llm, trace, usage), ask)
        finished = Finished(
            outcome=result.outcome,
            objections=records.objections(result.assessment),
            prover_runs=result.prover_runs,
            llm_calls=usage.calls,
            tokens=usage.tokens,
            edits=tuple(result.assessment.edits),
        )
        trace.write(finished)
    except (Exception, KeyboardInterrupt) as error:
        stopped = isinstance(error, KeyboardInterrupt)
        trace.write(Failed(message="interrupted" if stopped else str(error) or repr(error)))
        raise
    finally:
        trace.close()
    return replace(
        result,
        strategy=strategy,
        llm_calls=usage.calls,
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        trace=trace.path,
        notes=tuple(
            dict.fromkeys([*notes, *task.checker.prover.notes, *filter(None, [trace.problem])])
        ),
    )


def apply_strategy(
    strategy: str,
    task: RepairTask,
    options: RepairOptions,
    trace: TraceWriter,
    llm: DialogueFactory,
    ask: Ask | None = None,
) -> RepairResult:
    """A replay comes here too, with the recorded replies in the LLM's place."""
    if not task.target_errors and not task.target_pos:
        return RepairResult(Outcome.UNNEEDED, task.judge(()))
    if options.intent and strategy in ("symbolic", "paper"):
        trace.write(Note(text=f"the {strategy} strategy doesn't read --intent"))
    if strategy == "symbolic":
        return search(task, options.budget, options.alternatives, trace, ask, options.questions)
    if strategy == "paper":
        from agent.strategies.paper import repair_by_replies

        result = repair_by_replies(task, options, trace, llm)
    else:
        from agent.strategies.hybrid import repair_with_search
        from agent.strategies.tool_use import repair_with_tools

        if strategy == "hybrid":
            result = repair_with_search(task, options, trace, llm, ask)
        else:
            result = repair_with_tools(task, options, trace, llm)
        task = task.answered(*result.answers)
        # An intent may ask for more than the POs need.
        result = result if options.intent else _minimised(task, result, trace)
    analysis = analyse(task)
    # A result that is the search's comes with its doubts.
    doubts = result.doubts or tuple(doubts_about(task, result.assessment, analysis))
    return replace(result, doubts=doubts, causes=tuple(analysis.causes()))


def _minimised(task: RepairTask, result: RepairResult, trace: TraceWriter) -> RepairResult:
    assessment, dropped = minimise(task, result.assessment)
    for part in dropped:
        trace.write(Note(text=f"dropped, as not needed: {part}"))
    return replace(result, assessment=assessment)


@dataclass(frozen=True)
class _Llm:
    settings: LlmSettings
    trace: TraceWriter
    usage: Usage

    def __call__(self, instructions: str, toolbox: Toolbox | None) -> Dialogue:
        from agent.loop import Conversation

        return Conversation(self.settings, self.trace, self.usage, instructions, toolbox)


def recorded_settings(
    prover: Prover, options: RepairOptions, llm: LlmSettings | None
) -> dict[str, Any]:
    settings = {name: getattr(options, name) for name in RECORDED_OPTIONS}
    settings["timeout"] = prover.settings.timeout
    return settings | (llm.public() if llm else {})
