"""Invariants that are too weak: with more of them, every open PO of a machine is proved."""

from __future__ import annotations

from collections.abc import Iterator

from eventb.causes.bug_signs import signs_of_a_bug
from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.situation import Situation
from eventb.inference import Inference, infer


def missing_invariants(situation: Situation) -> Iterator[Cause]:
    name = situation.now.next_machine
    if name is None or situation.errors:
        return
    found = inference_in(situation, name)
    for wording in found.wordings if found.complete else ():
        after = situation.after(wording.edits)
        if after.new_errors or any(each.key[0] == name for each in after.remaining):
            continue
        machines = (each.diagnosis.checked.machines[name] for each in (situation.now, after))
        if any(signs_of_a_bug(situation.prover, *machines)):
            return  # The search weighs them against an edit to the event.
        known = situation.after((), objections=True).objections
        if len(situation.after(wording.edits, objections=True).objections) > len(known):
            return
        message = f"The invariants of {name} are too weak: no run reaches the failures (proved)."
        remedy = Remedy(wording.edits, wording.reason)
        yield Cause(CauseKind.INVARIANTS, name, None, message, (remedy,))
        return


def inference_in(situation: Situation, name: str) -> Inference:
    """What can be inferred for the open POs of the named machine."""
    failing = [each.obligation for each in situation.failing if each.key[0] == name]
    others = [
        each.obligation
        for each in situation.now.diagnosis.open
        if each.key[0] == name and each.key not in situation.task.ignore
    ]
    if not failing:
        return Inference()
    undecided = [po for po in others if po not in failing]
    return infer(
        situation.checked, failing, situation.prover, situation.budget, undecided=undecided
    )
