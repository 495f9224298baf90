"""The process that runs the solvers, so that a crash or a hang costs one verdict."""

from __future__ import annotations

import os
import pickle
import sys
import threading
from queue import SimpleQueue
from typing import BinaryIO

from eventb.pog import Assumptions, Sequent
from eventb.prover.strategy import Strategy
from eventb.prover.tasks import Block, Outcome, Task
from eventb.prover.theory import Theory
from eventb.prover.verdict import Status, Verdict


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not pass for a reply.
    serve(sys.stdin.buffer, replies)


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    inbox: SimpleQueue[tuple[list[Block], list[Task]]] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    strategy = Strategy()
    known: dict[bytes | None, tuple[Assumptions, Theory]] = {}
    while True:
        blocks, tasks = inbox.get()
        for key, parent, predicates in blocks:
            above, theory = known.get(parent, (None, None))
            known[key] = Assumptions(above, predicates), Theory(theory, predicates)
        for task in tasks:
            shared, theory = known[task.shared]
            try:
                outcome = strategy.decide(task, theory, Sequent(shared, task.local, task.goal))
            except Exception as error:
                strategy = Strategy()
                hint = f"the prover failed: {type(error).__name__}: {error}"
                outcome = Outcome(Verdict(Status.UNKNOWN, hint=hint), lasting=False)
            pickle.dump(outcome if task.audit else outcome._replace(queries=()), replies)
            replies.flush()


def _listen(requests: BinaryIO, inbox: SimpleQueue[tuple[list[Block], list[Task]]]) -> None:
    """The pipe closes however the parent ends, and then this process ends too, even in mid-proof."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)
