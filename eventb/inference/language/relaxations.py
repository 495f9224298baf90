"""The author's invariants, said of the part of the work that is done so far.

These are the two ways in which a loop's invariant comes from its postcondition: a constant gives
way to a variable, or a quantifier's range is cut at one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from eventb.formula import (
    INT,
    Apply,
    Binder,
    Formula,
    Name,
    Number,
    Op,
    PowerType,
    conj,
    conjuncts,
    forall,
    free_names,
    implies,
    make,
    size,
    substitute,
)
from eventb.inference.language.vocabulary import AtomVocabulary

_LARGEST = 45
_MOST_VARIABLES = 6
_CUTS = (Op.LT, Op.GT, Op.LE, Op.GE)


def relaxations(vocabulary: AtomVocabulary) -> Iterator[tuple[Formula, float]]:
    """Each with its cost, which is low for its size: the author wrote nearly all of it."""
    variables = [name for name in vocabulary.names if vocabulary.changes(name)]
    for invariant in vocabulary.signature.machine.invariants:
        for claim in _conclusions(invariant.formula):
            if size(claim) <= _LARGEST and vocabulary.knows(claim) and vocabulary.changes(claim):
                found = *_with_variable(claim, variables, vocabulary), *_cut(claim, variables)
                yield from ((each, 1.0 + 0.06 * size(each)) for each in found)


def _conclusions(invariant: Formula) -> Iterator[Formula]:
    match invariant:
        case Apply(Op.IMPLIES, (_, conclusion)):
            yield from conjuncts(conclusion)


def _with_variable(
    claim: Formula, variables: Sequence[Name], vocabulary: AtomVocabulary
) -> Iterator[Formula]:
    constants = [name for name in free_names(claim).values() if not vocabulary.changes(name)]
    for constant in (each for each in constants if not each.is_carrier):
        for variable in [each for each in variables if each.type == constant.type][
            :_MOST_VARIABLES
        ]:
            yield substitute(claim, {constant.name: variable})
            if variable.type == INT:
                yield substitute(claim, {constant.name: make(Op.MINUS, variable, Number(1))})


def _cut(claim: Formula, variables: Sequence[Name]) -> Iterator[Formula]:
    match claim:
        case Binder(Op.FORALL, names, Apply(Op.IMPLIES, (premise, body))):
            premises = list(conjuncts(premise))
        case Binder(Op.FORALL, names, body):
            premises = []
        case _:
            return
    free = [each for each in variables if each.name not in {name.name for name in names}]
    for bound, variable in product(names, free):
        cuts = _CUTS if variable.type == bound.type == INT else ()
        for op in (Op.IN, Op.NOT_IN) if variable.type == PowerType(bound.type or INT) else cuts:
            yield forall(names, implies(conj([*premises, make(op, bound, variable)]), body))
