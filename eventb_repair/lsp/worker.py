"""The process that analyses one project, so that the server stays quick and outlives any crash."""

import _thread
import inspect
import os
import signal
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from queue import SimpleQueue
from types import FrameType
from typing import TypeVar

from eventb.errors import EventBError
from eventb.processes import connect
from eventb.prover import Prover
from eventb_repair.lsp.analysis import Analysis
from eventb_repair.lsp.findings import Finding
from eventb_repair.lsp.messages import Job, News
from eventb_repair.lsp.places import Place
from eventb_repair.render.terminal import one_line

_T = TypeVar("_T")

_PAUSE_SECONDS = 0.15
"""How long the typing must stop before a check starts, and again before its causes are sought."""
_REMINDER_SECONDS = 0.01
_CLEARING_SECONDS = 0.5
"""How long a cancelled job may clear up, before we take it that a destructor swallowed that."""
_GRACE_SECONDS = 3.0
_MOST_JOBS = 200
"""Caches here and in the solvers keep formulas that were typed over long ago."""


class _Cancelled(BaseException):
    """Like Ctrl-C, it passes every handler of ordinary faults."""


class _Worker:
    def __init__(self) -> None:
        self._jobs: deque[Job] = deque()
        self._arrival = threading.Condition()
        self._newest = 0
        self._cancelled = 0.0
        self._typed = 0.0
        """When the newest job came."""
        self._running: int | None = None
        """The number of the job that may be interrupted now."""
        self._outbox: SimpleQueue[News] = SimpleQueue()
        signal.signal(signal.SIGINT, self._interrupt)
        self._send = connect(self._receive)
        threading.Thread(target=self._post, daemon=True).start()
        threading.Thread(target=self._watch, daemon=True).start()

    def _receive(self, job: Job) -> None:
        with self._arrival:
            if job.number > self._newest:
                self._jobs.clear()
                self._typed = time.monotonic()
            self._newest = job.number
            self._jobs.append(job)
            self._arrival.notify_all()

    def _post(self) -> None:
        """In a thread of its own, where no interruption can cut a message short."""
        while True:
            self._send(self._outbox.get())

    def _is_outdated(self) -> bool:
        return self._running not in (None, self._newest)

    def _watch(self) -> None:
        while True:
            with self._arrival:
                self._arrival.wait_for(self._is_outdated)
                number = self._running
            end = time.monotonic() + _GRACE_SECONDS
            while number is not None and self._running == number:
                if time.monotonic() > end:
                    os._exit(1)  # It is stuck in a solver. The server starts another.
                _thread.interrupt_main()
                time.sleep(_REMINDER_SECONDS)

    def _interrupt(self, _: int, frame: FrameType | None) -> None:
        files = {each.f_code.co_filename for each, _ in traceback.walk_stack(frame)}
        # A module that was imported by half can't be imported again.
        is_importing = any("importlib._bootstrap" in name for name in files)
        # To stop a proof ends the solvers. Most proofs take less time than their restart.
        may_end = inspect.getfile(Prover) in files and self._pause_left() > 0
        is_clearing = time.monotonic() < self._cancelled + _CLEARING_SECONDS
        if self._is_outdated() and not (is_importing or may_end or is_clearing):
            self._cancelled = time.monotonic()
            raise _Cancelled

    def _pause_left(self) -> float:
        return self._typed + _PAUSE_SECONDS - time.monotonic()

    def _next(self) -> Job:
        with self._arrival:
            self._arrival.wait_for(lambda: self._jobs)
            return self._jobs.popleft()

    def _typing_has_stopped(self, job: Job, seconds: float) -> bool:
        with self._arrival:
            return not self._arrival.wait_for(lambda: self._newest > job.number, seconds)

    def run(self) -> None:
        job, served = self._next(), 0
        with Prover(job.settings) as prover:
            analysis = Analysis(prover, self._outbox.put)
            while True:
                if job.repair or not served or self._typing_has_stopped(job, self._pause_left()):
                    served += 1
                    self._serve(job, analysis, worn=served >= _MOST_JOBS)
                if served >= 2 * _MOST_JOBS:  # The typing never left time for a quiet change.
                    os._exit(1)
                job = self._next()

    def _serve(self, job: Job, analysis: Analysis, *, worn: bool) -> None:
        offers, findings = [], []
        try:
            if job.repair:
                offers = self._attempt(job, analysis.offers)
            else:
                self._attempt(job, analysis.verdicts)
                if analysis.has_causes and self._typing_has_stopped(job, _PAUSE_SECONDS):
                    self._attempt(job, analysis.causes)
        except _Cancelled:
            self._running = None
            return
        except Exception as error:
            findings = [_failure(job, error)]
        last = News(job.number, findings=findings, checked=not job.repair, worn=worn)
        self._outbox.put(replace(last, offers=offers) if job.repair else last)

    def _attempt(self, job: Job, work: Callable[[Job], _T]) -> _T:
        try:
            with self._arrival:
                if self._newest > job.number:
                    raise _Cancelled
                self._running, self._cancelled = job.number, 0.0
            return work(job)
        finally:
            self._running = None


def _failure(job: Job, error: BaseException) -> Finding:
    cause = str(error) if isinstance(error, EventBError) else f"internal error ({error!r})"
    work = "no repair could be sought" if job.repair else "the check was not finished"
    return Finding(
        Place(job.snapshot.path, 0, 0), "warning", "failed", one_line(f"{work}: {cause}")
    )


def main() -> None:
    _Worker().run()
