"""Reasons that a reviewer can check: what fails without a repair, and where another one differs."""

from collections.abc import Sequence

from eventb.causes.failures import failure_among
from eventb.explore import brief
from eventb.questions import Behaviour, Question, contests_among
from eventb.repair import Assessment, RepairTask
from eventb.search.faults import Faults
from eventb.search.plans import Fix

_MOST_REASONS = 4


def why_needed(task: RepairTask, fixes: Sequence[tuple[Faults, Fix]]) -> str:
    """What fails without each of the first few fixes."""
    sentences = []
    for faults, fix in fixes[:_MOST_REASONS]:
        edit = fix.edits[-1]
        subject = f"the change to {edit.place}" if fixes[1:] else "it"
        sentences.append(f"without {subject}, {_failure(task, faults, edit.event) or fix.reason}")
    more = len(fixes) - _MOST_REASONS
    return "; ".join(sentences) + f"; and so on for {more} more" * (more > 0)


def _failure(task: RepairTask, faults: Faults, event: str | None) -> str:
    name, base = faults.site.machine_name, faults.base
    failing = [
        r for r in base.remaining if r.key[0] == name and event in (None, r.obligation.event)
    ]
    if failing:
        return failure_among(base.diagnosis.checked, failing, task.checker.prover)
    errors = (each for each in task.target_errors if (each.component, each.event) == (name, event))
    return next((error.message for error in errors), "")


def difference(best: Assessment, other: Assessment) -> str:
    """The nearest step in which the other repair differs from the best; empty if none is found."""
    for contest in contests_among([(0.0, each.diagnosis.checked) for each in (best, other)]):
        question = contest.first_difference()
        if question is None:
            continue
        ours, theirs = (question.choice_of(each.behaviour) for each in contest.versions)
        if ours is not None and theirs is not None:
            step = f"{question.occasion.call}{question.where}"
            likeliest = f"with the likeliest repair, it {question.claim(ours)}"
            claim = question.claim(theirs) + _effect(
                question, *(v.behaviour for v in contest.versions)
            )
            return f"with it, {step} {claim}; {likeliest}"
    return ""


def _effect(question: Question, best: Behaviour, other: Behaviour) -> str:
    """What the other's own actions give, in a step that only it allows."""
    own = Behaviour((), tuple(each for each in other.actions if each not in best.actions))
    state, instance = question.occasion.state, question.occasion.instance
    if not (question.is_yes_or_no and own.actions and other.is_possible(state)):
        return ""
    outcomes = [brief(instance.texts(each)) for each in own.outcomes(state)]
    return f" and gives {outcomes[0]}" if len(outcomes) == 1 and outcomes[0] else ""
