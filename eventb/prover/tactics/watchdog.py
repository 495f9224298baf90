"""Stops a check that ignores its resource limit."""

import threading
import time

from eventb.smt import Satisfiability, Solver

_POLL_SECONDS = 0.02


class Watchdog:
    """Interrupts checks by processor time, which load hardly sways, and by the deadline."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._watched: tuple[Solver, float, float] | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def check(self, solver: Solver, processor_seconds: float, deadline: float) -> Satisfiability:
        self._watched = solver, time.process_time() + processor_seconds, deadline
        try:
            return solver.check()
        finally:
            with self._lock:
                self._watched = None

    def _watch(self) -> None:
        while True:
            time.sleep(_POLL_SECONDS)
            with self._lock:
                if self._watched:
                    solver, most, deadline = self._watched
                    if time.process_time() > most or time.monotonic() > deadline:
                        solver.interrupt()
