"""Adding a clause: its label, its spelling, and its place among the others."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from eventb.formula import canonical, conjuncts, to_unicode, walk, well_definedness
from eventb.model import Problem, Project, Severity
from eventb.repair.edits import (
    ClauseKind,
    Edit,
    apply_edits,
    clauses_of,
    find_event,
    find_machine,
    free_label,
)
from eventb.static import CheckedClause, CheckedProject, check_project


def addition(
    project: Project,
    kind: ClauseKind,
    machine: str,
    event: str | None,
    text: str,
    label: str | None = None,
    *,
    previous: CheckedProject | None = None,
) -> Edit:
    """The edit that adds a clause, placed before the first one that visibly needs it.

    What only the prover can tell is left to `RepairTask.judge`. `previous` saves re-checking.
    """
    event = None if kind == "invariant" else find_event(find_machine(project, machine), event).label
    label = free_label(project, kind, machine, event, label)
    project = project.up_to(machine)
    before = check_project(project, previous)
    declared = {*before.machines[machine].types}
    for owner in project.machines:
        declared.update(variable.name for variable in owner.variables)
        declared.update(name.name for each in owner.events for name in each.parameters)
    edit = Edit("add", kind, machine, event, label, to_unicode(text.strip(), declared))
    if kind == "action":
        return edit

    def checked_with(placed: Edit) -> CheckedProject:
        return check_project(apply_edits(project, [placed]), before)

    last = checked_with(edit)
    needy = _labels_in_need(last, edit)
    options = [replace(edit, before=each) for each in needy] + [edit]
    return min(options, key=lambda placed: len(errors_of(checked_with(placed)))) if needy else edit


def _labels_in_need(checked: CheckedProject, edit: Edit) -> list[str]:
    """The clauses that are in error, or whose well-definedness asks for the added one."""
    typed = checked_clauses(checked, edit)
    added = next((clause.formula for clause in typed if clause.label == edit.label), None)
    given = set(map(canonical, conjuncts(added))) if added else set()
    content = {
        clause.label
        for clause in typed
        if given.isdisjoint(map(canonical, walk(well_definedness(clause.formula))))
    }
    written = clauses_of(checked.project.machine(edit.machine), edit.event, edit.kind)
    return [c.label for c in written if c.label != edit.label and c.label not in content]


def checked_clauses(checked: CheckedProject, edit: Edit) -> Sequence[CheckedClause]:
    """The well-formed guards or invariants among which an edit falls."""
    machine = checked.machines[edit.machine]
    if edit.event is None:
        return machine.invariants
    event = machine.events.get(edit.event)
    return event.guards if event else ()


def edit_errors(
    project: Project, edits: Sequence[Edit], edit: Edit, *, previous: CheckedProject | None = None
) -> list[Problem]:
    """The errors that one more edit would bring into its machine."""
    find_machine(project, edit.machine)
    before = check_project(apply_edits(project, edits).up_to(edit.machine), previous)
    after = check_project(apply_edits(before.project, [edit]), before)
    return new_errors(errors_of(before), errors_of(after))


def errors_of(checked: CheckedProject) -> list[Problem]:
    return [problem for problem in checked.problems if problem.severity is Severity.ERROR]


def new_errors(before: Iterable[Problem], after: Iterable[Problem]) -> list[Problem]:
    """An error is the same one while its element and code are, whatever its message says."""
    known = Counter((p.component, p.element, p.code) for p in before)
    found = []
    for problem in after:
        key = problem.component, problem.element, problem.code
        known[key] -= 1
        if known[key] < 0:
            found.append(problem)
    return found
