"""The plans that add inferred invariants to a machine, and whether its events are to be left."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from eventb.causes.bug_signs import idle_events, signs_of_a_bug
from eventb.causes.failures import explanations
from eventb.causes.finders.invariants import inference_in
from eventb.explore import Blame
from eventb.inference import Inference
from eventb.repair.budget import Budget
from eventb.search import tuning
from eventb.search.faults import Faults
from eventb.search.plans import Fix, Plan, Planner


class InvariantPlans:
    def __init__(self, faults: Faults, planner: Planner, budget: Budget) -> None:
        self._faults, self._planner, self._budget = faults, planner, budget
        self._name = faults.site.machine_name
        self._before = planner.situation(planner.plan([]), budget)

    @cached_property
    def plan(self) -> Plan | None:
        """The invariants that close some or all of the POs, with no edit to an event."""
        return self._with(self._inference, [])

    @cached_property
    def settles(self) -> bool:
        """Whether the invariants are what fails, so that no event should be edited."""
        before, faults = self._before, self._faults
        machine = before.checked.machines[self._name]
        if faults.placeholders:
            return False
        if self.plan and self._planner.closes_all(self.plan):
            after = self._planner.situation(self.plan, self._budget).checked.machines[self._name]
            return not any(signs_of_a_bug(before.prover, machine, after))
        # One event whose failure lies beyond the search's bounds may well have lost a guard.
        return self.is_stuck and [*map(self._blame, faults.events)] != [Blame.UNKNOWN]

    @cached_property
    def is_stuck(self) -> bool:
        """Whether a counterexample is left, though no run fails and every event can occur."""
        machine = self._before.checked.machines[self._name]
        if self._faults.placeholders or not self._inference.remainder or any(idle_events(machine)):
            return False
        return Blame.EVENT not in map(self._blame, self._faults.events)

    def after(self, chosen: Mapping[str, Fix]) -> Plan | None:
        """The fixes of the events whose failures are reached, and invariants for all the rest."""
        if len(self._faults.events) < 2 or not self._faults.site.may_edit("invariant"):
            return None
        fixes = [fix for label, fix in chosen.items() if self._blame(label) is Blame.EVENT]
        if not fixes or self._planner.closes_all(mended := self._planner.plan(fixes)):
            return None
        found = inference_in(self._planner.situation(mended, self._budget), self._name)
        plan = self._with(found, fixes) if found.complete else None
        return plan if plan and self._planner.closes_all(plan) else None

    @cached_property
    def _inference(self) -> Inference:
        allowed = self._faults.site.may_edit("invariant")
        return inference_in(self._before, self._name) if allowed else Inference()

    def _with(self, found: Inference, fixes: Sequence[Fix]) -> Plan | None:
        planner, plans = self._planner, []
        for each in found.wordings:
            added = Fix(each.edits, tuning.PER_INVARIANT * len(each.edits), each.reason)
            reason = ". ".join(fix.reason for fix in (*fixes, added))
            plans.append(planner.plan([*fixes, added], reason))
            if planner.closes_all(plans[-1]):
                break
        best = min(plans, key=planner.work_left, default=None)
        return None if best is None or planner.draws_objection(best) else best

    def _blame(self, label: str) -> Blame:
        before = self._before
        own = [r for r in before.failing if (r.key[0], r.obligation.event) == (self._name, label)]
        tried = explanations(before.checked, own, before.prover, self._budget)
        blames = {each.blame for each in tried}
        if not own or Blame.EVENT in blames:
            return Blame.EVENT
        return Blame.INVARIANTS if blames == {Blame.INVARIANTS} else Blame.UNKNOWN
