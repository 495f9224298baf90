"""The traits of a candidate, and the cost that they add up to."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import Any, TypeVar

from eventb.model import ElementKind
from eventb.search.ranking.weights import WEIGHTS

Traits = dict[str, float]
"""The values of some traits, by name."""
_Subject = TypeVar("_Subject")


class Sign(Enum):
    """What principle says of a trait, as bounds on its weight. The fit only says how much."""

    MERIT = None, 0
    FLAW = 0, None
    EITHER = None, None


MERIT, FLAW, EITHER = Sign


@dataclass(frozen=True)
class Trait:
    value: Callable[[Any], float]
    subject: type
    sign: Sign
    reason: str
    """What the trait says of a candidate. That of a merit is shown to the user."""
    prior: float
    """A cost set by principle, on top of the fitted weight."""
    adds_up: bool
    """Whether several clauses have the sum of their values, not the mean."""


TRAITS: dict[str, Trait] = {}


def trait(
    subject: type[_Subject], sign: Sign, reason: str, *, prior: float = 0.0, adds_up: bool = False
) -> Callable[[Callable[[_Subject], float]], Callable[[_Subject], float]]:
    """A decorator that makes a function of `subject` a trait, under the function's name."""

    def register(value: Callable[[_Subject], float]) -> Callable[[_Subject], float]:
        assert value.__name__ not in TRAITS, f"two traits are named {value.__name__}"
        TRAITS[value.__name__] = Trait(value, subject, sign, reason, prior, adds_up)
        return value

    return register


def measure(*subjects: object) -> Traits:
    """The value of every trait that looks at one of these."""
    kinds: list[type] = list(map(type, subjects))
    pairs = zip(subjects, map(_looking_at, kinds), strict=True)
    return {name: value(each) for each, traits in pairs for name, value in traits}


@cache
def _looking_at(subject: type) -> list[tuple[str, Callable[[Any], float]]]:
    return [(name, t.value) for name, t in TRAITS.items() if issubclass(subject, t.subject)]


def shares(traits: Traits, kind: ElementKind | None = None) -> Traits:
    """What each trait adds to the cost of an element. A trait with no weight is an error."""
    common, own = WEIGHTS["any"], WEIGHTS.get(kind or "", {})
    return {
        name: value * (common[name] + own.get(name, 0.0) + TRAITS[name].prior)
        for name, value in traits.items()
        if value
    }


def cost_of(traits: Traits, kind: ElementKind | None = None) -> float:
    return sum(shares(traits, kind).values())


def combined(parts: Sequence[Traits]) -> Traits:
    """The traits of several clauses that are added together."""
    total: Traits = {}
    for part in parts:
        for name, value in part.items():
            if value:
                share = value if TRAITS[name].adds_up else value / len(parts)
                total[name] = total.get(name, 0.0) + share
    return total
