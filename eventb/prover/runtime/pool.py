"""Worker processes: starting them, keeping them busy, and replacing one that hangs or dies."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from queue import Empty, SimpleQueue

from eventb.errors import EventBError
from eventb.processes import PROVER, Child
from eventb.prover.tasks import Batch, Block, Mode, Task, TaskResult, failure

_GRACE_SECONDS = 5.0
_LARGEST_BATCH = 24
_RESERVE = 4
"""With fewer quick tasks left a worker gets its next batch, so that it never waits for us."""
_DOUBLING_SECONDS = 0.25
"""Also the least work for which a new worker repays its start."""
_POLL_SECONDS = 0.05

Replies = SimpleQueue[tuple["_Worker", TaskResult | None]]


class _Worker(Child[Batch, TaskResult]):
    def __init__(self, replies: Replies) -> None:
        try:
            super().__init__(PROVER, bare=True)
        except OSError as error:
            raise EventBError(f"could not start the prover: {error.strerror}") from None
        self.pending: deque[int] = deque()
        self.since = time.monotonic()
        self.has_answered = False
        self._sent: set[bytes] = set()
        threading.Thread(target=self._listen, args=(replies,), daemon=True).start()

    def _listen(self, replies: Replies) -> None:
        while result := self.receive():
            replies.put((self, result))
        replies.put((self, None))

    def assign(self, batch: Mapping[int, Task], blocks: Mapping[bytes, Block]) -> None:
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
        self.send(Batch(new, list(batch.values())))


def _worth_having(seconds: float, done: int, left: int) -> int:
    """How many workers a run is worth, by its pace so far."""
    ahead = seconds * left / done if done else seconds
    if seconds < _POLL_SECONDS or ahead < _DOUBLING_SECONDS:
        return 1
    return 2 << min(int(seconds / _DOUBLING_SECONDS), 16)


class Pool:
    """Up to `size` workers. It grows only for work that lasts: most calls end before a start."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._workers: list[_Worker] = []
        self._replies: Replies = SimpleQueue()

    def warm_up(self) -> None:
        self._grow(1)

    def _grow(self, count: int) -> None:
        while len(self._workers) < min(count, self._size):
            self._workers.append(_Worker(self._replies))

    def close(self) -> None:
        for worker in self._workers:
            worker.process.kill()  # so that they wind down side by side
        while self._workers:
            self._workers.pop().stop()

    def run(
        self, tasks: Sequence[Task], blocks: Mapping[bytes, Block]
    ) -> Generator[tuple[int, TaskResult], None, None]:
        """Each task's index and result, as they come."""
        if any(worker.pending for worker in self._workers):
            self.close()  # A second interruption cut the last run's clearing up short.
        waiting, start, done = deque(range(len(tasks))), time.monotonic(), 0
        try:
            while waiting or any(worker.pending for worker in self._workers):
                busy = sum(bool(worker.pending) for worker in self._workers)
                wanted = _worth_having(time.monotonic() - start, done, len(tasks) - done)
                self._grow(min(busy + len(waiting), wanted))
                self._feed(waiting, tasks, blocks)
                for worker, result in self._reports(tasks):
                    index = worker.pending.popleft() if worker.pending else None
                    if not done and not worker.has_answered and len(self._workers) == 1:
                        start = time.monotonic()  # Its start says nothing of the pace.
                    worker.since, worker.has_answered = time.monotonic(), True
                    if result.fatal:
                        self._workers.remove(worker)
                        worker.stop()
                        waiting.extendleft(reversed(worker.pending))
                    if index is not None:
                        done += 1
                        yield index, result
        except BaseException:
            self.close()  # Their late replies would pass for those of the next run.
            raise

    def _feed(
        self, waiting: deque[int], tasks: Sequence[Task], blocks: Mapping[bytes, Block]
    ) -> None:
        # The last tasks go to whoever is free, and not behind one that may prove slow.
        reserve = _RESERVE if len(waiting) > _RESERVE * len(self._workers) else 1
        for worker in self._workers:
            quick = bool(waiting) and tasks[waiting[0]].mode in (Mode.SIFT, Mode.QUICK)
            # One that may still be starting must not hold up what the others could do.
            if quick and worker.has_answered and len(worker.pending) < reserve:
                count = min(_LARGEST_BATCH, 1 + len(waiting) // (2 * len(self._workers) + 1))
            elif waiting and not worker.pending:
                count = 1
            else:
                continue
            batch = [waiting.popleft() for _ in range(count)]
            worker.assign({index: tasks[index] for index in batch}, blocks)

    def _reports(self, tasks: Sequence[Task]) -> list[tuple[_Worker, TaskResult]]:
        """The next reply. If none comes for a while, the workers that hang."""
        try:
            worker, result = self._replies.get(timeout=_POLL_SECONDS)
        except Empty:
            now = time.monotonic()
            return [
                (each, failure("the solver did not stop at the time limit"))
                for each in self._workers
                if each.pending
                and now > each.since + tasks[each.pending[0]].timeout + _GRACE_SECONDS
            ]
        if worker not in self._workers:
            return []
        return [(worker, result or failure("the solver crashed or ran out of memory"))]
