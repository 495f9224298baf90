"""The traces in the user's data folder."""

from datetime import datetime
from pathlib import Path

from agent.errors import TraceError
from agent.trace.reader import RunTrace, read_trace
from agent.trace.writer import trace_folder


def list_traces(project: str | None = None, outcome: str | None = None) -> list[RunTrace]:
    """Newest first, each with only its first and last steps. `project` is a name or a path."""
    traces = []
    for path in sorted(trace_folder().glob("*.jsonl")):
        try:
            traces.append(read_trace(path, ends_only=True))
        except TraceError:
            continue
    location = None if project is None else str(Path(project).resolve())
    wanted = [
        trace
        for trace in traces
        if (project is None or project == trace.start.project or location == trace.start.path)
        and outcome in (None, trace.outcome)
    ]
    return sorted(wanted, key=lambda trace: trace.created, reverse=True)


def find_trace(reference: str | None) -> RunTrace:
    """By file, by id, or by the start or end of an id; the latest by default."""
    if reference is not None and Path(reference).is_file():
        return read_trace(Path(reference))
    traces = list_traces()
    if reference is not None:
        traces = [t for t in traces if t.id.startswith(reference) or t.id.endswith(reference)]
        if len(traces) != 1:
            found = f"{len(traces)} traces match" if traces else "no file or trace is called"
            raise TraceError(f"{found} {reference}; `trace list` gives the ids")
    if not traces:
        raise TraceError(f"there is no trace in {trace_folder()} yet; `repair` writes one")
    return read_trace(traces[0].path)


def old_traces(before: datetime, keep: int = 0) -> list[Path]:
    """Those last written to before this time, but for the newest `keep`. Unreadable ones too."""
    written = sorted((path.stat().st_mtime, path) for path in trace_folder().glob("*.jsonl"))
    return [path for time, path in written[::-1][keep:] if time < before.timestamp()]
