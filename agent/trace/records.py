"""Trace events for what the prover, the search and the tools give."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from agent.trace.events import Loaded, ProverRun, ToolCall
from eventb.model import Edit
from eventb.repair import Assessment, RepairTask
from tools.wording import key_text, problem_text

if TYPE_CHECKING:
    from tools.toolbox import ToolResult


def loaded(task: RepairTask) -> Loaded:
    results = task.before.results
    return Loaded(
        machine=task.machine,
        pos=tuple(task.pos),
        unknown=task.unknown,
        ignore=tuple(sorted(task.ignore)),
        only=task.confinement.only,
        keep=task.confinement.keep,
        errors=tuple(map(problem_text, task.target_errors)),
        targets=tuple(key_text(result.key) for result in task.target_pos),
        proved_by_rodin=tuple(key for key, r in results.items() if r.verdict.by == "rodin"),
        model=task.project,
    )


def prover_run(assessment: Assessment, seconds: float) -> ProverRun:
    return ProverRun(
        outcome=assessment.outcome,
        closed=tuple(map(key_text, assessment.closed)),
        opened=tuple(map(key_text, assessment.opened)),
        remaining=tuple(key_text(result.obligation.key) for result in assessment.remaining),
        errors=tuple(map(problem_text, assessment.remaining_errors)),
        objections=objections(assessment),
        seconds=seconds,
        edits=tuple(assessment.edits),
    )


def objections(assessment: Assessment) -> tuple[str, ...]:
    return tuple(f"{objection.kind}: {objection.message}" for objection in assessment.objections)


def tool_call(
    result: ToolResult, edits: tuple[Edit, ...], by: Literal["llm", "user"] = "llm"
) -> ToolCall:
    decision = result.decision
    return ToolCall(
        by=by,
        name=result.name,
        arguments=result.arguments,
        result=result.text,
        ok=result.ok,
        seconds=result.seconds,
        rejected=decision.reason if decision and not decision.accepted else None,
        changed_to=decision.text if decision else None,
        edits=edits,
    )
