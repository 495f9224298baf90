"""Traits of what a guard does to its event, as far as the sampled states show."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

from eventb.drafting.clauses import ClauseTree
from eventb.drafting.neighbours import opposites
from eventb.evaluator import EvaluationError, State, successors
from eventb.formula import Apply, Assignment, Formula, Op, conj, conjuncts, free_names, size
from eventb.search.masks import everywhere, is_idle, mask_of, unchanged_by, uniformly
from eventb.search.po_tests import glance
from eventb.search.ranking.registry import EITHER, FLAW, MERIT, trait
from eventb.search.ranking.similarity import Peers, key_of
from eventb.search.samples import Samples
from eventb.static import Role

_PLAIN_SIZE = 5
"""The size of the longest plain test of membership, `a ↦ b ∈ r`."""


class Steps:
    """An event's harmless sampled steps. A mask has one bit for each."""

    def __init__(self, samples: Samples, peers: Peers) -> None:
        self.samples = samples
        self.peers = peers
        self.all = everywhere(samples.good)

    @cached_property
    def after(self) -> list[State]:
        """For each step, one state that it leads to."""
        found: list[State] = []
        for state in self.samples.good:
            after = dict(state)
            for action in self.samples.site.event.actions:
                with suppress(EvaluationError):
                    after |= next(iter(successors(action.assignment, state, glance())), {})
            found.append(after)
        return found

    @cached_property
    def idle(self) -> list[int]:
        """For each definite assignment, the mask of the steps in which it changes nothing."""
        actions = self.samples.site.event.actions
        return self._masks(same for each in actions for same in unchanged_by(each.assignment))

    @cached_property
    def twins(self) -> list[int]:
        """For each similar event, the mask of the steps where it can occur as well."""
        return self._masks(conj(g.formula for g in twin.guards) for twin in self.peers.twins)

    def _masks(self, predicates: Iterable[Formula]) -> list[int]:
        names = self.samples.site.names
        known = (p for p in predicates if all(names.get(k) == n for k, n in free_names(p).items()))
        return [mask for each in known if (mask := mask_of(each, self.samples.good))]


@dataclass(frozen=True)
class GuardEffect:
    """The new guards of a candidate, together."""

    guard: Formula
    kept: int
    """The mask of the harmless steps that they allow."""
    steps: Steps
    idle: Sequence[Assignment] = ()
    """The actions that had no effect under the guard that they replace."""

    @cached_property
    def is_undone(self) -> bool:
        """Whether they are false after each step that they allow."""
        after = mask_of(self.guard, self.steps.after, undefined=True) or 0
        return bool(self.kept) and not after & self.kept


@dataclass(frozen=True)
class GuardRewrite:
    """A guard of the author's, and the one that takes its place."""

    old: Formula
    new: GuardEffect
    is_neighbour: bool

    @cached_property
    def is_opposite(self) -> bool:
        """Whether it is the old one the other way round, and leaves the actions work to do."""
        if key_of(self.new.guard) not in _opposite_keys(self.old) or disarms_action(self.new):
            return False
        # Where an action is lost, the only harmless steps may be those in which another is idle.
        samples = self.new.steps.samples
        allowed = [state for state in samples.good if uniformly(self.new.guard, [state], True)]
        actions = (each.assignment for each in samples.site.event.actions)
        return not any(is_idle(a, allowed) and not is_idle(a, samples.bad) for a in actions)


@lru_cache(maxsize=64)
def _opposite_keys(guard: Formula) -> set[ClauseTree]:
    return set(map(key_of, opposites(guard)))


# The priors of these three: no lesson has such a fault, and a right guard is seldom so close to
# another that closes the POs without an objection.
@trait(GuardRewrite, MERIT, "it is the present guard, the other way round", prior=-4.5)
def turns_round(rewrite: GuardRewrite) -> bool:
    """A bound on a parameter, such as `k > 0`, is seldom inverted: its opposite undoes the step."""
    roles = map(rewrite.new.steps.samples.site.role, free_names(rewrite.old))
    return rewrite.is_opposite and (Role.VARIABLE in roles or revives_event(rewrite) > 0)


@trait(GuardRewrite, MERIT, "under the present guard, every step breaks a PO", prior=-3.5)
def revives_event(rewrite: GuardRewrite) -> bool:
    harmless = rewrite.new.steps.samples.good
    return rewrite.is_opposite and not mask_of(rewrite.old, harmless, undefined=True)


@trait(GuardRewrite, MERIT, "with another operator, it allows all that is harmless", prior=-5.0)
def frees_steps(rewrite: GuardRewrite) -> bool:
    old, new = rewrite.old, rewrite.new
    is_slip = rewrite.is_neighbour and free_names(old).keys() == free_names(new.guard).keys()
    if not is_slip or rewrite.is_opposite or not allows_all(new):
        return False
    return mask_of(old, new.steps.samples.good) not in (None, new.steps.all)


# The prior: with no state to try it on, nothing shows what a guard shuts out.
@trait(GuardEffect, EITHER, "no state was found to try it on", prior=3.0)
def unsampled(effect: GuardEffect) -> bool:
    return not effect.steps.samples.enabled


@trait(GuardEffect, MERIT, "it allows every sampled step that broke no PO")
def allows_all(effect: GuardEffect) -> bool:
    return bool(effect.kept) and effect.kept == effect.steps.all


@trait(GuardEffect, FLAW, "it forbids harmless steps")
def steps_lost(effect: GuardEffect) -> float:
    return effect.kept and 1 - effect.kept.bit_count() / effect.steps.all.bit_count()


@trait(GuardEffect, EITHER, "it forbids steps, though no PO fails")
def steps_lost_unasked(effect: GuardEffect) -> float:
    return 0 if effect.steps.samples.bad else steps_lost(effect)


@trait(GuardEffect, EITHER, "without a guard, most steps break a PO")
def mostly_fails(effect: GuardEffect) -> float:
    return effect.kept and effect.steps.samples.failure_rate


@trait(GuardEffect, MERIT, "the event's own action undoes it")
def undone(effect: GuardEffect) -> bool:
    return effect.is_undone


@trait(GuardEffect, MERIT, "it makes sure that an action changes something")
def arms_action(effect: GuardEffect) -> bool:
    return any(not idle & effect.kept for idle in effect.steps.idle)


@trait(GuardEffect, FLAW, "it leaves an action nothing to change")
def disarms_action(effect: GuardEffect) -> int:
    steps, kept = effect.steps, effect.kept
    return sum(idle != steps.all and kept & idle == kept for idle in steps.idle)


@trait(GuardEffect, MERIT, "it checks the very membership that an action changes")
def checks_membership(effect: GuardEffect) -> bool:
    parts = (each for each in conjuncts(effect.guard) if isinstance(each, Apply))
    is_plain = size(effect.guard) <= _PLAIN_SIZE and any(p.op in (Op.IN, Op.NOT_IN) for p in parts)
    return is_plain and bool(arms_action(effect)) and effect.is_undone


# The prior: too few lessons have such a guard.
@trait(GuardEffect, MERIT, "under the present guard, an action never changes anything", prior=-4.0)
def rearms_action(effect: GuardEffect) -> bool:
    good = effect.steps.samples.good if effect.idle else []
    allowed = [state for state in good if uniformly(effect.guard, [state], True)]
    return any(not is_idle(action, allowed) for action in effect.idle)


@trait(GuardEffect, MERIT, "it covers the cases that a similar event leaves")
def complements_twin(effect: GuardEffect) -> bool:
    return any(twin ^ effect.kept == effect.steps.all for twin in effect.steps.twins)
