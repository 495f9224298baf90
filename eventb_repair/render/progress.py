"""Shows on standard error that work goes on: a bar in a terminal, else a line now and then."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from eventb_repair.render.terminal import console, one_line

SECONDS_BEFORE_BAR = 0.2
SECONDS_BETWEEN_LINES = 30.0


class Meter:
    """Call it with how many are done, and of how many."""

    def __init__(self, activity: str, unit: str) -> None:
        self.activity = activity
        self.unit = unit
        self.counts: tuple[int, int] | None = None
        self._drawing: tuple[threading.Thread, threading.Event] | None = None

    def __call__(self, done: int, total: int) -> None:
        self.counts = (done, total) if done < total else None

    def stage(self, activity: str, done: int, total: int) -> None:
        self.activity = activity
        self(done, total)

    def start(self) -> None:
        """A thread draws it, so it moves while a solver or an LLM keeps us waiting."""
        finished = threading.Event()
        show = _draw_bar if sys.stderr.isatty() else _log_lines
        thread = threading.Thread(target=show, args=(self, finished), daemon=True)
        thread.start()
        self._drawing = thread, finished

    def stop(self) -> None:
        """Clear it away, until it is started again."""
        if self._drawing is not None:
            thread, finished = self._drawing
            finished.set()
            thread.join()

    @property
    def fraction(self) -> str:
        counts = self.counts
        return "" if counts is None else f"{counts[0]}/{counts[1]} {self.unit}".rstrip()


@contextmanager
def progress_bar(activity: str, unit: str = "POs") -> Iterator[Meter]:
    meter = Meter(activity, unit)
    meter.start()
    try:
        yield meter
    finally:
        meter.stop()


def _log_lines(meter: Meter, finished: threading.Event) -> None:
    started = time.monotonic()
    if not finished.wait(min(SECONDS_BEFORE_BAR, SECONDS_BETWEEN_LINES)) and meter.counts:
        console()  # As for a bar, rich loads while we wait for the solvers, and not after them.
    with suppress(OSError):
        while not finished.wait(SECONDS_BETWEEN_LINES):
            parts = f"{time.monotonic() - started:.0f} s", meter.fraction
            message = f"{one_line(meter.activity)}: {', '.join(filter(None, parts))}"
            print(message, file=sys.stderr, flush=True)


def _draw_bar(meter: Meter, finished: threading.Event) -> None:
    if finished.wait(SECONDS_BEFORE_BAR):
        return
    from rich import progress

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[done]}"),
        progress.TimeElapsedColumn(),
    )
    bar = progress.Progress(
        *columns,
        console=console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
    )
    task = bar.add_task(one_line(meter.activity), total=None, done="")
    with suppress(OSError), bar:
        while not finished.wait(0.1):
            # `update` can't take the total away.
            done, bar.tasks[0].total = meter.counts or (0, None)
            bar.update(
                task,
                description=one_line(meter.activity),
                completed=done,
                done=meter.fraction,
                refresh=True,
            )
