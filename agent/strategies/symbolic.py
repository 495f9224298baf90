"""The solver-driven search, as a strategy."""

import time

from agent.strategies.options import RepairResult
from agent.trace.events import Note, Searched
from agent.trace.writer import TraceWriter
from eventb.repair import Assessment, RepairTask
from tools.wording import key_text


def search(
    task: RepairTask, budget: float | None, alternatives: int, trace: TraceWriter
) -> RepairResult:
    from eventb.search import search_repair

    started = time.monotonic()
    found = search_repair(task, budget=budget, alternatives=alternatives)
    seconds = time.monotonic() - started
    searched = Searched(
        outcome=found.best.outcome,
        closed=tuple(map(key_text, found.best.closed)),
        alternatives=tuple(tuple(other.edits) for other in found.alternatives),
        seconds=seconds,
        edits=tuple(found.best.edits),
    )
    trace.write(searched)
    for note in found.notes:
        trace.write(Note(text=note))
    return RepairResult(
        found.best.outcome,
        found.best,
        search_seconds=seconds,
        reason=found.reason,
        doubts=tuple(found.doubts),
        causes=tuple(found.causes),
        alternatives=tuple(found.alternatives),
    )


def task_left_by(task: RepairTask, assessment: Assessment) -> RepairTask:
    """What is left to repair, on the model with these edits."""
    if not assessment.edits:
        return task
    # Named POs would narrow the errors down to those of their components.
    named = () if assessment.remaining_errors else assessment.remaining
    return RepairTask(
        task.checker,
        assessment.project,
        machine=task.machine,
        pos=[key_text(result.key) for result in named],
        unknown=task.unknown,
        ignore=task.ignore,
        known_errors=task.known_errors,
        confinement=task.confinement,
    )
