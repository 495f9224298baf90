"""Adding an element: its label, its spelling, and its place among the others."""

from collections.abc import Sequence
from dataclasses import replace

from eventb.formula import canonical, conjuncts, to_unicode, walk, well_definedness
from eventb.model import (
    SLOTS,
    Edit,
    ElementKind,
    Event,
    Machine,
    Problem,
    Project,
    apply_edits,
    clauses_of,
    find_component,
    free_label,
    language_of,
)
from eventb.static import CheckedClause, CheckedProject, check_project, errors_of, try_edits


def addition(
    project: Project,
    kind: ElementKind,
    name: str,
    event: str | None,
    text: str,
    label: str | None = None,
    *,
    previous: CheckedProject | None = None,
) -> Edit:
    """The edit that adds an element. A fact is placed before the first one that visibly needs it.

    What only the prover can tell is left to `RepairTask.judge`. `previous` saves re-checking.
    """
    if kind != "theorem" and SLOTS[kind].owner is not Event:
        event = None
    label = free_label(project, kind, name, event, label)
    language = language_of(project, find_component(project, name))
    edit = Edit("add", kind, name, event, label, to_unicode(text.strip(), language))
    if not edit.adds_fact:
        return edit
    before = check_project(project.up_to(name), previous)
    needy = _labels_in_need(try_edits(before, [edit])[0], edit)
    if not needy:
        return edit
    options = [replace(edit, before=each) for each in needy] + [edit]
    return min(options, key=lambda placed: len(errors_of(try_edits(before, [placed])[0])))


def _labels_in_need(checked: CheckedProject, edit: Edit) -> list[str]:
    """The clauses that are in error, or whose well-definedness asks for the added one."""
    typed = checked_facts(checked, edit)
    added = next((clause.formula for clause in typed if clause.label == edit.label), None)
    given = set(map(canonical, conjuncts(added))) if added else set()
    content = {
        clause.label
        for clause in typed
        if given.isdisjoint(map(canonical, walk(well_definedness(clause.formula))))
    }
    written = clauses_of(checked.project.component(edit.machine), edit.event, edit.kind)
    return [c.label for c in written if c.label != edit.label and c.label not in content]


def checked_facts(checked: CheckedProject, edit: Edit) -> Sequence[CheckedClause]:
    """The well-formed axioms, invariants or guards of the edit's owner."""
    if edit.machine in checked.contexts:
        return checked.contexts[edit.machine].axioms
    machine = checked.machines[edit.machine]
    if edit.event is None:
        return machine.invariants
    event = machine.events.get(edit.event)
    return event.guards if event else ()


def edit_errors(
    project: Project, edits: Sequence[Edit], edit: Edit, *, previous: CheckedProject | None = None
) -> list[Problem]:
    """The errors that one more edit brings into its machine, or into all that see its context."""
    project = apply_edits(project, edits)
    if isinstance(find_component(project, edit.machine), Machine):
        project = project.up_to(edit.machine)
    return try_edits(check_project(project, previous), [edit])[1]
