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
from eventb.model.problems import Problem, Severity

__all__ = [
    "INITIALISATION",
    "Clause",
    "Context",
    "Convergence",
    "Declaration",
    "Event",
    "Machine",
    "Problem",
    "Project",
    "Severity",
]
