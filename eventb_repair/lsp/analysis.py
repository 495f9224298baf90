"""The slow work on a snapshot: verdicts, causes and repairs, by the functions of the commands."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from eventb.formats import WriteError
from eventb.model import Problem
from eventb.prover import Prover
from eventb.repair import Checker, Diagnosis, Key, Outcome, RepairTask, Result
from eventb.stored import StoredProofs
from eventb.vacuity import vacuity_problems
from eventb_repair.api.checking import find_causes
from eventb_repair.lsp.findings import problem_findings, standing
from eventb_repair.lsp.messages import Job, News, Offer
from eventb_repair.lsp.places import Places
from eventb_repair.lsp.reading import Reading
from eventb_repair.render.causes import cause_lines, edit_texts
from eventb_repair.render.terminal import one_line

if TYPE_CHECKING:
    from eventb_repair.api.repairing import RepairReport


class Analysis:
    """It keeps the last diagnosis, so only the POs that an edit reached are proved again."""

    def __init__(self, prover: Prover, tell: Callable[[News], None]) -> None:
        self._prover = prover
        self._tell = tell
        self._reading: Reading | None = None
        self._diagnosis: Diagnosis | None = None

    def _open(self, job: Job) -> tuple[Reading, Checker]:
        self._reading = reading = Reading(job.snapshot, self._reading)
        if reading.files is None:
            raise reading.slips[-1]
        stored = StoredProofs(reading.files.read_sibling, reading.files.project.language)
        return reading, Checker(self._prover, stored)

    def verdicts(self, job: Job) -> None:
        """Tells the verdicts that still stand, then each new one, then any contradiction."""
        reading, checker = self._open(job)
        assert reading.files
        project, names, places = reading.files.project, reading.whole, Places(reading)

        def tell(*results: Result) -> None:
            self._tell(News(job.number, [standing(each, reading, places) for each in results]))

        def decided(result: Result) -> None:
            if result.obligation.in_rodin or not result.verdict.proved:
                tell(result)

        listing = Checker(None).diagnose(project, names, self._diagnosis)
        tell(*listing.results.values())
        self._diagnosis = found = checker.diagnose(project, names, listing, on_result=decided)
        proved = {key for key, result in found.results.items() if result.verdict.proved}
        vacuity = vacuity_problems(found.checked, self._prover, names, proved)
        self._tell(News(job.number, findings=list(problem_findings(vacuity, reading, places))))

    @property
    def has_causes(self) -> bool:
        assert self._reading and self._diagnosis
        refuted = any(result.verdict.refuted for result in self._diagnosis.open)
        return not self._reading.slips and (refuted or bool(self._diagnosis.faults))

    def causes(self, job: Job) -> None:
        """Tells the causes of what `verdicts` has just found."""
        reading, checker = self._open(job)
        assert self._diagnosis
        texts: dict[Problem | Key, str] = {}
        for cause in find_causes(checker, self._diagnosis, reading.whole):
            text = "\n".join(line.plain for line in cause_lines([cause])).rstrip()
            texts |= dict.fromkeys([*cause.errors, *cause.pos], text)
        self._tell(News(job.number, causes=texts))

    def offers(self, job: Job) -> list[Offer]:
        """The repair that `repair --strategy symbolic` finds for the project, and its rivals."""
        from agent.strategies.symbolic import search
        from agent.trace.writer import TraceWriter
        from eventb_repair.api.repairing import RepairReport

        reading, checker = self._open(job)
        files = reading.files
        assert files
        self._diagnosis = checker.diagnose(files.project, None, self._diagnosis)
        task = RepairTask(checker, files.project, before=self._diagnosis)
        if not task.target_errors and not task.target_pos:
            return []
        result = search(task, None, 0, TraceWriter())  # A trace that is not opened has no file.
        best = RepairReport(files, result, None, task.target_pos, task.target_errors, ((),))
        rivals = (best.pick(number) for number, _ in enumerate(best.alternatives, 2))
        return [offer for report in (best, *rivals) for offer in _offer(report)]


def _offer(report: "RepairReport") -> Iterator[Offer]:
    if report.objections or report.outcome not in (Outcome.SOLVED, Outcome.PARTIAL):
        return
    texts = report.files.edited_texts(report.project)
    if not texts:  # It edits Rodin's XML.
        return
    doubts = [*report.doubts, *(f"{warning}." for warning in report.warnings)]
    try:
        report.files.refuse_unjudged(report.project)
    except WriteError:
        doubts.append("It was not judged against every model file.")
    edits = "; ".join(edit_texts(report.edits))
    offer = Offer(one_line(f"Repair: {edits}"), True, texts)
    if doubts:
        title = one_line(f"Repair (unsure): {edits}. {' '.join(doubts)}")
        offer = replace(offer, title=title, sure=False)
    yield offer
