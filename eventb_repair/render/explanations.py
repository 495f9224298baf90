"""Why a PO fails, for people."""

from collections.abc import Iterator

from rich.text import Text

from eventb.explore import Blame, Explanation, Trace
from eventb.explore.engine.traces import equations
from eventb.repair import Result
from eventb_repair.render.findings import obligation_lines
from eventb_repair.render.terminal import line, one_line

_COLOURS = {Blame.INVARIANTS: "yellow", Blame.UNKNOWN: "yellow"}
_WIDEST_CALL = 32


def explanation_lines(result: Result, explanation: Explanation | None) -> Iterator[Text]:
    """The goal and the counterexample, then the verdict and the steps. A proved PO has none."""
    yield from obligation_lines(result)
    if explanation is None:
        return
    yield line("  ", (one_line(explanation.verdict), _COLOURS.get(explanation.blame, "red")))
    shown = explanation.sibling or explanation
    if shown.trace:
        yield from _trace_lines(shown.trace)


def _trace_lines(trace: Trace) -> Iterator[Text]:
    if trace.setting:
        yield line(("    with ", "dim"), equations(trace.setting))
    steps = trace.abridged()
    calls = [one_line(step.call) for _, step in steps]
    width = min(max(map(len, calls)), _WIDEST_CALL)
    for (number, step), call in zip(steps, calls, strict=True):
        changes = f"{' ' * (width - len(call))}  {equations(step.changes)}" if step.changes else ""
        yield line((f"  {number:>3}  ", "dim"), (call, "bold"), changes)
