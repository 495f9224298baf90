"""What edits do to a project's static errors."""

from collections import Counter
from collections.abc import Iterable

from eventb.model import Edit, Problem, Severity, apply_edits
from eventb.static.checked import CheckedProject
from eventb.static.project import check_project


def try_edits(
    checked: CheckedProject, edits: Iterable[Edit]
) -> tuple[CheckedProject, list[Problem]]:
    """The project as checked after the edits, and the errors that they bring in."""
    after = check_project(apply_edits(checked.project, edits), checked)
    return after, new_errors(errors_of(checked), errors_of(after))


def errors_of(checked: CheckedProject) -> list[Problem]:
    return [problem for problem in checked.problems if problem.severity is Severity.ERROR]


def new_errors(before: Iterable[Problem], after: Iterable[Problem]) -> list[Problem]:
    """Those of `after` that `before` lacks. An error is known by its element and code."""
    known = Counter((p.component, p.element, p.code) for p in before)
    found = []
    for problem in after:
        key = problem.component, problem.element, problem.code
        known[key] -= 1
        if known[key] < 0:
            found.append(problem)
    return found
