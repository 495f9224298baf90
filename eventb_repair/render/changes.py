"""What opened and what closed between two checks, for people."""

from collections.abc import Iterator

from rich.text import Text

from eventb.model import Problem
from eventb.repair import Key, Result
from eventb_repair.api.checking import CheckReport
from eventb_repair.render import causes, findings
from eventb_repair.render.terminal import line, note_line, one_line

_MOST_NAMED = 5


def change_lines(before: CheckReport, after: CheckReport) -> Iterator[Text]:
    """No line if the findings are the same. Only a PO that is now proved is called closed."""
    was, now = _failing(before), _failing(after)
    old, new = _problems(before), _problems(after)
    results = {result.key: result for result in after.results}
    yield from (note_line(note) for note in after.notes if note not in before.notes)
    for problem in (old[each] for each in old if each not in new):
        place = one_line("/".join(filter(None, (problem.component, problem.element))))
        yield line(
            ("gone ", "bold green"),
            f"{problem.severity} ",
            (place, "bold"),
            (f" [{problem.code}]", "dim"),
        )
    for key in dict.fromkeys(result.key for result in before.open):
        name = one_line("/".join(key)), "bold"
        if key not in results:
            yield line(("gone ", "bold"), name, ": this PO is no longer made")
        elif results[key].verdict.proved:
            yield line(("closed ", "bold green"), name)
    for key, reason in after.accepted.items():
        if key not in before.accepted:
            yield findings.accepted_line(results[key], reason)
    known = {
        (cause.place, cause.message)
        for cause in causes.not_accepted(before.causes, before.accepted)
    }
    fresh = causes.not_accepted(after.causes, after.accepted)
    yield from causes.cause_lines(
        [each for each in fresh if (each.place, each.message) not in known]
    )
    added = [new[each] for each in new if each not in old]
    for problem in causes.shown_problems(added, after.causes):
        yield line(("new ", "bold red")) + findings.problem_line(problem, after.files)
    for key, result in now.items():
        if key not in was or _gist(was[key]) != _gist(result):
            heading, *details = findings.obligation_lines(result)
            yield line(("changed " if key in was else "opened ", "bold red")) + heading
            yield from () if key in causes.hidden_pos(after.causes) else details
    yield from (findings.stale_line(entry) for entry in after.stale if entry not in before.stale)


def state_lines(before: CheckReport, after: CheckReport) -> Iterator[Text]:
    """What is left from before, and the summary."""
    was = _failing(before)
    if names := [one_line("/".join(key)) for key in _failing(after) if key in was]:
        more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
        yield line(("still open ", "yellow"), ", ".join(names[:_MOST_NAMED]), more)
    yield from findings.blocking_lines(after.blocking)
    yield findings.check_summary(after)


def _failing(report: CheckReport) -> dict[Key, Result]:
    return {result.key: result for result in report.open if result.key not in report.accepted}


def _gist(result: Result) -> object:
    sequent = result.obligation.sequent
    return result.verdict.status, sequent.local, sequent.goal


def _problems(report: CheckReport) -> dict[tuple[str, ...], Problem]:
    """By all but their position, which any edit of the clause moves."""
    return {(p.component, p.element, p.code, p.message): p for p in report.problems}
