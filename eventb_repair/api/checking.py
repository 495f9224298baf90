"""`check`: static errors, and a verdict on every PO."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from eventb.errors import EventBError
from eventb.formats import ProjectFiles
from eventb.formats.locate.theories import MISSING_THEORY
from eventb.model import UNVERIFIED, Problem, blocks_verification
from eventb.prover import ProverSettings, Status
from eventb.repair import Checker, Diagnosis, Key, Progress, RepairTask, Result
from eventb.static.report import Code
from eventb.vacuity import CONTRADICTION, UNSETTLED, is_void, vacuity_problems
from eventb_repair.api.documents import CheckJson, StaleJson, cause_json, checked_json, problem_json
from eventb_repair.api.loading import (
    Folders,
    ProjectSource,
    as_names,
    chosen_components,
    load_for,
    open_checker,
)
from eventb_repair.api.recursion import deep_recursion

if TYPE_CHECKING:
    from eventb.causes import Cause
    from eventb.explore import Explanation
    from eventb_repair.baseline import Stale

_EXPLORED = frozenset({"dead-event", "deadlock"})
_OF_VACUITY = frozenset({CONTRADICTION, UNSETTLED})
_OF_FILES = ("missing-attribute", "several-abstractions")
CODES = frozenset({*map(str, Code), *UNVERIFIED, *_EXPLORED, *_OF_VACUITY, *_OF_FILES})
"""Those that a problem can have."""


@dataclass(frozen=True)
class CheckReport:
    files: ProjectFiles
    problems: tuple[Problem, ...]
    """Static errors and warnings."""
    results: tuple[Result, ...]
    """Each PO (`.obligation`) with its `.verdict`."""
    components: tuple[str, ...]
    """Those that were checked."""
    notes: tuple[str, ...] = ()
    """Remarks on the files and the cache, and what exploring left open."""
    allow: frozenset[str] = frozenset()
    fail_on: frozenset[str] = frozenset()
    causes: tuple["Cause", ...] = ()
    """Why the errors and the refuted POs are there."""
    accepted: Mapping[Key, str] = field(default_factory=dict)
    """The open POs that a baseline accepts, by component and name, each with its reason."""
    stale: tuple["Stale", ...] = ()
    """The baseline's entries that accept nothing."""
    was_proving: bool = True
    """False if the POs were only listed."""
    explanations: Mapping[Key, "Explanation"] = field(default_factory=dict)
    """If they were asked for: whether each refuted PO's failure is reached, and by which steps."""

    @property
    def blocking(self) -> tuple[Problem, ...]:
        """The problems that make the check fail."""
        return tuple(
            problem
            for problem in self.problems
            if problem.code in self.fail_on
            or (blocks_verification(problem) and problem.code not in self.allow)
        )

    @property
    def open(self) -> tuple[Result, ...]:
        """The POs that are refuted or unknown, accepted or not."""
        settled = (Status.PROVED, Status.UNCHECKED)
        return tuple(result for result in self.results if result.verdict.status not in settled)

    @property
    def ok(self) -> bool:
        """No problem blocks the check, and every PO that was tried is proved or accepted."""
        return not self.blocking and all(result.key in self.accepted for result in self.open)

    @deep_recursion()
    def write_baseline(self, path: str | PathLike[str]) -> "CheckReport":
        """This report with every open PO accepted, by a baseline that is written to the path.

        A baseline that is there gives its reasons. No other file is written over.
        """
        from eventb_repair.baseline import write_baseline

        if not self.was_proving:
            raise EventBError("a baseline can't be written from POs that were not tried")
        return write_baseline(self, Path(path))

    @deep_recursion()
    def write_html(self, path: str | PathLike[str]) -> None:
        """Write one page for a reviewer. It has steps if the check was asked to `explain`."""
        from eventb_repair.api.saving import HTML, save_output
        from eventb_repair.render.review.page import review_page

        save_output(Path(path), review_page(self).encode(), HTML)

    @deep_recursion()
    def write_csv(self, path: str | PathLike[str]) -> None:
        """Write a row for each PO."""
        from eventb_repair.api.saving import CSV, save_output
        from eventb_repair.render.review.table import table_csv

        save_output(Path(path), table_csv(self), CSV)

    @deep_recursion()
    def to_json(self) -> CheckJson:
        document = CheckJson(
            format=1,
            ok=self.ok,
            blocking=sorted({problem.code for problem in self.blocking}),
            problems=[problem_json(problem) for problem in self.problems],
            obligations=[checked_json(each, self.accepted.get(each.key)) for each in self.results],
            causes=[cause_json(cause) for cause in self.causes],
            notes=list(self.notes),
        )
        if self.stale:
            document["stale"] = [
                StaleJson(component=each.key[0], name=each.key[1], why=each.why, reason=each.reason)
                for each in self.stale
            ]
        return document


@deep_recursion()
def check(
    project: ProjectSource,
    *,
    components: Sequence[str] = (),
    prove: bool = True,
    explore: bool = False,
    explain: bool = False,
    allow: Sequence[str] = (),
    fail_on: Sequence[str] = (),
    theories: Folders = (),
    baseline: str | PathLike[str] | None = None,
    prover: ProverSettings | None = None,
    rodin_proofs: bool = True,
    progress: Progress | None = None,
) -> CheckReport:
    """Check a project, or some of its `components`.

    Without `prove` the POs are only listed. Without `rodin_proofs`, proofs that are stored in the
    project don't count. `progress` is told how many POs are done, and of how many.
    `explore` adds warnings of events that can never occur, and of deadlocks. `explain` looks
    for the steps that lead to each refuted PO's failure.
    Problems with a code in `allow` don't count against `.ok`, and those in `fail_on` do.
    Nor do the open POs that the file `baseline` accepts.
    """
    allowed, failing = _known(allow), _known(fail_on)
    if both := sorted(allowed & failing):
        raise EventBError(f"'{both[0]}' can't be both allowed and failed on")
    if baseline is not None:
        from eventb_repair.baseline import accept, read_baseline

        entries = read_baseline(Path(baseline))
    files = load_for(project, components, theories)
    names = chosen_components(files, components)
    problems = reading_problems(files, names)
    if components:  # no component that was read builds on one that lacks a theory
        problems = [problem for problem in problems if problem.code != MISSING_THEORY]
    notes = list(files.notes)
    with open_checker(files, prover, rodin_proofs=rodin_proofs, progress=progress) as checker:
        diagnosis = (checker if prove else Checker(None)).diagnose(files.project, names)
        problems += diagnosis.problems
        explore = explore or bool(failing & _EXPLORED)
        vacuity: list[Problem] = []
        if prove or explore or failing & _OF_VACUITY:
            proved = {key for key, result in diagnosis.results.items() if result.verdict.proved}
            vacuity = vacuity_problems(diagnosis.checked, checker.prover, names, proved)
            problems += vacuity
        if explore:
            from eventb.explore import survey

            machines = diagnosis.checked.machines.values()
            sound = [m.name for m in machines if m.name in names and not is_void(m, vacuity)]
            found = survey(diagnosis.checked, checker.prover, sound)
            problems += found.problems
            notes += found.notes
        causes = find_causes(checker, diagnosis, names) if prove else ()
        explanations = _explanations(checker, diagnosis, causes) if explain else {}
        notes += checker.prover.notes
    results = tuple(diagnosis.results.values())
    report = CheckReport(
        files,
        tuple(problems),
        results,
        tuple(names),
        tuple(notes),
        allowed,
        failing,
        causes,
        was_proving=prove,
        explanations=explanations,
    )
    return report if baseline is None else accept(report, entries)


def find_causes(
    checker: Checker, diagnosis: Diagnosis, names: Sequence[str]
) -> tuple["Cause", ...]:
    """The causes of what `repair` would take as its targets in these components."""
    task = RepairTask(checker, diagnosis.checked.project, components=names, before=diagnosis)
    if not task.target_errors and not task.target_pos:
        return ()
    from eventb.causes import causes_of  # slow to import, and a sound model has no use for it

    return tuple(causes_of(task))


def _explanations(
    checker: Checker, diagnosis: Diagnosis, causes: Sequence["Cause"]
) -> dict[Key, "Explanation"]:
    refuted = [result.obligation for result in diagnosis.open if result.verdict.refuted]
    if not refuted:
        return {}
    from eventb.causes import in_view_of
    from eventb.inference import explained

    found: dict[Key, Explanation] = {}
    for po in refuted:
        if checker.progress:
            checker.progress(len(found), len(refuted))
        found[po.key] = in_view_of(causes, explained(diagnosis.checked, po, checker.prover))
    return found


def reading_problems(files: ProjectFiles, names: Sequence[str]) -> list[Problem]:
    """The problems in the files of these components, and in files that gave no component."""
    project = files.project
    others = {c.name for c in project.contexts}.union(m.name for m in project.machines) - {*names}
    return [problem for problem in files.problems if problem.component not in others]


def _known(codes: Sequence[str]) -> frozenset[str]:
    for code in as_names(codes):
        if code not in CODES:
            raise EventBError(f"no problem has the code '{code}'; use {', '.join(sorted(CODES))}")
    return frozenset(as_names(codes))
