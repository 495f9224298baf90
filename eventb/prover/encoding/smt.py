"""SMT-LIB terms as text, with constants folded as they are built."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

TRUE = "true"
FALSE = "false"
CONSTRUCTOR = "$"
"""Starts the name of an element of an enumerated set. Two such names are different values."""

Variable = tuple[str, str]
"""A bound variable's name and sort."""


class Conjunction(str):
    """A conjunction that remembers its parts, so that a goal can be split."""

    parts: tuple[str, ...]


def conjuncts(term: str) -> tuple[str, ...]:
    return term.parts if isinstance(term, Conjunction) else (term,)


def call(function: str, arguments: Sequence[str]) -> str:
    return f"({function} {' '.join(arguments)})" if arguments else function


def all_of(terms: Iterable[str]) -> str:
    parts: dict[str, None] = {}
    for term in terms:
        if term == FALSE:
            return FALSE
        if term != TRUE:
            parts.update(dict.fromkeys(conjuncts(term)))
    if len(parts) < 2:
        return next(iter(parts), TRUE)
    whole = Conjunction(f"(and {' '.join(parts)})")
    whole.parts = tuple(parts)
    return whole


def any_of(terms: Iterable[str]) -> str:
    parts: dict[str, None] = {}
    for term in terms:
        if term == TRUE:
            return TRUE
        if term != FALSE:
            parts[term] = None
    return f"(or {' '.join(parts)})" if len(parts) > 1 else next(iter(parts), FALSE)


def both(*terms: str) -> str:
    return all_of(terms)


def either(*terms: str) -> str:
    return any_of(terms)


def negate(term: str) -> str:
    if term == TRUE:
        return FALSE
    if term == FALSE:
        return TRUE
    return term[5:-1] if term.startswith("(not ") else f"(not {term})"


def implies(premise: str, conclusion: str) -> str:
    if premise == TRUE:
        return conclusion
    if premise in (FALSE, conclusion) or conclusion == TRUE:
        return TRUE
    return negate(premise) if conclusion == FALSE else f"(=> {premise} {conclusion})"


def ite(condition: str, then: str, otherwise: str) -> str:
    if condition == TRUE or then == otherwise:
        return then
    if condition == FALSE:
        return otherwise
    if then == TRUE:
        return either(condition, otherwise)
    if otherwise == FALSE:
        return both(condition, then)
    return f"(ite {condition} {then} {otherwise})"


def same(left: str, right: str) -> str:
    if left == right:
        return TRUE
    for one, other in (left, right), (right, left):
        if one == TRUE:
            return other
        if one == FALSE:
            return negate(other)
    if _is_constant(left) and _is_constant(right):
        return FALSE
    return f"(= {left} {right})"


def distinct(terms: Sequence[str]) -> str:
    if len(set(terms)) < len(terms):
        return FALSE
    return TRUE if len(terms) < 2 or all(map(_is_constant, terms)) else call("distinct", terms)


def forall(variables: Sequence[Variable], body: str, trigger: str = "") -> str:
    if trigger and variables:
        body = f"(! {body} :pattern ({trigger}))"
    elif variables and isinstance(body, Conjunction):
        # Each part then gets triggers of its own.
        return all_of(forall(variables, part) for part in body.parts)
    return _quantify("forall", variables, body)


def exists(variables: Sequence[Variable], body: str) -> str:
    return _quantify("exists", variables, body)


def _quantify(quantifier: str, variables: Sequence[Variable], body: str) -> str:
    # No sort is empty, so a variable that is not used can go.
    used = "".join(f"({name} {sort})" for name, sort in variables if name in body)
    return f"({quantifier} ({used}) {body})" if used else body


def number(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def literal(term: str) -> int | None:
    """The integer that a term spells out, if it does."""
    if term.isdigit():
        return int(term)
    if term.startswith("(- ") and term[3:-1].isdigit():
        return -int(term[3:-1])
    return None


def _is_constant(term: str) -> bool:
    return term[0] == CONSTRUCTOR or literal(term) is not None


def at_most(left: str, right: str) -> str:
    low, high = literal(left), literal(right)
    if low is not None and high is not None:
        return TRUE if low <= high else FALSE
    return TRUE if left == right else f"(<= {left} {right})"


def less(left: str, right: str) -> str:
    return negate(at_most(right, left))


def total(terms: Iterable[str]) -> str:
    constants, rest = _split(terms)
    if sum(constants) or not rest:
        rest.append(number(sum(constants)))
    return call("+", rest) if len(rest) > 1 else rest[0]


def product(terms: Iterable[str]) -> str:
    constants, rest = _split(terms)
    factor = math.prod(constants)
    if factor != 1 or not rest:
        rest.insert(0, number(factor))
    return call("*", rest) if len(rest) > 1 else rest[0]


def opposite(term: str) -> str:
    value = literal(term)
    return f"(- {term})" if value is None else number(-value)


def minus(left: str, right: str) -> str:
    return total((left, opposite(right)))


def _split(terms: Iterable[str]) -> tuple[list[int], list[str]]:
    constants, rest = [], []
    for term in terms:
        if (value := literal(term)) is None:
            rest.append(term)
        else:
            constants.append(value)
    return constants, rest
