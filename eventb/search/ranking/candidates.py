"""A candidate repair of one event, and the traits of the change that it makes."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from eventb.drafting.clauses import ClauseTree
from eventb.formula import Formula, conj
from eventb.model import ElementKind
from eventb.questions import Behaviour
from eventb.search import tuning
from eventb.search.ranking.registry import EITHER, FLAW, MERIT, TRAITS, Traits, shares, trait
from eventb.search.site import actions_among, guards_among
from eventb.static import CheckedEvent

_WORTH_SAYING = -0.2
"""The share of the cost from which a merit is given as a reason."""


class Placement(Enum):
    """How a candidate stands to the clauses that the event has."""

    ADDS = auto()
    RETYPES = auto()
    """It takes the place of a guard that was only put in to type the parameters."""
    SHARPENS = auto()
    """It implies one of the author's guards, and may take its place."""
    REWRITES = auto()
    """It takes the place of a clause of the author's, which it holds to be wrong."""


@dataclass(frozen=True)
class Candidate:
    """Guards or actions to put into an event."""

    clauses: tuple[ClauseTree, ...]
    kind: ElementKind
    replaces: str | None
    """The label of the clause whose place it takes."""
    placement: Placement = field(compare=False)
    traits: Traits = field(compare=False)
    meaning: object = field(compare=False)
    """Equal for the candidates that no sampled state tells apart."""
    is_weakest: bool = field(compare=False, default=False)
    """Whether it is a guard from a failing goal that allows every harmless sampled step."""

    @property
    def condition(self) -> Formula:
        """Its guards as one predicate."""
        return conj(guards_among(self.clauses))

    @property
    def rewrites(self) -> bool:
        return self.placement is Placement.REWRITES

    @property
    def is_odd(self) -> bool:
        """Whether it tests what nothing points to, or forbids harmless steps, and is not inherited.

        The author then mostly had another condition, which no PO points to.
        """
        has = self.traits.get
        return bool(has("tests_aside") or has("steps_lost")) and not has("in_abstract_event")

    def behaviour_in(self, event: CheckedEvent) -> Behaviour:
        """What the event does with it."""
        guards = (g.formula for g in event.guards if not g.theorem and g.label != self.replaces)
        actions = (each.assignment for each in event.actions if each.label != self.replaces)
        bare = Behaviour((*guards, *guards_among(self.clauses)), ()).with_actions(actions)
        return bare.with_actions(actions_among(self.clauses))

    @cached_property
    def cost(self) -> float:
        """How unlikely it is, in nats against a typical right clause."""
        return sum(self._shares.values())

    def lead_over(self, rival: Candidate) -> float:
        """How much more a rival costs, leaving out the tact towards the author's clauses."""
        lead = rival.cost - self.cost - tuning.TACT * (rival.rewrites - self.rewrites)
        return lead - tuning.CAUTION * (self.kind == "action" and rival.kind == "guard")

    def outclasses(self, other: Candidate) -> bool:
        """Whether this is the weakest guard that will do, and has every merit of another guard."""
        merits = ((name, share) for name, share in other._shares.items() if share < 0)
        return (self.is_weakest and other.kind == "guard") and all(
            share >= self._shares.get(name, 0.0) - tuning.NEGLIGIBLE for name, share in merits
        )

    @cached_property
    def _shares(self) -> Traits:
        return shares(self.traits, self.kind)

    @property
    def reason(self) -> str:
        """Its two greatest merits."""
        best = sorted((s, name) for name, s in self._shares.items() if s < _WORTH_SAYING)
        merits = dict.fromkeys(TRAITS[n].reason for _, n in best if TRAITS[n].sign is MERIT)
        return "; ".join(list(merits)[:2]) or "it is among the smallest that close the POs"


@dataclass(frozen=True)
class Outline:
    """A change to an event, whatever its clauses say."""

    kind: ElementKind
    placement: Placement
    clauses: int = 1


@trait(Outline, EITHER, "it is a guard")
def guard(change: Outline) -> bool:
    return change.kind == "guard"


@trait(Outline, EITHER, "it is an action")
def action(change: Outline) -> bool:
    return change.kind == "action"


@trait(Outline, FLAW, "it needs several clauses")
def more_clauses(change: Outline) -> int:
    return change.clauses - 1


@trait(Outline, EITHER, "it replaces what the author wrote", prior=tuning.REPLACEMENT)
def replaces(change: Outline) -> bool:
    return change.placement is Placement.REWRITES


@trait(Outline, MERIT, "it is the present guard, made stricter")
def sharpens(change: Outline) -> bool:
    return change.placement is Placement.SHARPENS
