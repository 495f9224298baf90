"""The repairs of one event, likeliest first, each checked by the prover."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import inf

from eventb.evaluator import State
from eventb.formula import Op, make, neg
from eventb.model import Edit
from eventb.questions import Behaviour, Contest, Version, contradicted
from eventb.repair import Result
from eventb.repair.budget import Budget
from eventb.search import tuning
from eventb.search.generators.stages import Family, Stage, stages
from eventb.search.plans import Fix
from eventb.search.ranking.candidates import Candidate, Placement
from eventb.search.ranking.exploration import Exploration
from eventb.search.ranking.registry import Traits, cost_of, measure
from eventb.search.samples import Samples, focus_of, sampled
from eventb.search.site import Site
from eventb.search.verifying import Verifier
from eventb.static import CheckedMachine

_MOST_TWINS = 3
_MOST_RIVALS_TRIED = 8
_MOST_IN_CONTEST = 200
_Entry = tuple[Family, Candidate]


class EventSearch:
    def __init__(
        self,
        site: Site,
        failing: Sequence[str],
        verifier: Verifier,
        budget: Budget,
        placeholder: str | None = None,
    ) -> None:
        self._site = site
        self._failing = failing
        self._verifier = verifier
        self._budget = budget
        self._looking = budget.share(2)
        """The time for finding candidates. The rest is kept for proving the best of them."""
        self._placeholder = placeholder
        self._queues: dict[Family, list[Candidate]] = {}
        self._tried: set[Candidate] = set()
        self._found: list[Candidate] = []
        self._refuted: set[Candidate] = set()
        self._run_costs: dict[Candidate, float] = {}
        self.undecided: Fix | None = None
        """The likeliest candidate that could be neither proved nor refuted."""

    @cached_property
    def samples(self) -> Samples:
        return sampled(self._site, self._failing, self._looking)

    @cached_property
    def _stages(self) -> list[Stage]:
        return stages(self.samples, self._failing, self._placeholder)

    def fixes(self, *, stepwise: bool = True) -> Iterator[Fix]:
        refusals = 0
        while refusals < tuning.MOST_REFUSALS and not self._budget.spent:
            best = self._next()
            if stepwise and (best is None or best[1].cost > tuning.UNLIKELY):
                stepwise = False
                yield from self._step_by_step(best[1].cost if best else None)
            if best is None:
                return
            family, candidate = best
            self._tried.add(candidate)
            edits, still_open = self._verified(candidate)
            if edits:
                self._found.append(candidate)
                yield Fix(edits, candidate.cost, candidate.reason, candidate)
                self._tell_apart(family, candidate)
            else:
                if still_open and not still_open[0].verdict.refuted and self.undecided is None:
                    doubt = f"{candidate.reason}; but {still_open[0].key[1]} stays undecided"
                    self.undecided = Fix(next(self._placings(candidate)), candidate.cost, doubt)
                refusals += 1 if candidate.cost <= tuning.UNLIKELY else tuning.UNLIKELY_REFUSAL
                self._learn(family.samples, still_open)
        if stepwise:
            yield from self._step_by_step(None)

    def rivals(self, chosen: Candidate, reach: float) -> Iterator[tuple[float, Fix]]:
        """The proved fixes that behave otherwise, each with its extra cost, up to `reach`."""
        slack = tuning.TACT * (not chosen.rewrites) + tuning.CAUTION * (chosen.kind == "action")
        widest = max(reach, tuning.RIVAL_REACH)
        while self._stages and self._stages[0][0] <= chosen.cost + widest + slack:
            self._open_stage()
        family = next((f for f, queue in self._queues.items() if chosen in queue), None)
        ours = self._edited(chosen)
        if family is None or ours is None:
            return
        self._tell_apart(family, next(each for each in self._queues[family] if each == chosen))
        passed = {chosen}
        for _ in range(_MOST_RIVALS_TRIED):
            entries = [(f, each) for f, queue in self._queues.items() for each in queue]
            known = {each.meaning for _, each in entries if each in passed}
            close = (entry for entry in entries if chosen.lead_over(entry[1]) <= widest)
            others = [e for e in close if e[1].meaning not in known and not chosen.outclasses(e[1])]
            if not others or self._budget.spent:
                return
            family, candidate = min(others, key=lambda entry: chosen.lead_over(entry[1]))
            passed.add(candidate)
            gap = chosen.lead_over(candidate)
            gap += self._run_cost(candidate) - self._run_cost(chosen)
            if gap > reach:
                continue
            edits, still_open = self._verified(candidate)
            if not edits:
                self._learn(family.samples, still_open)
            elif not self._verifier.alike(ours, self._site.edited(edits)):
                yield gap, Fix(edits, candidate.cost, candidate.reason, candidate)

    def contest(self, machine: CheckedMachine, chosen: Fix, rivals: Sequence[Fix]) -> Contest:
        """All the candidates with some chance, against the event as `machine` has it."""
        own, site = chosen.candidate, self._site

        def gap(other: Candidate) -> float:
            if own is None:
                return other.cost - chosen.cost
            runs = self._run_costs
            return own.lead_over(other) + (
                runs[other] - runs[own] if runs.keys() >= {own, other} else 0
            )

        while self._stages and self._stages[0][0] <= chosen.cost + tuning.IN_CONTEST:
            self._open_stage()
        event = machine.events[site.label]
        before, now = Behaviour.of(site.event), Behaviour.of(event)
        versions = [Version(now, 0.0, now.beyond([before]))]
        objected = {each.meaning for each in self._found if own and each.cost < own.cost}
        queued = (each for queue in self._queues.values() for each in queue)
        pool = (
            each for each in queued if each not in self._refuted and each.meaning not in objected
        )
        proved = [rival.candidate for rival in rivals if rival.candidate]
        for each in [*proved, *heapq.nsmallest(_MOST_IN_CONTEST, pool, key=gap)]:
            if gap(each) <= tuning.IN_CONTEST:
                theirs = each.behaviour_in(site.event)
                text = theirs.beyond([before]) or f"no @{each.replaces}"
                versions.append(Version(theirs, gap(each), text, each in proved))
        every = dict.fromkeys(family.samples for family in self._queues)
        states = [state for samples in every for state in samples.good]
        return Contest(machine, event, versions, [*states, *self.samples.bad])

    def candidates(self, reach: float) -> list[Candidate]:
        """The unproved candidates, in order, of each stage that may come within `reach`."""
        found: list[Candidate] = []
        for floor, stage in self._stages:
            if all(floor <= each.cost + reach for each in found):
                found += [candidate for family in stage() for candidate in family.candidates()]
        return sorted(found, key=lambda candidate: candidate.cost)

    def _next(self) -> _Entry | None:
        while True:
            close = self._shortlist()
            if not self._stages or (close and close[0][1].cost <= self._stages[0][0]):
                return min(close, key=self._cost_in_use) if close[1:] else next(iter(close), None)
            self._open_stage()

    def _open_stage(self) -> None:
        for family in self._stages.pop(0)[1]():
            self._fill(family)
            if self._looking.spent:
                self._stages.clear()
                break

    def _shortlist(self) -> list[_Entry]:
        """The best untried candidates that differ in meaning, if they are close in cost."""
        queues = ([(family, c) for c in queue] for family, queue in self._queues.items())
        known = {each.meaning for each in self._found}
        close: list[_Entry] = []
        only_replacements = self._additions_failed
        for entry in heapq.merge(*queues, key=lambda entry: entry[1].cost):
            candidate = entry[1]
            if close and (
                len(close) == tuning.SHORTLIST or candidate.cost > close[0][1].cost + tuning.CLOSE
            ):
                break
            if only_replacements and not candidate.rewrites:
                continue
            if candidate not in self._tried and candidate.meaning not in known:
                known.add(candidate.meaning)
                close.append(entry)
        return close

    @property
    def _additions_failed(self) -> bool:
        """Whether so many proved additions were turned down that replacements get a turn."""
        waiting = (c for queue in self._queues.values() for c in queue if c not in self._tried)
        return len(self._found) in tuning.TURN_OF_REPLACEMENTS and (
            bool(self._stages) or any(each.rewrites for each in waiting)
        )

    def _cost_in_use(self, entry: _Entry) -> float:
        return entry[1].cost + self._run_cost(entry[1])

    def _run_cost(self, candidate: Candidate) -> float:
        if candidate not in self._run_costs:
            traits = self.explored(candidate)
            self._run_costs[candidate] = inf if traits is None else cost_of(traits)
        return self._run_costs[candidate]

    def explored(self, candidate: Candidate) -> Traits | None:
        """The traits of a short run with the candidate; None if it brings in an error."""
        site = self._edited(candidate)
        return measure(Exploration(site)) if site else None

    def _edited(self, candidate: Candidate) -> Site | None:
        return next(filter(None, map(self._site.edited, self._placings(candidate))), None)

    def _fill(self, family: Family) -> None:
        found, event = family.candidates(), self._site.event
        for answer in self._site.answers:
            found = [each for each in found if answer.admits(each.behaviour_in(event))]
        self._queues[family] = sorted(found, key=lambda each: each.cost)

    def _verified(self, candidate: Candidate) -> tuple[tuple[Edit, ...], list[Result]]:
        still_open: list[Result] = []
        for edits in self._placings(candidate):
            if (site := self._site.edited(edits)) is not None:
                still_open = self._verifier.open_among(
                    site.obligations, self._budget, brief=bool(self._found)
                )
                if not still_open and self._keeps_what_it_replaces(candidate, edits, site):
                    return edits, []
                if not all(site.is_of_guard(result.obligation) for result in still_open):
                    break
        self._refuted.add(candidate)
        return (), still_open

    def _keeps_what_it_replaces(
        self, candidate: Candidate, edits: Sequence[Edit], edited: Site
    ) -> bool:
        """Whether a guard that seemed stricter on the samples is proved to imply the old one."""
        if candidate.placement is not Placement.SHARPENS or edits[0].op != "remove":
            return True
        old = next(g.formula for g in self._site.event.guards if g.label == candidate.replaces)
        return self._verifier.follows(old, edited)

    def _placings(self, candidate: Candidate) -> Iterator[tuple[Edit, ...]]:
        """The ways to put the candidate in, best first: a guard's place decides the WD POs."""
        site, clauses = self._site, candidate.clauses
        if candidate.replaces is not None and site.may_edit(candidate.kind, candidate.replaces):
            edits = site.replacement(candidate.replaces, clauses)
            yield edits
            if candidate.kind == "action":
                return
            if candidate.placement is not Placement.SHARPENS:
                yield tuple(replace(edit, before=None) for edit in edits)
            if candidate.rewrites:
                return
        failing = {*self._failing, *self.samples.failing}
        needy = {po.label for po in site.obligations if po.name in failing and site.is_of_guard(po)}
        first = next((guard.label for guard in site.event.guards if guard.label in needy), None)
        if first is not None and candidate.kind == "guard":
            yield site.additions(clauses, first)
        else:
            yield site.additions(clauses)

    def _tell_apart(self, family: Family, found: Candidate) -> None:
        """Sample states that tell the found guard from likely ones that agree with it so far."""
        samples, ours = family.samples, found.condition
        twins = [
            each
            for each in self._queues[family]
            if each.meaning == found.meaning
            and each != found
            and each.cost < found.cost + tuning.CLOSE
        ]
        new: list[State] = []
        for twin in twins[:_MOST_TWINS] if found.kind == "guard" else ():
            new += samples.solve([*samples.site.guards, neg(make(Op.IFF, ours, twin.condition))], 1)
        if new:
            self._refill(samples)

    def _refill(self, samples: Samples) -> None:
        for family in self._queues:
            if family.samples is samples:
                self._fill(family)
                # A meaning is relative to the samples, so those that were found get theirs anew.
                now = {each: each for each in self._queues[family]}
                self._found = [now.get(each, each) for each in self._found]

    def _learn(self, samples: Samples, still_open: list[Result]) -> None:
        """Sample the prover's counterexample, which rules out other candidates too."""
        for result in still_open[:1]:
            if new := samples.solve_against(result.obligation.sequent, 2):
                samples.spread(new, focus_of(samples.site, [result.obligation.name]), 60)
                self._refill(samples)

    def _step_by_step(self, to_beat: float | None) -> Iterator[Fix]:
        """A fix for several faults in one event, made for each failing PO in turn."""
        site, failing = self._site, list(self._failing)
        steps: list[Fix] = []
        while failing and len(self._failing) > 1:
            narrowed = replace(site, tolerated=site.tolerated | frozenset(failing[1:]), answers=())
            search = EventSearch(narrowed, failing[:1], self._verifier, self._budget)
            step = next(search.fixes(stepwise=False), None)
            edited = site.edited(step.edits) if step else None
            if step is None or edited is None:
                return
            steps.append(step)
            site = edited
            names = failing[1:]
            pending = [po for po in site.obligations if po.name in names]
            failing = [po.name for po in pending if self._verifier.open_among([po], self._budget)]
        cost = sum(max(step.cost, 0.0) + tuning.PER_STEP for step in steps)
        if (
            steps
            and not contradicted(site.answers, site.checked)
            and (to_beat is None or cost < to_beat)
        ):
            edits = tuple(edit for step in steps for edit in step.edits)
            yield Fix(edits, cost, "each edit closes some of the POs")
