"""Conjunctions and disjunctions of guards, where no simple one fits the samples."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import combinations

from eventb.drafting.simplification import negated
from eventb.formula import Formula, conj, disj, implies, size
from eventb.search.generators.guard_sources import GuardSources
from eventb.search.masks import everywhere, mask_of, uniformly
from eventb.search.samples import Samples

_MOST_PARTS = 260
_MOST_COMPOUNDS = 60
_LOSES_STEPS = 2.0
"""The cost of a pair that forbids harmless steps."""
_Cost = Callable[[Formula], float]


def conjunctions(sources: GuardSources, cost: _Cost) -> list[list[Formula]]:
    """Groups of guards, in which each shuts out some of the failures, and all of them all."""
    good, bad = sources.samples.good, sources.samples.bad
    all_good, all_bad = everywhere(good), everywhere(bad)
    parts: dict[tuple[int, int], Formula] = {}
    for guard in sources.proposals if good and bad else ():
        if guard not in sources.suggested and not uniformly(guard, good, True):
            continue
        kept, let_in = mask_of(guard, good), mask_of(guard, bad, undefined=True)
        if kept and let_in and let_in != all_bad:
            known = parts.setdefault((kept, let_in), guard)
            if known is not guard and cost(guard) < cost(known):
                parts[kept, let_in] = guard
    ranked = sorted(parts.items(), key=lambda entry: cost(entry[1]))[:_MOST_PARTS]
    pairs = [
        (cost(a) + cost(b) + _LOSES_STEPS * (kept & also != all_good), [a, b])
        for ((kept, let_in), a), ((also, too), b) in combinations(ranked, 2)
        if not let_in & too and kept & also
    ]
    groups = [pair for _, pair in sorted(pairs, key=lambda entry: entry[0])[:_MOST_COMPOUNDS]]
    needed = [(let_in, guard) for (kept, let_in), guard in ranked if kept == all_good]
    left, greedy = all_bad, []
    while left and needed:
        let_in, guard = min(needed, key=lambda entry: (left & entry[0]).bit_count())
        if left & let_in == left:
            break
        left &= let_in
        greedy.append(guard)
    # A part that needs another to be well defined comes after it.
    return [sorted(each, key=lambda part: mask_of(part, bad) is None) for each in (*groups, greedy)]


def disjunctions(safe: Sequence[Formula], samples: Samples, cost: _Cost) -> list[Formula]:
    """Disjunctions of two safe guards that allow every harmless step, if no single one does."""
    all_good = everywhere(samples.good)
    best: dict[int, Formula] = {}
    for guard in sorted(safe, key=size)[: 4 * _MOST_PARTS]:
        if kept := mask_of(guard, samples.good):
            best.setdefault(kept, guard)
    if all_good in best:
        return []
    pairs = [(a, b) for (x, a), (y, b) in combinations(best.items(), 2) if x | y == all_good]
    pairs.sort(key=lambda pair: sum(map(cost, pair)))
    return [
        form
        for a, b in pairs[: _MOST_COMPOUNDS // 3]
        for form in (disj([a, b]), implies(negated(a), b), implies(negated(b), a))
    ]


def shortest_readings(sources: GuardSources) -> list[Formula]:
    """For each failing PO, its shortest precondition that forbids failures and nothing else."""
    samples = sources.samples

    def is_usable(reading: Formula) -> bool:
        return (
            samples.site.can_read(reading)
            and mask_of(reading, samples.good) == everywhere(samples.good)
            and mask_of(reading, samples.bad) != everywhere(samples.bad)
        )

    usable = (list(filter(is_usable, group)) for group in sources.readings)
    return [min(group, key=size) for group in usable if group]


def needed_parts(parts: list[Formula], samples: Samples) -> list[Formula]:
    """The parts less the longest ones that the others can do without."""
    for part in sorted(parts, key=size, reverse=True) if samples.bad else ():
        rest = [other for other in parts if other is not part]
        if rest and uniformly(conj(rest), samples.bad, False):
            parts = rest
    return parts
