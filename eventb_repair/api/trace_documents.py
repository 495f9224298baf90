"""The JSON that the `trace` commands print."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

from typing_extensions import TypedDict

from eventb_repair.api.documents import EditJson, edit_json

if TYPE_CHECKING:
    from agent.trace.reader import RunTrace
    from agent.trace.replay import Replay


class TraceJson(TypedDict):
    """`outcome` is a repair's, or `failed`, `unfinished` or `unchecked`."""

    id: str
    file: str
    created: str
    project: str
    command: str
    strategy: str
    outcome: str


class TraceListJson(TypedDict):
    """The output of `trace list --json`."""

    format: Literal[1]
    traces: list[TraceJson]


class ReplayJson(TypedDict):
    """The output of `trace replay --json`. `recorded` is null if the trace has no outcome."""

    format: Literal[1]
    same: bool
    recorded: str | None
    outcome: str
    edits: list[EditJson]
    differences: list[str]


def trace_list_json(traces: Iterable["RunTrace"]) -> TraceListJson:
    listed = [
        TraceJson(
            id=trace.id,
            file=str(trace.path),
            created=trace.start.created,
            project=trace.start.project,
            command=trace.start.command,
            strategy=trace.start.strategy,
            outcome=trace.outcome,
        )
        for trace in traces
    ]
    return TraceListJson(format=1, traces=listed)


def replay_json(replay: "Replay") -> ReplayJson:
    return ReplayJson(
        format=1,
        same=replay.same,
        recorded=replay.recorded,
        outcome=str(replay.outcome),
        edits=[edit_json(edit) for edit in replay.edits],
        differences=list(replay.differences),
    )
