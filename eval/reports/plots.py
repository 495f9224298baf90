"""What the report's plots show. Positions are shares of an axis, from 0 to 1."""

from dataclasses import dataclass
from math import ceil, floor, log10

from eval import published
from eval.mutants.operators import OPERATORS
from eval.reports.statistics import Rate, rate
from eval.reports.tables import MEASURES, Runs, outcome_counts, rated

_MOST_POINTS = 200
_SHORTEST_SECONDS = 0.01


@dataclass(frozen=True)
class RatePlot:
    title: str
    rows: list[tuple[str, Rate, Rate]]
    """A label, the rate solved without objection, and the rate restored."""


@dataclass(frozen=True)
class OutcomeBar:
    label: str
    published: bool
    parts: list[tuple[str, int, float, float]]
    """An outcome, its count, and where its part starts and ends."""


@dataclass(frozen=True)
class TimePlot:
    ticks: list[tuple[float, str]]
    curves: dict[str, list[tuple[float, float]]]
    """For each run: the share of trials solved without objection within a time."""


def rate_plots(runs: Runs) -> list[RatePlot]:
    """By run; or for a single run, by model and by kind of fault."""
    everything = [record for run in runs.values() for record in rated(run)]
    if len(runs) > 1:
        groupings = {"by run": {name: rated(run) for name, run in runs.items()}}
    else:
        projects = sorted({record.project for record in everything})
        groupings = {
            "by model": {p: [r for r in everything if r.project == p] for p in projects},
            "by kind of fault": {o: [r for r in everything if r.operator == o] for o in OPERATORS},
        }
    clean, restored = MEASURES["Solved without objection"], MEASURES["Restored"]
    return [
        RatePlot(
            f"Rates {title}",
            [(label, rate(rs, clean), rate(rs, restored)) for label, rs in groups.items() if rs],
        )
        for title, groups in groupings.items()
        if everything
    ]


def outcome_bars(runs: Runs) -> list[OutcomeBar]:
    """Each of ours, with the paper's for the same prompts; or at the end, the paper's best."""
    bars = []
    for name, run in runs.items():
        if rated(run):
            bars.append(_bar(name, outcome_counts(run), False))
            if (prompts := run.info.prompt_set) in published.RESULTS:
                bars.append(_published_bar(prompts))
    if not any(bar.published for bar in bars):
        bars.append(_published_bar(published.COMPLETE))
    return bars


def time_plot(runs: Runs) -> TimePlot | None:
    """On a logarithmic axis."""
    times = {
        name: sorted(log10(max(r.seconds, _SHORTEST_SECONDS)) for r in rated(run) if r.clean)
        for name, run in runs.items()
    }
    known = [time for each in times.values() for time in each]
    if not known:
        return None
    first = floor(min(known))
    span = max(1, ceil(max(known)) - first)
    curves = {}
    for name, each in times.items():
        total = len(rated(runs[name]))
        points = [((time - first) / span, count / total) for count, time in enumerate(each, 1)]
        curves[name] = points[:: 1 + len(points) // _MOST_POINTS] + points[-1:]
    return TimePlot([(n / span, f"{10.0 ** (first + n):g} s") for n in range(span + 1)], curves)


def _published_bar(prompts: str) -> OutcomeBar:
    return _bar(f"published {prompts}", published.RESULTS[prompts], True)


def _bar(label: str, counts: tuple[int, ...], is_published: bool) -> OutcomeBar:
    total = sum(counts) or 1
    parts = [
        (str(outcome), count, sum(counts[:index]) / total, sum(counts[: index + 1]) / total)
        for index, (outcome, count) in enumerate(zip(published.OUTCOMES, counts, strict=True))
        if count
    ]
    return OutcomeBar(label, is_published, parts)
