"""What a finder of causes is given: the model, with the causes found so far taken away."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from eventb.model import Edit, Problem, Project
from eventb.prover import Prover
from eventb.questions import contradicted
from eventb.repair import Assessment, RepairTask, Result
from eventb.repair.budget import Budget
from eventb.static import CheckedProject, try_edits

_T = TypeVar("_T")


@dataclass(frozen=True)
class Situation:
    task: RepairTask
    now: Assessment
    budget: Budget

    @property
    def checked(self) -> CheckedProject:
        return self.now.diagnosis.checked

    @property
    def project(self) -> Project:
        return self.now.project

    @property
    def prover(self) -> Prover:
        return self.task.checker.prover

    @property
    def errors(self) -> tuple[Problem, ...]:
        """The static problems that are still to be accounted for."""
        return self.now.remaining_errors

    @property
    def failing(self) -> tuple[Result, ...]:
        """The open POs that are still to be accounted for."""
        return self.now.remaining

    def agreeing(self, options: Sequence[_T], edits: Callable[[_T], Sequence[Edit]]) -> list[_T]:
        """The options whose edits go against the fewest of the user's answers."""
        if not self.task.answers or len(options) < 2:
            return list(options)
        projects = (try_edits(self.checked, edits(option))[0] for option in options)
        counts = [len(contradicted(self.task.answers, each)) for each in projects]
        return [each for each, count in zip(options, counts, strict=True) if count == min(counts)]

    def after(self, edits: Sequence[Edit], *, objections: bool = False) -> Assessment:
        """The outcome of these edits to `project`, whether or not the task allows them."""
        return self.task.trial([*self.now.edits, *edits], objections=objections)

    def draws_objection(self, edits: Sequence[Edit]) -> bool:
        """Objections that the earlier remedies draw by themselves don't count."""
        found = self.after(edits, objections=True).objections
        return bool(found and set(found) - set(self.after((), objections=True).objections))
