"""A check as one HTML page that needs no other file."""

from collections import Counter
from datetime import UTC, datetime
from importlib.metadata import version
from importlib.resources import files
from typing import TYPE_CHECKING

from eventb.model import Severity, blocks_verification
from eventb_repair.api.documents import after_state
from eventb_repair.render.advice import with_means
from eventb_repair.render.causes import edit_texts
from eventb_repair.render.pages import page_environment, script_hash
from eventb_repair.render.review.chain import HEIGHT, chain_of
from eventb_repair.render.review.places import STATUSES, Places
from eventb_repair.render.review.table import table_rows
from eventb_repair.render.terminal import count

if TYPE_CHECKING:
    from eventb_repair.api.checking import CheckReport

_MOST_POS_UNFOLDED = 300
"""In a larger project, a component with nothing amiss starts folded."""


def review_page(report: "CheckReport") -> str:
    environment = page_environment()
    environment.filters |= {"advice": with_means, "edits": edit_texts, "counted": count}
    script = (files("eventb_repair.render") / "templates" / "check.js").read_text("utf-8")
    project, rows = report.files.project, table_rows(report)
    statuses = Counter(row.status for row in rows)
    findings = [row for row in rows if row.status in ("refuted", "unknown", "accepted")]
    findings.sort(key=lambda row: STATUSES.index(row.status))
    return environment.get_template("check.html").render(
        report=report,
        project=project,
        verdict=_verdict(report, statuses),
        rows=rows,
        totals={status: statuses[status] for status in reversed(STATUSES) if statuses[status]},
        provers=Counter(row.prover for row in rows if row.prover),
        findings=findings,
        finding_ids={row.result.key: f"open-{number}" for number, row in enumerate(findings)},
        after_state=after_state,
        places=Places(report, rows),
        chain=chain_of(project),
        box_height=HEIGHT,
        unfolded=len(rows) <= _MOST_POS_UNFOLDED,
        version=version("eventb-repair"),
        date=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        script=script,
        script_hash=script_hash(script),
    )


def _verdict(report: "CheckReport", statuses: Counter[str]) -> tuple[str, str, list[str]]:
    """A status, a headline and its grounds. A check can pass on a model that is not verified."""
    counted = {*report.blocking, *filter(blocks_verification, report.problems)}
    errors = sum(problem.severity is Severity.ERROR for problem in counted)
    grounds = [count(errors, "error")] if errors else []
    grounds += [
        f"{count(statuses[status], 'PO')} {status}"
        for status in ("refuted", "unknown", "accepted")
        if statuses[status]
    ]
    codes = Counter(problem.code for problem in counted if problem.severity is Severity.WARNING)
    grounds += [f"{count(times, 'warning')} of {code}" for code, times in sorted(codes.items())]
    if not report.was_proving:
        grounds.append("no PO was tried")
    if not report.ok:
        return "refuted" if errors or statuses["refuted"] else "unknown", "Not verified", grounds
    if grounds:
        return "accepted", "Passes the check, but is not verified", grounds
    is_whole = len(report.components) == len(report.files.project.components)
    headline = "Verified" if is_whole and not report.files.is_partial else "Verified in part"
    return "proved", headline, ["no error, and every PO that was checked is proved"]
