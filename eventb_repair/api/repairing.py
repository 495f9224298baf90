"""`repair`: run a strategy, then write its edits if the caller asks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from agent.strategies import RepairOptions, RepairResult, run_repair
from agent.trace.events import TraceEvent
from eventb.errors import EventBError
from eventb.formats import ProjectFiles
from eventb.model import Edit, Problem, Project, blocks_verification
from eventb.objections import Objection
from eventb.prover import ProverSettings
from eventb.questions import Answer, Ask
from eventb.repair import Confinement, Key, Outcome, Progress, RepairTask, Result, is_clean
from eventb.repair.verification import unverified
from eventb_repair.api.documents import (
    AlternativeJson,
    ObjectionJson,
    ProofJson,
    RepairJson,
    cause_json,
    edit_json,
    obligation_json,
    problem_json,
)
from eventb_repair.api.loading import Folders, ProjectSource, as_names, load, open_checker
from eventb_repair.api.recursion import deep_recursion

if TYPE_CHECKING:
    from eventb.causes import Cause
    from eventb.search import Suggestion


@dataclass(frozen=True)
class RepairReport:
    files: ProjectFiles
    result: RepairResult
    machine: str | None
    """The one that the repair was confined to."""
    targets: tuple[Result, ...]
    target_errors: tuple[Problem, ...]
    stale_by_repair: tuple[tuple[Key, ...], ...]
    """For the best repair and each alternative, the manual Rodin proofs that it makes stale."""
    unverified: tuple[Problem, ...] = ()
    """The warnings for which `check` would still fail, such as a contradiction."""
    picked: int | None = None
    """The number of the repair, if the user chose it."""

    @property
    def stale_proofs(self) -> tuple[Key, ...]:
        """The manual Rodin proofs that the edits make stale."""
        return self.stale_by_repair[(self.picked or 1) - 1]

    @property
    def causes(self) -> tuple["Cause", ...]:
        """Why the targets are there."""
        return self.result.causes

    @property
    def doubts(self) -> tuple[str, ...]:
        """Why the repair may not be what the author meant."""
        flaws = ["It draws an objection."] if self.objections else []
        if self.outcome not in (Outcome.SOLVED, Outcome.UNNEEDED):
            flaws.append("It leaves errors or POs open.")
        return (*self.result.doubts, *flaws)

    @property
    def answers(self) -> tuple[Answer, ...]:
        """Each `.question` that was put, with the `.choice` that was made."""
        return self.result.answers

    @property
    def confidence(self) -> Literal["sure", "unsure"]:
        return "unsure" if self.doubts else "sure"

    @property
    def alternatives(self) -> tuple["Suggestion", ...]:
        """Repairs 2, 3 and so on, each with `.edits` and a `.reason`."""
        return self.result.alternatives

    def pick(self, number: int) -> "RepairReport":
        """The report of this repair, which `write` takes as approved. 1 is the best."""
        count = 1 + len(self.alternatives)
        if self.picked is not None and number != self.picked:
            raise EventBError(f"repair {self.picked} has been picked already")
        if not 1 <= number <= count:
            found = "only repair 1" if count == 1 else f"repairs 1 to {count}"
            raise EventBError(f"there is no repair {number} to pick; there is {found}")
        if number == 1:
            return replace(self, picked=1)
        other = self.alternatives[number - 2]
        result = replace(
            self.result,
            outcome=other.assessment.outcome,
            assessment=other.assessment,
            reason=other.reason,
            doubts=(f"It is repair {number}, and not the likeliest.",),
        )
        return replace(self, result=result, picked=number)

    @property
    def outcome(self) -> Outcome:
        return self.result.outcome

    @property
    def edits(self) -> tuple[Edit, ...]:
        return self.result.assessment.edits

    @property
    def project(self) -> Project:
        """The model with the edits."""
        return self.result.assessment.project

    @property
    def objections(self) -> tuple[Objection, ...]:
        return self.result.assessment.objections

    @property
    def open(self) -> tuple[Result, ...]:
        """Every PO that is open after the edits, target or not."""
        return self.result.assessment.diagnosis.open

    @property
    def errors(self) -> tuple[Problem, ...]:
        """Every error that is left after the edits."""
        diagnosis = self.result.assessment.diagnosis
        in_files = (
            problem
            for problem in self.files.problems
            if problem in self.files.unread
            or (blocks_verification(problem) and self.machine in (None, problem.component))
        )
        return (*in_files, *diagnosis.errors)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What to know before the edits are written, such as that a file will be upgraded."""
        return tuple(self.files.write_warnings(self.project)) if self.edits else ()

    @property
    def notes(self) -> tuple[str, ...]:
        """On the files, the search and the objections, then the `warnings`."""
        found = (*self.files.notes, *self.result.notes, *self.result.assessment.notes)
        return tuple(dict.fromkeys((*found, *self.warnings)))

    @property
    def ok(self) -> bool:
        """Solved with no objection, or unneeded with nothing open."""
        if self.outcome is Outcome.UNNEEDED:
            return not self.open and not self.errors and not self.unverified
        return is_clean(self.outcome, self.objections) and not self.files.unread

    @property
    def writable(self) -> bool:
        """Whether `write` needs no force: the repair is `ok`, and it is sure or was picked."""
        return self.ok and (self.picked is not None or not self.doubts)

    @deep_recursion()
    def write(self, *, force: bool = False, pick: int | None = None) -> list[Path]:
        """Write the edits into the project, and return the changed files.

        Without `force`, it raises `EventBError` unless the repair is solved with no objection, and
        is sure or named by `pick`.
        """
        report = self if pick is None else self.pick(pick)
        if not report.edits:
            return []
        if not report.writable and not force and not self.files.unread:  # those, the files refuse
            why = f"is unsure; pass pick=1 to write it all the same. {' '.join(report.doubts)}"
            if not report.ok:
                why = "has an objection" if report.objections else f"is {report.outcome}"
            raise EventBError(f"nothing was written, since the repair {why}")
        return self.files.write(report.project)

    @deep_recursion()
    def write_to(self, folder: str | PathLike[str]) -> None:
        """Write the whole project, with the edits, to another folder."""
        self.files.write_to(Path(folder), self.project)

    @deep_recursion()
    def to_json(self, written: Sequence[Path] = ()) -> RepairJson:
        return RepairJson(
            format=1,
            outcome=self.outcome.value,
            confidence=self.confidence,
            doubts=list(self.doubts),
            causes=[cause_json(cause) for cause in self.causes],
            strategy=str(self.result.strategy),
            edits=[edit_json(edit) for edit in self.edits],
            objections=[ObjectionJson(kind=o.kind, message=o.message) for o in self.objections],
            open=[obligation_json(result) for result in self.open],
            errors=[problem_json(problem) for problem in self.errors],
            unverified=[problem_json(problem) for problem in self.unverified],
            prover_runs=self.result.prover_runs,
            trace=str(self.result.trace) if self.result.trace else None,
            alternatives=[
                AlternativeJson(edits=[edit_json(edit) for edit in each.edits], reason=each.reason)
                for each in self.result.alternatives
            ],
            stale_proofs=[ProofJson(component=c, name=name) for c, name in self.stale_proofs],
            notes=list(self.notes),
            written=[str(path) for path in written],
        )


@deep_recursion()
def repair(
    project: ProjectSource,
    options: RepairOptions | None = None,
    *,
    machine: str | None = None,
    pos: Sequence[str] = (),
    unknown: bool = False,
    only: Sequence[str] = (),
    keep: Sequence[str] = (),
    theories: Folders = (),
    prover: ProverSettings | None = None,
    rodin_proofs: bool = True,
    progress: Progress | None = None,
    on_event: Callable[[TraceEvent], None] | None = None,
    ask: Ask | None = None,
) -> RepairReport:
    """Look for edits that close the static errors and the refuted POs. Nothing is written.

    `options` chooses the strategy and the LLM. `machine` confines the repair to one machine, `pos`
    names the POs to close, and `unknown` adds the undecided POs. `only` names the kinds
    of element that may be edited, and `keep` what may not be. `on_event` is given each line of the
    trace as it is written.

    While the repair is unsure, `ask` is given a `Question`. It returns the index of a choice, or
    None for "I don't know", or raises `EOFError` to end the questions.
    """
    files = load(project, theories=theories)
    confinement = Confinement.of(files.project, as_names(only), as_names(keep))
    options = options or RepairOptions()
    options = replace(options, project_path=options.project_path or files.path)
    options.chosen_strategy(options.llm())  # a wrong setting fails before the long diagnosis
    if machine is None and any(each.name == files.focus for each in files.project.machines):
        machine = files.focus
    with open_checker(files, prover, rodin_proofs=rodin_proofs, progress=progress) as checker:
        named = as_names(pos)
        task = RepairTask(
            checker,
            files.project,
            machine=machine,
            pos=named,
            unknown=unknown,
            confinement=confinement,
        )
        result = run_repair(task, options, on_event, ask)
        stale = [
            tuple(checker.stale_proofs(task.before.checked, each.diagnosis.checked))
            for each in (result.assessment, *(other.assessment for other in result.alternatives))
        ]
        blocking = unverified(result.assessment.diagnosis, machine, checker.prover)
    targets = task.target_pos, task.target_errors
    return RepairReport(files, result, machine, *targets, tuple(stale), blocking)
