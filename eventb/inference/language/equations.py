"""The equations and congruences between numbers, sizes and a few products that hold in a table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement
from math import gcd

from eventb.evaluator import EvaluationError, State, compile_formula
from eventb.formula import INT, Apply, Formula, Number, Op, free_names, make
from eventb.formula.linear import ONE, as_term, tidy_comparison
from eventb.inference.language.tables import StateTable
from eventb.inference.language.vocabulary import AtomVocabulary

_MOST_TERMS = 24
_MOST_FACTORS = 6
"""Products are tried only among so few numbers."""
_FIRST_ROWS = 40
_MOST_ROUNDS = 8
_LARGEST_FACTOR = 12
_MOST_TERMS_IN_ONE = 7


def quantities(vocabulary: AtomVocabulary, table: StateTable) -> list[list[Formula]]:
    """Lists of terms to seek equations among. An equation ties a term to those before it."""
    names = sorted(vocabulary.names, key=vocabulary.changes)
    numbers: list[Formula] = [name for name in names if name.type == INT]
    measures = [
        term
        for term in vocabulary.terms.get(INT, {})
        if isinstance(term, Apply) and term.op in (Op.CARD, Op.CALL, Op.EXP, Op.MOD, Op.DIV)
    ]
    sets = [n for n in names if str(n.type).startswith("ℙ") and not vocabulary.changes(n)]
    sets += [each for each in vocabulary.signature.names.values() if each.is_carrier]
    sizes = [make(Op.CARD, each) for each in sets if not vocabulary.signature.is_function(each)]
    found = [numbers]
    if measures:
        measures = [*sizes, *sorted(measures, key=vocabulary.changes)][-_MOST_TERMS:]
        found += [[*numbers, *measures], [*measures, *numbers]]
    # A polynomial fits any few values, such as those of a program counter.
    factors = [each for each in numbers if len(table.column(each, {})) > 3]
    if 0 < len(factors) <= _MOST_FACTORS:
        pairs = combinations_with_replacement(factors[::-1], 2)
        found.append([*numbers, *(make(Op.TIMES, *pair) for pair in pairs)])
    return [terms for terms in found if any(map(vocabulary.changes, terms))]


def equations(terms: Sequence[Formula], table: StateTable, among: int) -> list[Formula]:
    """A basis of the equations that hold in the states of the mask."""
    terms = [term for term in terms if not among & ~sum(table.column(term, {}).values())]
    places = [index for index in range(len(table.states)) if among >> index & 1]
    states = [table.states[index] for index in places[:: 1 + len(places) // _FIRST_ROWS]]
    for _ in range(_MOST_ROUNDS):
        try:
            found = list(_null_space(terms, states))
        except EvaluationError:
            return []
        wrong = [mask for each in found if (mask := among & ~table.where(each))]
        if not wrong:
            break
        states += [table.states[mask.bit_length() - 1] for mask in wrong]
    return [each for each in found if not among & ~table.where(each) and free_names(each)]


def congruences(numbers: Sequence[Formula], table: StateTable) -> Iterator[Formula]:
    """That a number, or the sum of two, always leaves the same remainder."""
    sums = (make(Op.PLUS, *pair) for pair in combinations(numbers[:_MOST_FACTORS], 2))
    for term in (*numbers, *sums):
        values = [int(value) for value in table.column(term, {})]
        # Any two values are a step apart.
        if values[2:] and min(values) >= 0 and (step := gcd(*(v - values[0] for v in values))) > 1:
            yield make(Op.EQ, make(Op.MOD, term, Number(step)), Number(values[0] % step))


def _null_space(terms: Sequence[Formula], states: Sequence[State]) -> Iterator[Formula]:
    """Gaussian elimination in integers. Each vector ends with the factors that made it."""
    terms, height = [ONE, *terms], len(states)
    basis: list[tuple[int, list[int]]] = []
    for place, term in enumerate(terms):
        vector = [
            *map(compile_formula(term), states),
            *(int(i == place) for i in range(len(terms))),
        ]
        for pivot, known in basis:
            if vector[pivot]:
                a, b = known[pivot], vector[pivot]
                vector = [a * x - b * y for x, y in zip(vector, known, strict=True)]
                divisor = gcd(*vector)
                vector = [x // divisor for x in vector]
        if any(vector[:height]):
            basis.append((next(i for i, x in enumerate(vector) if x), vector))
            continue
        sign = 1 if vector[height + place] > 0 else -1
        total = {t: sign * x for t, x in zip(terms, vector[height:], strict=True) if x}
        factors = [abs(x) for t, x in total.items() if t != ONE]
        if max(factors) <= _LARGEST_FACTOR and len(factors) <= _MOST_TERMS_IN_ONE:
            yield tidy_comparison(Op.EQ, as_term(total), as_term({}))
