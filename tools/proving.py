"""The tools that ask the prover and the search."""

from collections.abc import Iterable
from typing import ClassVar

from prompts import render
from tools.findings import findings_text
from tools.tool import Tool, ToolContext, ToolError
from tools.wording import edit_text, key_text

_NAMED = 25


class ListPos(Tool):
    """List the causes, the static errors and the open proof obligations, each with its goal, the
    relevant hypotheses, a counterexample and whether that failure can be reached, as of the last
    prover run. It costs no prover run."""

    name: ClassVar[str] = "list_pos"

    def run(self, context: ToolContext) -> str:
        checked = context.workspace.checked
        return (
            f"Errors: {len(checked.remaining_errors)}. POs to repair: {len(checked.remaining)}.\n"
            + findings_text(
                context.workspace, detailed=8, in_depth=True, remedies=context.is_guided
            )
        )


class RunProver(Tool):
    """Prove the model with all the edits so far. It gives the outcome, the proof obligations
    that were closed and opened, any objections, and how many prover runs are left."""

    name: ClassVar[str] = "run_prover"

    def run(self, context: ToolContext) -> str:
        workspace = context.workspace
        if workspace.runs_left == 0:
            raise ToolError("No prover run is left. Stop, and say how things stand.")
        machine = workspace.machine
        assessment = workspace.run_prover()
        findings = ""
        if assessment.remaining or assessment.remaining_errors or workspace.unverified:
            findings = findings_text(workspace, detailed=4, remedies=context.is_guided)
        return render(
            "prover_run",
            outcome=assessment.outcome,
            closed=_names(assessment.closed),
            opened=_names(assessment.opened),
            objections=assessment.objections,
            notes=assessment.notes,
            runs_left=workspace.runs_left,
            moved_to=workspace.machine if workspace.machine != machine else None,
            findings=findings,
            clean=assessment.clean,
            edits=[edit_text(edit) for edit in workspace.edits],
        )


class SuggestRepairs(Tool):
    """List repairs that a solver has found and checked, the best first by its own measure.
    It applies none of them, and costs no prover run."""

    name: ClassVar[str] = "suggest_repairs"

    def run(self, context: ToolContext) -> str:
        assert context.suggest is not None, "the tool is offered only with a search"
        return context.suggest()


def _names(keys: Iterable[tuple[str, str]]) -> list[str]:
    names = [key_text(key) for key in keys]
    return names if len(names) <= _NAMED else [*names[:_NAMED], f"{len(names) - _NAMED} more"]
