"""Static problems and open POs, for people."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from eventb.formats import ProjectFiles
from eventb.formula import to_text
from eventb.model import UNVERIFIED, Problem, Severity
from eventb.prover import Status
from eventb.prover.verdict import Impasse
from eventb.repair import Key, Result
from eventb_repair.api.documents import after_state
from eventb_repair.render.advice import with_means
from eventb_repair.render.terminal import count, line, one_line

if TYPE_CHECKING:
    from eventb_repair.api.checking import CheckReport
    from eventb_repair.baseline import Stale

_COLOURS = {Status.PROVED: "green", Status.REFUTED: "red", Status.UNKNOWN: "yellow"}
_MOST_VALUES = 8


def problem_line(problem: Problem, files: ProjectFiles | None = None) -> Text:
    """With `files`, it ends in the file and line."""
    colour = "red" if problem.severity is Severity.ERROR else "yellow"
    position = f", character {problem.span[0] + 1}" if problem.span else ""
    place = "/".join(filter(None, (problem.component, problem.element)))
    return line(
        (f"{problem.severity} ", f"bold {colour}"),
        (one_line(place), "bold"),
        f"{position}: {with_means(problem.message)}",
        (f" [{problem.code}]{_source(problem, files) if files else ''}", "dim"),
    )


def _source(problem: Problem, files: ProjectFiles) -> str:
    label = problem.element.removeprefix(f"{problem.event}/") if problem.event else problem.element
    found = files.locate(problem.component, problem.event, label)
    return "" if found is None else f" {one_line(found[0].name)}:{found[1]}"


def blocking_lines(blocking: Iterable[Problem]) -> Iterator[Text]:
    """Why these warnings make the check fail. An error speaks for itself."""
    for code in dict.fromkeys(p.code for p in blocking if p.severity is Severity.WARNING):
        if code in UNVERIFIED:
            advice = f"; to accept that, use --allow {code}"
            yield line(("not verified: ", "bold red"), UNVERIFIED[code], advice)
        else:
            yield line(("failed: ", "bold red"), f"--fail-on {code} makes that warning count")


def status_line(result: Result) -> Text:
    obligation, verdict = result.obligation, result.verdict
    return line(
        (f"{verdict.status} ", f"bold {_COLOURS.get(verdict.status, '')}"),
        (one_line(f"{obligation.component}/{obligation.name}"), "bold"),
        (f" by {verdict.by}" if verdict.proved and verdict.by else "", "dim"),
    )


def accepted_line(result: Result, reason: str) -> Text:
    return line(
        ("accepted ", "bold cyan"),
        (one_line("/".join(result.key)), "bold"),
        f" ({result.verdict.status}): ",
        one_line(reason) or ("no reason given", "dim"),
    )


def stale_line(entry: "Stale") -> Text:
    name = one_line("/".join(entry.key))
    return line(("stale baseline entry ", "bold yellow"), (name, "bold"), f": {entry.message}")


def obligation_lines(result: Result) -> Iterator[Text]:
    obligation, verdict = result.obligation, result.verdict
    yield status_line(result)
    goal = to_text(obligation.sequent.goal, spaced=True)
    yield _field("goal", goal)
    if example := verdict.counterexample:
        if example.failing and "".join(example.failing.split()) != "".join(goal.split()):
            yield _field("false part", example.failing)
        yield from _value_lines("counterexample", example.values, example.relevant)
        yield from _value_lines("after", after_state(result))
    if verdict.impasse:
        yield from _impasse_lines(verdict.impasse, goal)
    if verdict.hint:
        yield _field("hint", with_means(verdict.hint))


def _impasse_lines(impasse: Impasse, goal: str) -> Iterator[Text]:
    more = f"  (then {count(impasse.untried, 'more part')})" if impasse.untried else ""
    rows = {
        "left to prove": [impasse.goal + more] if impasse.goal != goal else [],
        "assuming": impasse.premises,
        "hypotheses": impasse.hypotheses,
        "tried": ["; ".join(impasse.tried)] if impasse.tried else [],
    }
    for title, values in rows.items():
        yield from (_field("" if index else title, each) for index, each in enumerate(values))


def _value_lines(title: str, state: Sequence[tuple[str, str]], relevant: int = 0) -> Iterator[Text]:
    shown = max(relevant, _MOST_VALUES)
    shown += len(state) == shown + 1  # the last one is no longer than the remark about it
    values = [f"{name} = {value}" for name, value in state[:shown]]
    if len(state) > shown:
        values.append(f"… ({len(state) - shown} more; check --json has all)")
    rows: list[str] = []
    for value in values:
        if rows and len(rows[-1]) + len(value) < 60:
            rows[-1] += f", {value}"
        else:
            rows.append(value)
    for index, row in enumerate(rows):
        yield _field("" if index else title, row)


def _field(name: str, value: str) -> Text:
    return line((f"  {name:<15}", "dim"), value)


def check_summary(report: "CheckReport") -> Text:
    project = report.files.project
    title = project.name
    if len(report.components) < len(project.components):
        title += f" (only {', '.join(report.components)})"
    return summary_line(title, report.problems, report.results, report.accepted)


def summary_line(
    name: str,
    problems: Iterable[Problem],
    results: Sequence[Result],
    accepted: Collection[Key] = (),
) -> Text:
    statuses = Counter(result.verdict.status for result in results if result.key not in accepted)
    severities = Counter(problem.severity for problem in problems)
    stored = sum(result.verdict.by == "rodin" for result in results)
    parts: list[str | tuple[str, str]] = [(f"{name}: ", "bold"), count(len(results), "PO")]
    for status in Status:
        if statuses[status]:
            parts += ", ", (f"{statuses[status]} {status}", _COLOURS.get(status, ""))
        if status is Status.PROVED and stored:
            parts.append(f" ({stored} by stored Rodin proofs)")
    if accepted:
        parts += ", ", (f"{len(accepted)} accepted", "cyan")
    parts += [f", {count(severities[each], each)}" for each in Severity if severities[each]]
    return line(*parts)
