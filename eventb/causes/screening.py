"""Sifting many candidate edits cheaply: a state that refuted one is tried on the next."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from eventb.causes.situation import Situation
from eventb.evaluator import State, holds
from eventb.formula import conj, names_needed
from eventb.model import Edit, apply_edits
from eventb.pog import Obligation
from eventb.prover import Status, Verdict
from eventb.refuter import read_state
from eventb.repair.diagnosis import Lender
from eventb.static import CheckedProject, check_project, errors_of, new_errors

_MOST_FAILED_PROOFS = 60
_MOST_UNDECIDED = 4
"""So many POs that a quick proof leaves undecided get a longer one."""


class Screen:
    """For the POs of edits that leave the axioms and the invariants as they are."""

    def __init__(self, situation: Situation, machine: str) -> None:
        self._situation = situation
        self.checked = check_project(situation.project.up_to(machine), situation.checked)
        """The project down to the machine."""
        self._lender = Lender(situation.now.diagnosis)
        failing = {result.key for result in situation.failing}
        self._undecided = {result.key for result in situation.now.diagnosis.open} - failing
        self._states: dict[tuple[str, str | None], list[State]] = defaultdict(list)
        self._unread = [(result.obligation, result.verdict) for result in situation.failing]
        self._failed_proofs = self._longer_proofs = 0

    @property
    def spent(self) -> bool:
        return self._failed_proofs >= _MOST_FAILED_PROOFS or self._situation.budget.spent

    def edited(self, edits: Sequence[Edit]) -> CheckedProject | None:
        """The project after the edits; None if they bring in an error."""
        after = check_project(apply_edits(self.checked.project, edits), self.checked)
        return None if new_errors(errors_of(self.checked), errors_of(after)) else after

    def states(self, component: str, event: str | None) -> list[State]:
        """The states in which some PO of the event was seen to fail."""
        states = self._states[component, event]
        for entry in [
            e for e in self._unread if (e[0].component, e[0].event) == (component, event)
        ]:
            self._unread.remove(entry)
            po, found = entry[0], entry[1].counterexample
            if found and (state := read_state(po.sequent, found.values)):
                states.append(state)
        return states

    def closes(self, pos: Iterable[Obligation]) -> bool:
        return self.left_open(pos, 0) is not None

    def left_open(self, pos: Iterable[Obligation], most: int) -> list[Obligation] | None:
        """The POs that are not proved; None if there are more than `most`."""
        found: list[Obligation] = []
        unseen: list[Obligation] = []
        for po in pos:
            verdict = self._lender.verdict_for(po)
            if po.key in self._situation.task.ignore or (verdict and verdict.proved):
                continue
            if (verdict and verdict.refuted) or self._is_seen_to_fail(po):
                found.append(po)
            elif po.key not in self._undecided:
                unseen.append(po)
            if len(found) > most:
                return None
        for po in unseen:
            if not self._verdict(po).proved:
                found.append(po)
            if len(found) > most:
                return None
        return found

    def _is_seen_to_fail(self, po: Obligation) -> bool:
        failure = conj(po.sequent.failure)
        needed, fails = names_needed(failure).keys(), holds(failure)
        states = self.states(po.component, po.event)
        return any(needed <= state.keys() and fails(state) for state in states)

    def _verdict(self, po: Obligation) -> Verdict:
        prover = self._situation.prover
        verdict = prover.prove(po.sequent, quick=True)
        if verdict.status is Status.UNKNOWN and self._longer_proofs < _MOST_UNDECIDED:
            verdict = prover.prove_briefly(po.sequent)
            self._longer_proofs += verdict.status is Status.UNKNOWN
        if not verdict.proved:
            self._failed_proofs += 1 if verdict.refuted else 5
            self._unread.append((po, verdict))
        return verdict
