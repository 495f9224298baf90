"""A report for other programs: its tables as JSON, and its trials as CSV."""

import csv
import io
from collections.abc import Callable, Collection
from typing import Any

from eval.documents import FORMAT
from eval.records import Record
from eval.statistics import Rate
from eval.tables import Cell, Runs, gaps, report_tables

_COLUMNS: dict[str, Callable[[Record], object]] = {
    "mutant": lambda r: r.mutant,
    "repeat": lambda r: r.repeat,
    "project": lambda r: r.project,
    "machine": lambda r: r.machine,
    "operator": lambda r: r.operator,
    "change": lambda r: "; ".join(map(str, r.changes)),
    "in_abstract": lambda r: r.in_abstract,
    "outcome": lambda r: r.outcome,
    "solved_without_objection": lambda r: r.clean,
    "restored": lambda r: r.restored,
    "suggested": lambda r: r.suggested,
    "objections": lambda r: "; ".join(objection.kind for objection in r.objections),
    "pattern": lambda r: r.pattern,
    "repair": lambda r: "; ".join(map(str, r.edits)),
    "edits": lambda r: len(r.edits),
    "prover_runs": lambda r: r.prover_runs,
    "llm_calls": lambda r: r.llm_calls,
    "tokens": lambda r: r.tokens,
    "seconds": lambda r: r.seconds,
    "search_seconds": lambda r: r.search_seconds,
}


def report_json(runs: Runs, held_out: Collection[str] = ()) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "runs": [
            {
                "name": name,
                "folder": str(run.folder),
                "settings": run.info.settings,
                "planned": run.info.planned,
                "results": len(run.records),
                "failures": len(run.failed),
            }
            for name, run in runs.items()
        ],
        "warnings": gaps(runs),
        "tables": {
            table.key: {
                "title": table.title,
                "note": table.note,
                "rows": [
                    dict(zip(table.columns, map(_json, row), strict=True)) for row in table.rows
                ],
            }
            for table in report_tables(runs, held_out)
        },
    }


def report_csv(runs: Runs) -> bytes:
    """A row for each trial. The byte order mark makes spreadsheets read it as UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["run", *_COLUMNS])
    for name, run in runs.items():
        for record in sorted(run.records, key=Record.order):
            writer.writerow(map(_inert, [name, *(cell(record) for cell in _COLUMNS.values())]))
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def _json(cell: Cell) -> object:
    if not isinstance(cell, Rate):
        return cell
    interval = [round(cell.low, 4), round(cell.high, 4)]
    share = round(cell.value, 4)
    return {"count": cell.count, "total": cell.total, "rate": share, "interval": interval}


def _inert(cell: object) -> object:
    """A spreadsheet would take such a text for a formula, and run it."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"
    return int(cell) if isinstance(cell, bool) else cell
