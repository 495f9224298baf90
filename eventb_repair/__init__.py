"""Check and repair Event-B projects. docs/api.md has examples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eventb.errors import EventBError
    from eventb.prover import ProverSettings
    from eventb_repair.api.checking import CheckReport, check
    from eventb_repair.api.experiments import Evaluation, evaluate, mutate
    from eventb_repair.api.explaining import ExplainReport, explain
    from eventb_repair.api.loading import load
    from eventb_repair.api.repairing import RepairReport, repair

# Loaded on first use, so that the command line starts quickly.
_HOMES = {
    "CheckReport": "eventb_repair.api.checking",
    "Evaluation": "eventb_repair.api.experiments",
    "EventBError": "eventb.errors",
    "ExplainReport": "eventb_repair.api.explaining",
    "ProverSettings": "eventb.prover",
    "RepairReport": "eventb_repair.api.repairing",
    "check": "eventb_repair.api.checking",
    "evaluate": "eventb_repair.api.experiments",
    "explain": "eventb_repair.api.explaining",
    "load": "eventb_repair.api.loading",
    "mutate": "eventb_repair.api.experiments",
    "repair": "eventb_repair.api.repairing",
}

__all__ = [
    "CheckReport",
    "Evaluation",
    "EventBError",
    "ExplainReport",
    "ProverSettings",
    "RepairReport",
    "check",
    "evaluate",
    "explain",
    "load",
    "mutate",
    "repair",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
