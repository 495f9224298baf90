"""Worker processes: starting them, keeping them busy, and replacing one that hangs or dies."""

from __future__ import annotations

import pickle
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from eventb.errors import EventBError
from eventb.prover.tasks import Block, Outcome, Task
from eventb.prover.verdict import Status, Verdict

_START = "import sys; sys.path[:] = sys.argv[1:]; from eventb.prover.worker import main; main()"
_GRACE_SECONDS = 10.0
_LARGEST_BATCH = 12
_POLL_SECONDS = 0.25

Replies = SimpleQueue[tuple["_Worker", Outcome | None]]


class _Worker:
    def __init__(self, replies: Replies) -> None:
        paths = [str(Path(__file__).parents[2]), *filter(None, map(str, sys.path))]
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-P", "-c", _START, *paths],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError as error:
            raise EventBError(f"could not start the prover: {error.strerror}") from None
        self.pending: deque[int] = deque()
        self.since = time.monotonic()
        self._sent: set[bytes] = set()
        threading.Thread(target=self._listen, args=(replies,), daemon=True).start()

    def _listen(self, replies: Replies) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                replies.put((self, pickle.load(pipe)))
        replies.put((self, None))

    def send(self, batch: Mapping[int, Task], blocks: Mapping[bytes, Block]) -> None:
        new: list[Block] = []
        for task in batch.values():
            missing = []
            key: bytes | None = task.shared
            while key is not None and key not in self._sent:
                self._sent.add(key)
                missing.append(blocks[key])
                key = blocks[key].parent
            new += reversed(missing)
        if not self.pending:
            self.since = time.monotonic()
        self.pending.extend(batch)
        assert self._process.stdin
        with suppress(OSError):  # The listener reports a worker that has died.
            self._process.stdin.write(pickle.dumps((new, list(batch.values()))))
            self._process.stdin.flush()

    def stop(self) -> None:
        self._process.kill()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        self._process.wait()


class Pool:
    def __init__(self, size: int) -> None:
        self._size = size
        self._workers: list[_Worker] = []
        self._replies: Replies = SimpleQueue()

    def start(self, count: int) -> None:
        while len(self._workers) < min(count, self._size):
            self._workers.append(_Worker(self._replies))

    def close(self) -> None:
        while self._workers:
            self._workers.pop().stop()

    def run(
        self, tasks: Sequence[Task], blocks: Mapping[bytes, Block]
    ) -> Iterator[tuple[int, Outcome]]:
        """Each task's index and outcome, as they come."""
        waiting = deque(range(len(tasks)))
        try:
            while waiting or any(worker.pending for worker in self._workers):
                self._feed(waiting, tasks, blocks)
                worker, outcome = self._next_reply(tasks)
                if isinstance(outcome, Outcome):
                    worker.since = time.monotonic()
                    yield worker.pending.popleft(), outcome
                    continue
                self._workers.remove(worker)
                worker.stop()
                if worker.pending:
                    index = worker.pending.popleft()
                    waiting.extendleft(reversed(worker.pending))
                    yield index, Outcome(Verdict(Status.UNKNOWN, hint=outcome), lasting=False)
        except BaseException:
            self.close()  # Their late replies would pass for those of the next run.
            raise

    def _feed(
        self, waiting: deque[int], tasks: Sequence[Task], blocks: Mapping[bytes, Block]
    ) -> None:
        self.start(len(waiting))
        for worker in self._workers:
            if waiting and not worker.pending:
                count = min(_LARGEST_BATCH, 1 + len(waiting) // (4 * len(self._workers)))
                batch = [waiting.popleft() for _ in range(count)]
                worker.send({index: tasks[index] for index in batch}, blocks)

    def _next_reply(self, tasks: Sequence[Task]) -> tuple[_Worker, Outcome | str]:
        """An outcome, or why a worker must be replaced."""
        while True:
            with suppress(Empty):
                worker, outcome = self._replies.get(timeout=_POLL_SECONDS)
                if worker in self._workers:
                    return worker, outcome or "the solver crashed or ran out of memory"
            for worker in self._workers:
                waited = time.monotonic() - worker.since
                if worker.pending and waited > tasks[worker.pending[0]].timeout + _GRACE_SECONDS:
                    return worker, "the solver did not stop at the time limit"
