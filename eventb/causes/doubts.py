"""Why a repair that closes its POs may still not be what the author meant."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from eventb.causes.analysis import SECONDS, Analysis, analyse
from eventb.causes.axioms.trials import supports
from eventb.causes.bug_signs import signs_of_a_bug
from eventb.causes.cause import Cause, CauseKind
from eventb.causes.failures import explanations
from eventb.causes.requirements import wrong_invariants
from eventb.causes.situation import Situation
from eventb.explore import Blame, sample
from eventb.formula import (
    Apply,
    Formula,
    Op,
    conjuncts,
    free_names,
    neg,
    to_text,
)
from eventb.model import Edit, ElementKind, Severity, lemmas_in, removal, replacement
from eventb.pog import obligations
from eventb.questions import doubts_from
from eventb.repair.additions import checked_facts
from eventb.repair.assessment import Assessment
from eventb.repair.budget import Budget
from eventb.repair.diagnosis import Result
from eventb.repair.task import RepairTask
from eventb.static import (
    CheckedProject,
    Role,
    check_project,
    errors_of,
    new_errors,
    try_edits,
)

_UNDERSTOOD: tuple[ElementKind, ...] = ("guard", "action", "invariant")
"""The kinds of edit whose cause is looked into. Any other is always in doubt."""


def doubts_about(
    task: RepairTask,
    assessment: Assessment,
    analysis: Analysis | None = None,
    budget: Budget | None = None,
) -> list[str]:
    """The doubts that hold whoever chose the edits. With none, the edits mend their cause."""
    if not assessment.edits:
        return []
    lemmas = _proved_lemmas(assessment)
    if len(lemmas) == len(assessment.edits):
        return list(_unproved_facts(task, assessment))
    found, earlier = _of_remedies(analysis or analyse(task), assessment.edits)
    found += _unproved_facts(task, assessment)
    found += doubts_from(task.answers, assessment.diagnosis.checked)
    earlier += (edit for edit in lemmas if edit not in earlier)
    guessed = [edit for edit in assessment.edits if edit not in earlier]
    if others := [edit for edit in guessed if edit.kind not in _UNDERSTOOD]:
        return [*found, *(f"No PO says that you meant to {edit}." for edit in others)]
    for machine in assessment.project.machines:
        own = [edit for edit in guessed if edit.machine == machine.name]
        if not own:
            continue
        # What the edits above have opened here is a cause too.
        start = task.judge(earlier, objections=False)
        found += _rewrites(own)
        found += _left_out(task, assessment, machine.name)
        found += _of_invariants(task, start, assessment, [e for e in own if e.event is None])
        for event in dict.fromkeys(edit.event for edit in own if edit.event is not None):
            situation = Situation(task, start, budget or Budget(SECONDS))
            found += _of_event(situation, assessment, [e for e in own if e.event == event])
        found += _undecided(task, assessment, own)
        earlier += own
    return list(dict.fromkeys(found))


def _of_remedies(analysis: Analysis, edits: Sequence[Edit]) -> tuple[list[str], list[Edit]]:
    """The doubts about how the edits treat the known causes, and the edits that are remedies."""
    found: list[str] = []
    given = {edit.gist for edit in edits}
    remedies: set[object] = set()
    # Other invariants or lemmas may do as well as ours, and all are looked into alike.
    open_ended = CauseKind.INVARIANTS, CauseKind.LEMMA
    for cause in (each for each in analysis.found if each.kind not in open_ended):
        taken = next((r for r in cause.remedies if {e.gist for e in r.edits} <= given), None)
        if taken is not cause.remedies[0]:
            likeliest = "; ".join(map(str, cause.remedies[0].edits))
            found.append(f"It is not the likeliest repair ({likeliest}) of this: {cause.message}")
        if taken:
            found += taken.doubts or _needless(analysis.task, cause, taken.edits)
            remedies.update(edit.gist for edit in taken.edits)
    return found, [edit for edit in edits if edit.gist in remedies]


def _needless(task: RepairTask, cause: Cause, edits: Sequence[Edit]) -> Iterator[str]:
    """An event is not changed unasked for the sake of POs that may be true."""
    undecided = {each.key for each in task.before.open if not each.verdict.refuted}
    changed = next((edit.place for edit in edits if edit.event is not None), None)
    if changed and cause.pos and not cause.errors and undecided.issuperset(cause.pos):
        yield f"It changes {changed}, though {'/'.join(cause.pos[0])} may be true as it stands."


def _proved_lemmas(assessment: Assessment) -> list[Edit]:
    """The new theorems whose POs are proved. They can't change what the model means."""
    pos = (result.obligation for result in assessment.diagnosis.open)
    unproved = {(po.component, po.event, po.label) for po in pos}
    checked = {key[0] for key in assessment.diagnosis.results}
    return [
        edit
        for edit in lemmas_in(assessment.edits)
        if edit.machine in checked and (edit.machine, edit.event, edit.label) not in unproved
    ]


def _rewrites(edits: Sequence[Edit]) -> Iterator[str]:
    for edit in edits:
        if edit.op == "remove":
            kept = any(
                e.op == "add" and (e.event, e.kind) == (edit.event, edit.kind) for e in edits
            )
            verb = "rewrites" if kept else "removes"
            yield f"It {verb} what you wrote in {edit.place}: {edit.quoted}."


def _left_out(task: RepairTask, assessment: Assessment, name: str) -> Iterator[str]:
    """An error that stays keeps a clause out of the POs, and that may be why they failed."""
    seen = assessment.project.up_to(name)
    components = {each.name for each in seen.machines} | {each.name for each in seen.contexts}
    for error in new_errors(task.known_errors, errors_of(assessment.diagnosis.checked)):
        if error.component in components:
            yield f"The error in {error.component}/{error.element} stays, and may be the cause."
            return


def _unproved_facts(task: RepairTask, end: Assessment) -> Iterator[str]:
    """The POs assume every theorem above them, and a false one would prove any edit right."""
    edited = {edit.machine for edit in end.edits}
    above = {each.name for name in edited for each in end.project.up_to(name).components}
    for result in end.diagnosis.open:
        po = result.obligation
        if po.component in above and po.event is None and po.key not in task.ignore:
            yield f"{po.component}/{po.name} is not proved, and the repair's proofs assume it."
            return


def _undecided(task: RepairTask, end: Assessment, edits: Sequence[Edit]) -> Iterator[str]:
    """A PO that stays open where the edits act may have the same cause, and need more."""
    places = {(edit.machine, edit.event) for edit in edits}
    for result in end.diagnosis.open:
        component, name = result.key
        near = {(component, None), (component, result.obligation.event)} & places
        if near and result.key not in task.ignore and not result.verdict.refuted:
            yield f"{component}/{name} stays undecided, so more may be missing."
            return


def _of_invariants(
    task: RepairTask, start: Assessment, end: Assessment, edits: Sequence[Edit]
) -> Iterator[str]:
    added = [edit for edit in edits if edit.op == "add"]
    if not added:
        return
    name = added[0].machine
    before, after = (each.diagnosis.checked.machines[name] for each in (start, end))
    if untyped := [variable for variable in after.variables if variable not in before.variables]:
        yield f"{', '.join(untyped)} had no type, and the model doesn't say what else was lost."
        return
    for sign in signs_of_a_bug(task.checker.prover, before, after):
        yield f"The new invariant holds, but it may only describe a bug: {sign}."
        return


def _of_event(situation: Situation, end: Assessment, edits: Sequence[Edit]) -> Iterator[str]:
    task, start, checked = situation.task, situation.now, situation.checked
    name, label, place = edits[0].machine, edits[0].event, edits[0].place
    problems = [p for p in checked.machines[name].problems if p.event == label]
    failing = [
        result
        for result in start.diagnosis.open
        if (result.key[0], result.obligation.event) == (name, label)
        and result.key not in task.ignore
    ]
    yield from _about_constants(end.diagnosis.checked, edits)
    if any(problem.severity is Severity.ERROR for problem in problems):
        return  # An event with an error can't be run, and the error is cause enough.
    yield from _other_causes(situation, failing)
    tried = explanations(checked, failing, situation.prover, situation.budget)
    if not failing:
        yield f"It changes {place}, though none of that event's POs fails."
    elif all(each.blame is not Blame.EVENT for each in tried):
        yield (
            f"It changes {place}, though no run was found that reaches the failure: "
            "an invariant may be missing instead."
        )
    elif all(edit.op == "add" for edit in edits):
        yield from _inverted_guards(task, checked, failing)


def _about_constants(checked: CheckedProject, edits: Sequence[Edit]) -> Iterator[str]:
    for edit in (each for each in edits if (each.op, each.kind) == ("add", "guard")):
        roles = checked.machines[edit.machine].state.roles
        guards = (each.formula for each in checked_facts(checked, edit) if each.label == edit.label)
        for part in (part for guard in guards for part in conjuncts(guard)):
            if all(roles.get(name) in (Role.SET, Role.CONSTANT) for name in free_names(part)):
                text = to_text(part, spaced=True)
                yield f"{text} speaks of the constants alone: an axiom may be missing instead."


def _other_causes(situation: Situation, failing: Sequence[Result]) -> Iterator[str]:
    """The signs that an invariant or the axioms are at fault, and not the event."""
    start, checked, prover = situation.now, situation.checked, situation.prover
    machines = {each.key[0] for each in failing}
    beside = [each for each in start.remaining if each.key[0] in machines]
    for each in wrong_invariants(checked, beside, prover):
        if any(result in each.broken for result in failing):
            yield f"@{each.label} itself may be wrong: {each.evidence}."
    for failure in failing[:1]:
        for found in supports(checked, failure, failing, prover, situation.budget)[:1]:
            if len(found.closed) == len(failing):
                text = to_text(found.guess.formula, spaced=True)
                yield f"The POs hold if {text}: an axiom may be missing instead."


def _inverted_guards(
    task: RepairTask, checked: CheckedProject, failing: Sequence[Result]
) -> Iterator[str]:
    """The author's guards whose opposite closes the POs too, and lets the event occur."""
    name, label = failing[0].obligation.component, failing[0].obligation.event or ""
    project = checked.project.up_to(name)
    for guard in checked.machines[name].events[label].guards:
        if guard.inherited or guard.theorem or _is_declaration(guard.formula):
            continue
        old = removal(project, name, label, guard.label)
        turned = replacement(project, old, text=to_text(neg(guard.formula)))
        flipped, errors = try_edits(check_project(project, checked), turned)
        if errors:
            continue
        pos = [po.sequent for po in obligations(flipped, name, label) if po.key not in task.ignore]
        if all(task.checker.prover.prove(each, quick=True).proved for each in pos) and any(
            step.event == label and step.before != step.after
            for step in sample(flipped.machines[name]).transitions
        ):
            guard_there = f"{old.quoted} in {old.place}"
            yield f"{guard_there} may be inverted: its opposite closes the POs too."


def _is_declaration(guard: Formula) -> bool:
    """Nobody means `k ∉ ℕ`."""
    return isinstance(guard, Apply) and guard.op is Op.IN and not free_names(guard.args[1])
