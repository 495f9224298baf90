"""The static rules by code, and the collecting of what breaks them."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches
from enum import StrEnum

from eventb.formula import Span
from eventb.model import Problem, Severity


class Code(StrEnum):
    """docs/obligations.md explains each."""

    SYNTAX = "syntax"
    TYPE = "type"
    UNDECLARED = "undeclared"
    UNTYPED = "untyped"
    VANISHED = "vanished-variable"
    BAD_NAME = "invalid-name"
    NAME_CLASH = "name-clash"
    BAD_LABEL = "invalid-label"
    LABEL_CLASH = "label-clash"
    NOT_ASSIGNABLE = "not-assignable"
    ASSIGNED_TWICE = "assigned-twice"
    INITIALISATION = "initialisation"
    NO_ABSTRACT_EVENT = "no-abstract-event"
    EXTENSION = "invalid-extension"
    MERGE = "invalid-merge"
    PARAMETER_TYPE = "parameter-type"
    WITNESS = "invalid-witness"
    VARIANT = "invalid-variant"

    UNINITIALISED = "uninitialised"
    NO_INITIALISATION = "no-initialisation"
    MISSING_WITNESS = "missing-witness"
    NOT_REFINED = "not-refined"
    SAME_LABEL = "label-not-refined"
    CONVERGENCE = "convergence"
    UNUSED_VARIANT = "unused-variant"
    REDUNDANT = "redundant"
    UNSEEN_CONTEXT = "unseen-context"
    SHADOWED = "shadowed-name"
    EXISTS_IMPLIES = "exists-implies"


class Report:
    """The problems of one component, or of one of its events."""

    def __init__(self, component: str, event: str | None = None) -> None:
        self.component = component
        self.event = event
        self.problems: list[Problem] = []
        self.errors = 0

    def error(self, label: str | None, code: Code, message: str, span: Span | None = None) -> None:
        """`label` is None for the event or the component as a whole."""
        self.errors += 1
        self._add(label, Severity.ERROR, code, message, span)

    def warn(self, label: str | None, code: Code, message: str, span: Span | None = None) -> None:
        self._add(label, Severity.WARNING, code, message, span)

    def _add(
        self, label: str | None, severity: Severity, code: Code, message: str, span: Span | None
    ) -> None:
        parts = [part for part in (self.event, label) if part is not None]
        element = "/".join(parts) if parts else self.component
        self.problems.append(
            Problem(self.component, element, severity, code.value, message, self.event, span)
        )


def nearest(wrong: str, names: Iterable[str]) -> str | None:
    """The name that was most likely meant. One that differs in case only comes first."""
    by_folded: dict[str, str] = {}
    for name in names:
        if name != wrong:
            by_folded.setdefault(name.casefold(), name)
    folded = wrong.casefold()
    near = [folded] if folded in by_folded else get_close_matches(folded, by_folded, 1, 0.65)
    return by_folded[near[0]] if near else None


def did_you_mean(wrong: str, names: Iterable[str]) -> str:
    """The end of a message; empty if no name is near."""
    near = nearest(wrong, names)
    return f"; did you mean '{near}'?" if near else ""


def claim_label(labels: dict[str, str], label: str, kind: str, report: Report) -> bool:
    """Enter a label among those that must differ. `kind` is, say, "a guard"."""
    if not label.strip():
        report.error(label, Code.BAD_LABEL, f"{kind} needs a label")
        return False
    if label in labels:
        report.error(label, Code.LABEL_CLASH, f"'{label}' already labels {labels[label]}")
        return False
    labels[label] = kind
    return True
