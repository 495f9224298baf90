"""The repairs of one machine: a fix for each failing event, or invariants for them all."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from math import inf

from eventb.evaluator import EvaluationError
from eventb.model import INITIALISATION
from eventb.questions import Contest
from eventb.repair import Assessment, RepairTask
from eventb.repair.budget import Budget
from eventb.search import tuning
from eventb.search.event_search import EventSearch
from eventb.search.faults import Faults
from eventb.search.generators.retyping import parameter_typings
from eventb.search.generators.weakening import weakenings
from eventb.search.invariant_plans import InvariantPlans
from eventb.search.plans import Fix, Fixes, Plan, Planner
from eventb.search.site import MachineSite
from eventb.search.verifying import Verifier
from eventb.static import CheckedMachine, check_project

_MOST_COMPARED = 4
"""How many of an event's fixes are tried for one that opens nothing in a refinement."""


class MachineSearch:
    def __init__(self, faults: Faults, planner: Planner, budget: Budget) -> None:
        self.name = faults.site.machine_name
        self.planner = planner
        self.faults = faults
        self._budget = budget
        self._searches: dict[str, tuple[EventSearch, Fixes]] = {}
        self._chosen: dict[str, Fix] = {}
        self._invariants = InvariantPlans(faults, planner, budget)

    def best(self) -> Plan:
        """The likeliest plan with no objection, even if it leaves POs open."""
        by_invariants = self._invariants.plan
        if self._invariants.settles:
            return by_invariants or self.planner.plan([])
        # No event is bent to fit an invariant that many of them, or the first state, speak against.
        wrong = self.faults.wrong_invariant
        suspects = wrong.events if wrong else []
        if suspects[2:] or (suspects[1:] and INITIALISATION in suspects):
            return self.planner.plan([])
        by_events = self._by_events()
        if suspects[1:] and not self.planner.closes_all(by_events):
            return self.planner.plan([])
        # A guard for a failure that is too large to sample always has little in its favour.
        lone = by_events.fixes[0].candidate if len(by_events.fixes) == 1 else None
        most = (
            tuning.DOUBTFUL
            if lone and lone.kind == "guard"
            else tuning.PER_EVENT + tuning.LITTLE_SIGN
        )
        if self._invariants.is_stuck and by_events.cost > most:
            return by_invariants or self.planner.plan([])
        if not self.planner.closes_all(by_events):
            plans = [by_invariants, self._invariants.after(self._chosen), by_events]
            return min(filter(None, plans), key=self.planner.work_left)
        # Invariants that may only describe a bug give way to a likely repair of that bug.
        is_likely = len(by_events.fixes) == 1 and by_events.cost < tuning.DOUBTFUL
        if by_invariants and self.planner.closes_all(by_invariants) and not is_likely:
            return by_invariants
        return self._invariants.after(self._chosen) or by_events

    def others(self, best: Plan) -> Iterator[Plan]:
        """The plans that differ from the best in one event, or in the invariants."""
        streams = [(label, _plausible(self._fixes_of(label))) for label in self.faults.events]
        invariants = filter(None, [self._invariants.plan])
        for _ in range(tuning.FIXES_JUDGED):
            plans = list(invariants)
            for label, stream in streams:
                plans += [self._varied(label, fix) for fix in islice(stream, 1)]
            yield from (p for p in sorted(plans, key=lambda p: p.cost) if p.edits != best.edits)

    def rivals(self, best: Plan, reach: float) -> Iterator[tuple[float, Plan]]:
        """The plans, each after its extra cost of at most `reach`, that make one event behave
        otherwise than the best does, and draw no objection. That event's fix is their last."""
        for label, chosen in self._chosen.items():
            if chosen.candidate is None or chosen not in best.fixes:
                continue
            with suppress(EvaluationError):
                for gap, fix in self._searches[label][0].rivals(chosen.candidate, reach):
                    gap += self.planner.cost_below(fix) - self.planner.cost_below(chosen)
                    plan = self._varied(label, fix)
                    if gap <= reach and not self.planner.draws_objection(plan):
                        yield gap, plan

    def contests(
        self, best: Plan, machine: CheckedMachine, rivals: Sequence[Fix]
    ) -> Iterator[Contest]:
        """One for each event that the best plan edits. `machine` is as that plan leaves it."""
        for label, chosen in self._chosen.items():
            if chosen in best.fixes and label in machine.events:
                own = [fix for fix in rivals if fix.edits[-1].place == chosen.edits[-1].place]
                with suppress(EvaluationError):
                    yield self._searches[label][0].contest(machine, chosen, own)

    def undecided(self) -> Iterator[Plan]:
        """The plans far likelier than the best, passed over only for a PO that stays unknown."""
        for label, (search, _) in self._searches.items():
            fix, chosen = search.undecided, self._chosen.get(label)
            if fix and (chosen is None or fix.cost + tuning.FAR_FETCHED < chosen.cost):
                yield self._varied(label, fix)

    def weakened(self) -> Iterator[Plan]:
        """The plans that weaken the one invariant whose POs fail."""
        return (self.planner.plan([fix]) for fix in Fixes(weakenings(self.faults, self._budget)))

    def instead_of(self, plan: Plan) -> Fix | None:
        """A weaker invariant that would spare the edits to several events."""
        if len({fix.edits[-1].event for fix in plan.fixes} - {None}) < 2:
            return None
        return next(iter(Fixes(weakenings(self.faults, self._budget, telling=True))), None)

    def _varied(self, label: str, fix: Fix) -> Plan:
        """The chosen fixes, but this one for the labelled event."""
        rest = [other for event, other in self._chosen.items() if event != label]
        return self.planner.plan([*rest, fix], fix.reason)

    def _fixes_of(self, label: str) -> Fixes:
        if label not in self._searches:
            faults = self.faults
            search = EventSearch(
                faults.site.at(label),
                [po.name for po in faults.failing if po.event == label],
                faults.verifier,
                self._budget.share(len(faults.events) - len(self._searches)),
                faults.placeholders.get(label),
            )
            self._searches[label] = search, Fixes(search.fixes())
        return self._searches[label][1]

    def _by_events(self) -> Plan:
        """The likeliest fixes together; if they draw an objection, chosen event by event."""
        for label in self.faults.events:
            if not self._budget.spent and (fix := self._least_disruptive(label)):
                self._chosen[label] = fix
        plan = self.planner.plan(list(self._chosen.values()))
        if not self.planner.draws_objection(plan):
            return plan
        self._chosen = {}
        for label, (_, fixes) in self._searches.items():
            earlier = list(self._chosen.values())
            for fix in fixes:
                if not self.planner.draws_objection(self.planner.plan([*earlier, fix])):
                    self._chosen[label] = fix
                    break
                if self._budget.spent:
                    break
        return self.planner.plan(list(self._chosen.values()))

    def _least_disruptive(self, label: str) -> Fix | None:
        best, least = None, inf
        for fix in islice(self._fixes_of(label), _MOST_COMPARED):
            if fix.cost >= least:
                break
            below = self.planner.cost_below(fix)
            if fix.cost + below < least:
                best, least = fix, fix.cost + below
            if not below:
                break
        return best


def _plausible(fixes: Iterable[Fix]) -> Iterator[Fix]:
    least = inf
    for fix in fixes:
        least = min(least, fix.cost)
        if fix.cost > least + tuning.FAR_FETCHED:
            return
        yield fix


def find_faults(task: RepairTask, start: Assessment, name: str) -> Faults:
    """The faults of the named machine after the edits of `start`. It runs the prover."""
    errors = [error for error in start.remaining_errors if error.component == name]
    typings = parameter_typings(start.diagnosis.checked, errors, task.refusal)
    base = task.judge([*start.edits, *typings], objections=False)
    whole = base.diagnosis.checked
    failing = [result.obligation for result in base.remaining if result.key[0] == name]
    # An ignored PO may not exist yet: a new action brings in those of its variable.
    still_open = [*(result.key for result in base.diagnosis.open), *task.ignore]
    tolerated = {po for component, po in still_open if component == name}
    tolerated -= {po.name for po in failing}
    checked = check_project(whole.project.up_to(name), whole)
    site = MachineSite(
        checked,
        whole,
        name,
        "",
        frozenset(tolerated),
        confinement=task.confinement,
        answers=task.answers,
    )
    verifier = Verifier(task.checker, base.diagnosis)
    placeholders = {edit.event or "": edit.label for edit in typings}
    return Faults(site, base, failing, placeholders, verifier)
