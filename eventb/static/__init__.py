"""Rodin's static checks: scopes, types and the rules of refinement."""

from eventb.static.checked import (
    CheckedAction,
    CheckedClause,
    CheckedContext,
    CheckedEvent,
    CheckedMachine,
    CheckedProject,
    MachineState,
)

__all__ = [
    "CheckedAction",
    "CheckedClause",
    "CheckedContext",
    "CheckedEvent",
    "CheckedMachine",
    "CheckedProject",
    "MachineState",
]
