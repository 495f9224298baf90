"""Traces in the terminal."""

from collections.abc import Iterator, Sequence

from rich.table import Table
from rich.text import Text

from agent.trace.events import ToolCall
from agent.trace.reader import RunTrace
from agent.trace.timeline import Entry, call_summary, totals
from eventb_repair.render.diff import diff_lines
from eventb_repair.render.terminal import count, line, one_line
from tools.wording import shortened

_STYLES = {True: "green", False: "red", None: ""}
_SUMMARY_LENGTH = 240


def call_line(call: ToolCall, result: Text | None = None) -> Text:
    """A tool call in one line. `result` stands in for the first line of its answer."""
    if result is not None:
        return line((f"  * {call.name}: ", "cyan")) + result
    summary = shortened(one_line(call_summary(call)), _SUMMARY_LENGTH)
    return line((f"  * {summary}", "cyan" if call.ok else "yellow"))


def trace_table(traces: Sequence[RunTrace]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    table.add_column("id", no_wrap=True)
    for title in ("project", "command", "strategy", "outcome"):
        table.add_column(title, overflow="fold")
    for trace in traces:
        start = trace.start
        cells = (trace.id, start.project, start.command, start.strategy, trace.outcome)
        table.add_row(*[line(one_line(cell)) for cell in cells])
    return table


def timeline_table(entries: Sequence[Entry]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for title in ("step", "at"):
        table.add_column(title, justify="right", style="dim", no_wrap=True)
    table.add_column("", style="bold", no_wrap=True)
    table.add_column("", overflow="fold")
    table.add_column("cost", justify="right", style="dim", no_wrap=True)
    for entry in entries:
        limit = 60 if entry.title in ("system", "briefing") else _SUMMARY_LENGTH
        summary = line((shortened(one_line(entry.summary), limit), _STYLES[entry.good]))
        table.add_row(str(entry.number), f"{entry.at:.1f}", entry.title, summary, cost_text(entry))
    return table


def step_lines(entry: Entry) -> Iterator[Text]:
    facts = ", ".join(filter(None, [f"at {entry.at:.1f} s", cost_text(entry)]))
    yield line((f"step {entry.number}: {entry.title}", "bold"), (f" ({facts})", "dim"))
    yield line(entry.body or entry.summary)
    if entry.models:
        yield line()
        yield line(("The edits in place at this step:", "bold"))
        yield from diff_lines(*entry.models)


def cost_text(entry: Entry) -> str:
    tokens = f"{entry.tokens} tok" if entry.tokens else ""
    seconds = f"{entry.seconds:.1f} s" if entry.seconds and entry.seconds >= 0.05 else ""
    return ", ".join(filter(None, [tokens, seconds]))


def totals_text(trace: RunTrace) -> str:
    counts = [count(number, noun) for noun, number in totals(trace).items()]
    return ", ".join([*counts, f"{trace.steps[-1].at:.1f} s"])


def damage_text(trace: RunTrace) -> str:
    lines = ", ".join(map(str, trace.damaged[:10]))
    return f"cut off or damaged, and left out: line {lines}" if lines else ""
