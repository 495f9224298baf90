"""What the prover and its worker processes say to each other."""

from enum import StrEnum
from typing import NamedTuple

from eventb.formula import Formula
from eventb.prover.verdict import Verdict


class Effort(StrEnum):
    QUICK = "quick"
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


class Outcome(NamedTuple):
    verdict: Verdict
    lasting: bool = True
    """False if the clock or an accident decided, so that another run may say otherwise."""
    queries: tuple[str, ...] = ()
