"""The evaluation's tables and progress, in the terminal."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box, progress
from rich.cells import cell_len
from rich.table import Table as RichTable

from eval.records import Record
from eval.tables import Runs, Table, cell_text
from eventb_repair.render.terminal import console, line, one_line

if TYPE_CHECKING:
    from eventb_repair.api.experiments import Stages

_SECONDS_BETWEEN_LOG_LINES = 30
_ANY_WIDTH = 1000


def print_tables(tables: Iterable[Table]) -> None:
    screen = console()
    room = screen.width if screen.is_terminal else _ANY_WIDTH
    screen.width = _ANY_WIDTH  # a table may run over the edge, but no figure is ever cut
    notes = set()
    for number, table in enumerate(tables):
        drawn = _drawn(table, intervals=True)
        if number > 0 and screen.measure(drawn).maximum > room:
            drawn = _drawn(table, intervals=False)
        screen.print(line((table.title, "bold")), drawn, sep="\n")
        if table.note and table.note not in notes:
            notes.add(table.note)
            screen.print(line((table.note, "dim")))
        screen.print()


def print_misses(runs: Runs) -> None:
    """Each trial that did not restore the original, with its repair."""
    screen = console()
    for name, run in runs.items():
        misses = sorted((r for r in run.records if not r.restored), key=Record.order)
        screen.print(line((f"Not restored by {name}: {len(misses)}", "bold")))
        for record in misses:
            place = f" {record.project}/{record.machine} ({record.mutant})"
            details = [*map(str, record.changes), *map(str, record.edits)]
            details += [f"{each.kind}: {each.message}" for each in record.objections]
            details += [f"open: {', '.join(record.open)}"] if record.open else []
            screen.print(line((record.verdict, "green" if record.clean else "red"), place))
            screen.print(line("\n".join(f"  {one_line(detail)}" for detail in details)))


def _drawn(table: Table, *, intervals: bool) -> RichTable:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    texts = [[one_line(cell_text(cell, interval=intervals)) for cell in row] for row in table.rows]
    for index, heading in enumerate(table.columns):
        is_text = isinstance(table.rows[0][index], str)
        # Headings wrap, so that a column is as narrow as its cells.
        width = max(map(cell_len, [*heading.split(), *(row[index] for row in texts)]))
        drawn.add_column(line(heading), justify="left" if is_text else "right", width=width + 1)
    for number, row in enumerate(texts):
        drawn.add_row(*map(line, row), style="dim" if number in table.published else None)
    return drawn


@contextmanager
def stage_progress() -> Iterator["Stages"]:
    """A bar on standard error. Where that is no terminal, a line now and then."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def log(stage: str, done: int, total: int) -> None:
            nonlocal last
            if time.monotonic() - last >= _SECONDS_BETWEEN_LOG_LINES:
                last = time.monotonic()
                print(f"{stage}: {done}/{total}", file=sys.stderr, flush=True)

        yield log
        return
    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)

        def advance(stage: str, done: int, total: int) -> None:
            if bar.tasks[0].description != stage:
                bar.reset(task, description=stage, completed=done, total=total)
            bar.update(task, completed=done)

        yield advance
