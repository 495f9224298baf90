"""The repairs of one machine: a fix for each failing event, or invariants for them all."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product

from eventb.evaluator import EvaluationError
from eventb.repair import Assessment, Edit, RepairTask
from eventb.search.budget import Budget
from eventb.search.event_search import EventSearch, Fix
from eventb.search.generators.invariants import Standstill
from eventb.search.generators.static_fixes import mend_errors, mend_primes
from eventb.search.generators.weakening import weakenings
from eventb.search.invariant_search import InvariantSearch
from eventb.search.site import Site
from eventb.search.verifying import Verifier
from eventb.static import check_project

_MOST_JUDGED = 10
"""Of one event's fixes, how many may draw an objection before it is given up."""
_SIMPLE = 4.0
"""Up to this cost, the fix of one event is taken without looking for an invariant."""
_FAR_FETCHED = 7.0
"""A fix that costs this much more than the best is no alternative."""
_PER_EVENT = 3.0
_PER_OPENED = 2.0
"""What it costs to open POs in a refinement, which then needs a repair of its own."""


@dataclass(frozen=True)
class Plan:
    edits: tuple[Edit, ...]
    """All of them, those to earlier machines too."""
    cost: float
    reason: str
    fixes: tuple[Fix, ...]


class _Stream:
    """The fixes of a search, each found when it is first asked for."""

    def __init__(self, fixes: Iterator[Fix]) -> None:
        self._fixes = fixes
        self._found: list[Fix] = []

    def __iter__(self) -> Iterator[Fix]:
        for index in range(_MOST_JUDGED):
            if index == len(self._found):
                # Values too large to list end one search, not the repair.
                with suppress(EvaluationError):
                    self._found += islice(self._fixes, 1)
            if index >= len(self._found):
                return
            yield self._found[index]


class MachineSearch:
    def __init__(self, task: RepairTask, start: Assessment, name: str, budget: Budget) -> None:
        self._task = task
        self.name = name
        self._budget = budget
        errors = [error for error in start.remaining_errors if error.component == name]
        mended = mend_errors(start.diagnosis.checked, name, errors)
        self._placeholders, self._typings = mended.placeholders, mended.typings
        self._base = task.judge([*start.edits, *mended.edits], objections=False)
        refuted = [
            r.obligation for r in self._base.remaining if r.key[0] == name and r.verdict.refuted
        ]
        if primed := mend_primes(self._base.diagnosis.checked.machines[name], refuted):
            self._base = task.judge([*self._base.edits, *primed], objections=False)
        diagnosis = self._base.diagnosis
        self._whole = diagnosis.checked
        self._checked = check_project(self._whole.project.up_to(name), self._whole)
        self._failing = [r.obligation for r in self._base.remaining if r.key[0] == name]
        still_open = {result.key[1] for result in diagnosis.open if result.key[0] == name}
        # An ignored PO may not exist yet: a new action brings in those of its variable.
        still_open |= {po for component, po in task.ignore if component == name}
        self._tolerated = frozenset(still_open - {po.name for po in self._failing})
        self._verifier = Verifier(task.checker, diagnosis)
        labels = [*self._placeholders, *(po.event for po in self._failing if po.event)]
        self._events = list(dict.fromkeys(labels))
        self._searches: dict[str, EventSearch] = {}
        self._streams: dict[str, _Stream] = {}
        self._chosen: dict[str, Fix] = {}
        self._to_beat: float | None = None
        self.objected: list[Plan] = []
        """The repairs that were passed over for an objection."""

    def best(self) -> Plan:
        """A plan with no objection, even if it leaves POs open."""
        by_invariants = None
        if len(self._events) > 1 or any(po.event is None for po in self._failing):
            by_invariants = self._first_without_objection(self._invariants)
            if by_invariants and self._spares_edits(by_invariants):
                return by_invariants
        by_events = self._by_events()
        if self._is_whole(by_events):
            self._to_beat = by_events.cost - _PER_EVENT
            if self._to_beat <= _SIMPLE:
                self._to_beat += _FAR_FETCHED  # Only alternatives are left to find.
                return by_events
        by_invariants = by_invariants or self._first_without_objection(self._invariants)
        if by_invariants and (not self._is_whole(by_events) or by_invariants.cost < by_events.cost):
            return by_invariants
        return by_events

    def _spares_edits(self, plan: Plan) -> bool:
        """Whether it has fewer new clauses than the events would need, one each."""
        return len(plan.edits) - len(self._base.edits) < len(self._events)

    def others(self, best: Plan) -> Iterator[Plan]:
        """Plans that differ from the best in one event, or in the invariants."""
        streams = [(label, _plausible(self._fixes_of(label))) for label in self._events]
        invariants = iter(self._invariants)
        for _ in range(_MOST_JUDGED):
            plans = [self._plan([fix]) for fix in islice(invariants, 1)]
            for label, stream in streams:
                rest = [fix for event, fix in self._chosen.items() if event != label]
                plans += [self._plan([*rest, fix], fix.reason) for fix in islice(stream, 1)]
            yield from (p for p in sorted(plans, key=lambda p: p.cost) if p.edits != best.edits)

    def rivals(self, best: Plan, reach: float) -> Iterator[tuple[float, Plan]]:
        """The plans that differ from the best in one event, draw no objection, and cost at most
        `reach` more. Each comes with that difference."""
        for label, chosen in self._chosen.items():
            if chosen.candidate is None or chosen not in best.fixes:
                continue
            rest = [fix for event, fix in self._chosen.items() if event != label]
            with suppress(EvaluationError):
                for gap, fix in self._searches[label].rivals(chosen.candidate, reach):
                    gap += _PER_OPENED * (self._opens_below(fix) - self._opens_below(chosen))
                    plan = self._plan([*rest, fix], fix.reason)
                    if gap <= reach and not self._draws_objection(plan):
                        yield gap, plan

    def undecided(self) -> Iterator[Plan]:
        """Far likelier than what was chosen, and passed over only for a PO that stays unknown."""
        for label, search in self._searches.items():
            fix, chosen = search.undecided, self._chosen.get(label)
            if fix and (chosen is None or fix.cost + _FAR_FETCHED < chosen.cost):
                rest = [other for event, other in self._chosen.items() if event != label]
                yield self._plan([*rest, fix], fix.reason)

    def weakened(self) -> Iterator[Plan]:
        arguments = self._failing, self._tolerated, self._verifier, self._budget
        return (self._plan([fix]) for fix in _Stream(weakenings(self._standstill, *arguments)))

    @cached_property
    def _standstill(self) -> Standstill:
        return Standstill(self._checked, self._whole, self.name, "")

    @cached_property
    def _invariants(self) -> _Stream:
        if not self._failing:
            return _Stream(iter(()))
        arguments = self._failing, self._tolerated, self._verifier, self._budget.share(3)
        return _Stream(InvariantSearch(self._standstill, *arguments, self._to_beat).fixes())

    def _fixes_of(self, label: str) -> _Stream:
        if label not in self._streams:
            site = Site(self._checked, self._whole, self.name, label, self._tolerated)
            failing = [po.name for po in self._failing if po.event == label]
            budget = self._budget.share(len(self._events) - len(self._streams))
            search = self._searches[label] = EventSearch(
                site, failing, self._verifier, budget, self._placeholders.get(label)
            )
            self._streams[label] = _Stream(search.fixes())
        return self._streams[label]

    def _by_events(self) -> Plan:
        """The likeliest fixes together. If they draw an objection, event by event."""
        for label in self._events:
            if not self._budget.spent and (fix := self._least_disruptive(label)):
                self._chosen[label] = fix
        plan = self._plan(list(self._chosen.values()))
        if not self._draws_objection(plan):
            return plan
        self._chosen = {}
        for label in self._events:
            earlier = list(self._chosen.values())
            for fix in self._streams.get(label, ()):
                if not self._draws_objection(self._plan([*earlier, fix])):
                    self._chosen[label] = fix
                    break
                if self._budget.spent:
                    break
        return self._plan(list(self._chosen.values()))

    def _least_disruptive(self, label: str) -> Fix | None:
        best, least = None, float("inf")
        for fix in islice(self._fixes_of(label), 4):
            if fix.cost >= least:
                break
            opens = self._opens_below(fix)
            if fix.cost + _PER_OPENED * opens < least:
                best, least = fix, fix.cost + _PER_OPENED * opens
            if not opens:
                break
        return best

    def _opens_below(self, fix: Fix) -> bool:
        return bool(self._whole.project.refinements(self.name)) and any(
            component != self.name and (component, name) not in self._base.opened
            for component, name in self._judged(self._plan([fix]), objections=False).opened
        )

    def _first_without_objection(self, fixes: _Stream) -> Plan | None:
        plans = (self._retyped(self._plan([fix])) for fix in islice(fixes, 3))
        return next((plan for plan in plans if not self._draws_objection(plan)), None)

    def _retyped(self, plan: Plan) -> Plan:
        """A new invariant takes the place of one that was only added to type its variable."""
        for weak, strong in product(self._typings, plan.edits[len(self._base.edits) :]):
            if weak in plan.edits and strong in plan.edits:
                rest = (edit for edit in plan.edits if edit != strong)
                edits = tuple(replace(e, text=strong.text) if e == weak else e for e in rest)
                shorter = replace(plan, edits=edits)
                ranks = [self._judged(each, objections=False).rank for each in (plan, shorter)]
                plan = shorter if ranks[1] >= ranks[0] else plan
        return plan

    def _plan(self, fixes: Sequence[Fix], reason: str | None = None) -> Plan:
        edits = net_of([*self._base.edits, *(edit for fix in fixes for edit in fix.edits)])
        cost = sum(max(fix.cost, 0.0) + _PER_EVENT for fix in fixes)
        reasons = [f"{fix.edits[-1].event}: {fix.reason}" for fix in fixes]
        reason = reason or (fixes[0].reason if len(fixes) == 1 else ". ".join(reasons))
        return Plan(edits, cost, reason, tuple(fixes))

    def _judged(self, plan: Plan, *, objections: bool = True) -> Assessment:
        return self._task.judge(plan.edits, objections=objections)

    def _draws_objection(self, plan: Plan) -> bool:
        """What breaks a refinement outside the task can't be helped by another choice here."""
        kinds = {objection.kind for objection in self._judged(plan).objections}
        if kinds - {"broken-refinement"} and plan not in self.objected:
            self.objected.append(plan)
        return plan in self.objected

    def _is_whole(self, plan: Plan) -> bool:
        remaining = self._judged(plan, objections=False).remaining
        return all(result.obligation.component != self.name for result in remaining)


def _plausible(fixes: Iterable[Fix]) -> Iterator[Fix]:
    least = float("inf")
    for fix in fixes:
        least = min(least, fix.cost)
        if fix.cost > least + _FAR_FETCHED:
            return
        yield fix


def net_of(edits: Sequence[Edit]) -> tuple[Edit, ...]:
    """Without the clauses that were added only to be removed again."""
    kept: list[Edit] = []
    for edit in edits:
        place = edit.machine, edit.event, edit.kind, edit.label
        added = [
            e for e in kept if e.op == "add" and (e.machine, e.event, e.kind, e.label) == place
        ]
        if edit.op == "remove" and added:
            kept.remove(added[-1])
        else:
            kept.append(edit)
    return tuple(kept)
