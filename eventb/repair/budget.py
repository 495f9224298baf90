"""The time that a search may take. Its own limits are counts, so this is only the outer bound."""

import ctypes
import sys
import threading
import time
from collections.abc import Callable

_GRACE_SECONDS = 1.5
"""How long past the end the work under way may take to finish by itself."""
_REMINDER_SECONDS = 0.2


class _OutOfTime(BaseException):
    """Like Ctrl-C, it passes every handler of ordinary faults."""


class Budget:
    def __init__(self, seconds: float, whole: "Budget | None" = None) -> None:
        self._whole: Budget = whole or self
        self.ran_short = False
        """Whether it, or a share of it, was found to be spent."""
        self._seconds = seconds
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(0.0, self._end - time.monotonic())

    @property
    def spent(self) -> bool:
        self.note_if_spent()
        return not self.left

    def note_if_spent(self) -> None:
        self._whole.ran_short |= not self.left

    def slice(self, seconds: float, out_of: float) -> "Budget":
        """So many seconds, or more in proportion if the whole budget exceeds `out_of`."""
        scale = max(1.0, self._whole._seconds / out_of)
        return Budget(min(scale * seconds, self.left), self._whole)

    def share(self, parts: int) -> "Budget":
        """The share of the first of several jobs: more than an even one, as most need little."""
        return Budget(self.left * min(1.0, 1.5 / parts), self._whole)

    def enforce(self, work: Callable[[], None]) -> None:
        """Run the work, and interrupt it soon after the time is up.

        One step on a huge formula can take minutes, so asking `spent` between steps is not enough.
        A signal would only reach the main thread, and a server searches in another.
        """
        worker, done = ctypes.c_ulong(threading.get_ident()), threading.Event()
        turn, sent = threading.Lock(), threading.Event()
        report = sys.unraisablehook

        def report_others(swallowed: "sys.UnraisableHookArgs") -> None:
            if swallowed.exc_type is not _OutOfTime:
                report(swallowed)

        def interrupt() -> None:
            wait = min(self.left + _GRACE_SECONDS, threading.TIMEOUT_MAX)
            while not done.wait(wait):
                with turn:
                    if not done.is_set():
                        self.ran_short = True
                        sent.set()
                        sys.unraisablehook = report_others  # Or a destructor prints a traceback.
                        ctypes.pythonapi.PyThreadState_SetAsyncExc(
                            worker, ctypes.py_object(_OutOfTime)
                        )
                wait = _REMINDER_SECONDS  # A destructor may have swallowed it.

        def finish() -> None:
            with turn:
                done.set()
                if sent.is_set():  # Else Python 3.11 would hang under a profiler.
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(worker, None)
                    sys.unraisablehook = report

        try:
            try:
                threading.Thread(target=interrupt, daemon=True).start()
                work()
            finally:
                finish()
        except _OutOfTime:
            finish()
