"""The paper's failure patterns (its section IV-C), told from a repair that did not solve."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum

from agent.strategies import LlmFailure, RepairResult
from eval.mutants.changes import Change
from eventb.model import apply_edits
from eventb.repair import Outcome, RepairTask
from eventb.static import check_project, errors_of

_WORD = re.compile(r"[^\W\d]\w*")


class Pattern(StrEnum):
    WRONG_FORMAT = "wrong format"
    UNSUPPORTED_OPERATION = "unsupported operation"
    INVARIANT_ADDED = "invariant added"
    ACTION_FOR_GUARD = "action for guard"
    WEAK_GUARD = "weak guard"
    WRONG_CAPITALISATION = "wrong capitalisation"
    OTHER = "other"


def failure_pattern(
    task: RepairTask, result: RepairResult, changes: Sequence[Change]
) -> Pattern | None:
    """The first pattern that fits, or None for a repair that did not fail."""
    if result.outcome in (Outcome.SOLVED, Outcome.UNNEEDED):
        return None
    if result.outcome is Outcome.INVALID:
        unsupported = result.failure is LlmFailure.UNSUPPORTED_OPERATION
        return Pattern.UNSUPPORTED_OPERATION if unsupported else Pattern.WRONG_FORMAT
    if result.outcome is Outcome.ERROR:
        return Pattern.WRONG_CAPITALISATION if _miscapitalised(task, result) else Pattern.OTHER
    faulty = {change.kind for change in changes}
    added = {edit.kind for edit in result.assessment.edits if edit.op == "add"}
    if "invariant" in added - faulty:
        return Pattern.INVARIANT_ADDED
    if "guard" in faulty and "action" in added - faulty:
        return Pattern.ACTION_FOR_GUARD
    return Pattern.WEAK_GUARD if "guard" in added & faulty else Pattern.OTHER


def _miscapitalised(task: RepairTask, result: RepairResult) -> bool:
    """Another capitalisation of one name would have avoided an error."""
    checked = result.assessment.diagnosis.checked
    declared = {"TRUE", "FALSE", "BOOL"}
    for machine in checked.machines.values():
        declared.update(machine.state.roles)
        declared.update(p.name for event in machine.source.events for p in event.parameters)

    def respellings(text: str) -> Iterator[tuple[str, str]]:
        for word in dict.fromkeys(_WORD.findall(text)):
            for name in sorted(declared):
                if name != word and name.casefold() == word.casefold():
                    yield word, re.sub(rf"\b{re.escape(word)}\b", name, text)

    # A refused formula never entered the model, so only its names can be judged.
    if any(word not in declared for text in result.refused for word, _ in respellings(text)):
        return True
    edits = result.assessment.edits
    for index, edit in enumerate(edits):
        for _, text in respellings(edit.text) if edit.op == "add" else ():
            respelt = [*edits[:index], replace(edit, text=text), *edits[index + 1 :]]
            again = check_project(apply_edits(task.project, respelt), checked)
            if len(errors_of(again)) < len(errors_of(checked)):
                return True
    return False
