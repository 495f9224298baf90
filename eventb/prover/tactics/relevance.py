"""The few hypotheses that bear most on a goal, in the manner of Meng and Paulson's filter.

A solver that drowns in a hundred hypotheses often needs only a dozen of them.
"""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from math import log

from eventb.formula import Apply, Binder, Formula, Name, Op, free_names, size, walk

_ROUNDS = 8
_FEWEST_A_ROUND = 3
_STRANGER = 1.3
"""The weight of a name that has not come up yet."""
_DECAY = 0.9
_LOCAL = 1.15
"""The guards and actions are about the step at hand."""
_HALVING_SIZE = 150


def most_relevant(
    goal: Sequence[Formula],
    local: Sequence[Formula],
    shared: Sequence[Formula],
    count: int,
    *,
    ground: bool,
) -> list[Formula]:
    """So many hypotheses, nearest first. With `ground`, none has a universal quantifier.

    Each round takes those that are most about the names so far, and brings in their other names.
    """
    favours = dict.fromkeys([*local, *shared], 1.0) | dict.fromkeys(local, _LOCAL)
    waiting = {
        each: favour / (1 + size(each) / _HALVING_SIZE)
        for each, favour in favours.items()
        if not (ground and _is_universal(each))
    }
    uses = Counter(name for each in waiting for name in free_names(each))
    weights = {name: 1 + 2 / log(number + 2) for name, number in uses.items()}
    nearness = {name: 1.0 for each in goal for name in free_names(each)}

    def score(hypothesis: Formula) -> float:
        names: Collection[str] = free_names(hypothesis)
        known = [name for name in names if name in nearness]
        if not known:
            return 0.0
        whole = sum(weights[name] for name in known) + _STRANGER * (len(names) - len(known))
        share = sum(nearness[name] * weights[name] for name in known) / whole
        if (subject := declared_by(hypothesis)) in nearness:
            share = max(share, nearness[subject]) + 0.1
        return share * waiting[hypothesis]

    chosen: list[Formula] = []
    while len(chosen) < count:
        scores = {each: value for each in waiting if (value := score(each))}
        if not scores:
            break
        for each in heapq.nlargest(
            max(_FEWEST_A_ROUND, count // _ROUNDS), scores, key=scores.__getitem__
        ):
            chosen.append(each)
            del waiting[each]
            for name in free_names(each):
                nearness.setdefault(name, _DECAY * min(1.0, scores[each]))
    return chosen


def declared_by(hypothesis: Formula) -> str:
    """The name whose type or value it gives; empty if there is none."""
    match hypothesis:
        case Apply(Op.IN | Op.SUBSET_EQ | Op.EQ, (Name(subject), _)):
            return subject
    return ""


@lru_cache(maxsize=5000)
def _is_universal(hypothesis: Formula) -> bool:
    return any(isinstance(node, Binder) and node.op is Op.FORALL for node in walk(hypothesis))
