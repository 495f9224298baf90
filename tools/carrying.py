"""Carries unsaved edits over to a model that may have changed since they were made."""

from collections.abc import Sequence
from dataclasses import replace

from eventb.model import Edit, EditError, clauses_of, find_component, free_label
from eventb.repair import edit_errors
from tools.wording import edit_text, problem_text, squeezed
from tools.workspace import Workspace


def carry_over(workspace: Workspace, edits: Sequence[Edit]) -> list[str]:
    """Make each edit that still fits, as one step of undo. Says why the others don't."""
    dropped = []
    for edit in edits:
        try:
            workspace.set_edits((*workspace.edits, _fitted(workspace, edit)))
        except EditError as error:
            dropped.append(f"{edit_text(edit)} ({error})")
    return dropped


def _fitted(workspace: Workspace, edit: Edit) -> Edit:
    project = workspace.project
    clauses = clauses_of(find_component(project, edit.machine), edit.event, edit.kind)
    alike = [
        clause
        for clause in clauses
        if squeezed(clause.text) == squeezed(edit.text)
        and (clause.label == edit.label or (edit.text and edit.kind != "theorem"))
    ]
    if edit.op == "remove":
        if not any(clause.label == edit.label for clause in alike):
            raise EditError("the clause has changed or gone")
        return edit
    if alike:
        raise EditError("the model has it now")
    edit = replace(edit, label=free_label(project, edit.kind, edit.machine, edit.event, edit.label))
    known = workspace.checked.diagnosis.checked
    if problems := edit_errors(workspace.task.project, workspace.edits, edit, previous=known):
        raise EditError(problem_text(problems[0]))
    return edit
