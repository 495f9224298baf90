"""Rodin's static checks: scopes, types and the rules of refinement."""

from eventb.static.checked import (
    CheckedAction,
    CheckedClause,
    CheckedContext,
    CheckedEvent,
    CheckedMachine,
    CheckedProject,
    MachineState,
    Memo,
    Role,
)
from eventb.static.project import check_project
from eventb.static.report import Code, did_you_mean
from eventb.static.trying import errors_of, new_errors, try_edits

__all__ = [
    "CheckedAction",
    "CheckedClause",
    "CheckedContext",
    "CheckedEvent",
    "CheckedMachine",
    "CheckedProject",
    "Code",
    "MachineState",
    "Memo",
    "Role",
    "check_project",
    "did_you_mean",
    "errors_of",
    "new_errors",
    "try_edits",
]
