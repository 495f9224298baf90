"""What the tools act on: the edits so far, the machine at hand, undo and the prover budget."""

import time
from collections.abc import Callable, Sequence

from eventb.causes import Cause, causes_of
from eventb.model import Edit, EditError, Machine, Problem, Project, apply_edits, net_edits
from eventb.objections import ObjectionKind
from eventb.repair import Assessment, RepairTask
from eventb.repair.verification import unverified
from eventb.static import CheckedMachine, check_project


class Workspace:
    """Edits live here, in memory. Nothing in this package writes a file."""

    def __init__(
        self,
        task: RepairTask,
        *,
        runs: int | None = None,
        on_run: Callable[[Assessment, float], None] | None = None,
    ) -> None:
        self.task = task
        self.edits: tuple[Edit, ...] = ()
        self.project: Project = task.project
        self.runs_left = runs
        """None for no limit."""
        self.attempts: list[Assessment] = []
        """What each counted prover run found."""
        self.checked: Assessment = task.judge(())
        """The latest verdicts. They are behind while `stale`."""
        self.machine: str | None = self.checked.next_machine
        self._checked_edits: tuple[Edit, ...] = ()
        self._earlier: list[tuple[Edit, ...]] = []
        self._on_run = on_run
        self._causes: dict[Assessment, list[Cause]] = {}
        self._unverified: dict[Assessment, tuple[Problem, ...]] = {}

    @property
    def stale(self) -> bool:
        return self.edits != self._checked_edits

    @property
    def best(self) -> Assessment | None:
        """The best attempt that made an edit; of equals, the later."""
        attempts = [attempt for attempt in reversed(self.attempts) if attempt.edits]
        return max(attempts, key=lambda attempt: attempt.rank, default=None)

    @property
    def causes(self) -> list[Cause]:
        """Why the errors and POs of the latest verdicts are there."""
        now = self.checked
        if now not in self._causes:
            fails = now.remaining or now.remaining_errors
            self._causes[now] = causes_of(self.task, now) if fails else []
        return self._causes[now]

    @property
    def unverified(self) -> tuple[Problem, ...]:
        """The warnings that leave the model unverified, as of the latest verdicts."""
        now, task = self.checked, self.task
        if now not in self._unverified:
            self._unverified[now] = unverified(now.diagnosis, task.machine, task.checker.prover)
        return self._unverified[now]

    def source(self) -> Machine:
        assert self.machine is not None
        return self.project.machine(self.machine)

    def typed(self) -> CheckedMachine:
        assert self.machine is not None
        return check_project(self.project, self.checked.diagnosis.checked).machines[self.machine]

    def with_edits(self, *more: Edit) -> tuple[Edit, ...]:
        """The edits so far and these. Removing a clause that we added cancels the two."""
        return net_edits((*self.edits, *more))

    def set_edits(self, edits: Sequence[Edit]) -> None:
        """Raises `EditError` if they don't fit, or the task forbids them."""
        if refusal := self.task.refusal(edits):
            raise EditError(refusal)
        project = apply_edits(self.task.project, edits)
        self._earlier.append(self.edits)
        self.edits, self.project = tuple(edits), project

    def undo(self) -> bool:
        if not self._earlier:
            return False
        self.edits = self._earlier.pop()
        self.project = apply_edits(self.task.project, self.edits)
        return True

    def check(self) -> Assessment:
        """Bring the verdicts up to date, outside the budget."""
        if self.stale:
            self.checked = self.task.judge(self.edits)
            self._checked_edits = self.edits
        return self.checked

    def run_prover(self) -> Assessment:
        """A check that counts, unless it can tell nothing new.

        Once this machine is mended, the next with work left is at hand.
        """
        assert self.runs_left != 0, "the caller looks at the budget first"
        started = time.monotonic()
        assessment = self.check()
        if self.edits != (self.attempts[-1].edits if self.attempts else ()):
            self.attempts.append(assessment)
            if self.runs_left is not None:
                self.runs_left -= 1
        # A broken refinement is mended further down; any other objection is mended here.
        objected = any(o.kind != ObjectionKind.BROKEN_REFINEMENT for o in assessment.objections)
        if not self._has_work() and not objected:
            self.machine = assessment.next_machine or self.machine
        if self._on_run is not None:
            self._on_run(assessment, time.monotonic() - started)
        return assessment

    def _has_work(self) -> bool:
        return any(e.component == self.machine for e in self.checked.remaining_errors) or any(
            result.obligation.component == self.machine for result in self.checked.remaining
        )
