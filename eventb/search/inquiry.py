"""The search, with questions to the user between its rounds."""

from __future__ import annotations

from dataclasses import replace

from eventb.questions import Answer, Ask, doubts_from
from eventb.repair import RepairTask
from eventb.search.driver import SearchResult, search_repair


def inquire(
    task: RepairTask,
    ask: Ask,
    most: int,
    *,
    budget: float | None = None,
    alternatives: int = 0,
) -> SearchResult:
    """The best repair under the answers to at most `most` questions.

    Each round is a search of its own with the whole budget, so the user's time costs none of it.
    """
    found = search_repair(task, budget=budget, alternatives=alternatives, asking=most > 0)
    for left in reversed(range(most)):
        if found.question is None:
            break
        try:
            answer = Answer(found.question, ask(found.question))
        except EOFError:
            break
        task = task.answered(answer)
        again = search_repair(task, budget=budget, alternatives=alternatives, asking=left > 0)
        if again.best.rank[:-1] < found.best.rank[:-1]:  # More edits are no worse.
            flaws = [*found.flaws, *doubts_from([answer], found.best.diagnosis.checked)]
            notes = [*found.notes, "no repair as good was found under your last answer"]
            return replace(found, flaws=flaws, notes=notes, answers=task.answers, question=None)
        found = again
    return found
