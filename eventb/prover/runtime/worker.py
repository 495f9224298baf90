"""The process that runs the solvers, so that a crash or a hang costs one verdict."""

from __future__ import annotations

import gc
import os
import pickle
import sys
import threading
from queue import SimpleQueue
from typing import BinaryIO

from eventb.pog import Assumptions, Sequent
from eventb.prover.runtime.tasks import Block, Task, failure
from eventb.prover.tactics.hypothesis_index import Theory
from eventb.prover.tactics.proofs import Solvers
from eventb.prover.tactics.steps import decide


def main() -> None:
    sys.setrecursionlimit(10_000)  # Every pass over a formula recurses.
    gc.set_threshold(50_000, 20, 100)  # Terms are many, and hold no cycles.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not pass for a reply.
    serve(sys.stdin.buffer, replies)


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    inbox: SimpleQueue[tuple[list[Block], list[Task]]] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    solvers = Solvers()
    known: dict[bytes | None, tuple[Assumptions, Theory]] = {}
    while True:
        blocks, tasks = inbox.get()
        for key, parent, predicates in blocks:
            above, theory = known.get(parent, (None, None))
            known[key] = Assumptions(above, predicates), Theory(theory, predicates)
        for task in tasks:
            shared, theory = known[task.shared]
            try:
                outcome = decide(solvers, task, theory, Sequent(shared, task.local, task.goal))
            except Exception as error:
                outcome = failure(f"the prover failed: {type(error).__name__}: {error}")
            pickle.dump(outcome, replies)
            replies.flush()


def _listen(requests: BinaryIO, inbox: SimpleQueue[tuple[list[Block], list[Task]]]) -> None:
    """The pipe closes however the parent ends, and then so does this process, even in mid-proof."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)
