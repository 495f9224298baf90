"""What passes between the server and the process that proves and repairs for it."""

from dataclasses import dataclass, field
from pathlib import Path

from eventb.model import Problem
from eventb.prover import ProverSettings
from eventb.repair import Key
from eventb_repair.lsp.findings import Finding, Standing
from eventb_repair.lsp.reading import Snapshot


@dataclass(frozen=True)
class Job:
    """A job with a higher number cancels those before it."""

    number: int
    snapshot: Snapshot
    settings: ProverSettings
    repair: bool = False


@dataclass(frozen=True)
class Offer:
    """A repair."""

    title: str
    sure: bool
    texts: dict[Path, tuple[str, str]]
    """The old and the new text of each file that it changes."""


@dataclass(frozen=True)
class News:
    """More of what a job has found."""

    number: int
    standings: list[Standing] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    causes: dict[Problem | Key, str] = field(default_factory=dict)
    checked: bool = False
    """The check is over."""
    offers: list[Offer] | None = None
    """The answer to a job that asks for repairs."""
    worn: bool = False
    """The process has gathered enough garbage to be replaced."""
