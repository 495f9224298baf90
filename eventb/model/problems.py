"""Faults in the user's model. They are data, not exceptions."""

from dataclasses import dataclass
from enum import StrEnum


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class Problem:
    component: str
    element: str
    """`label`, `event`, `event/label` or an identifier."""
    severity: Severity
    code: str
    message: str
    event: str | None = None
    """The event it is in. Labels may hold a slash, so `element` can't be split to find it."""
    span: tuple[int, int] | None = None
    """Start and end offsets in the clause's text."""


UNVERIFIED = {
    "contradiction": "the POs that assume a contradiction hold vacuously",
    "convergence": "no PO checks the convergence that an event claims",
    "files-disagree": "only one of two versions of a component was checked",
    "ignored-element": "an element of the model was not checked",
    "missing-theory": "a component that lacks a theory was not checked",
    "no-initialisation": "no PO establishes the invariants",
    "unread-file": "a model's file was not checked",
}
"""The warnings after which proving every PO does not verify the model, and why."""


def blocks_verification(problem: Problem) -> bool:
    """Whether something that the model claims goes unchecked, or holds vacuously, because of it."""
    return problem.severity is Severity.ERROR or problem.code in UNVERIFIED
