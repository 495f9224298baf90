"""The solver-driven search, as a strategy."""

import time

from agent.strategies.options import RepairResult
from agent.trace.events import Note, Searched
from agent.trace.writer import TraceWriter
from eventb.repair import RepairTask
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
        alternatives=tuple(found.alternatives),
    )
