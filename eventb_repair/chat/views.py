"""The state of a session, as lines for the chat."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from agent.session import Session
from eventb.model import UNVERIFIED, Problem, Severity
from eventb.repair import Outcome, Result
from eventb.search import Suggestion
from eventb_repair.render.causes import cause_lines, hidden_pos
from eventb_repair.render.findings import obligation_lines, problem_line, summary_line
from eventb_repair.render.terminal import count, line, one_line
from tools.wording import edit_text, key_text

_OPENING_LINES = 8
_NAMED = 6


def opening_lines(session: Session) -> Iterator[Text]:
    diagnosis = session.workspace.checked.diagnosis
    name, problems = session.files.project.name, (*diagnosis.problems, *session.unverified)
    yield from cause_lines(session.workspace.causes[:_OPENING_LINES])
    yield summary_line(name, dict.fromkeys(problems), list(diagnosis.results.values()))
    yield from machine_lines(session)
    if faults := list(_fault_lines(session, _OPENING_LINES)):
        yield line()
        yield from faults
    if refuted := [result for result in open_results(session) if result.verdict.refuted]:
        yield line()
        yield from obligation_lines(refuted[0])


def machine_lines(session: Session) -> Iterator[Text]:
    workspace = session.workspace
    diagnosis = workspace.checked.diagnosis
    errors = Counter(error.component for error in diagnosis.errors)
    statuses = Counter((result.key[0], result.verdict.status) for result in diagnosis.open)
    width = max(len(machine.name) for machine in workspace.project.machines)
    for machine in workspace.project.machines:
        faults = [count(errors[machine.name], "error")] if errors[machine.name] else []
        faults += [f"{n} {status}" for (of, status), n in statuses.items() if of == machine.name]
        others = {each.name for each in workspace.project.components}
        others -= {each.name for each in workspace.project.up_to(machine.name).components}
        if not faults and any(problem.component not in others for problem in session.unverified):
            faults = ["not verified"]
        yield line(
            "> " if machine.name == workspace.machine else "  ",
            (f"{one_line(machine.name):<{width}}  ", "bold"),
            (", ".join(faults), "red") if faults else ("all proved", "green"),
        )


def open_results(session: Session) -> list[Result]:
    """In the order of their numbers in `/pos`: the refuted ones first."""
    workspace = session.workspace
    hidden = hidden_pos(workspace.causes)
    shown = (result for result in workspace.checked.diagnosis.open if result.key not in hidden)
    return sorted(shown, key=lambda result: not result.verdict.refuted)


def open_lines(session: Session) -> Iterator[Text]:
    yield from cause_lines(session.workspace.causes)
    yield from _fault_lines(session)
    diagnosis = session.workspace.checked.diagnosis
    if not (diagnosis.open or _errors(session)):
        if session.unverified:
            yield line(("Every PO is proved, but the model is not verified.", "red"))
        else:
            yield line(("No error, and every PO is proved.", "green"))


def unverified_lines(session: Session) -> Iterator[Text]:
    yield from map(problem_line, session.unverified)
    for code in dict.fromkeys(problem.code for problem in session.unverified):
        yield line(("not verified: ", "bold red"), UNVERIFIED[code])


def _errors(session: Session) -> list[Problem]:
    problems = [*session.files.problems, *session.workspace.checked.diagnosis.errors]
    return [problem for problem in problems if problem.severity is Severity.ERROR]


def _fault_lines(session: Session, most: int | None = None) -> Iterator[Text]:
    errors = list(map(problem_line, _errors(session)))
    obligations = [
        line(
            (f"{number:>2}. ", "dim"),
            (f"{result.verdict.status} ", "red" if result.verdict.refuted else "yellow"),
            one_line(key_text(result.key)),
        )
        for number, result in enumerate(open_results(session), 1)
    ]
    for lines in (errors, obligations):
        yield from lines[:most]
        if most is not None and len(lines) > most:
            yield line((f"    and {len(lines) - most} more; /pos lists them all", "dim"))
    yield from unverified_lines(session)


def verdict_lines(session: Session) -> Iterator[Text]:
    """The prover's word on the unsaved edits."""
    assessment = session.workspace.checked
    facts = [
        f"{what} {_some([key_text(key) for key in keys])}"
        for what, keys in (
            ("closed", assessment.closed),
            ("opened", assessment.opened),
            (
                "still open:",
                [r.key for r in assessment.remaining if r.key not in assessment.opened],
            ),
        )
        if keys
    ]
    if assessment.remaining_errors:
        facts.append(f"{count(len(assessment.remaining_errors), 'error')} left")
    fine = assessment.clean or (
        assessment.outcome is Outcome.UNNEEDED and not assessment.objections
    )
    if not facts:
        facts = ["no error, and no PO is refuted"]
    if assessment.edits:
        heading = assessment.outcome.replace(Outcome.UNNEEDED, "checked")
    else:
        heading = "no edits"
    yield line((heading, "bold green" if fine else "bold red"), f": {'; '.join(facts)}")
    for objection in assessment.objections:
        yield line((f"objection ({objection.kind}): ", "bold red"), objection.message)
    yield from unverified_lines(session)


def suggestion_lines(suggestions: Sequence[Suggestion]) -> Iterator[Text]:
    for number, suggestion in enumerate(suggestions, 1):
        for index, edit in enumerate(suggestion.edits):
            yield line(
                ("    " if index else f"{number:>2}. ", "bold"),
                (edit_text(edit), "green" if edit.op == "add" else "red"),
            )
        yield line("    ", (suggestion.reason, "dim"))


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more
