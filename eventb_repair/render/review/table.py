"""The table of POs."""

import csv
import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from eventb.formula import to_text
from eventb.outputs import inert
from eventb.repair import Result
from eventb.stored import StoredProofs
from eventb_repair.render.terminal import one_line

if TYPE_CHECKING:
    from eventb.causes import Cause
    from eventb_repair.api.checking import CheckReport
    from eventb_repair.baseline import Stale


@dataclass(frozen=True, slots=True)
class Row:
    result: Result
    rodin: str
    """What Rodin's files say of it; empty if nothing."""
    reason: str | None
    """None unless it is accepted."""
    stale: "Stale | None"
    cause: "Cause | None"

    @property
    def status(self) -> str:
        return self.result.verdict.status.value if self.reason is None else "accepted"

    @property
    def prover(self) -> str:
        verdict = self.result.verdict
        return verdict.by if verdict.proved and verdict.by else ""

    @property
    def goal(self) -> str:
        return to_text(self.result.obligation.sequent.goal, spaced=True)


def table_rows(report: "CheckReport") -> list[Row]:
    stored = StoredProofs(report.files.read_sibling, report.files.project.language)
    stale = {entry.key: entry for entry in report.stale}
    causes = {key: cause for cause in reversed(report.causes) for key in cause.pos}
    return [
        Row(
            result,
            stored.status(result.obligation) or "",
            report.accepted.get(result.key),
            stale.get(result.key),
            causes.get(result.key),
        )
        for result in report.results
    ]


def table_csv(report: "CheckReport") -> bytes:
    """A row for each PO. The byte order mark makes spreadsheets read it as UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(_COLUMNS)
    for row in table_rows(report):
        writer.writerow(inert(one_line(cell(row))) for cell in _COLUMNS.values())
    return text.getvalue().encode("utf-8-sig")


def _counterexample(row: Row) -> str:
    example = row.result.verdict.counterexample
    return ", ".join(f"{name} = {value}" for name, value in example.values) if example else ""


def _baseline(row: Row) -> str:
    return f"stale: {row.stale.message}" if row.stale else row.reason or ""


_COLUMNS: dict[str, Callable[[Row], str]] = {
    "component": lambda row: row.result.obligation.component,
    "name": lambda row: row.result.obligation.name,
    "kind": lambda row: row.result.obligation.kind,
    "status": lambda row: row.status,
    "verdict": lambda row: row.result.verdict.status,
    "proved_by": lambda row: row.prover,
    "rodin": lambda row: row.rodin,
    "baseline": _baseline,
    "cause": lambda row: f"{row.cause.kind}: {row.cause.message}" if row.cause else "",
    "goal": lambda row: row.goal,
    "counterexample": _counterexample,
}
