"""How a tool's edits get into the workspace: checked, shown to the user, then made."""

from collections.abc import Callable, Sequence

from eventb.formula import FormulaError
from eventb.model import Edit, EditError, Problem, Project, apply_edits
from eventb.static import Code, check_project, errors_of, new_errors
from tools.tool import Proposal, ToolContext, ToolError
from tools.wording import one_line, problem_text
from tools.workspace import Workspace

Edits = tuple[Edit, ...]


def make(context: ToolContext, edits: Edits, reworded: Callable[[str], Edits] | None = None) -> str:
    """What was done, for the caller. `reworded` gives the edits for a formula of the user's."""
    workspace = context.workspace
    if refusal := workspace.task.refusal(workspace.with_edits(*edits)):
        raise ToolError(f"The user has confined the repair: {refusal}.")
    decision = context.review(Proposal(edits, reworded)) if context.review else None
    if decision and not decision.accepted:
        reason = f": {decision.reason}" if decision.reason else "."
        raise ToolError(f"The user rejected this edit{reason}")
    changed = ""
    if decision and decision.text is not None and reworded:
        edits, changed = reworded(decision.text), "\nThe user changed your formula to this one."
    workspace.set_edits(workspace.with_edits(*edits))
    return "\n".join(map(_done, reversed(edits))) + changed


def _done(edit: Edit) -> str:
    verb = "Added" if edit.op == "add" else "Removed"
    place = edit.event or edit.machine
    return f"{verb} {edit.noun} {edit.label} ({place}): {one_line(edit.text)}".removesuffix(": ")


def errors_after(
    workspace: Workspace, edits: Sequence[Edit]
) -> tuple[list[Problem], list[Problem]]:
    """The errors for which these edits are refused, and the other errors that they bring in.

    A name can't be declared and typed in one edit, so it may lack a type for now. An edit that
    mends errors may uncover others. An added element must itself be sound.
    """
    known = workspace.checked.diagnosis.checked
    before = errors_of(check_project(workspace.project, known))
    after = errors_of(check_project(edited(workspace.project, edits), known))
    brought, mended = new_errors(before, after), new_errors(after, before)
    added = {
        (edit.machine, "/".join(filter(None, (edit.event, edit.label))))
        for edit in edits
        if edit.op == "add" and edit.kind != "theorem"
    }
    own = [error for error in after if (error.component, error.element) in added]
    faults = [
        e for e in dict.fromkeys([*own, *(() if mended else brought)]) if e.code != Code.UNTYPED
    ]
    return faults, [error for error in brought if error not in faults]


def edited(project: Project, edits: Sequence[Edit]) -> Project:
    try:
        return apply_edits(project, edits)
    except (EditError, FormulaError) as error:
        raise ToolError(f"{error}.") from None


def errors_text(problems: Sequence[Problem]) -> str:
    causes = [problem_text(problem) for problem in problems[:3]]
    return " ".join(cause if cause.endswith((".", "?")) else f"{cause}." for cause in causes)
