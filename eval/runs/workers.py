"""Trials run in child processes, so that a solver that dies or hangs takes only its trial."""

import tempfile
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from eval.documents import EvalError
from eval.runs.records import Mishap, Record
from eval.runs.trial import Trial, TrialResult, run_trial
from eventb.processes import Child, cores, serve

_TRIALS_PER_PROCESS = 50
"""A solver's memory only grows."""


class Runner(Protocol):
    """Where trials run."""

    def capacity(self) -> int:
        """How many trials to keep under way."""

    def submit(self, trial: Trial) -> Future[TrialResult]: ...

    def close(self) -> None: ...


class LocalRunner:
    def __init__(self, jobs: int | None) -> None:
        self._jobs = jobs or cores()
        self._threads = ThreadPoolExecutor(self._jobs)
        self._workers = Workers()

    def capacity(self) -> int:
        return self._jobs

    def submit(self, trial: Trial) -> Future[TrialResult]:
        return self._threads.submit(self._workers.run, trial)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._workers.close()
        self._threads.shutdown()


class Workers:
    """As many child processes as there are threads that call `run` at once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._all: list[_Worker] = []
        self._closed = False

    def run(self, trial: Trial) -> TrialResult:
        with self._lock:
            if self._closed:
                return TrialResult(trial.mishap("crash", "the run was stopped"))
            if not self._idle:
                self._all.append(_Worker())
                self._idle.append(self._all[-1])
            child = self._idle.pop()
        attempt = child.run(trial)
        with self._lock:
            if child.usable:
                self._idle.append(child)
            else:
                child.stop()
                self._all.remove(child)
        return attempt

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in self._all:
                child.process.kill()
            for child in self._idle:
                child.stop()


class _Worker(Child[Trial, Record | Mishap]):
    def __init__(self) -> None:
        super().__init__(__name__)
        self._trials = 0

    @property
    def usable(self) -> bool:
        return self._trials < _TRIALS_PER_PROCESS and self.process.poll() is None

    def run(self, trial: Trial) -> TrialResult:
        """The trial's result and trace. The trace is in our hands, so that it outlives a crash."""
        self._trials += 1
        try:
            with tempfile.TemporaryDirectory(prefix="eventb-repair-") as scratch:
                trace = Path(scratch, "trace.jsonl")
                result = self._ask(replace(trial, options=replace(trial.options, trace=trace)))
                return TrialResult(result, trace.read_bytes() if trace.exists() else b"")
        except OSError as error:
            raise EvalError(f"can't use the folder for temporary files: {error}") from None

    def _ask(self, trial: Trial) -> Record | Mishap:
        watchdog = threading.Timer(trial.timeout, self.process.kill)
        watchdog.daemon = True
        deadline = time.monotonic() + trial.timeout
        watchdog.start()
        try:
            self.send(trial)
            if (result := self.receive()) is not None:
                return result
        finally:
            watchdog.cancel()
        self.stop()
        if time.monotonic() >= deadline:
            return trial.mishap("crash", f"it was stopped after {trial.timeout:g} seconds")
        return trial.mishap("crash", f"its process ended with status {self.process.returncode}")


def main() -> None:
    serve(lambda trial: [run_trial(trial)], _remove_trace)


def _remove_trace(trial: Trial) -> None:
    """Clears up for a parent that was killed."""
    if trace := trial.options.trace:
        trace.unlink(missing_ok=True)
        trace.parent.rmdir()
