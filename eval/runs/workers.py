"""Trials run in child processes, so that a solver that dies or hangs takes only its trial along.

`multiprocessing` won't do: its pools break as a whole, outlive a killed parent, and run the
caller's script again.
"""

import gc
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from eval.documents import EvalError
from eval.runs.records import Mishap, Record
from eval.runs.trial import Attempt, Trial, run_trial

# The child takes our import path, so the current folder's own `agent` or `tools` can't hide ours.
_START = "import sys; sys.path[:] = sys.argv[1:]; from eval.runs.workers import serve; serve()"
_TRIALS_PER_PROCESS = 50
"""A solver's memory only grows."""


class Runner(Protocol):
    """Where trials run."""

    def capacity(self) -> int:
        """How many trials to keep under way."""

    def submit(self, trial: Trial) -> Future[Attempt]: ...

    def close(self) -> None: ...


class LocalRunner:
    def __init__(self, jobs: int | None) -> None:
        # A container or a batch system may allow us fewer cores than the machine has.
        allowed = getattr(os, "sched_getaffinity", None)
        self._jobs = jobs or (len(allowed(0)) if allowed else os.cpu_count() or 1)
        self._threads = ThreadPoolExecutor(self._jobs)
        self._workers = Workers()

    def capacity(self) -> int:
        return self._jobs

    def submit(self, trial: Trial) -> Future[Attempt]:
        return self._threads.submit(self._workers.run, trial)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._workers.close()
        self._threads.shutdown()


class Workers:
    """As many child processes as there are threads that call `run` at once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Child] = []
        self._all: list[_Child] = []
        self._closed = False

    def run(self, trial: Trial) -> Attempt:
        with self._lock:
            if self._closed:
                return Attempt(trial.mishap("crash", "the run was stopped"))
            if not self._idle:
                self._all.append(_Child())
                self._idle.append(self._all[-1])
            child = self._idle.pop()
        attempt = child.run(trial)
        with self._lock:
            if child.usable:
                self._idle.append(child)
            else:
                child.end()
                self._all.remove(child)
        return attempt

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in self._all:
                child.process.kill()
            for child in self._idle:
                child.end()


class _Child:
    def __init__(self) -> None:
        # In its own session, Ctrl-C reaches only the parent, and can't cut a proof short.
        self.process = subprocess.Popen(
            [sys.executable, "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._trials = 0

    @property
    def usable(self) -> bool:
        return self._trials < _TRIALS_PER_PROCESS and self.process.poll() is None

    def run(self, trial: Trial) -> Attempt:
        """The trace is in our hands, so that it outlives a crash."""
        self._trials += 1
        try:
            with tempfile.TemporaryDirectory(prefix="eventb-repair-") as scratch:
                trace = Path(scratch, "trace.jsonl")
                result = self._ask(replace(trial, options=replace(trial.options, trace=trace)))
                return Attempt(result, trace.read_bytes() if trace.exists() else b"")
        except OSError as error:
            raise EvalError(f"can't use the folder for temporary files: {error}") from None

    def _ask(self, trial: Trial) -> Record | Mishap:
        assert self.process.stdin and self.process.stdout
        watchdog = threading.Timer(trial.timeout, self.process.kill)
        watchdog.daemon = True
        deadline = time.monotonic() + trial.timeout
        watchdog.start()
        try:
            pickle.dump(trial, self.process.stdin)
            self.process.stdin.flush()
            result: Record | Mishap = pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.end()
            if time.monotonic() >= deadline:
                return trial.mishap("crash", f"it was stopped after {trial.timeout:g} seconds")
            return trial.mishap("crash", f"its process ended with status {self.process.returncode}")
        finally:
            watchdog.cancel()
        return result

    def end(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:
            pass


def serve() -> None:
    """The child: answer each trial on standard input, and end when the parent does."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not mix with the answers
    # As for the command line: formulas are deep, and hold no cycles.
    sys.setrecursionlimit(10_000)
    gc.set_threshold(50_000, 20, 100)
    for trial in _incoming():
        pickle.dump(run_trial(trial), answers)
        answers.flush()


def _incoming() -> Iterator[Trial]:
    trials: queue.SimpleQueue[Trial] = queue.SimpleQueue()
    requests = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def listen() -> None:
        trace: Path | None = None
        try:
            while True:
                trial: Trial = pickle.load(requests)
                trace = trial.options.trace
                trials.put(trial)
        finally:
            if trace:  # a parent that was killed could not clear up
                with suppress(OSError):
                    trace.unlink(missing_ok=True)
                    trace.parent.rmdir()
            os._exit(0)  # even in the middle of a trial: nobody is left to pay for

    threading.Thread(target=listen, daemon=True).start()
    while True:
        yield trials.get()
