"""What the prover and its worker processes say to each other."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from eventb.formula import Formula
from eventb.prover.verdict import Status, Verdict

DEFAULT_TIMEOUT = 10.0


class Effort(StrEnum):
    QUICK = "quick"
    BRIEF = "brief"
    FULL = "full"
    REFUTE = "refute"


class Block(NamedTuple):
    """Shared hypotheses, sent to a worker once. A key is the digest of all up to here."""

    key: bytes
    parent: bytes | None
    predicates: tuple[Formula, ...]


class Task(NamedTuple):
    shared: bytes
    local: tuple[Formula, ...]
    goal: Formula
    effort: Effort
    timeout: float
    audit: bool
    """Whether the queries are wanted."""


class Query(NamedTuple):
    """What was put to the solver for one part of a goal."""

    premises: tuple[Formula, ...]
    conclusion: Formula
    options: Mapping[str, bool | int | float]
    commands: str


class Outcome(NamedTuple):
    verdict: Verdict
    lasting: bool = True
    """False if the clock or an accident decided, so that another run may say otherwise."""
    queries: tuple[Query, ...] = ()
    """Those that prove parts of the goal, and if it is not proved, the last one tried."""
    fatal: bool = False
    """Whether the worker must be replaced."""


def failure(cause: str) -> Outcome:
    return Outcome(Verdict(Status.UNKNOWN, hint=cause), lasting=False, fatal=True)
