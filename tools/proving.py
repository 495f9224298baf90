"""The tools that ask the prover and the search."""

from typing import ClassVar

from eventb.static import new_errors
from prompts import render
from tools.findings import findings_text, mended_since, without_advice
from tools.tool import Tool, ToolContext, ToolError
from tools.wording import edit_text, key_text

_NAMED = 25


class ListPos(Tool):
    """Show the faults in depth, with the steps that reach each. Free."""

    name: ClassVar[str] = "list_pos"

    def run(self, context: ToolContext) -> str:
        checked = context.workspace.checked
        errors = len(checked.remaining_errors) - len(mended_since(context.workspace))
        return f"Errors: {errors}. POs to repair: {len(checked.remaining)}.\n" + findings_text(
            context.workspace, detailed=8, in_depth=True, remedies=context.is_guided
        )


class RunProver(Tool):
    """Judge all the edits so far."""

    name: ClassVar[str] = "run_prover"

    def run(self, context: ToolContext) -> str:
        if context.workspace.runs_left == 0:
            raise ToolError("No prover run is left. Stop, and say how things stand.")
        return prover_report(context)


class SuggestRepairs(Tool):
    """List repairs that a solver has checked. Free; applies none."""

    name: ClassVar[str] = "suggest_repairs"

    def run(self, context: ToolContext) -> str:
        assert context.suggest is not None, "the tool is offered only with a search"
        return context.suggest()


def prover_report(context: ToolContext) -> str:
    """What a counted prover run finds."""
    workspace = context.workspace
    machine = workspace.machine
    assessment = workspace.run_prover()
    mended = new_errors(assessment.remaining_errors, workspace.task.target_errors)
    closed = [f"the error in {error.component}/{error.element}" for error in mended]
    findings = ""
    if assessment.remaining or assessment.remaining_errors or workspace.unverified:
        findings = findings_text(workspace, detailed=4, remedies=context.is_guided)
    return render(
        "prover_run",
        outcome=assessment.outcome,
        closed=_some([*dict.fromkeys(closed), *map(key_text, assessment.closed)]),
        opened=_some(list(map(key_text, assessment.opened))),
        objections=assessment.objections,
        notes=list(map(without_advice, assessment.notes)),
        runs_left=workspace.runs_left,
        moved_to=workspace.machine if workspace.machine != machine else None,
        findings=findings,
        clean=assessment.clean,
        edits=[edit_text(edit) for edit in workspace.edits],
    )


def _some(names: list[str]) -> list[str]:
    return names if len(names) <= _NAMED else [*names[:_NAMED], f"{len(names) - _NAMED} more"]
