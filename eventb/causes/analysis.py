"""Finds the causes one after another, each on the model without those before it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from eventb.causes.blame import blamed
from eventb.causes.cause import Cause, Remedy
from eventb.causes.finders import FINDERS
from eventb.causes.situation import Situation
from eventb.model import EditError
from eventb.repair import Assessment, RepairTask
from eventb.repair.budget import Budget
from eventb.static import new_errors

SECONDS = 20.0
"""The outer bound on an analysis that is no part of a search."""
_MOST_CAUSES = 100


@dataclass
class Analysis:
    """It is filled in as it goes, so that an interrupted analysis has a result too."""

    task: RepairTask
    mended: Assessment
    """The model with the likeliest remedy of each cause in `found`."""
    found: list[Cause] = field(default_factory=list)
    """The causes that have a remedy, in the order in which those apply."""

    def find(self, budget: Budget) -> None:
        while len(self.found) < _MOST_CAUSES and not budget.spent:
            situation = Situation(self.task, self.mended, budget)
            step = next(self._steps(situation), None)
            if step is None:
                return
            self.found.append(step[0])
            for remedy in (each for each in step[0].remedies if each.is_reading):
                self.task.take_as_written(remedy.edits)
            self.mended = step[1]

    def _steps(self, situation: Situation) -> Iterator[tuple[Cause, Assessment]]:
        taken = {cause.remedies[0].edits for cause in self.found}
        for finder in FINDERS if situation.errors or situation.failing else ():
            for found in finder(situation):
                remedies = situation.agreeing(found.remedies, lambda each: each.edits)
                cause = replace(found, remedies=tuple(remedies))
                if cause.remedies[0].edits in taken:
                    continue
                after = situation.after(cause.remedies[0].edits)
                errors = new_errors(after.remaining_errors, situation.errors)
                still_open = {each.key for each in after.remaining}
                pos = tuple(each.key for each in situation.failing if each.key not in still_open)
                yield replace(cause, errors=tuple(errors), pos=pos), after

    def causes(self, budget: Budget | None = None) -> list[Cause]:
        """Those with a remedy, then one for whatever still fails after the remedies."""
        rest = Situation(self.task, self.mended, budget or Budget(SECONDS))
        return [*self.found, *blamed(rest)]

    def allowed(self) -> tuple[Assessment, dict[Cause, Remedy]]:
        """The model with the likeliest remedies that the task allows, and those remedies."""
        now, chosen = self.task.judge((), objections=False), {}
        for cause in self.found:
            for remedy in cause.remedies:
                with suppress(EditError):  # It is forbidden, or builds on one that is.
                    now = self.task.judge([*now.edits, *remedy.edits], objections=False)
                    chosen[cause] = remedy
                    break
        return now, chosen


def analyse(task: RepairTask, start: Assessment | None = None) -> Analysis:
    """The analysis of the task, or of what is left of it at `start`."""
    analysis, clock = Analysis(task, start or task.judge((), objections=False)), Budget(SECONDS)
    clock.enforce(lambda: analysis.find(clock))
    return analysis


def causes_of(task: RepairTask, start: Assessment | None = None) -> list[Cause]:
    """The causes of the task's targets, or of those that are left at `start`."""
    return analyse(task, start).causes()
