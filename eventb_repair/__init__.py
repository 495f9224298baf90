"""Check and repair Event-B projects. docs/api.md has examples."""

import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agent.strategies import RepairOptions
    from eventb.errors import EventBError
    from eventb.formats import ProjectFiles
    from eventb.prover import ProverSettings, Status
    from eventb.questions import Question
    from eventb.repair import Outcome
    from eventb_repair.api.checking import CheckReport, check
    from eventb_repair.api.converting import ConvertReport, convert
    from eventb_repair.api.experiments import Evaluation, evaluate, mutate
    from eventb_repair.api.explaining import ExplainReport, explain
    from eventb_repair.api.exporting import ExportReport, export_proofs
    from eventb_repair.api.loading import load
    from eventb_repair.api.repairing import RepairReport, repair

# Loaded on first use, so that the command line starts quickly.
_HOMES = {
    "CheckReport": "eventb_repair.api.checking",
    "ConvertReport": "eventb_repair.api.converting",
    "Evaluation": "eventb_repair.api.experiments",
    "EventBError": "eventb.errors",
    "ExplainReport": "eventb_repair.api.explaining",
    "ExportReport": "eventb_repair.api.exporting",
    "Outcome": "eventb.repair",
    "ProjectFiles": "eventb.formats",
    "ProverSettings": "eventb.prover",
    "Question": "eventb.questions",
    "RepairOptions": "agent.strategies",
    "RepairReport": "eventb_repair.api.repairing",
    "Status": "eventb.prover",
    "check": "eventb_repair.api.checking",
    "convert": "eventb_repair.api.converting",
    "evaluate": "eventb_repair.api.experiments",
    "explain": "eventb_repair.api.explaining",
    "export_proofs": "eventb_repair.api.exporting",
    "load": "eventb_repair.api.loading",
    "mutate": "eventb_repair.api.experiments",
    "repair": "eventb_repair.api.repairing",
}

_COMMON_WORDS = ("agent", "eval", "eventb", "prompts", "tools")

__all__ = [
    "CheckReport",
    "ConvertReport",
    "Evaluation",
    "EventBError",
    "ExplainReport",
    "ExportReport",
    "Outcome",
    "ProjectFiles",
    "ProverSettings",
    "Question",
    "RepairOptions",
    "RepairReport",
    "Status",
    "check",
    "convert",
    "evaluate",
    "explain",
    "export_proofs",
    "load",
    "mutate",
    "repair",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(import_module(_HOMES[name]), name)
    except ImportError as error:
        package = sys.modules.get((error.name or "").partition(".")[0])
        found = getattr(package, "__file__", None)
        if package and found and package.__name__ in _COMMON_WORDS and not _is_ours(found):
            raise ImportError(
                f"{found} hides eventb-repair's own package {package.__name__!r}; "
                "rename it, or run Python from another folder"
            ) from error
        raise


def _is_ours(module_file: str) -> bool:
    return Path(module_file).parent.parent == Path(__file__).parent.parent


def __dir__() -> list[str]:
    return __all__
