"""Conditional logistic regression: the weights under which the authors' clauses are likeliest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy as np
from scipy import optimize, sparse

from benchmarks.ranking.lessons import Lesson, Option
from eventb.search.ranking.candidates import FLAWS, MERITS, PRIORS, Features
from eventb.search.tuning import CLOSE, SHORTLIST

NONE_OF_THESE = 4.0
"""The cost of the choice that the author's clause is not among the candidates."""
_SHRINKAGE = 0.6
_UNFITTED = {name: prior for name, prior in PRIORS.items() if name != "replaces"}
"""The reluctance to replace a clause comes on top of whatever the data say."""
_FREE = (":guard", ":action")


@dataclass
class Choice:
    project: str
    rows: list[Features]
    offsets: list[float]
    right: list[bool]


def traits(option: Option) -> Features:
    """Each trait counts once for all clauses, and once more for guards or for actions alone."""
    kind = "action" if option.is_action else "guard"
    own = {f"{kind}:{name}": value for name, value in option.features.items()}
    return own | {f"any:{name}": value for name, value in option.features.items()}


def of_kind(weights: Features, kind: str) -> Features:
    """The weights for guards or for actions, with the part that both share added in."""
    own = {k.partition(":")[2]: v for k, v in weights.items() if k.startswith(f"{kind}:")}
    return {name: value + weights[f"any:{name}"] for name, value in own.items()}


def cost(features: Features, weights: Features) -> float:
    return sum(value * weights.get(name, 0.0) for name, value in features.items())


def _full_cost(option: Option, weights: Features) -> float:
    return cost(traits(option), weights) + cost(option.features, PRIORS)


def shortlist(lesson: Lesson, weights: Features) -> list[tuple[float, Option]]:
    """As the search draws it up. Each option has the liveliness of its meaning, where known."""
    costs = (_full_cost(option, weights) for option in lesson.options)
    ranked = sorted(zip(costs, lesson.options, strict=True), key=lambda entry: entry[0])
    best: dict[int, tuple[float, Option]] = {}
    for each, option in ranked:
        if each <= ranked[0][0] + CLOSE and len(best) < SHORTLIST:
            best.setdefault(option.meaning, (each, option))
    known = {option.meaning: option.liveliness for option in lesson.options if option.liveliness}
    for _, option in best.values():
        option.liveliness = known.get(option.meaning)
    return [entry for entry in best.values() if entry[1].liveliness or entry[1] is ranked[0][1]]


def chosen(lesson: Lesson, weights: Features, liveliness: Features) -> Option:
    close = shortlist(lesson, weights)
    if not close[0][1].liveliness:
        return close[0][1]
    return min(close, key=lambda e: e[0] + _dullness(e[1], liveliness))[1]


def _dullness(option: Option, weights: Features) -> float:
    return cost(option.liveliness or {}, weights) + cost(option.liveliness or {}, PRIORS)


def fit(lessons: Sequence[Lesson]) -> tuple[Features, Features]:
    """The weights of the clauses' traits, then those of the repaired machine's liveliness."""
    weights = _regression(
        [
            Choice(
                each.project,
                [{}, *map(traits, each.options)],
                [NONE_OF_THESE, *(cost(o.features, _UNFITTED) for o in each.options)],
                [not any(o.right for o in each.options), *(o.right for o in each.options)],
            )
            for each in lessons
        ]
    )
    # Only differences are fitted. The search's thresholds take a typical right clause to cost 0.
    rights = ([_full_cost(o, weights) for o in each.options if o.right] for each in lessons)
    typical = median(min(costs) for costs in rights if costs)
    weights |= {name: weights[name] - typical for name in ("any:guard", "any:action")}
    choices = [
        Choice(
            each.project,
            [option.liveliness or {} for _, option in close],
            [first + _dullness(option, {}) for first, option in close],
            [option.right for _, option in close],
        )
        for each in lessons
        if (close := shortlist(each, weights))[0][1].liveliness and any(o.right for _, o in close)
    ]
    return weights, _regression(choices)


def _regression(choices: Sequence[Choice]) -> Features:
    rows = [row for choice in choices for row in choice.rows]
    names = sorted({name for row in rows for name in row})
    column = {name: index for index, name in enumerate(names)}
    values = [float(value) for row in rows for value in row.values()]
    columns = [column[name] for row in rows for name in row]
    matrix = sparse.csr_matrix((values, columns, np.cumsum([0, *map(len, rows)])))
    offsets = np.array([offset for choice in choices for offset in choice.offsets])
    right = np.array([flag for choice in choices for flag in choice.right])
    sizes = [len(choice.rows) for choice in choices]
    starts = np.cumsum([0, *sizes[:-1]])
    # A large project must not drown out the small ones.
    counts = Counter(choice.project for choice in choices)
    shares = np.array([counts[choice.project] ** -0.5 for choice in choices])
    shares /= shares.mean()
    shrinkage = np.array([0.01 if name.endswith(_FREE) else _SHRINKAGE for name in names])

    def loss(weights: Any) -> tuple[float, Any]:
        costs = matrix @ weights + offsets
        odds = np.exp(np.repeat(np.minimum.reduceat(costs, starts), sizes) - costs) + 1e-200
        whole, meant = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        pull = odds * (right * np.repeat(shares / meant, sizes) - np.repeat(shares / whole, sizes))
        total = shares @ np.log(whole / meant) + shrinkage @ weights**2
        return total, matrix.T @ pull + 2 * shrinkage * weights

    # What principle says of a trait's sign stands; the data only say how much it counts.
    plain = [name.rpartition(":")[2] for name in names]
    bounds = [(0 if name in FLAWS else None, 0 if name in MERITS else None) for name in plain]
    found = optimize.minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds)
    return dict(zip(names, map(float, found.x), strict=True))
