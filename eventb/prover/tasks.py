"""What the prover and its worker processes say to each other."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from eventb.formula import Formula
from eventb.prover.verdict import Status, Verdict

DEFAULT_TIMEOUT = 10.0


class Mode(StrEnum):
    """How hard to try. `tactics.steps.STEPS` says which steps each mode takes."""

    SIFT = "sift"
    """Only the quick attempts at a proof, for many sequents of which most are false."""
    QUICK = "quick"
    BRIEF = "brief"
    FULL = "full"
    REFUTE = "refute"
    DOUBT = "doubt"


class Block(NamedTuple):
    """Shared hypotheses, sent to a worker once. A key is the digest of all up to here."""

    key: bytes
    parent: bytes | None
    predicates: tuple[Formula, ...]


class Task(NamedTuple):
    """A sequent to decide, with the key of its last shared block."""

    shared: bytes
    local: tuple[Formula, ...]
    goal: Formula
    mode: Mode
    timeout: float
    audit: bool
    """Whether the queries are wanted."""


class Batch(NamedTuple):
    """Tasks for one worker, with the blocks that it lacks, parents first."""

    blocks: list[Block]
    tasks: list[Task]


class Query(NamedTuple):
    """What was put to the solver for one subgoal."""

    premises: tuple[Formula, ...]
    conclusion: Formula
    options: Mapping[str, bool | int | float]
    commands: str


class TaskResult(NamedTuple):
    verdict: Verdict
    lasting: bool = True
    """False if the clock or an accident decided, so that another run may say otherwise."""
    queries: tuple[Query, ...] = ()
    """The queries that prove subgoals, and if the goal is not proved, the last one tried."""
    fatal: bool = False
    """Whether the worker must be replaced."""


def failure(cause: str) -> TaskResult:
    """The result of a task whose worker broke down."""
    return TaskResult(Verdict(Status.UNKNOWN, hint=cause), lasting=False, fatal=True)
