"""Carries unsaved edits over to a model that may have changed since they were made."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from eventb.model import (
    Edit,
    EditError,
    Project,
    apply_edits,
    clauses_of,
    find_component,
    free_label,
)
from tools.proposals import Edits, errors_after
from tools.tool import ToolError
from tools.wording import edit_text, problem_text, squeezed
from tools.workspace import Workspace


def carry_over(workspace: Workspace, edits: Sequence[Edit]) -> list[str]:
    """Why some edits no longer fit. Each that does is made, as one step of undo."""
    try:
        # Edits that are sound together may pass through a state with errors.
        all_sound = not errors_after(workspace, _fitted(workspace.project, edits))[0]
    except (EditError, ToolError):
        all_sound = False
    dropped = []
    for step in _steps(edits):
        try:
            fitted = _fitted(workspace.project, step)
            unchecked = all_sound or step[-1].op == "remove"
            if not unchecked and (problems := errors_after(workspace, fitted)[0]):
                raise EditError(problem_text(problems[0]))
            workspace.set_edits((*workspace.edits, *fitted))
        except EditError as error:
            dropped += [f"{edit_text(edit)} ({error})" for edit in step]
    return dropped


def _steps(edits: Sequence[Edit]) -> Iterator[Edits]:
    """A replacement is one step, so that a clause never goes without its successor."""
    rest = list(edits)
    while rest:
        first = rest.pop(0)
        added = ("add", first.kind, first.place)
        if first.op == "remove" and rest and (rest[0].op, rest[0].kind, rest[0].place) == added:
            yield first, rest.pop(0)
        else:
            yield (first,)


def _fitted(project: Project, edits: Sequence[Edit]) -> Edits:
    """The edits with labels that are free. Raises `EditError` if one has nothing left to do."""
    fitted = []
    for edit in edits:
        clauses = clauses_of(find_component(project, edit.machine), edit.event, edit.kind)
        alike = [
            clause
            for clause in clauses
            if squeezed(clause.text) == squeezed(edit.text)
            and (clause.label == edit.label or (edit.text and edit.kind != "theorem"))
        ]
        if edit.op == "remove" and not any(clause.label == edit.label for clause in alike):
            raise EditError("the clause has changed or gone")
        if edit.op == "add":
            if alike:
                raise EditError("the model has it now")
            label = free_label(project, edit.kind, edit.machine, edit.event, edit.label)
            edit = replace(edit, label=label)
        fitted.append(edit)
        project = apply_edits(project, [edit])
    return tuple(fitted)
