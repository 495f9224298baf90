"""Equations between several variables that hold in all of some states."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import lcm

from eventb.evaluator import State
from eventb.formula import INT, Apply, Formula, Name, Op, PowerType, free_names, make
from eventb.formula.linear import ONE, as_term, tidy_comparison
from eventb.search.masks import uniformly
from eventb.search.synthesis.vocabulary import Vocabulary

_MOST_NUMBERS = 30
_MOST_STATES = 120
_LARGEST_FACTOR = 10


def linear_equations(names: Sequence[Name], states: Sequence[State]) -> Iterator[Formula]:
    """A basis of the linear equations that hold in the states, by Gaussian elimination."""
    numbers = [name for name in names if name.type == INT][-_MOST_NUMBERS:]
    states = states[:: max(1, len(states) // _MOST_STATES)]
    columns: list[tuple[Formula, list[int]]] = [(ONE, [1] * len(states))]
    columns += [(name, [state[name.name] for state in states]) for name in reversed(numbers)]
    basis: list[tuple[int, list[Fraction], dict[Formula, Fraction]]] = []
    for term, column in columns:
        values, factors = [Fraction(value) for value in column], {term: Fraction(1)}
        for pivot, known, made_of in basis:
            if ratio := values[pivot] / known[pivot]:
                values = [a - ratio * b for a, b in zip(values, known, strict=True)]
                for other, factor in made_of.items():
                    factors[other] = factors.get(other, 0) - ratio * factor
        if any(values):
            basis.append((next(i for i, value in enumerate(values) if value), values, factors))
            continue
        scale = lcm(*(factor.denominator for factor in factors.values()))
        total = {other: int(factor * scale) for other, factor in factors.items()}
        if max(map(abs, total.values())) <= _LARGEST_FACTOR:
            yield tidy_comparison(Op.EQ, as_term(total), as_term({}))


def set_equations(
    names: Sequence[Name], vocabulary: Vocabulary, states: Sequence[State]
) -> Iterator[Formula]:
    """Guesses that a set is the union of others, or is apart from the union of others."""
    for type_ in dict.fromkeys(name.type for name in names if isinstance(name.type, PowerType)):
        sets = [term for _, term in vocabulary.of(type_)[1:] if _is_plain(term)][:20]
        nothing = vocabulary.of(type_)[0][1]
        sets = [s for s in sets if not uniformly(make(Op.EQ, s, nothing), states, True)]
        for whole in sets:
            others = [s for s in sets if free_names(s).keys().isdisjoint(free_names(whole))]
            inside = [s for s in others if uniformly(make(Op.SUBSET_EQ, s, whole), states, True)]
            for parts in (_without_spare(inside, states), _without_spare(inside[::-1], states)):
                if len(parts) > 1:
                    yield make(Op.EQ, whole, make(Op.UNION, *parts))
                    yield make(Op.PARTITION, whole, *parts)
            meets = {s: make(Op.EQ, make(Op.INTER, whole, s), nothing) for s in others}
            apart = _without_spare([s for s in others if uniformly(meets[s], states, True)], states)
            if len(apart) > 1:
                yield make(Op.EQ, make(Op.INTER, whole, make(Op.UNION, *apart)), nothing)


def _is_plain(term: Formula) -> bool:
    if isinstance(term, Apply) and term.op in (Op.DOM, Op.RAN):
        term = term.args[0]
    return isinstance(term, Name)


def _without_spare(sets: list[Formula], states: Sequence[State]) -> list[Formula]:
    for each in list(sets):
        rest = [other for other in sets if other is not each]
        whole = make(Op.UNION, *rest) if rest[1:] else rest[0] if rest else None
        if whole and uniformly(make(Op.SUBSET_EQ, each, whole), states, True):
            sets = rest
    return sets
