"""The evaluation's tables and progress, in the terminal."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box, progress
from rich.measure import Measurement
from rich.table import Table as RichTable

from eval.tables import Table, cell_text
from eventb_repair.render.terminal import console, line, one_line

if TYPE_CHECKING:
    from eventb_repair.api.experiments import Stages

_SECONDS_BETWEEN_LOG_LINES = 30


def print_tables(tables: Iterable[Table]) -> None:
    """A table that is wider than the terminal runs over its edge: no figure is ever cut."""
    screen = console()
    screen.width = 1000
    notes = set()
    for table in tables:
        drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=0)
        texts = [[one_line(cell_text(cell)) for cell in row] for row in table.rows]
        for index, heading in enumerate(table.columns):
            is_text = all(isinstance(row[index], str) for row in table.rows)
            # Headings wrap, so that a column is as narrow as its cells.
            words = [*heading.split(), *(row[index] for row in texts)]
            width = max(Measurement.get(screen, screen.options, line(w)).maximum for w in words)
            drawn.add_column(line(heading), justify="left" if is_text else "right", width=width + 1)
        for row in texts:
            drawn.add_row(*map(line, row))
        screen.print(line((table.title, "bold")), drawn, sep="\n")
        if table.note and table.note not in notes:
            notes.add(table.note)
            screen.print(line((table.note, "dim")))
        screen.print()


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
