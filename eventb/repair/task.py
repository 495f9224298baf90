"""A faulty project with its targets, and the one function that takes edits to an outcome."""

from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from eventb.model import Edit, EditError, Problem, Project, apply_edits, clauses_of, find_machine
from eventb.objections import Objection, ObjectionKind
from eventb.pog import Kind
from eventb.repair.assessment import Assessment, Outcome
from eventb.repair.confinement import Confinement
from eventb.repair.diagnosis import Checker, Diagnosis, Key, Result
from eventb.static import new_errors

if TYPE_CHECKING:  # It explores machines: slow to import, and of no use to `check`.
    from eventb.questions import Answer


class RepairTask:
    """The targets are the static errors, the missing variants and the refuted POs.

    `unknown` adds the undecided POs, `pos` names the POs instead, and `machine` confines edits and
    judgement to one machine. POs in `ignore` and `known_errors` count for nothing. `components`
    confines the judgement alone, and `before` is their diagnosis if it is at hand. `confinement`
    says what else may not be edited.
    """

    def __init__(
        self,
        checker: Checker,
        project: Project,
        *,
        machine: str | None = None,
        pos: Sequence[str] = (),
        unknown: bool = False,
        ignore: Collection[Key] = (),
        known_errors: Sequence[Problem] = (),
        components: Sequence[str] | None = None,
        before: Diagnosis | None = None,
        confinement: Confinement | None = None,
    ) -> None:
        self.checker = checker
        self.project = project
        self.machine = machine
        self.confinement = confinement or Confinement()
        self.answers: tuple[Answer, ...] = ()
        """What the user has said of single steps. A repair should agree with it."""
        self.pos = tuple(pos)
        self.unknown = unknown
        self.ignore = frozenset(ignore)
        self.known_errors = tuple(known_errors)
        self._scope = components if machine is None else [find_machine(project, machine).name]
        self.before = before or checker.diagnose(project, self._scope)
        chosen = self.before.named(pos, machine)
        self.target_pos: tuple[Result, ...] = tuple(
            result
            for result in self.before.open
            if result.key not in self.ignore
            and (result.key in chosen if pos else unknown or result.verdict.refuted)
        )
        self.target_errors: tuple[Problem, ...] = tuple(
            error
            for error in new_errors(known_errors, self.before.faults)
            if not pos or any(error.component == component for component, _ in chosen)
        )
        # Each attempt at an undecided PO costs the whole timeout.
        undecided = {result.key for result in self.before.open if not result.verdict.refuted}
        self._given_up = undecided - {result.key for result in self.target_pos}
        self._judged: dict[tuple[tuple[Edit, ...], bool], Assessment] = {}
        self._as_written: set[frozenset[object]] = set()

    def answered(self, *answers: "Answer") -> "RepairTask":
        """The same task with more answers. It shares what has been judged."""
        task = copy(self)
        task.answers += answers
        return task

    def judge(self, edits: Sequence[Edit], *, objections: bool = True) -> Assessment:
        """The outcome of these edits to the faulty project. Objections can be left for later."""
        if refusal := self.refusal(edits):
            raise EditError(refusal)
        return self.trial(edits, objections=objections)

    def refusal(self, edits: Sequence[Edit]) -> str:
        """Why the task forbids these edits; empty if it doesn't."""
        for edit in edits:
            if self.machine not in (None, edit.machine):
                return f"only {self.machine} may be edited, not {edit.machine}"
        return self.confinement.refusal(self.project, self.before.errors, edits)

    def trial(self, edits: Sequence[Edit], *, objections: bool = True) -> Assessment:
        """As `judge`, also for edits that the task forbids: they may still show a cause."""
        key = tuple(edits), objections
        if key not in self._judged:
            if objections:
                self._judged[key] = self._with_objections(self.trial(edits, objections=False))
            else:
                self._judged[key] = self._best_placed(self._assess(key[0]))
        return self._judged[key]

    def take_as_written(self, edits: Sequence[Edit]) -> None:
        """From now on, objections are judged against the model with these mended slips.

        A machine that lacks its ill-formed clauses is nothing that its author meant. An axiom is
        judged even so, since a contradiction would prove every PO.
        """
        new = frozenset[object](edit.gist for edit in edits)
        if new not in self._as_written and all(edit.kind != "axiom" for edit in edits):
            self._as_written.add(new)
            for key in [key for key in self._judged if key[1]]:
                del self._judged[key]

    def _assess(self, edits: tuple[Edit, ...]) -> Assessment:
        after = self.before
        if edits:
            edited = apply_edits(self.project, edits)
            after = self.checker.diagnose(edited, self._scope, after, self._given_up)
        brought_in = new_errors(self.before.faults, after.faults)
        mended = new_errors(after.faults, self.target_errors)
        left = [error for error in self.target_errors if error not in mended]
        targets = {result.key for result in self.target_pos}
        # An error hides the POs of its clause or event. Those that it hid are targets too.
        hiding = {(error.component, error.event) for error in mended}
        remaining, opened = [], []
        for result in after.open:
            component, event = result.obligation.component, result.obligation.event
            revealed = result.key not in self.before.all_results and not hiding.isdisjoint(
                [(component, event), (component, None)]
            )
            if result.key in self.ignore:
                continue
            if result.key in targets or revealed:
                remaining.append(result)
            elif _is_newly_open(result, self.before):
                remaining.append(result)
                opened.append(result.key)
        still_open = {result.key for result in remaining}
        closed = [result.key for result in self.target_pos if result.key not in still_open]
        if not targets and not self.target_errors and not edits:
            outcome = Outcome.UNNEEDED
        elif brought_in:
            outcome = Outcome.ERROR
        elif not remaining and not left:
            outcome = Outcome.SOLVED if targets or self.target_errors else Outcome.UNNEEDED
        elif len(opened) < len(closed) + len(mended):
            outcome = Outcome.PARTIAL
        else:
            outcome = Outcome.INDIFFERENT
        return Assessment(
            outcome,
            edits,
            after,
            tuple(closed),
            tuple(opened),
            tuple(brought_in),
            (*left, *brought_in),
            tuple(remaining),
        )

    def _best_placed(self, best: Assessment) -> Assessment:
        """Move each new clause before the first one whose WD or THM PO it then closes."""
        for index, edit in enumerate(best.edits):
            if not edit.adds_fact:
                continue
            failing = {
                po.label
                for po in (result.obligation for result in best.remaining)
                if po.kind in (Kind.WD, Kind.THM)
                and (po.component, po.event) == (edit.machine, edit.event)
            }
            if not failing or (edit.theorem and edit.before is None and edit.label in failing):
                continue  # No other place gives a last theorem more to follow from.
            clauses = clauses_of(best.project.component(edit.machine), edit.event, edit.kind)
            places: list[str | None] = [c.label for c in clauses if c.label != edit.label]
            if edit.label in failing:  # it may itself need a clause that now follows it
                places = [None, *reversed(places)][:_MOST_PLACES]
            else:
                places = [label for label in places if label in failing][:_MOST_PLACES]
            for place in places:
                if place != edit.before:
                    moved = list(best.edits)
                    moved[index] = replace(edit, before=place)
                    best = max(best, self._assess(tuple(moved)), key=lambda each: each.rank)
        return best

    def _with_objections(self, assessment: Assessment) -> Assessment:
        if not assessment.edits or assessment.outcome is Outcome.ERROR:
            return assessment
        # The judges explore the machine: slow to import, and of no use to `check`.
        from eventb.objections.judging import find_objections

        before, judged = self._apart_from_slips(assessment.edits)
        objections, notes = find_objections(
            before.checked,
            assessment.diagnosis.checked,
            judged,
            self.checker.prover,
            machines=self._scope,
            proved=before.proved,
        )
        objections += tuple(self._broken_refinements(assessment))
        return replace(assessment, objections=objections, notes=(*assessment.notes, *notes))

    def _apart_from_slips(self, edits: Sequence[Edit]) -> tuple[Diagnosis, Sequence[Edit]]:
        """The model as its author wrote it, and the edits that go beyond that."""
        given = {edit.gist for edit in edits}
        slips = {gist for each in self._as_written if each <= given for gist in each}
        try:
            mended = self.trial([e for e in edits if e.gist in slips], objections=False)
        except EditError:  # One of them builds on another kind of edit.
            return self.before, edits
        return mended.diagnosis, [edit for edit in edits if edit.gist not in slips]

    @cached_property
    def _refinements(self) -> list[str]:
        return [m.name for m in self.project.refinements(self.machine)] if self.machine else []

    @cached_property
    def _refinements_before(self) -> Diagnosis:
        return self.checker.diagnose(self.project, self._refinements, self.before)

    def _broken_refinements(self, assessment: Assessment) -> list[Objection]:
        if not self._refinements:
            return []
        before = self._refinements_before
        after = self.checker.diagnose(assessment.project, self._refinements, before)
        harm = [
            f"{p.component}/{p.element} has an error"
            for p in new_errors(before.errors, after.errors)
        ]
        harm += [f"{'/'.join(r.key)} is open" for r in after.open if _is_newly_open(r, before)]
        if not harm:
            return []
        more = f", and {len(harm) - 3} more" if len(harm) > 3 else ""
        message = f"the repair breaks a refinement of {self.machine}: {', '.join(harm[:3])}{more}"
        return [Objection(ObjectionKind.BROKEN_REFINEMENT, message)]


_MOST_PLACES = 4


def _is_newly_open(result: Result, before: Diagnosis) -> bool:
    """Also true of an undecided PO that the edits made refutable."""
    old = before.results.get(result.key)
    return old is None or old.verdict.proved or (result.verdict.refuted and not old.verdict.refuted)
