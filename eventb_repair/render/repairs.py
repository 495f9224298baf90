"""The result of a repair, for people."""

from collections.abc import Iterator

from rich.text import Text

from eventb.repair import Outcome
from eventb_repair.api.repairing import RepairReport
from eventb_repair.render.causes import cause_lines, hidden_pos, shown_problems
from eventb_repair.render.diff import file_diff_lines
from eventb_repair.render.findings import obligation_lines, problem_line, status_line
from eventb_repair.render.terminal import count, line, note_line

_MOST_DETAILED = 5


def repair_lines(report: RepairReport) -> Iterator[Text]:
    result = report.result
    yield from cause_lines(report.causes, with_edits=False)
    errors = shown_problems(report.target_errors, report.causes)
    yield from (problem_line(error, report.files) for error in errors)
    shown = set(result.assessment.closed) - hidden_pos(report.causes)
    closed = [target for target in report.targets if target.key in shown]
    for target in closed[:_MOST_DETAILED]:
        yield from obligation_lines(target)
    if len(closed) > _MOST_DETAILED:
        yield line((f"… and {count(len(closed) - _MOST_DETAILED, 'more PO')}", "dim"))
    if report.edits:
        yield line()
        yield from file_diff_lines(report.files, report.project)
        yield line()
    if report.edits and result.reason:
        heading = f"repair {report.picked or 1}: " if result.alternatives else "why: "
        yield line((heading, "bold"), result.reason)
    if known := [each for each in report.answers if each.choice is not None]:
        yield line(("your answers:", "bold"))
        yield from (line(f"  {each}") for each in known)
    yield from _objection_lines(report)
    if report.open or report.errors or report.unverified:
        yield line(("Still open:", "bold"))
        yield from map(problem_line, (*report.errors, *report.unverified))
        # What the repair was asked to close comes first; the rest may well be true.
        remaining = {each.key for each in result.assessment.remaining}
        ordered = sorted(report.open, key=lambda each: each.key not in remaining)
        for each in ordered[:_MOST_DETAILED]:
            yield from obligation_lines(each)
        yield from map(status_line, ordered[_MOST_DETAILED:])
    if report.edits and result.doubts:
        yield line(("unsure:", "bold yellow"))
        yield from (line(f"  {doubt}") for doubt in result.doubts)
    if (report.picked or 1) == 1:
        for number, alternative in enumerate(result.alternatives, 2):
            yield line((f"repair {number}: ", "bold"), alternative.reason)
            yield from (line(f"  {edit}") for edit in alternative.edits)
    yield from map(note_line, report.notes)
    yield from stale_proof_lines(report)
    yield _verdict(report)
    if result.trace and report.outcome is not Outcome.UNNEEDED:
        yield line((f"trace: {result.trace}", "dim"))


def picked_lines(report: RepairReport) -> Iterator[Text]:
    """What to know of an alternative that the user has just picked."""
    yield from file_diff_lines(report.files, report.project)
    yield from _objection_lines(report)
    yield from map(note_line, report.warnings)
    yield from stale_proof_lines(report)
    yield _verdict(report)


def _objection_lines(report: RepairReport) -> Iterator[Text]:
    for objection in report.objections:
        yield line((f"objection ({objection.kind}): ", "bold red"), objection.message)


def stale_proof_lines(report: RepairReport) -> Iterator[Text]:
    if report.stale_proofs:
        names = ", ".join("/".join(key) for key in report.stale_proofs)
        yield note_line(f"these manual Rodin proofs become stale: {names}")


def _verdict(report: RepairReport) -> Text:
    heading = (f"{report.outcome}", "bold green" if report.ok else "bold red")
    if report.outcome is Outcome.UNNEEDED:
        if any(not each.verdict.refuted for each in report.open):
            advice = "An unknown PO may be true; --unknown or --po makes it a target."
            return line(heading, f": there is no target. {advice}")
        if report.unverified:
            return line(heading, ": no PO fails, but the model is not verified")
        return line(heading, ": there is nothing for a repair to close")
    assessment = report.result.assessment
    facts = [count(len(report.edits), "edit")]
    if report.targets:
        facts.append(
            f"{len(assessment.closed)} of {count(len(report.targets), 'target PO')} closed"
        )
    if report.target_errors:
        facts.append(f"{count(len(assessment.remaining_errors), 'error')} left")
    if assessment.opened:
        facts.append(f"{len(assessment.opened)} opened")
    if report.objections:
        facts.append(count(len(report.objections), "objection"))
    if report.ok:
        facts.append(report.confidence)
    return line(heading, f" ({report.result.strategy} strategy): {', '.join(facts)}")
