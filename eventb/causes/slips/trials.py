"""What rival edits do to the static errors, and to the few POs at stake."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from eventb.causes.situation import Situation
from eventb.model import Edit, Problem, apply_edits
from eventb.pog import Obligation, obligations
from eventb.prover import Verdict
from eventb.static import CheckedProject, check_project, errors_of, try_edits


@dataclass(frozen=True, eq=False)
class EditTrial:
    """The POs at stake are those of the event, or with none those of the component."""

    situation: Situation
    edits: Sequence[Edit]
    component: str
    event: str | None = None

    @cached_property
    def checked(self) -> CheckedProject:
        project = apply_edits(self.situation.project, self.edits).up_to(self.component)
        return check_project(project, self.situation.checked)

    @cached_property
    def errors(self) -> list[Problem]:
        return [
            error
            for error in errors_of(self.checked)
            if error.component == self.component and self.event in (None, error.event)
        ]

    @cached_property
    def all_errors(self) -> int:
        """How many the whole project has. A wrong type may show only in other components."""
        return len(errors_of(try_edits(self.situation.checked, self.edits)[0]))

    @cached_property
    def open(self) -> list[tuple[Obligation, Verdict]]:
        """Those that no quick attempt proves."""
        ignored = self.situation.task.ignore
        pos = [
            p for p in obligations(self.checked, self.component, self.event) if p.key not in ignored
        ]
        verdicts = self.situation.prover.prove_all([po.sequent for po in pos], quick=True)
        return [(po, each) for po, each in zip(pos, verdicts, strict=True) if not each.proved]

    @property
    def refuted(self) -> list[Obligation]:
        return [po for po, verdict in self.open if verdict.refuted]

    @property
    def faults(self) -> tuple[int, int, int]:
        """Fewer is better."""
        return len(self.errors), len(self.refuted), len(self.open)

    @property
    def holds(self) -> bool:
        """Whether nothing at stake is known to be wrong."""
        return not self.errors and not self.refuted

    @property
    def draws_objection(self) -> bool:
        return self.situation.draws_objection(self.edits)
