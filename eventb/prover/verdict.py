"""What the prover says of a sequent."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNKNOWN = "unknown"
    UNCHECKED = "unchecked"


@dataclass(frozen=True, slots=True)
class Counterexample:
    """A state in which all the hypotheses hold and the goal does not."""

    values: tuple[tuple[str, str], ...]
    """Each free name with its value as Event-B text, the most relevant first."""
    relevant: int = 0
    """How many of the first values bear on the goal."""
    failing: str | None = None
    """The conjunct of the goal that is false."""


@dataclass(frozen=True, slots=True)
class Impasse:
    """Where the proof of an undecided sequent got stuck, as Event-B text."""

    goal: str
    """The first part of the goal that was not proved."""
    premises: tuple[str, ...]
    """What the goal itself lets that part assume."""
    hypotheses: tuple[str, ...]
    """Those that bear on it."""
    untried: int
    """How many parts of the goal come after it."""
    tried: tuple[str, ...]
    out_of_time: bool
    """Whether the timeout cut short a step that would have ended by itself."""


@dataclass(frozen=True, slots=True)
class Verdict:
    status: Status
    by: str | None = None
    counterexample: Counterexample | None = None
    hint: str | None = None
    """If it is not proved: why, or what would help."""
    impasse: Impasse | None = None

    @property
    def proved(self) -> bool:
        return self.status is Status.PROVED

    @property
    def refuted(self) -> bool:
        return self.status is Status.REFUTED


PROVED = Verdict(Status.PROVED, "z3")
