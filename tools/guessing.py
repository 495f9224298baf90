"""The tool that tries guesses at invariants without adding them."""

from typing import ClassVar

from pydantic import Field

from eventb.causes.analysis import SECONDS
from eventb.formula import Formula, FormulaError, to_unicode
from eventb.inference import GuessReview, review
from eventb.model import Edit, EditError, free_label
from eventb.repair.additions import checked_facts
from eventb.repair.budget import Budget
from eventb.static import CheckedProject, try_edits
from tools.proposals import errors_text
from tools.tool import Tool, ToolContext, ToolError

_MOST_GUESSES = 30
_MOST_MISSING = 4


class TryInvariants(Tool):
    """Test guessed invariants without adding them: which are false, which are inductive, and
    what is missing. Free."""

    name: ClassVar[str] = "try_invariants"

    predicates: list[str] = Field(description="Event-B predicates with no labels.")

    def run(self, context: ToolContext) -> str:
        workspace = context.workspace
        if workspace.machine is None:
            raise ToolError("No machine has anything to repair.")
        if not 0 < len(self.predicates) <= _MOST_GUESSES:
            raise ToolError(f"Give between 1 and {_MOST_GUESSES} predicates.")
        name, now = workspace.machine, workspace.checked
        checked = now.diagnosis.checked
        texts = {_read(checked, name, text): text.strip() for text in self.predicates}
        failing = [each.obligation for each in now.remaining if each.key[0] == name]
        prover, clock, found = workspace.task.checker.prover, Budget(SECONDS), list[GuessReview]()
        clock.enforce(lambda: found.append(review(checked, name, failing, [*texts], prover, clock)))
        if not found:
            raise ToolError("There was no time to try them. Give fewer, or simpler ones.")
        return "\n".join(_lines(found[0], texts))


def _read(checked: CheckedProject, name: str, text: str) -> Formula:
    label = free_label(checked.project, "invariant", name, None)
    try:
        written = to_unicode(text.strip(), checked.machines[name].language)
        edit = Edit("add", "invariant", name, None, label, written)
        after, errors = try_edits(checked, [edit])
    except (EditError, FormulaError) as error:
        raise ToolError(f"{text}: {error}", text) from None
    read = [each.formula for each in checked_facts(after, edit) if each.label == label]
    if errors or not read:
        raise ToolError(f"{text}: {errors_text(errors)}", text)
    return read[0]


def _lines(found: GuessReview, texts: dict[Formula, str]) -> list[str]:
    if found.reached:
        po, trace = found.reached
        return [f"No invariant can close {po.name}, since a run breaks it: {trace.summary()}."]
    lines = [
        f"False: {len(found.false)}. Not inductive: {len(found.not_inductive)}. "
        f"Inductive together: {len(found.inductive)}. POs left open: {len(found.missing)}."
    ]
    lines += [f"False: `{texts[f]}`, as a run reaches {at}." for f, at in found.false.items()]
    lines += [f"Not inductive: `{texts[f]}`: {why}" for f, why in found.not_inductive.items()]
    lines += [f"Inductive: `{texts[each]}`" for each in found.inductive]
    if found.closed:
        lines.append(f"The inductive ones close {', '.join(po.name for po in found.closed)}.")
    missing = list(found.missing.items())[:_MOST_MISSING]
    lines += [f"Still missing: {name} {where}" for name, where in missing]
    if found.completion.complete and found.completion.wordings:
        lines.append("The solver completed the guesses. Add these, and no others, to close all:")
        lines += [f"- `{edit.text}`" for edit in found.completion.wordings[0].edits]
    elif found.completion.reached:
        lines += _lines(GuessReview(found.completion.reached), texts)
    return lines
