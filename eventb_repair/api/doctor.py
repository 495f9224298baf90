"""`doctor`: what is installed and configured, and whether it works."""

import platform
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from importlib import metadata
from pathlib import Path
from typing import Literal

from agent.errors import EndpointError, SettingsError
from agent.settings import FILE_NAME, SETTINGS, LlmSettings
from eventb.formula import typed_predicate
from eventb.home import cache_folder, config_folder, data_folder
from eventb.pog import Assumptions, Sequent
from eventb.prover import Prover, ProverSettings


class Health(StrEnum):
    FINE = "fine"
    POOR = "poor"
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    subject: str
    text: str
    health: Health = Health.FINE


@dataclass(frozen=True)
class DoctorJson:
    """The output of `doctor --json`."""

    format: Literal[1]
    findings: list[Finding]


def examine(settings: LlmSettings) -> list[Finding]:
    own_file = config_folder() / FILE_NAME
    return [
        Finding(
            "eventb-repair", f"{_version('eventb-repair')}, Python {platform.python_version()}"
        ),
        Finding("z3", _version("z3-solver")),
        _prover(),
        _folder("verdict cache", cache_folder()),
        _folder("traces and chats", data_folder()),
        Finding("settings file", f"{own_file}{'' if own_file.exists() else ' (absent)'}"),
        *(Finding("warning", warning, Health.POOR) for warning in settings.warnings),
        *_llm(settings),
    ]


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "not installed"


def _prover() -> Finding:
    goals = [typed_predicate(f"∀x·x > {low} ⇒ x ∗ 2 > 3", {}) for low in (1, 0)]
    with Prover(ProverSettings(jobs=1, cache=False)) as prover:
        true, false = prover.prove_all([Sequent(Assumptions(), (), goal) for goal in goals])
    if true.proved and false.refuted:
        return Finding("prover", "proves a true test goal, and refutes a false one")
    text = f"a true test goal is {true.status}, and a false one {false.status}"
    return Finding("prover", text, Health.POOR)


def _folder(subject: str, folder: Path) -> Finding:
    try:
        tempfile.TemporaryFile(dir=next(p for p in (folder, *folder.parents) if p.exists())).close()
    except OSError as error:
        return Finding(subject, f"{folder} can't be written: {error.strerror}", Health.POOR)
    return Finding(subject, str(folder))


def _llm(settings: LlmSettings) -> Iterator[Finding]:
    if settings.model is None:
        yield Finding("LLM", "none, so nothing leaves this machine; --model names one")
        return
    values = settings.public()
    for name in SETTINGS:
        if name in settings.sources or name in ("base_url", "api"):
            yield Finding(name, f"{values[name]} ({settings.sources.get(name, 'default')})")
    variable = settings.access.variable
    yield Finding(
        "key", f"set ({variable})" if settings.api_key else f"none ({variable} is not set)"
    )

    from agent.probe import probe

    try:
        found = probe(settings)
    except (EndpointError, SettingsError) as error:
        yield Finding("tool calls", f"not known: {error}", Health.FAILED)
        return
    if found.calls_tools:
        yield Finding("tool calls", "yes: it made a call, and took the result")
    else:
        text = "no: it was asked for a call, and made none (--strategy paper needs no tools)"
        yield Finding("tool calls", text, Health.POOR)
    yield Finding("context", found.context, Health.POOR if found.is_cramped else Health.FINE)
