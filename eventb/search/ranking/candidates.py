"""Which of the clauses that close the same POs the author most likely meant."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from eventb.drafting.clauses import Clause
from eventb.formula import Assignment, Formula, conj
from eventb.search import tuning
from eventb.search.ranking.weights import ACTION_WEIGHTS, GUARD_WEIGHTS, LIVELINESS_WEIGHTS

Features = dict[str, float]

MERITS = {
    "abstract": "the abstract event has it",
    "as_abstract": "it says what an abstract guard says",
    "translates": "it is the abstract guard, in this machine's terms",
    "below": "a refinement of the event has it",
    "beside": "another event has it",
    "namesake": "another event has it, for a parameter of the same name",
    "typed_as_namesake": "another event gives its parameter of that name the same guard",
    "beside_alike": "a similar event has it",
    "goes_with": "other events pair it with a clause of this one",
    "fills_shape": "it completes the pattern of another event",
    "fills_outline": "it completes the pattern of another event",
    "shape": "it has a form that the machine uses",
    "outline": "it has a form that the machine uses",
    "opposite": "another event has the opposite guard",
    "opposite_alike": "a similar event has the opposite guard",
    "separates": "it sets the event apart from a similar one",
    "complements": "it covers the cases that a similar event leaves",
    "otherwise": "it covers the cases that a similar event leaves",
    "exact": "it allows every sampled step that broke no PO",
    "derived": "it follows from the failing goal",
    "whole_goal": "it is what the failing goal asks for",
    "stated": "an invariant speaks of it",
    "arms": "it makes sure that an action changes something",
    "takes": "it checks the very membership that an action changes",
    "consumed": "the event's own action undoes it",
    "awaits": "it waits for a value that another event gives",
    "mutual": "an event that sets this variable waits for the other in turn",
    "written_by_allies": "events that make such a change set this variable too",
    "idle_parameter": "it uses a parameter that no action used",
    "awaited": "a guard waits for this value",
    "consumes": "it undoes what the guard waits for",
    "balances": "it makes up for what another event does to the variable",
    "trades": "it matches the change that the event makes to another variable",
    "plain_start": "it is the plainest value to start with",
    "near": "it differs from the present clause in one place",
    "sharpens": "it is the present guard, made stricter",
    "rearms": "under the present guard, an action never changes anything",
    "narrows": "it gives only values that the present action allows",
}
"""The traits that can only speak for a candidate, each as a reason to give."""
FLAWS = frozenset(
    {"size", "borrowed_size", "new_terms", "more_clauses", "lost", "narrow", "fixed", "disarms"}
    | {
        "subsumes",
        "connectives",
        "idle",
        "orphans",
        "reads_others",
        "sweeping",
        "wipes",
        "written_apart",
        "overrules",
        "anything",
        "such_that",
        "namesakes_bound",
        "others_bound",
        "copies_event",
        "drops_abstract",
        "drops_shared",
        "drops_usual",
    }
    | {"dead_events", "never_occurs", "gets_stuck", "few_states", "seldom_occurs", "surely_dead"}
)
PRIORS = {
    "below": -3.0,  # The weights are fitted on machines without their refinements.
    "replaces": tuning.REPLACEMENT,
    "size": 0.2,  # The reader is better off with the shorter of two likely clauses.
    "guts": 9.0,  # It will draw an objection, so it is only worth showing if nothing else works.
    "anything": 4.0,  # So will this, unless no definite value would do.
    "rearms": -4.0,  # These are too rare in the corpus to be fitted.
    "narrows": -5.0,
    "orphans": 3.0,
    "patchwork": 2.5,
    "typed_as_namesake": -2.0,
    "wipes": 2.0,
    "idle_parameter": -1.0,
    "surely_dead": 2.0,
    "unsampled": 3.0,  # With no state to try it on, nothing shows what a guard shuts out.
}


@dataclass(frozen=True)
class Candidate:
    """Guards or actions to add, perhaps in the place of a clause that is there."""

    clauses: tuple[Clause, ...]
    is_action: bool
    features: Features = field(compare=False)
    meaning: object = field(compare=False)
    """Equal for the candidates that no sampled state tells apart."""
    replaces: str | None = None

    @property
    def condition(self) -> Formula:
        """Its guards as one predicate."""
        return conj(clause for clause in self.clauses if not isinstance(clause, Assignment))

    @cached_property
    def cost(self) -> float:
        """Lower is likelier."""
        return sum(self._shares.values())

    @property
    def fair_cost(self) -> float:
        """The cost as a rival: half of the handicap is tact, and says nothing on what is right."""
        return self.cost - tuning.TACT * self.features.get("replaces", 0.0)

    def outclasses(self, other: Candidate) -> bool:
        """Whether this is the weakest guard that will do, and has every merit of the other."""
        if other.is_action or not (self.features.get("exact") and self.features.get("derived")):
            return False
        return all(
            share >= self._shares.get(name, 0.0) - tuning.NEGLIGIBLE
            for name, share in other._shares.items()
            if share < 0
        )

    @cached_property
    def _shares(self) -> dict[str, float]:
        return _shares(self.features, ACTION_WEIGHTS if self.is_action else GUARD_WEIGHTS)

    @property
    def reason(self) -> str:
        merits = sorted((share, name) for name, share in self._shares.items() if share < -0.2)
        phrases = dict.fromkeys(MERITS[name] for _, name in merits if name in MERITS)
        return "; ".join(list(phrases)[:2]) or "it is among the smallest that close the POs"


def dullness(liveliness: Features) -> float:
    return sum(_shares(liveliness, LIVELINESS_WEIGHTS).values())


def _shares(features: Features, weights: Features) -> Features:
    return {
        name: value * (weights.get(name, 0.0) + PRIORS.get(name, 0.0))
        for name, value in features.items()
        if value
    }


def combined(parts: list[Features]) -> Features:
    """For clauses added together: their sizes add up, and their other traits average out."""
    total: Features = {"more_clauses": len(parts) - 1}
    for part in parts:
        for name, value in part.items():
            share = value if name.endswith(("size", "new_terms")) else value / len(parts)
            total[name] = total.get(name, 0.0) + share
    return total
