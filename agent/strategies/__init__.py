"""The repair strategies, behind one function."""

from agent.errors import EndpointError, SettingsError
from agent.strategies.options import (
    CONSTRAINTS,
    STRATEGIES,
    LlmFailure,
    RepairOptions,
    RepairResult,
    parse_constraints,
)
from agent.strategies.run import run_repair

__all__ = [
    "CONSTRAINTS",
    "STRATEGIES",
    "EndpointError",
    "LlmFailure",
    "RepairOptions",
    "RepairResult",
    "SettingsError",
    "parse_constraints",
    "run_repair",
]
