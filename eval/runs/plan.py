"""What an evaluation will run: one configuration, or the paper's grid of eight."""

import platform
from dataclasses import dataclass, replace
from importlib import metadata
from typing import Any

from agent.strategies import RepairOptions, SettingsError
from eval.mutants.dataset import Dataset, Mutant
from eval.runs.records import Counts, RunInfo
from eventb.prover import ProverSettings

PROMPT_SETS = (("C1", "C2", "C3"), ("C2", "C3"), ("C1", "C3"), ("C1", "C2"))
"""The rows of the paper's table II."""


@dataclass(frozen=True)
class Configuration:
    subfolder: str
    """Empty, unless it is a cell of the grid."""
    options: RepairOptions
    """With the strategy and the LLM settings spelled out, so that every worker uses the same."""
    prover: ProverSettings
    settings: dict[str, Any]
    """All that can change a result."""


def configurations(
    options: RepairOptions, prover: ProverSettings, *, grid: bool, remote: bool
) -> list[Configuration]:
    """`remote` says that other machines will call the LLM, each with its own key."""
    if not grid:
        return [_configuration("", options, prover, remote)]
    if options.strategy == "auto":
        options = replace(options, strategy="paper")
    if options.strategy == "symbolic":
        raise SettingsError("--grid varies an LLM's prompts, and the symbolic strategy has none")
    if options.rechecks == 0 or options.constraints != PROMPT_SETS[0]:
        raise SettingsError("--grid sets the constraints itself, and needs --rechecks above 0")
    return [
        _configuration(
            "-".join((*constraints, "R") if rechecks else constraints),
            replace(options, constraints=constraints, rechecks=rechecks),
            prover,
            remote,
        )
        for rechecks in (0, options.rechecks)
        for constraints in PROMPT_SETS
    ]


def _configuration(
    subfolder: str, options: RepairOptions, prover: ProverSettings, remote: bool
) -> Configuration:
    llm = options.llm()
    strategy = options.chosen_strategy(replace(llm, api_key="theirs") if remote else llm)
    settings: dict[str, Any] = {"strategy": strategy, "timeout": prover.timeout}
    if strategy in ("symbolic", "hybrid"):
        settings |= {"budget": options.budget, "alternatives": options.alternatives}
        settings |= {"questions": options.questions} if options.questions else {}
    if strategy != "symbolic":
        options = replace(options, **llm.choices())
        settings |= {"rechecks": options.rechecks, "constraints": list(options.constraints)}
        settings |= {"by_kind": options.by_kind, "intent": options.intent, **llm.public()}
        # A slow endpoint gives no outcome, so more patience on resume mixes nothing.
        del settings["llm_timeout"]
    return Configuration(subfolder, replace(options, strategy=strategy), prover, settings)


def chosen_mutants(dataset: Dataset, limit: int | None) -> list[Mutant]:
    """In the order of their digests: a run that is limited or cut short is a fair sample."""
    return sorted(dataset.noticed, key=lambda mutant: mutant.id.rpartition("-")[2])[:limit]


def run_info(configuration: Configuration, dataset: Dataset, planned: int) -> RunInfo:
    manifest = dataset.manifest
    projects = {}
    for origin in manifest.projects:
        noticed = [mutant.noticed for mutant in manifest.mutants if mutant.project == origin.name]
        projects[origin.name] = Counts(noticed=sum(noticed), silent=noticed.count(False))
    return RunInfo(
        settings={**configuration.settings, "dataset": manifest.digest, "release": release()},
        projects=projects,
        planned=planned,
        versions={"python": platform.python_version(), "z3-solver": metadata.version("z3-solver")},
    )


def release() -> str:
    return metadata.version("eventb-repair")
