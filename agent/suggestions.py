"""The search's repairs as a numbered list, for the LLM or the user to choose from."""

from collections.abc import Sequence
from dataclasses import replace

from agent.strategies.options import RepairResult
from agent.trace import records
from eventb.repair import Outcome
from eventb.search import Suggestion
from prompts import render
from tools.wording import edit_text

ALTERNATIVES = 4


def suggestions_in(searched: RepairResult) -> list[Suggestion]:
    best = searched.assessment
    flaws = [] if best.outcome is Outcome.SOLVED else [f"its outcome is {best.outcome}"]
    flaws += [f"objection {objection}" for objection in records.objections(best)]
    verdict = "; ".join(filter(None, [searched.reason, *flaws, *searched.doubts]))
    first = [Suggestion(best, verdict)] if best.edits else []
    return [*first, *searched.alternatives]


def suggestions_text(suggestions: Sequence[Suggestion], *, on_top: bool) -> str:
    """`on_top` says that they build on the edits so far."""
    listed = [{"reason": s.reason, "edits": list(map(edit_text, s.edits))} for s in suggestions]
    return render("suggestions", suggestions=listed, on_top=on_top)


def rivals_text(searched: RepairResult) -> str:
    """What the LLM is told unasked of a search that is unsure; nothing of one that is sure."""
    if not searched.doubts:
        return ""
    listed = suggestions_text(suggestions_in(replace(searched, doubts=())), on_top=False)
    return render("rivals", doubts=searched.doubts, suggestions=listed)
