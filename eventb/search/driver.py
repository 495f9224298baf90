"""The search over a whole project, machine by machine, most abstract first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from eventb.repair import Assessment, Edit, Outcome, RepairTask
from eventb.search.budget import Budget
from eventb.search.machines import MachineSearch, Plan
from eventb.search.obstacles import obstacles

DEFAULT_BUDGET = 45.0
_MOST_WEAKENINGS = 2
_DOUBTFUL = 12.0
_WORTH_A_WARNING = 15.0


@dataclass(frozen=True)
class Suggestion:
    edits: tuple[Edit, ...]
    reason: str


@dataclass(frozen=True)
class SearchResult:
    best: Assessment
    reason: str
    """Why the best was chosen; empty if it has no edit."""
    alternatives: list[Suggestion]
    notes: list[str]


def search_repair(
    task: RepairTask, *, budget: float | None = None, alternatives: int = 0
) -> SearchResult:
    """`budget` is in seconds. When it is spent, the best repair so far is returned."""
    clock = Budget(DEFAULT_BUDGET if budget is None else budget)
    best = task.judge(())
    current, reasons = best, []
    searches: list[tuple[MachineSearch, Plan]] = []
    while (name := _next_machine(current, [search.name for search, _ in searches])) is not None:
        if clock.spent:
            break
        waiting = {result.obligation.component for result in current.remaining}
        search = MachineSearch(task, current, name, clock.share(max(1, len(waiting))))
        plan = search.best()
        searches.append((search, plan))
        current = task.judge(plan.edits)
        reasons.append(plan.reason)
        if _is_better(current, best):
            best = current
    notes = [] if best.outcome is Outcome.UNNEEDED else list(obstacles(best))
    if notes and (clock.spent or clock.ran_short):
        notes.append("the search ran out of time; a larger --budget may find more")
    rewrites = any(edit.op == "remove" for edit in best.edits)
    if rewrites and any(plan.cost >= _WORTH_A_WARNING for _, plan in searches):
        notes.append("no likely repair was found; this one rewrites a clause, so read it well")
    found = [Suggestion(p.edits, p.reason) for search, _ in searches for p in search.undecided()]
    found += _alternatives(task, searches, best, alternatives)
    del found[max(alternatives, _MOST_WEAKENINGS) :]
    reason = next(filter(None, reasons), "") if best.edits else ""
    return SearchResult(best, reason, found, notes)


def _next_machine(assessment: Assessment, done: list[str]) -> str | None:
    return next((name for name in assessment.failing_machines if name not in done), None)


def _is_better(new: Assessment, old: Assessment) -> bool:
    """With --machine, a repair that its refinements must follow is still worth showing."""
    only_downstream = {objection.kind for objection in new.objections} == {"broken-refinement"}
    return new.rank > old.rank or (only_downstream and new.outcome is Outcome.SOLVED)


def _alternatives(
    task: RepairTask, searches: list[tuple[MachineSearch, Plan]], best: Assessment, wanted: int
) -> list[Suggestion]:
    """The next best, and those that only the user can approve.

    Where the repair fails or is far-fetched, a weaker invariant is offered unasked.
    """
    if best.clean and not wanted and all(plan.cost < _DOUBTFUL for _, plan in searches):
        return []
    weaker = (plan for search, _ in searches for plan in search.weakened())
    most = min(wanted - 1, _MOST_WEAKENINGS) if best.clean and wanted else max(1, wanted)
    weakened = [Suggestion(plan.edits, plan.reason) for plan in islice(weaker, most)]
    sound = list(islice(_sound_plans(task, searches, best), max(0, wanted - len(weakened))))
    objected = [
        Suggestion(plan.edits, f"{plan.reason}; but {task.judge(plan.edits).objections[0].message}")
        for search, _ in searches
        for plan in search.objected
    ]
    return (
        sound + weakened
        if best.clean
        else (weakened + sound + objected)[: max(wanted, len(weakened))]
    )


def _sound_plans(
    task: RepairTask, searches: list[tuple[MachineSearch, Plan]], best: Assessment
) -> Iterator[Suggestion]:
    """As good as the best by the prover's measure. Each keeps the edits to later machines."""
    shown = {_gist(best.edits)}
    for index, (search, chosen) in enumerate(searches):
        below = {other.name for other, _ in searches[index + 1 :]}
        later = tuple(edit for edit in best.edits if edit.machine in below)
        for plan in search.others(chosen):
            for edits in dict.fromkeys([plan.edits, plan.edits + later]):
                judged = task.judge(edits, objections=False)
                left = len(judged.remaining) + len(judged.remaining_errors)
                if left > len(best.remaining) + len(best.remaining_errors) or judged.new_errors:
                    continue
                if _gist(edits) not in shown and not task.judge(edits).objections:
                    yield Suggestion(judged.edits, plan.reason)
                shown.add(_gist(edits))
                break


def _gist(edits: tuple[Edit, ...]) -> frozenset[tuple[str | None, ...]]:
    return frozenset((edit.op, edit.machine, edit.event, edit.text) for edit in edits)
