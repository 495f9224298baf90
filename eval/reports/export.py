"""A report for other programs: its tables as JSON, and its trials as CSV."""

import csv
import io
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal

from typing_extensions import TypedDict

from agent.private_files import replace_file
from eval.documents import EvalError
from eval.reports.statistics import Rate
from eval.reports.tables import Cell, Runs, Table, gaps
from eval.runs.records import Record
from eventb.outputs import inert, require_replaceable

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
    "written": lambda r: r.written,
    "wrongly_written": lambda r: r.wrongly_written,
    "right_cause": lambda r: r.right_cause or r.restored,
    "causes": lambda r: "; ".join(r.causes),
    "questions": lambda r: r.questions,
}


class RateJson(TypedDict):
    count: int
    total: int
    rate: float
    interval: tuple[float, float]


class TableJson(TypedDict):
    title: str
    note: str
    rows: list[dict[str, RateJson | str | int | float | None]]


class RunJson(TypedDict):
    name: str
    folder: str
    settings: dict[str, Any]
    planned: int
    results: int
    failures: int


class ReportJson(TypedDict):
    """What `report --json` and `eval --json` print."""

    format: Literal[1]
    runs: list[RunJson]
    warnings: list[str]
    tables: dict[str, TableJson]


def report_json(runs: Runs, tables: Iterable[Table]) -> ReportJson:
    return ReportJson(
        format=1,
        runs=[
            RunJson(
                name=name,
                folder=str(run.folder),
                settings=run.info.settings,
                planned=run.info.planned,
                results=len(run.records),
                failures=len(run.failed),
            )
            for name, run in runs.items()
        ],
        warnings=gaps(runs),
        tables={
            table.key: TableJson(
                title=table.title,
                note=table.note,
                rows=[dict(zip(table.columns, map(_json, r), strict=True)) for r in table.rows],
            )
            for table in tables
        },
    )


CSV_OPENING = rb"\xef\xbb\xbfrun,mutant,"


def report_csv(runs: Runs) -> bytes:
    """A row for each trial. The byte order mark makes spreadsheets read it as UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["run", *_COLUMNS])
    for name, run in runs.items():
        for record in sorted(run.records, key=Record.order):
            writer.writerow(map(_inert, [name, *(cell(record) for cell in _COLUMNS.values())]))
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def save_report(path: Path, content: bytes, opening: bytes) -> None:
    """`opening` is how a report of this kind begins. No other file is written over."""
    try:
        require_replaceable(path, "a report", opening)
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, content)
    except OSError as error:
        raise EvalError(f"{path}: can't be written: {error.strerror}") from None


def _json(cell: Cell) -> RateJson | str | int | float | None:
    if not isinstance(cell, Rate):
        return cell
    ends = round(cell.low, 4), round(cell.high, 4)
    return RateJson(count=cell.count, total=cell.total, rate=round(cell.value, 4), interval=ends)


def _inert(cell: object) -> object:
    if isinstance(cell, str):
        return inert(cell)
    return int(cell) if isinstance(cell, bool) else cell
