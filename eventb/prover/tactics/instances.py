"""Instances of quantified hypotheses that a solver would miss: for sets, and under `card`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product

from eventb.formula import (
    Apply,
    Binder,
    Formula,
    Name,
    Op,
    PowerType,
    conj,
    empty_set,
    fits_pattern,
    free_names,
    holds_sets,
    implies,
    is_predicate,
    make,
    neg,
    substitute,
    type_set,
    walk,
    well_definedness,
)
from eventb.prover.encoding.binders import bound_claimed, type_of
from eventb.prover.tactics.terms import MEASURES, all_ground_terms, operators

_Values = dict[str, Formula]


def instances_of(
    hypotheses: Sequence[Formula], goal: Sequence[Formula], each: int, in_all: int
) -> list[Formula]:
    """Consequences of the hypotheses, for the terms of the goal. `each` and `in_all` bound them."""
    if not each:
        return []
    terms = all_ground_terms(goal)
    found: dict[Formula, None] = {}
    for hypothesis in hypotheses:
        for premise, names, body in universal_parts(hypothesis):
            if not _is_hard(names, body):
                continue
            choices = (tuple(values.items()) for values in _choices(names, body, terms))
            for values in islice(_different(choices), each):
                # A term of the goal may be undefined, and then the hypothesis says nothing of it.
                defined = conj(well_definedness(value) for _, value in values)
                instance = implies(defined, substitute(body, dict(values)))
                found[implies(conj(premise), instance)] = None
                if len(found) >= in_all:
                    return list(found)
    return list(found)


def _different(
    choices: Iterator[tuple[tuple[str, Formula], ...]],
) -> Iterator[tuple[tuple[str, Formula], ...]]:
    seen = set()
    for choice in choices:
        if (key := frozenset(choice)) not in seen:
            seen.add(key)
            yield choice


def universal_parts(
    predicate: Formula, premise: tuple[Formula, ...] = ()
) -> Iterator[tuple[tuple[Formula, ...], tuple[Name, ...], Formula]]:
    """What a predicate says for all values of some names, and under which premise."""
    match predicate:
        case Binder(Op.FORALL, names, body):
            yield premise, names, body
        case Apply(Op.NOT, (Binder(Op.EXISTS, names, body) as some,)) if not bound_claimed(some):
            yield premise, names, neg(body)
        case Apply(Op.IMPLIES, (left, right)):
            yield from universal_parts(right, (*premise, left))
        case Apply(Op.AND, parts):
            for part in parts:
                yield from universal_parts(part, premise)


def _is_hard(names: Sequence[Name], body: Formula) -> bool:
    if any(holds_sets(type_of(name)) for name in names):
        return True
    return not operators(body).isdisjoint({*MEASURES, Op.EXP}) or any(
        map(bound_claimed, walk(body))
    )


def _choices(names: Sequence[Name], body: Formula, terms: Sequence[Formula]) -> Iterator[_Values]:
    """Values for the names, the likeliest first: those that make the body look like the goal."""
    unknown = {name.name for name in names}
    matches = []
    for pattern in walk(body):
        if isinstance(pattern, Apply) and not unknown.isdisjoint(free_names(pattern)):
            for term in terms:
                matched_here: dict[str, Formula] = {}
                if fits_pattern(pattern, term, unknown, matched_here):
                    matches.append(matched_here)
    yield from (values for values in matches if len(values) == len(unknown))
    options = []
    for name in names:
        matched = [values[name.name] for values in matches if name.name in values]
        options.append(list(dict.fromkeys([*matched, *_candidates(name, terms)])))
    # Widening all the lists together tries the likelier values of every name first.
    for width in range(1, max(map(len, options)) + 1):
        for choice in product(*(each[:width] for each in options)):
            yield {name.name: value for name, value in zip(names, choice, strict=True)}


def _candidates(name: Name, terms: Sequence[Formula]) -> list[Formula]:
    fitting = [term for term in terms if term.type == name.type and not is_predicate(term)]
    fitting.sort(
        key=lambda term: (not isinstance(term, Name), "#" not in getattr(term, "name", ""))
    )
    if isinstance(name.type, PowerType):
        whole = type_set(name.type.element)
        others = [make(Op.SET_MINUS, whole, each) for each in fitting if isinstance(each, Name)]
        return [*fitting, empty_set(name.type), whole, *others]
    return fitting
