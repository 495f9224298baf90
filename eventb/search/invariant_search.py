"""New invariants that put the failing states out of bounds, and that every event preserves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from eventb.drafting.spelling import spelled
from eventb.evaluator import State
from eventb.explore import sample
from eventb.formula import Formula, free_names
from eventb.model import Edit, free_label
from eventb.pog import Kind, Obligation
from eventb.repair.budget import Budget
from eventb.search import tuning
from eventb.search.faults import Faults
from eventb.search.generators.invariants import Invariants
from eventb.search.plans import Fix
from eventb.search.samples import Samples, focus_of, sampled
from eventb.search.site import MachineSite
from eventb.static import try_edits

_MOST_TRIES = 8
_MOST_INVARIANTS = 4
_MOST_EVENTS = 6
"""Of the failing events, how many are sampled."""


class InvariantSearch:
    """Guesses from the reachable states, as Houdini does. Where a guess is true but not yet
    inductive, the states that break it are shut out by the next, as in IC3."""

    def __init__(self, faults: Faults, budget: Budget, to_beat: float | None = None) -> None:
        """`to_beat` is the cost of a repair that is already known."""
        self._faults = faults
        self._budget = budget
        self._to_beat = to_beat
        self._reachable: list[State] = []

    def fixes(self) -> Iterator[Fix]:
        site, failing = self._faults.site, self._faults.failing
        if not failing or _any_initial(site, failing) or not site.may_edit("invariant"):
            return
        seen = sample(site.machine, watched=[po for po in failing if po.event])
        self._reachable = seen.states
        if not seen.states or not all(step.lawful for step in seen.transitions):
            return
        yield from self._extend(site, failing, (), 0.0)

    def _extend(
        self, site: MachineSite, failing: Sequence[Obligation], edits: tuple[Edit, ...], cost: float
    ) -> Iterator[Fix]:
        if self._to_beat is not None and cost + tuning.PER_INVARIANT >= self._to_beat:
            return
        failures = self._failures(site, failing)
        bad = [state for samples in failures for state in samples.bad]
        if not bad:
            return
        invariants = Invariants(site, self._reachable, failures)
        guesses = invariants.against(bad)
        unfinished: list[tuple[int, float, Edit, MachineSite, list[Obligation]]] = []
        tried: set[Formula] = set()
        for _ in range(_MOST_TRIES if not edits else _MOST_TRIES // 2):
            guesses = [each for each in guesses if each not in tried]
            if not guesses and not unfinished:
                guesses = [each for each in invariants.towards(bad) if each not in tried][:1]
            if not guesses or self._budget.spent:
                break
            tried.add(guess := guesses[0])
            total = cost + tuning.PER_INVARIANT + invariants.cost(guess)
            if self._to_beat is not None and total > self._to_beat:
                break
            if (step := self._added(site, guess, failing)) is None:
                continue
            edit, stronger = step
            still = self._open(stronger)
            if not still:
                yield Fix((*edits, edit), total, "it holds in every reachable state that was met")
            elif not _any_initial(stronger, still):
                unfinished.append((len(still), total, edit, stronger, still))
                if more := self._missed(failures, still, failing):
                    bad += more
                    guesses = invariants.against(bad)
        if unfinished and len(edits) + 1 < _MOST_INVARIANTS and not self._budget.spent:
            _, total, edit, stronger, still = min(unfinished, key=lambda each: each[:2])
            yield from self._extend(stronger, still, (*edits, edit), total)

    def _missed(
        self, failures: list[Samples], still: Sequence[Obligation], failing: Sequence[Obligation]
    ) -> list[State]:
        """States in which one of the first POs fails although the guess holds."""
        first = {po.name for po in failing}
        return [
            state
            for po in [po for po in still if po.name in first][:2]
            for samples in failures
            if samples.site.label == po.event
            for state in samples.solve_against(po.sequent, 2, po.sequent.shared.predicates)
        ]

    def _failures(self, site: MachineSite, failing: Sequence[Obligation]) -> list[Samples]:
        found = []
        for event in list(dict.fromkeys(po.event for po in failing))[:_MOST_EVENTS]:
            pos = [po for po in failing if po.event == event]
            if event is None:
                found.append(self._between_events(site, pos))
            else:
                found.append(sampled(site.at(event), [po.name for po in pos], self._budget))
        return found

    def _between_events(self, site: MachineSite, failing: Sequence[Obligation]) -> Samples:
        """States in which a theorem fails. It may assume only the invariants before it."""
        earliest = min(failing, key=lambda po: len(po.sequent.hypotheses))
        early = replace(site, theorem=earliest)
        samples = Samples(early, self._budget)
        starts = samples.solve_against(earliest.sequent, 3)
        samples.spread(starts, focus_of(early, [earliest.name]), 400)
        return samples

    def _added(
        self, site: MachineSite, lemma: Formula, failing: Sequence[Obligation]
    ) -> tuple[Edit, MachineSite] | None:
        """The edit that adds it before the first clause that needs it, and the site after that."""
        source, project = site.machine.source, site.checked.project
        needy = {po.label for po in failing if po.event is None and po.kind in (Kind.WD, Kind.THM)}
        first = next((each.label for each in source.invariants if each.label in needy), None)
        label = free_label(project, "invariant", source.name, None)
        edit = Edit("add", "invariant", source.name, None, label, spelled(lemma, source), first)
        checked, errors = try_edits(site.checked, [edit])
        if not free_names(lemma) or errors:
            return None
        return edit, replace(site, checked=checked)

    def _open(self, site: MachineSite) -> list[Obligation]:
        brief = self._to_beat is not None
        left = self._faults.verifier.open_among(site.required, self._budget, brief=brief)
        return [result.obligation for result in left]


def _any_initial(site: MachineSite, failing: Sequence[Obligation]) -> bool:
    """Whether one is a PO of the initialisation, which no invariant helps."""
    return any(po.event and site.machine.events[po.event].is_initialisation for po in failing)
