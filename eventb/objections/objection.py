"""An objection, and its kinds. docs/objections.md says what each means."""

from dataclasses import dataclass
from enum import StrEnum


class ObjectionKind(StrEnum):
    BROKEN_REFINEMENT = "broken-refinement"
    CHAOTIC_ACTION = "chaotic-action"
    CONTRADICTION = "contradiction"
    COPIED_EVENT = "copied-event"
    DEAD_EVENT = "dead-event"
    DEADLOCK = "deadlock"
    FIXED_CONSTANT = "fixed-constant"
    EMPTY_WITNESS = "empty-witness"
    GUTTED_EVENT = "gutted-event"
    IDLE_EVENT = "idle-event"
    NO_MODEL = "no-model"
    REPEATED_CLAUSE = "repeated-clause"
    TAUTOLOGY = "tautology"
    VACUOUS_INVARIANT = "vacuous-invariant"
    WEAKENED_INVARIANT = "weakened-invariant"


@dataclass(frozen=True, slots=True)
class Objection:
    """A reason to think that a repair is wrong, although its POs hold."""

    kind: ObjectionKind
    message: str
