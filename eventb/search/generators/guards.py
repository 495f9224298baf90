"""Guards that are false wherever a PO fails, and true somewhere else."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from eventb.drafting.spelling import declaration
from eventb.formula import Assignment, Formula, conj, conjuncts, free_names, size
from eventb.search.generators import compound_guards
from eventb.search.generators.guard_sources import GuardSources
from eventb.search.masks import mask_of, uniformly
from eventb.search.ranking.candidates import Candidate, Outline, Placement
from eventb.search.ranking.def_use import FreeParameters
from eventb.search.ranking.forms import ClauseOrigin, GuardForm, Replacement, only_types
from eventb.search.ranking.guard_effects import GuardEffect, GuardRewrite, Steps
from eventb.search.ranking.registry import Traits, combined, cost_of, measure
from eventb.search.ranking.similarity import key_of

_SPELLINGS = 3
"""How many of the guards that no state tells apart are ranked."""
_MOST_RARE = 3


class Guards:
    """The candidates among the sources' guards. Asked again, it heeds the newer samples."""

    def __init__(self, sources: GuardSources, idle: Sequence[Assignment] = ()) -> None:
        """`idle` has the actions that had no effect under the guard that is held to be wrong."""
        self._sources, self._samples, self._idle = sources, sources.samples, idle
        event = sources.samples.site.event
        held = [g.formula for g in event.guards if g.label == sources.replaces]
        typed = free_names(conj(held if sources.wrong is None else []))
        self._untyped = event.parameters.keys() & typed.keys()
        """The parameters that only the placeholder types."""
        self._forms: dict[Formula, tuple[Traits, float]] = {}
        self._safe: list[Formula] | None = None
        """The proposals that are false in every failing state so far."""

    def single(self) -> list[Candidate]:
        samples, suggested = self._samples, self._sources.suggested
        if self._safe is None:
            self._sample_rare_guards()
            self._safe = self._sources.proposals
        self._safe = [guard for guard in self._safe if uniformly(guard, samples.bad, False)]
        classes: dict[object, list[Formula]] = {}
        for guard in self._safe:
            kept = mask_of(guard, samples.good)
            if kept or (not samples.enabled and guard in suggested):
                members = classes.setdefault(kept, [])
                if guard in suggested or sum(m not in suggested for m in members) < _SPELLINGS:
                    members.append(guard)
        steps = Steps(samples, self._sources.model.peers)
        spellings = ([self._candidate([g], steps) for g in each] for each in classes.values())
        return [c for each in spellings for c in self._shortest_first([*filter(None, each)])]

    def compound(self) -> list[Candidate]:
        """Two or more of the simple guards together, and the failing goals as they stand."""
        samples, sources = self._samples, self._sources
        either = compound_guards.disjunctions(self._safe or (), samples, self._form_cost)
        for guard in either:
            self._form(guard, ClauseOrigin.PATCHED)
        groups = [*compound_guards.conjunctions(sources, self._form_cost), *([e] for e in either)]
        groups += [compound_guards.shortest_readings(sources), sources.whole_goals()]
        steps, found = Steps(samples, sources.model.peers), []
        for group in groups:
            parts = list(dict.fromkeys(part for guard in group for part in conjuncts(guard)))
            whole = conj(parts)
            if parts and samples.site.can_read(whole) and uniformly(whole, samples.bad, False):
                found.append(self._candidate(compound_guards.needed_parts(parts, samples), steps))
        return [candidate for candidate in found if candidate]

    def _sample_rare_guards(self) -> None:
        """Sample states for the author's conjunctions that hold in none of those so far."""
        samples, model = self._samples, self._sources.model
        rare = [
            guard
            for guard in (*model.above.guards, *model.beside.guards)
            if self._sources.wrong is None and len(parts := conjuncts(guard)) > 1
            if mask_of(guard, samples.good) == 0 and uniformly(guard, samples.bad, False)
            if mask_of(parts[0], samples.good)
        ]
        for guard in sorted(rare, key=self._form_cost)[:_MOST_RARE]:
            samples.solve([*samples.site.guards, guard], 1)

    def _form(
        self, guard: Formula, origin: ClauseOrigin = ClauseOrigin.LISTED
    ) -> tuple[Traits, float]:
        """The traits that the guard has whatever the samples, and their cost."""
        if guard not in self._forms:
            model = self._sources.model
            if self._sources.is_derived(guard):
                origin |= ClauseOrigin.GOAL
            if self._untyped:
                origin |= ClauseOrigin.RETYPING
            form = GuardForm(guard, model, origin)
            traits = measure(form)
            if only_types(form):
                free = self._samples.site.event.parameters.keys() & free_names(guard).keys()
                traits |= measure(FreeParameters({model.site.scope[n] for n in free}, model.peers))
            self._forms[guard] = traits, cost_of(traits, "guard")
        return self._forms[guard]

    def _form_cost(self, guard: Formula) -> float:
        return self._form(guard)[1]

    def _candidate(self, parts: Sequence[Formula], steps: Steps) -> Candidate | None:
        samples, model, wrong = self._samples, self._sources.model, self._sources.wrong
        whole = conj(parts)
        kept = mask_of(whole, samples.good)
        left = self._untyped - free_names(whole).keys()
        if (samples.enabled and not kept) or (left and left == self._untyped):
            return None
        if wrong in conjuncts(whole):
            return None  # That is an addition in disguise.
        placement, label = self._placement(whole)
        effect = GuardEffect(whole, kept or 0, steps, self._idle)
        traits = combined([self._form(part)[0] for part in parts]) | measure(effect)
        is_weakest = bool(kept) and kept == steps.all and any(map(self._sources.is_derived, parts))
        if wrong is not None:
            is_near = whole in self._sources.near
            traits |= measure(
                Replacement(wrong, model, is_near), GuardRewrite(wrong, effect, is_near)
            )
        count = len(parts)
        if len(self._untyped) > 1 and (left or count > 1):
            # The lost guard typed several parameters, perhaps more than the POs constrain.
            free = [node for name, node in samples.site.scope.items() if name in left]
            traits |= measure(FreeParameters(set(free), model.peers))
            parts, count = [conj([*map(declaration, free), *parts])], 2
        traits |= measure(Outline("guard", placement, count))
        meaning = (label, kept) if samples.good else whole
        return Candidate(tuple(parts), "guard", label, placement, traits, meaning, is_weakest)

    def _placement(self, guard: Formula) -> tuple[Placement, str | None]:
        """How it stands to the event's guards, and the label of the one that it may replace."""
        sources = self._sources
        if sources.replaces is not None:
            return Placement.REWRITES if sources.wrong else Placement.RETYPES, sources.replaces
        index = sources.variants.get(guard)
        if index is not None and not mask_of(guard, self._samples.blocked[index]):
            return Placement.SHARPENS, self._samples.site.event.guards[index].label
        return Placement.ADDS, None

    def _shortest_first(self, spellings: list[Candidate]) -> list[Candidate]:
        """The spellings, where a goal that ranks best lends its rank to a far shorter reading."""
        best = min(spellings, key=lambda each: each.cost, default=None)
        derived = [each for each in spellings if self._sources.is_derived(each.condition)]
        if best is None or best not in derived:
            return spellings
        short = min(derived, key=lambda each: size(each.condition))
        is_far_shorter = 2 * size(short.condition) <= size(best.condition)
        is_authors = self._sources.model.has_clause(key_of(best.condition))
        if is_authors or not is_far_shorter or short.replaces != best.replaces:
            return spellings
        return [replace(short, traits=best.traits), *(each for each in spellings if each != short)]
