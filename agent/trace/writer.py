"""Writes a trace line by line, so that a run that is killed leaves all it did."""

from __future__ import annotations

import dataclasses
import json
import platform
import time
from collections.abc import Callable, Iterable
from datetime import datetime
from importlib import metadata
from pathlib import Path
from typing import Any, BinaryIO

from agent.errors import TraceError
from agent.keys import Redactor
from agent.log import log
from agent.private_files import create_private, new_id, write_all
from agent.trace.events import Started, TraceEvent
from eventb.home import data_folder
from eventb.outputs import require_replaceable

_PACKAGES = ("eventb-repair", "z3-solver", "openai-agents")
_OPENING = rb'\{"event": "started", .*"format": \d+, .*"strategy": '


def trace_folder() -> Path:
    return data_folder() / "traces"


class TraceWriter:
    """A trace that can't be written never costs the user their repair: see `problem`."""

    def __init__(
        self, secrets: Iterable[str] = (), on_event: Callable[[TraceEvent], None] | None = None
    ) -> None:
        self.path: Path | None = None
        self.problem: str | None = None
        self._file: BinaryIO | None = None
        self._redact = Redactor(secrets)
        self.on_event = on_event
        self._started = time.monotonic()

    def open(self, path: Path | None = None) -> TraceWriter:
        """A file that the user named must open; the default one need not."""
        chosen = path or trace_folder() / f"{new_id()}.jsonl"
        try:
            if path is not None:
                require_replaceable(path, "a trace", _OPENING)
            self._file, self.path = create_private(chosen), chosen
        except OSError as error:
            if path is not None:
                raise TraceError(f"{path}: can't write the trace: {error.strerror}") from None
            self.problem = f"no trace is kept: {chosen.parent}: {error.strerror}"
        return self

    def start(
        self, command: str, project: str, path: Path | None, strategy: str, settings: dict[str, Any]
    ) -> None:
        self.write(
            Started(
                created=datetime.now().astimezone().isoformat(timespec="milliseconds"),
                command=command,
                project=project,
                path=str(path.resolve()) if path else None,
                strategy=strategy,
                settings=settings,
                versions=_versions(),
            )
        )

    def write(self, event: TraceEvent) -> None:
        fields = _fields(event)
        log(event.event, **{k: v for k, v in fields.items() if isinstance(v, int | float)})
        if self._file is not None:
            at = round(time.monotonic() - self._started, 3)
            line = json.dumps({**fields, "at": at}, default=_fields, ensure_ascii=False) + "\n"
            try:
                write_all(self._file, self._redact(line).encode("utf-8", "backslashreplace"))
            except OSError as error:
                self.problem = f"the trace is incomplete: {self.path}: {error.strerror}"
                self.close()
        if self.on_event is not None:
            self.on_event(event)

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
            self._file = None


def _fields(value: Any) -> dict[str, Any]:
    values = ((f.name, getattr(value, f.name)) for f in dataclasses.fields(value) if f.compare)
    return {name: round(v, 3) if isinstance(v, float) else v for name, v in values}


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        try:
            versions[package] = metadata.version(package)
        except metadata.PackageNotFoundError:
            continue
    return versions
