"""An evaluation's report as one HTML page that needs no other file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from agent.errors import TraceError
from agent.trace.reader import read_trace
from agent.trace.timeline import Entry, timeline
from eval.reports import plots
from eval.reports.statistics import Rate
from eval.reports.tables import Runs, Table, cell_text, gaps
from eval.runs.folder import Run
from eval.runs.records import Record
from eventb_repair.render.pages import page_environment, script_hash

_SCRIPT = """
const trials = [...document.querySelectorAll("details.trial")];
const [text, result] = ["#text", "#result"].map((id) => document.querySelector(id));
text.oninput = result.oninput = () => {
  const wanted = text.value.toLowerCase();
  for (const trial of trials) {
    trial.hidden = !trial.firstElementChild.textContent.toLowerCase().includes(wanted)
      || !trial.matches(result.value);
  }
  document.querySelector("#shown").textContent = trials.filter((each) => !each.hidden).length;
};
for (const step of document.querySelectorAll("details[data-same]")) {
  step.ontoggle = () => {
    step.querySelector("pre").textContent = document.getElementById(step.dataset.same).textContent;
  };
}
"""
_LONG_TEXT = 500
"""A longer text, such as a prompt, stands in the page once, however many traces have it."""


@dataclass(frozen=True)
class _Step:
    entry: Entry
    anchor: str | None
    repeated: bool


def report_page(runs: Runs, tables: Sequence[Table]) -> str:
    environment = page_environment()
    environment.filters["cell"] = cell_text
    environment.tests["rate"] = lambda cell: isinstance(cell, Rate)
    anchors: dict[str, str] = {}
    listed = [(name, run, record) for name, run in runs.items() for record in run.records]
    listed.sort(key=lambda each: each[2].order())
    return environment.get_template("report.html").render(
        runs=runs,
        warnings=gaps(runs),
        tables=tables,
        rate_plots=plots.rate_plots(runs),
        outcome_bars=plots.outcome_bars(runs),
        time_plot=plots.time_plot(runs),
        trials=[(name, record, _steps(run, record, anchors)) for name, run, record in listed],
        outcomes=Counter(record.outcome for _, _, record in listed),
        script=_SCRIPT,
        script_hash=script_hash(_SCRIPT),
    )


def _steps(run: Run, record: Record, anchors: dict[str, str]) -> list[_Step]:
    """No steps if the trace was deleted or damaged: the result still stands."""
    try:
        entries = timeline(read_trace(run.trace_of(record)))
    except TraceError:
        return []
    steps = []
    for entry in entries:
        repeated = entry.body in anchors
        if len(entry.body) > _LONG_TEXT:
            anchors.setdefault(entry.body, f"text-{len(anchors)}")
        steps.append(_Step(entry, anchors.get(entry.body), repeated))
    return steps
