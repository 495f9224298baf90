"""A root cause, and the edits that would take it away."""

from dataclasses import dataclass
from enum import StrEnum

from eventb.model import Edit, Problem
from eventb.repair import Key


class CauseKind(StrEnum):
    """docs/causes.md gives the evidence for each."""

    SYNTAX = "syntax"
    LABEL = "label"
    DECLARATION = "declaration"
    REFINES = "refines"
    ORDER = "order"
    THEOREM_MARK = "theorem-mark"
    LEMMA = "lemma"
    AXIOM = "axiom"
    WITNESS = "witness"
    VARIANT = "variant"
    INVARIANTS = "invariants"
    EVENT = "event"
    REQUIREMENT = "requirement"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Remedy:
    edits: tuple[Edit, ...]
    reason: str
    """What a reviewer can check, such as the case that fails without it."""
    doubts: tuple[str, ...] = ()
    """Why it may not be what the author meant. With none, it may be written unasked."""
    is_reading: bool = False
    """It only lets the model be read as it was written, so what it brings in is the author's."""


@dataclass(frozen=True, slots=True)
class Cause:
    kind: CauseKind
    component: str
    element: str | None
    """As in a `Problem`; None for the component as a whole."""
    message: str
    """One sentence in the user's names: `enter_gate changes n, so it should refine enter.`"""
    remedies: tuple[Remedy, ...] = ()
    """The likeliest first, then its rivals. With none, the search looks for one."""
    errors: tuple[Problem, ...] = ()
    pos: tuple[Key, ...] = ()
    """With `errors`, what it accounts for. The analysis fills them in."""

    @property
    def place(self) -> str:
        return f"{self.component}/{self.element}" if self.element else self.component

    @property
    def hides_its_pos(self) -> bool:
        """Whether its POs fail only because the model was not read as it was meant."""
        return self.kind in _OF_FORM or bool(self.errors)


_OF_FORM = (
    CauseKind.SYNTAX,
    CauseKind.LABEL,
    CauseKind.DECLARATION,
    CauseKind.REFINES,
)
