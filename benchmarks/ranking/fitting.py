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
from eventb.search import tuning
from eventb.search.ranking import TRAITS
from eventb.search.ranking.registry import Traits

_NONE_OF_THESE = 4.0
"""The cost of the choice that the author's clause is not among the candidates."""
_SHRINKAGE = 0.3
_INTERCEPTS = ("guard", "action")
"""Each candidate has one of these two traits."""
Weights = dict[str, Traits]
"""Under `any`, a weight for each trait; under a kind of element, what that kind adds to it."""
_Row = dict[tuple[str, str], float]


@dataclass
class _Choice:
    project: str
    rows: list[_Row]
    offsets: list[float]
    right: list[bool]


def fit(lessons: Sequence[Lesson]) -> Weights:
    """The fitted weights. Those of a run are fitted last, to tell the best few apart."""
    uses = {(o.kind, name) for each in lessons for o in each.options for name in o.traits}
    shared = {name for name, kinds in Counter(name for _, name in uses).items() if kinds > 1}

    def row(traits: Traits, kind: str = "any") -> _Row:
        own = {(kind, name): value for name, value in traits.items() if name in shared}
        return own | {("any", name): value for name, value in traits.items()}

    unfitted = {"any": dict.fromkeys(TRAITS, 0.0)}
    # The reluctance to replace a clause comes on top of whatever the data say.
    impartial = {"any": unfitted["any"] | {"replaces": -tuning.REPLACEMENT}}
    choices = [
        _Choice(
            each.project,
            [{}, *(row(o.traits, o.kind) for o in each.options)],
            [_NONE_OF_THESE, *(_cost(o.traits, impartial, o.kind) for o in each.options)],
            [not any(o.right for o in each.options), *(o.right for o in each.options)],
        )
        for each in lessons
    ]
    weights = {"any": dict(unfitted["any"])}
    _regress(choices, weights, shared)
    # Only differences are fitted. The search's thresholds take a typical right clause to cost 0.
    rights = ([_cost(o.traits, weights, o.kind) for o in e.options if o.right] for e in lessons)
    typical = median(min(costs) for costs in rights if costs)
    weights["any"] |= {name: round(weights["any"][name] - typical, 2) for name in _INTERCEPTS}
    choices = [
        _Choice(
            each.project,
            [row(run) for _, run, _ in close],
            [cost + _cost(run, unfitted) for cost, run, _ in close],
            [option.right for *_, option in close],
        )
        for each in lessons
        if (close := _shortlist(each, weights))[0][1] and any(option.right for *_, option in close)
    ]
    _regress(choices, weights, shared)
    return weights


def chosen(lesson: Lesson, weights: Weights) -> Option:
    """The option that the search would try first."""
    close = _shortlist(lesson, weights)
    compared = close if close[0][1] else close[:1]
    return min(compared, key=lambda entry: entry[0] + _cost(entry[1], weights))[2]


def _cost(traits: Traits, weights: Weights, kind: str = "") -> float:
    common, own = weights["any"], weights.get(kind, {})
    return sum(v * (common[n] + own.get(n, 0.0) + TRAITS[n].prior) for n, v in traits.items())


def _shortlist(lesson: Lesson, weights: Weights) -> list[tuple[float, Traits, Option]]:
    """The best few options, each after its cost and the traits of its run, if known."""
    runs = {option.meaning: option.explored for option in lesson.options if option.explored}
    ranked = sorted(
        ((_cost(o.traits, weights, o.kind), o) for o in lesson.options), key=lambda e: e[0]
    )
    best: dict[int, tuple[float, Traits, Option]] = {}
    for cost, option in ranked:
        if cost <= ranked[0][0] + tuning.CLOSE and len(best) < tuning.SHORTLIST:
            best.setdefault(option.meaning, (cost, runs.get(option.meaning, {}), option))
    first, *rest = best.values()
    return [first, *(entry for entry in rest if entry[1])]


def _regress(choices: Sequence[_Choice], fitted: Weights, shared: set[str]) -> None:
    """Put into `fitted` the weights of the traits that the choices have."""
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
    # A shared trait has two weights that add up, so each is held back twice as much.
    shrinkage = np.array(
        [0.01 if name in _INTERCEPTS else _SHRINKAGE * (1 + (name in shared)) for _, name in names]
    )

    def loss(weights: Any) -> tuple[float, Any]:
        costs = matrix @ weights + offsets
        odds = np.exp(np.repeat(np.minimum.reduceat(costs, starts), sizes) - costs) + 1e-200
        whole, meant = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        pull = odds * (right * np.repeat(shares / meant, sizes) - np.repeat(shares / whole, sizes))
        total = shares @ np.log(whole / meant) + shrinkage @ weights**2
        return total, matrix.T @ pull + 2 * shrinkage * weights

    bounds = [TRAITS[name].sign.value for _, name in names]
    found = optimize.minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds)
    for (kind, name), value in zip(names, found.x, strict=True):
        fitted.setdefault(kind, {})[name] = round(float(value), 2) + 0.0
