"""`check`: static errors, and a verdict on every PO."""

from collections.abc import Sequence
from dataclasses import dataclass

from eventb.formats import ProjectFiles
from eventb.model import Problem, Severity
from eventb.prover import ProverSettings, Status
from eventb.repair import Checker, Progress, Result
from eventb_repair.api.documents import CheckJson, obligation_json, problem_json
from eventb_repair.api.loading import ProjectSource, chosen_components, load, open_checker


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

    @property
    def open(self) -> tuple[Result, ...]:
        """The POs that are refuted or unknown."""
        settled = (Status.PROVED, Status.UNCHECKED)
        return tuple(result for result in self.results if result.verdict.status not in settled)

    @property
    def ok(self) -> bool:
        """No error, and every PO that was checked is proved."""
        return not self.open and all(p.severity is not Severity.ERROR for p in self.problems)

    def to_json(self) -> CheckJson:
        return CheckJson(
            format=1,
            problems=[problem_json(problem) for problem in self.problems],
            obligations=[obligation_json(result) for result in self.results],
            notes=list(self.notes),
        )


def check(
    project: ProjectSource,
    *,
    components: Sequence[str] = (),
    prove: bool = True,
    explore: bool = False,
    prover: ProverSettings | None = None,
    rodin_proofs: bool = True,
    progress: Progress | None = None,
) -> CheckReport:
    """Check a project, or some of its `components`.

    Without `prove` the POs are only listed. Without `rodin_proofs`, proofs that are stored in the
    project don't count. `progress` is told how many POs are done, and of how many.
    `explore` adds warnings of events that can never occur, deadlocks and contradictions.
    """
    files = load(project)
    names = chosen_components(files, components)
    problems = [problem for problem in files.problems if problem.component in names]
    notes = list(files.notes)
    with open_checker(files, prover, rodin_proofs=rodin_proofs, progress=progress) as checker:
        diagnosis = (checker if prove else Checker(None)).diagnose(files.project, names)
        problems += diagnosis.problems
        if explore:
            from eventb.explore import survey

            found = survey(diagnosis.checked, checker.prover, names)
            problems += found.problems
            notes += found.notes
        notes += checker.prover.notes
    results = tuple(diagnosis.results.values())
    return CheckReport(files, tuple(problems), results, tuple(names), tuple(notes))
