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
