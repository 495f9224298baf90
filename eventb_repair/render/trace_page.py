"""A trace as one HTML page that needs no other file."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from agent.trace.reader import RunTrace
from agent.trace.timeline import Entry, timeline
from eventb_repair.render.diff import diff_lines
from eventb_repair.render.pages import script_hash
from eventb_repair.render.terminal import safe
from eventb_repair.render.traces import cost_text, damage_text, totals_text

_SCRIPT = """
for (const button of document.querySelectorAll("button[data-open]")) {
  button.onclick = () => document.querySelectorAll("details").forEach(
    (step) => { step.open = button.dataset.open === "yes"; });
}
document.querySelector("input").oninput = (event) => {
  const wanted = event.target.value.toLowerCase();
  document.querySelectorAll("details").forEach(
    (step) => { step.hidden = !step.textContent.toLowerCase().includes(wanted); });
};
"""
_DIFF_CLASSES = {"+": "added", "-": "removed", "@": "place"}


def trace_page(trace: RunTrace) -> str:
    environment = Environment(
        loader=PackageLoader("eventb_repair.render"), autoescape=True, undefined=StrictUndefined
    )
    environment.filters["printable"] = safe
    entries = timeline(trace)
    return environment.get_template("trace.html").render(
        trace=trace,
        last=entries[-1],
        steps=[(entry, cost_text(entry), _diff(entry)) for entry in entries],
        final_diff=_diff(entries[-1]),
        totals=totals_text(trace),
        damage=damage_text(trace),
        script=_SCRIPT,
        script_hash=script_hash(_SCRIPT),
    )


def _diff(entry: Entry) -> list[tuple[str, str]]:
    rows = [row.plain for row in diff_lines(*entry.models)] if entry.models else []
    return [(_DIFF_CLASSES.get(row[:1], ""), row) for row in rows]
