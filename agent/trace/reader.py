"""Reads traces, also those that were cut off."""

import json
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import Field, TypeAdapter, ValidationError

from agent.errors import TraceError
from agent.trace.events import FORMAT, Failed, Finished, Started, TraceEvent

_KINDS = tuple(kind.event for kind in get_args(TraceEvent))
_LONGEST_END = 100_000


@dataclass(frozen=True)
class TraceLine:
    number: int
    """Its line in the file."""
    at: float
    event: TraceEvent


@dataclass(frozen=True)
class RunTrace:
    path: Path
    start: Started
    steps: tuple[TraceLine, ...]
    damaged: tuple[int, ...] = ()
    """The lines that could not be read."""

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def created(self) -> datetime:
        return datetime.fromisoformat(self.start.created).astimezone()

    @property
    def end(self) -> Finished | Failed | None:
        last = self.steps[-1].event
        return last if isinstance(last, Finished | Failed) else None

    @property
    def outcome(self) -> str:
        """An outcome, or else `failed` or `unfinished`."""
        if isinstance(self.end, Finished):
            return self.end.outcome
        return "failed" if self.end else "unfinished"

    @property
    def prover_timeout(self) -> float | None:
        seconds = self.start.settings.get("timeout")
        return seconds if isinstance(seconds, int | float) and seconds > 0 else None


def read_trace(path: Path, *, ends_only: bool = False) -> RunTrace:
    """`ends_only` reads just the first line and the last, which is enough for a listing."""
    try:
        with path.open("rb") as file:
            first = file.readline()
            if ends_only:
                file.seek(max(file.tell(), path.stat().st_size - _LONGEST_END))
            lines = list(enumerate(file.read().rstrip().splitlines(), 2))
    except OSError as error:
        raise TraceError(f"{path}: {error.strerror}") from None
    steps, damaged = [_first_step(path, first)], []
    for number, line in lines[-1:] if ends_only else lines:
        try:
            fields = json.loads(line)
            # A later release may add kinds of event without changing the format.
            if fields["event"] in _KINDS:
                steps.append(_step(number, fields))
        except (ValueError, TypeError, KeyError, RecursionError):
            damaged.append(number)
    assert isinstance(steps[0].event, Started)
    return RunTrace(path, steps[0].event, tuple(steps), tuple(damaged))


def _first_step(path: Path, line: bytes) -> TraceLine:
    try:
        fields = json.loads(line)
        if fields["event"] == Started.event:
            if fields["format"] != FORMAT:
                raise TraceError(
                    f"{path}: the trace is in format {fields['format']}, and this release "
                    f"reads format {FORMAT}"
                )
            datetime.fromisoformat(fields["created"])
            return _step(1, fields)
    except (ValueError, TypeError, KeyError, RecursionError, ValidationError):
        pass
    raise TraceError(f"{path}: not a trace of eventb-repair")


def _step(number: int, fields: dict[str, Any]) -> TraceLine:
    return TraceLine(number, float(fields["at"]), _events().validate_python(fields))


@cache
def _events() -> TypeAdapter[TraceEvent]:
    return TypeAdapter(Annotated[TraceEvent, Field(discriminator="event")])
