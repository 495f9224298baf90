"""Room on the stack for the deepest formulas, lent to the API's calls and then given back."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

_LIMIT = 10_000
"""Passes recurse over formulas, and a PO nests several of the deepest that we read."""

# Python has one limit for all threads, so the last call to end restores it.
_lock = Lock()
_earlier_limits: list[int] = []


@contextmanager
def deep_recursion() -> Iterator[None]:
    with _lock:
        _earlier_limits.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_earlier_limits[-1], _LIMIT))
    try:
        yield
    finally:
        with _lock:
            sys.setrecursionlimit(_earlier_limits.pop())
