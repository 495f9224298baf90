"""Fixes of single faults, and the plans that put them together for one machine."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from eventb.causes.situation import Situation
from eventb.evaluator import EvaluationError
from eventb.model import Edit, net_edits
from eventb.objections import ObjectionKind
from eventb.repair import Assessment, RepairTask
from eventb.repair.budget import Budget
from eventb.search import tuning
from eventb.search.faults import Faults
from eventb.search.ranking.candidates import Candidate


@dataclass(frozen=True)
class Fix:
    """Edits that are proved to close the POs of one event, or of the whole machine."""

    edits: tuple[Edit, ...]
    cost: float
    reason: str
    candidate: Candidate | None = None
    """The ranked guards or actions that the edits put in, if they are one candidate."""


@dataclass(frozen=True)
class Plan:
    edits: tuple[Edit, ...]
    """All of them, those to earlier machines too."""
    cost: float
    reason: str
    fixes: tuple[Fix, ...]


class Fixes:
    """The first fixes of a search, each found when it is first asked for, and then kept."""

    def __init__(self, search: Iterator[Fix]) -> None:
        self._search = search
        self._found: list[Fix] = []

    def __iter__(self) -> Iterator[Fix]:
        for index in range(tuning.FIXES_JUDGED):
            if index == len(self._found):
                # Values too large to list end one search, not the repair.
                with suppress(EvaluationError):
                    self._found += islice(self._search, 1)
            if index >= len(self._found):
                return
            yield self._found[index]


class Planner:
    """Makes plans of one machine's fixes, and asks the task's judge about them."""

    def __init__(self, task: RepairTask, faults: Faults) -> None:
        self._task = task
        self._faults = faults
        self._name = faults.site.machine_name
        self.objected: list[Plan] = []
        """The plans that were passed over for an objection."""

    def plan(self, fixes: Sequence[Fix], reason: str | None = None) -> Plan:
        edits = net_edits(
            [*self._faults.base.edits, *(edit for fix in fixes for edit in fix.edits)]
        )
        cost = sum(max(fix.cost, 0.0) + tuning.PER_EVENT for fix in fixes)
        reasons = [f"{fix.edits[-1].event}: {fix.reason}" for fix in fixes]
        reason = reason or (fixes[0].reason if len(fixes) == 1 else ". ".join(reasons))
        return Plan(edits, cost, reason, tuple(fixes))

    def draws_objection(self, plan: Plan) -> bool:
        """Whether it draws one that another choice in this machine could avoid."""
        kinds = {objection.kind for objection in self._task.judge(plan.edits).objections}
        if kinds - {ObjectionKind.BROKEN_REFINEMENT} and plan not in self.objected:
            self.objected.append(plan)
        return plan in self.objected

    def closes_all(self, plan: Plan) -> bool:
        return all(result.key[0] != self._name for result in self._proved(plan).remaining)

    def work_left(self, plan: Plan) -> int:
        """How many POs and errors of this machine the plan leaves."""
        after = self._proved(plan)
        places = [
            *(r.key[0] for r in after.remaining),
            *(e.component for e in after.remaining_errors),
        ]
        return places.count(self._name)

    def situation(self, plan: Plan, budget: Budget) -> Situation:
        return Situation(self._task, self._proved(plan), budget)

    def cost_below(self, fix: Fix) -> float:
        """The extra cost of a fix that opens POs in a refinement."""
        opens = bool(self._faults.site.whole.project.refinements(self._name)) and any(
            key[0] != self._name and key not in self._faults.base.opened
            for key in self._proved(self.plan([fix])).opened
        )
        return tuning.OPENS_REFINEMENT * opens

    def _proved(self, plan: Plan) -> Assessment:
        return self._task.judge(plan.edits, objections=False)
