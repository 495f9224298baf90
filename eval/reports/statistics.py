"""Rates with their intervals, and the paired comparison of two runs."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import ceil, comb, floor, sqrt
from statistics import NormalDist, fmean

from eval.runs.records import Record

Criterion = Callable[[Record], bool]

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Rate:
    count: int
    total: int
    low: float
    high: float
    """The ends of its 95% interval."""

    @property
    def value(self) -> float:
        return self.count / self.total if self.total else 0.0

    @property
    def bounds(self) -> str:
        return f"[{floor(100 * self.low + 1e-9)}–{ceil(100 * self.high - 1e-9)}]"


@dataclass(frozen=True)
class Comparison:
    """Over the mutants that both runs have."""

    mutants: int
    first: float
    second: float
    first_better: int
    second_better: int
    p_value: float


def wilson_interval(share: float, size: int) -> tuple[float, float]:
    if size == 0:
        return 0.0, 1.0
    centre = share + _Z**2 / (2 * size)
    spread = _Z * sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2))
    scale = 1 + _Z**2 / size
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


def rate(records: Iterable[Record], measure: Criterion) -> Rate:
    """Repeats of a mutant are not independent, so only more mutants narrow the interval."""
    records = list(records)
    count = sum(map(measure, records))
    share = count / len(records) if records else 0.0
    return Rate(count, len(records), *wilson_interval(share, len({r.mutant for r in records})))


def compare(first: Iterable[Record], second: Iterable[Record], measure: Criterion) -> Comparison:
    """An exact two-sided sign test over mutants. With one repeat, that is McNemar's exact test."""
    ours, theirs = _by_mutant(first, measure), _by_mutant(second, measure)
    pairs = [(share, theirs[mutant]) for mutant, share in ours.items() if mutant in theirs]
    wins, losses = sum(a > b for a, b in pairs), sum(a < b for a, b in pairs)
    tail = sum(comb(wins + losses, k) for k in range(min(wins, losses) + 1))
    return Comparison(
        mutants=len(pairs),
        first=fmean([a for a, _ in pairs] or [0]),
        second=fmean([b for _, b in pairs] or [0]),
        first_better=wins,
        second_better=losses,
        p_value=min(1.0, 2 * tail / (1 << (wins + losses))),
    )


def _by_mutant(records: Iterable[Record], measure: Criterion) -> dict[str, float]:
    values = defaultdict(list)
    for record in records:
        values[record.mutant].append(measure(record))
    return {mutant: fmean(each) for mutant, each in values.items()}
