"""Traits of what an action does to its event, as far as the sampled states show."""

from __future__ import annotations

from dataclasses import dataclass

from eventb.evaluator import Value
from eventb.formula import Assignment, before_after, free_names
from eventb.search.masks import is_idle, uniformly
from eventb.search.po_tests import fingerprint
from eventb.search.ranking.def_use import unused_parameters
from eventb.search.ranking.registry import EITHER, FLAW, MERIT, trait
from eventb.search.ranking.similarity import Peers
from eventb.search.samples import Samples
from eventb.search.synthesis.borrowing import reads

Results = tuple[tuple[tuple[Value, ...], ...], ...]
"""For each state in which the event can occur, the after-values that an action allows."""
_MOST_STEPS = 30


class ActionEffect:
    """A new action, by one step from each of the first states. An initialisation has none."""

    def __init__(self, action: Assignment, results: Results, samples: Samples) -> None:
        self.action, self.results = action, results
        states = [] if samples.site.event.is_initialisation else samples.enabled[:_MOST_STEPS]
        names, good = [target.name for target in action.targets], set(map(id, samples.good))
        self.idle: list[bool] = []
        """For each step, whether the action changes nothing."""
        self.idle_if_harmless: list[bool] = []
        """The same for the steps that broke no PO without the action."""
        self.new_sets: list[frozenset[Value]] = []
        """The after-values that are listed sets, as the values before were."""
        for state, (new, *_) in zip(states, results, strict=False):
            old = [state[name] for name in names]
            self.idle.append(fingerprint(old) == fingerprint(new))
            self.idle_if_harmless += self.idle[-1:] if id(state) in good else []
            pairs = zip(old, new, strict=True)
            self.new_sets += [
                b for a, b in pairs if isinstance(a, frozenset) and isinstance(b, frozenset)
            ]


@dataclass(frozen=True)
class ActionRewrite:
    """An action of the author's, and what takes its place, if anything does."""

    old: Assignment
    new: ActionEffect | None
    samples: Samples
    peers: Peers

    @property
    def lapses(self) -> bool:
        """Whether the old action's variables no longer change."""
        new = self.new
        return new is None or new.action.targets != self.old.targets or changes_nothing(new) == 1


@trait(ActionEffect, FLAW, "it often changes nothing")
def changes_nothing(effect: ActionEffect) -> float:
    return sum(effect.idle) / max(1, len(effect.idle))


@trait(ActionEffect, EITHER, "it changes only the steps that broke a PO")
def only_patches(effect: ActionEffect) -> bool:
    return bool(effect.idle_if_harmless) and all(effect.idle_if_harmless)


@trait(ActionEffect, EITHER, "it changes steps that broke no PO")
def needless_change(effect: ActionEffect) -> float:
    return effect.idle_if_harmless.count(False) / max(1, len(effect.idle))


# The prior: whoever means `∅` writes it.
@trait(ActionEffect, FLAW, "it empties a set in a roundabout way", prior=2.0)
def wipes(effect: ActionEffect) -> bool:
    is_roundabout = bool(free_names(effect.action.values[0]))
    return is_roundabout and bool(effect.new_sets) and not any(effect.new_sets)


# The prior: it mostly draws an objection, so it is only worth showing if nothing else works.
@trait(ActionRewrite, EITHER, "it takes away what the present action does", prior=9.0)
def guts_action(rewrite: ActionRewrite) -> bool:
    return rewrite.lapses and not is_idle(rewrite.old, rewrite.samples.enabled)


# The priors of these two: too few lessons have such an action.
@trait(ActionRewrite, MERIT, "it gives only values that the present action allows", prior=-5.0)
def narrows_action(rewrite: ActionRewrite) -> bool:
    if rewrite.new is None or rewrite.lapses:
        return False
    names = [target.primed().name for target in rewrite.old.targets]
    steps = [
        {**state, **dict(zip(names, values, strict=True))}
        for state, choices in zip(rewrite.samples.enabled, rewrite.new.results, strict=True)
        for values in choices
    ]
    return bool(steps) and uniformly(before_after(rewrite.old), steps, True)


@trait(ActionRewrite, FLAW, "it leaves a parameter that no action reads", prior=3.0)
def orphans_parameter(rewrite: ActionRewrite) -> bool:
    if rewrite.new is None:
        return False
    dropped = reads(rewrite.old).keys() - reads(rewrite.new.action).keys()
    return not dropped.isdisjoint(unused_parameters(rewrite.peers.own))
