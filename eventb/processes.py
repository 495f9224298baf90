"""Child processes that answer pickled requests, so that a solver's crash or hang stays in them.

`multiprocessing` won't do: its pools break as a whole, outlive a killed parent, and run the
caller's script again.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

_Request = TypeVar("_Request")
_Reply = TypeVar("_Reply")

PROVER = "eventb.prover.runtime.worker"
"""The module that a prover's process runs."""

_MALLOC = {
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}
"""Each z3 context takes large tables. This lets glibc give them large pages, and reuse those."""

_started_early: dict[str, subprocess.Popen[bytes]] = {}


def cores() -> int:
    """How many cores we may use: a container may allow fewer than the machine has."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def _start(module: str, *, bare: bool) -> subprocess.Popen[bytes]:
    # It takes our import path, so the current folder's own `agent` or `tools` can't hide ours.
    paths = [str(Path(__file__).parents[1]), *filter(None, map(str, sys.path))]
    start = (
        "import gc, sys; sys.path[:] = sys.argv[1:]; "
        "gc.set_threshold(50_000, 20, 100); "  # Modules and formulas are many, and no garbage.
        f"from {module} import main; main()"
    )
    return subprocess.Popen(
        [sys.executable, "-SP" if bare else "-P", "-c", start, *paths],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL if bare else None,
        env={**_MALLOC, **os.environ},
        start_new_session=True,  # Ctrl-C reaches only the parent, and can't cut a proof short.
    )


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError), process:  # closes the pipes, and waits
        pass


@contextmanager
def head_start(module: str) -> Iterator[None]:
    """Lets the block's first bare `Child` of this module start now, if there is a core for it."""
    if cores() > 1:
        with suppress(OSError):  # The `Child` will meet it again, and report it.
            _started_early[module] = _start(module, bare=True)
    try:
        yield
    finally:
        if module in _started_early:
            _stop(_started_early.pop(module))


class Child(Generic[_Request, _Reply]):
    """A process that runs the `main` of a module, which calls `serve`.

    A `bare` one starts sooner, since it skips Python's `site`, and its standard error is dropped.
    """

    def __init__(self, module: str, *, bare: bool = False) -> None:
        early = _started_early.pop(module, None)
        self.process = early or _start(module, bare=bare)

    def send(self, request: _Request) -> None:
        assert self.process.stdin
        with suppress(OSError):  # `receive` reports a child that has died.
            self.process.stdin.write(pickle.dumps(request))
            self.process.stdin.flush()

    def receive(self) -> _Reply | None:
        """The next reply, or None once the child has died or is stopped."""
        assert self.process.stdout
        try:
            reply: _Reply = pickle.load(self.process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):  # ValueError: it is closed
            return None
        return reply

    def stop(self) -> None:
        _stop(self.process)


def serve(
    answer: Callable[[Any], Iterable[object]],
    clear_up: Callable[[Any], None] | None = None,
    preparations: Iterable[Callable[[], object]] = (),
) -> None:
    """In a child: sends the replies to each request, for as long as the parent lives.

    Until the first request comes it makes its `preparations`, which must only save time later.
    When the parent is gone, `clear_up` gets the last request.
    """
    inbox: SimpleQueue[object] = SimpleQueue()
    send = connect(inbox.put, clear_up)
    for prepare in preparations:
        if inbox.empty():
            with suppress(Exception):  # The request that needs it will meet it again.
                prepare()
    while True:
        for reply in answer(inbox.get()):
            send(reply)


def connect(
    receive: Callable[[Any], None], clear_up: Callable[[Any], None] | None = None
) -> Callable[[object], None]:
    """In a child: the function that sends a reply. A thread gives each request to `receive`."""
    sys.setrecursionlimit(10_000)  # Every pass over a formula recurses.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a library reads or prints must not mix with these.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def listen() -> None:
        request = None
        try:
            while True:
                receive(request := pickle.load(requests))
        finally:
            with suppress(OSError):
                if clear_up and request:
                    clear_up(request)
            os._exit(0)  # The pipe closes however the parent ends, and so do we, even in mid-proof.

    def send(reply: object) -> None:
        pickle.dump(reply, replies)
        replies.flush()

    threading.Thread(target=listen, daemon=True).start()
    return send
