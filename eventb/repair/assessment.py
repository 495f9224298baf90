"""What a set of edits achieves."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from eventb.model import Edit, Problem, Project
from eventb.objections import Objection
from eventb.repair.diagnosis import Diagnosis, Key, Result


class Outcome(StrEnum):
    UNNEEDED = "unneeded"
    INVALID = "invalid"
    ERROR = "error"
    SOLVED = "solved"
    PARTIAL = "partial"
    INDIFFERENT = "indifferent"


def is_clean(outcome: Outcome, objections: Sequence[Objection]) -> bool:
    """Whether a repair is solved with no objection."""
    return outcome is Outcome.SOLVED and not objections


_WORST_FIRST = (
    Outcome.ERROR,
    Outcome.INVALID,
    Outcome.INDIFFERENT,
    Outcome.PARTIAL,
    Outcome.SOLVED,
    Outcome.UNNEEDED,
)


@dataclass(frozen=True, eq=False)
class Assessment:
    outcome: Outcome
    edits: tuple[Edit, ...]
    """As proposed, except that a new clause may have moved before one that needs it."""
    diagnosis: Diagnosis
    closed: tuple[Key, ...] = ()
    opened: tuple[Key, ...] = ()
    new_errors: tuple[Problem, ...] = ()
    remaining_errors: tuple[Problem, ...] = ()
    """The target errors that are left, and the new ones."""
    remaining: tuple[Result, ...] = ()
    """The target POs that are still open, and the newly open ones."""
    objections: tuple[Objection, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def project(self) -> Project:
        return self.diagnosis.checked.project

    @property
    def clean(self) -> bool:
        return is_clean(self.outcome, self.objections)

    @property
    def rank(self) -> tuple[int, ...]:
        """Higher is better. A repair with an objection never outranks a usable one without."""
        return (
            self.outcome not in (Outcome.ERROR, Outcome.INVALID),
            not self.objections,
            _WORST_FIRST.index(self.outcome),
            -len(self.remaining) - len(self.remaining_errors),
            -len(self.edits),
        )

    @property
    def failing_machines(self) -> list[str]:
        """Those with work left, the most abstract first."""
        failing = {result.obligation.component for result in self.remaining}
        failing.update(problem.component for problem in self.remaining_errors)
        return [machine.name for machine in self.project.machines if machine.name in failing]

    @property
    def next_machine(self) -> str | None:
        return next(iter(self.failing_machines), None)
