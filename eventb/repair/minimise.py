"""Dropping the edits and conjuncts that a repair does not need."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from eventb.formula import FormulaError, conj, conjuncts, parse_predicate, to_text
from eventb.model import Edit, EditError, language_of
from eventb.repair.assessment import Assessment, Outcome
from eventb.repair.task import RepairTask


def minimise(
    task: RepairTask, assessment: Assessment, keep: Collection[Edit] = ()
) -> tuple[Assessment, list[str]]:
    """A smaller repair that is as clean, and what was dropped to get it.

    The edits in `keep` give back what the author wrote, so they stay even if no PO needs them.
    So does whatever an answer of the user's asks for.
    """
    dropped: list[str] = []
    shrinking = assessment.clean
    while shrinking:
        shrinking = False
        for edits, what in _smaller(assessment, {each.gist for each in keep}):
            try:
                smaller = task.judge(edits, objections=False)
            except EditError:  # a later edit builds on the dropped one
                continue
            if any(each.is_contradicted_by(smaller.diagnosis.checked) for each in task.answers):
                continue
            if smaller.outcome is Outcome.SOLVED and task.judge(edits).clean:
                assessment, shrinking = task.judge(edits), True
                dropped.append(what)
                break
    return assessment, dropped


def _smaller(
    assessment: Assessment, keep: Collection[object]
) -> Iterator[tuple[tuple[Edit, ...], str]]:
    edits = assessment.edits
    # Without its new half, a replacement would only delete what the author wrote.
    replaced = {(e.place, e.kind, e.label) for e in edits if e.op == "remove"}
    for index, edit in reversed(list(enumerate(edits))):
        is_new_half = edit.op == "add" and (edit.place, edit.kind, edit.label) in replaced
        if edit.gist not in keep and not is_new_half:
            yield edits[:index] + edits[index + 1 :], str(edits[index])
    for index, edit in enumerate(edits):
        if not edit.adds_fact or edit.gist in keep:
            continue
        language = language_of(assessment.project, assessment.project.component(edit.machine))
        try:
            parts = conjuncts(parse_predicate(edit.text, language))
        except FormulaError:  # an ill-formed clause that a later edit removes
            continue
        spaced = edit.text.count(" ") > to_text(conj(parts)).count(" ")
        for number, part in enumerate(parts if len(parts) > 1 else ()):
            text = to_text(conj(parts[:number] + parts[number + 1 :]), spaced=spaced)
            smaller = (*edits[:index], replace(edit, text=text), *edits[index + 1 :])
            yield smaller, f"the conjunct {to_text(part, spaced=spaced)} of @{edit.label}"
