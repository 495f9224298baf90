"""Static problems and open POs, for people."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich.text import Text

from eventb.formula import to_text
from eventb.model import Problem, Severity
from eventb.prover import Counterexample, Status
from eventb.repair import Result
from eventb_repair.render.terminal import count, line, one_line

_COLOURS = {Status.PROVED: "green", Status.REFUTED: "red", Status.UNKNOWN: "yellow"}
_MOST_VALUES = 12


def problem_line(problem: Problem) -> Text:
    colour = "red" if problem.severity is Severity.ERROR else "yellow"
    position = f", character {problem.span[0] + 1}" if problem.span else ""
    place = "/".join(filter(None, (problem.component, problem.element)))
    return line(
        (f"{problem.severity} ", f"bold {colour}"),
        (one_line(place), "bold"),
        f"{position}: {problem.message}",
        (f" [{problem.code}]", "dim"),
    )


def obligation_lines(result: Result) -> Iterator[Text]:
    obligation, verdict = result.obligation, result.verdict
    yield line(
        (f"{verdict.status} ", f"bold {_COLOURS.get(verdict.status, '')}"),
        (one_line(f"{obligation.component}/{obligation.name}"), "bold"),
    )
    goal = to_text(obligation.sequent.goal, spaced=True)
    yield _field("goal", goal)
    if example := verdict.counterexample:
        if example.failing and "".join(example.failing.split()) != "".join(goal.split()):
            yield _field("false part", example.failing)
        yield from _state_lines(example)
    if verdict.hint:
        yield _field("hint", verdict.hint)


def _state_lines(example: Counterexample) -> Iterator[Text]:
    shown = max(example.relevant, _MOST_VALUES)
    values = [f"{name} = {value}" for name, value in example.values[:shown]]
    if len(example.values) > shown:
        values.append(f"… ({len(example.values) - shown} more with --json)")
    rows: list[str] = []
    for value in values:
        if rows and len(rows[-1]) + len(value) < 60:
            rows[-1] += f", {value}"
        else:
            rows.append(value)
    for index, row in enumerate(rows):
        yield _field("" if index else "counterexample", row)


def _field(name: str, value: str) -> Text:
    return line((f"  {name:<15}", "dim"), value)


def summary_line(name: str, problems: Iterable[Problem], results: Sequence[Result]) -> Text:
    statuses = Counter(result.verdict.status for result in results)
    severities = Counter(problem.severity for problem in problems)
    stored = sum(result.verdict.by == "rodin" for result in results)
    parts: list[str | tuple[str, str]] = [(f"{name}: ", "bold"), count(len(results), "PO")]
    for status in Status:
        if statuses[status]:
            parts += ", ", (f"{statuses[status]} {status}", _COLOURS.get(status, ""))
        if status is Status.PROVED and stored:
            parts.append(f" ({stored} by stored Rodin proofs)")
    parts += [f", {count(severities[each], each)}" for each in Severity if severities[each]]
    return line(*parts)
