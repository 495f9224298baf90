"""What a run stores: its settings, a record for each result, and the attempts that gave none."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field

from eval.mutants.changes import Change
from eval.mutants.dataset import MutantId
from eval.mutants.operators import LOST_HELPERS
from eval.runs.patterns import Pattern
from eventb.model import Edit
from eventb.objections import Objection
from eventb.repair import Outcome, is_clean


@dataclass(frozen=True, kw_only=True)
class Record:
    """A line of `results.jsonl`: one run of a strategy on one mutant."""

    format: Literal[1] = 1
    mutant: MutantId
    repeat: int
    """Counted from 1."""
    project: str
    machine: str
    operator: str
    changes: Annotated[tuple[Change, ...], Field(min_length=1)]
    strategy: str
    outcome: Outcome
    objections: tuple[Objection, ...] = ()
    doubts: tuple[str, ...] = ()
    """Empty in the records of releases that wrote every repair with no objection."""
    questions: int = 0
    """How many the original model was asked. The trace has them."""
    restored: bool = False
    right_cause: bool = False
    """It is restored; or axioms or invariants were lost, and it is solved by adding such alone."""
    causes: tuple[str, ...] = ()
    """The kind of each cause that was named, in order."""
    suggested: bool = False
    """The repair or one of its alternatives restores the original."""
    pattern: Pattern | None = None
    edits: tuple[Edit, ...] = ()
    open: tuple[str, ...] = ()
    """The targets that are left, and what the edits opened."""
    prover_runs: int = 0
    llm_calls: int = 0
    tokens: int = 0
    seconds: float = 0.0
    """From the first diagnosis of the mutant to the repair with its objections."""
    cpu_seconds: float = 0.0
    search_seconds: float = 0.0
    notes: tuple[str, ...] = ()
    trace: str | None = None
    """A path from the run's folder."""

    @property
    def clean(self) -> bool:
        return is_clean(self.outcome, self.objections)

    @property
    def written(self) -> bool:
        """`repair --write` would have written it unasked."""
        return self.clean and not self.doubts

    @property
    def wrongly_written(self) -> bool:
        right = self.restored or (self.operator == LOST_HELPERS and self.right_cause)
        return self.written and not right

    @property
    def in_abstract(self) -> bool:
        return all(change.in_abstract for change in self.changes)

    @property
    def verdict(self) -> str:
        """The result in one word."""
        if self.outcome is Outcome.SOLVED and self.objections:
            return "objection"
        return "restored" if self.restored else self.outcome.value

    def order(self) -> tuple[str, str, str, str, int]:
        """For listings, since results are stored as they end."""
        return self.project, self.machine, str(self.changes[0]), self.mutant, self.repeat


@dataclass(frozen=True, kw_only=True)
class Mishap:
    """A line of `failures.jsonl`: an attempt with no outcome. It is tried again on resume."""

    format: Literal[1] = 1
    mutant: MutantId
    repeat: int
    cause: Literal["endpoint", "crash"]
    message: str
    tokens: int = 0
    details: str = ""


@dataclass(frozen=True, kw_only=True)
class Counts:
    noticed: int
    silent: int


@dataclass(frozen=True, kw_only=True)
class RunInfo:
    """`run.json`. A folder takes results only from runs with the same `settings`."""

    format: Literal[1] = 1
    settings: dict[str, Any]
    projects: dict[str, Counts] = field(default_factory=dict)
    """The dataset's mutants."""
    planned: int = 0
    """The most results that any command on this folder asked for."""
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def prompt_set(self) -> str | None:
        """In the paper's notation, where R stands for retries. None if no LLM was asked."""
        constraints = self.settings.get("constraints")
        if not isinstance(constraints, list):
            return None
        retries = ["R"] if self.settings.get("rechecks") else []
        return "{" + ", ".join(map(str, constraints + retries)) + "}"
