"""Runs the SDK's coroutines from plain code."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # As in a notebook, whose own loop runs in this thread.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(lambda: run_to_end(work)).result()
    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        # After Ctrl-C, asyncio would print the tasks that it ended as tracebacks.
        loop.set_exception_handler(lambda *_: None)
        # `runner.run` would take Ctrl-C for itself, and a tool that blocks would never see it.
        return loop.run_until_complete(work)
