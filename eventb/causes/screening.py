"""Sifting many candidate edits cheaply: a state that refuted one is tried on the next."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from eventb.causes.situation import Situation
from eventb.evaluator import State, holds
from eventb.formula import conj, names_needed
from eventb.model import Edit, apply_edits
from eventb.pog import Obligation
from eventb.prover import Status, Verdict
from eventb.refuter import read_state
from eventb.repair.diagnosis import Key, Lender, Result
from eventb.static import CheckedProject, check_project, errors_of, new_errors

_MOST_WASTED = 60
_PER_UNDECIDED = 6
"""A proof that stays undecided takes about as long as so many that are refuted."""
_MOST_UNDECIDED = 3
"""So many POs that a quick proof leaves undecided get a longer one."""
_Place = tuple[str, str | None]


class EditScreen:
    """For the POs of edits that leave the axioms and the invariants as they are."""

    def __init__(self, situation: Situation, machine: str) -> None:
        self._situation = situation
        self.checked = check_project(situation.project.up_to(machine), situation.checked)
        """The project down to the machine."""
        self._lender = Lender(situation.now.diagnosis)
        failing = {result.key for result in situation.failing}
        self._undecided = {result.key for result in situation.now.diagnosis.open} - failing
        self._states: dict[_Place, list[State]] = defaultdict(list)
        self._unread: dict[_Place, list[Result]] = defaultdict(list)
        for result in situation.failing:
            self._unread[result.obligation.component, result.obligation.event].append(result)
        self._failures: Counter[Key] = Counter()
        self._longer_proofs = 0
        self.wasted = 0
        """The work that went into proofs that failed, counted in refutations."""

    @property
    def spent(self) -> bool:
        return self.wasted >= _MOST_WASTED or self._situation.budget.spent

    def edited(self, edits: Sequence[Edit]) -> CheckedProject | None:
        """The project after the edits; None if they bring in an error."""
        after = check_project(apply_edits(self.checked.project, edits), self.checked)
        return None if new_errors(errors_of(self.checked), errors_of(after)) else after

    def states(self, component: str, event: str | None) -> list[State]:
        """The states in which some PO of the event was seen to fail."""
        states = self._states[component, event]
        for result in self._unread.pop((component, event), ()):
            po, found = result.obligation, result.verdict.counterexample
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
        for po in sorted(unseen, key=lambda each: -self._failures[each.key]):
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
            self.wasted += 1 if verdict.refuted else _PER_UNDECIDED
            self._failures[po.key] += 1
            self._unread[po.component, po.event].append(Result(po, verdict))
        return verdict
