"""Projects, machines, contexts and events, as immutable values."""

from eventb.model.components import (
    INITIALISATION,
    Clause,
    Context,
    Convergence,
    Declaration,
    Event,
    Machine,
    Project,
)
from eventb.model.problems import UNVERIFIED, Problem, Severity, blocks_verification

__all__ = [
    "INITIALISATION",
    "UNVERIFIED",
    "Clause",
    "Context",
    "Convergence",
    "Declaration",
    "Event",
    "Machine",
    "Problem",
    "Project",
    "Severity",
    "blocks_verification",
]
