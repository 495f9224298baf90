"""SMT-LIB terms over integers and booleans, with constants folded as they are built."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from eventb.formula.types import CoreType, TheoryType, Type

Term: TypeAlias = Any
"""A `bool`, an `int`, a `Compound`, or text that stands alone, such as a symbol."""

_INLINE = 48
_COMPARE = {"<": operator.lt, "<=": operator.le}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}


class Unencodable(Exception):
    """A formula is too large for this instance, or needs what the encoding lacks."""


class Compound:
    __slots__ = ("args", "op")

    def __init__(self, op: str, args: Sequence[Term]) -> None:
        self.op, self.args = op, args


def all_of(terms: Iterable[Term]) -> Term:
    kept = []
    for term in terms:
        if term is False:
            return False
        if term is not True:
            kept.append(term)
    return Compound("and", kept) if len(kept) > 1 else kept[0] if kept else True


def any_of(terms: Iterable[Term]) -> Term:
    kept = []
    for term in terms:
        if term is True:
            return True
        if term is not False:
            kept.append(term)
    return Compound("or", kept) if len(kept) > 1 else kept[0] if kept else False


def both(a: Term, b: Term) -> Term:
    if a is True or b is False or a is b:
        return b
    return a if b is True or a is False else Compound("and", (a, b))


def either(a: Term, b: Term) -> Term:
    if a is False or b is True or a is b:
        return b
    return a if b is False or a is True else Compound("or", (a, b))


def negate(a: Term) -> Term:
    if isinstance(a, bool):
        return not a
    return a.args[0] if isinstance(a, Compound) and a.op == "not" else Compound("not", (a,))


def implies(a: Term, b: Term) -> Term:
    return True if a is b else either(negate(a), b)


def same(a: Term, b: Term) -> Term:
    if isinstance(a, int) and isinstance(b, int):
        return a == b
    if a == b:
        return True
    if isinstance(a, bool):
        return b if a else negate(b)
    if isinstance(b, bool):
        return a if b else negate(a)
    return Compound("=", (a, b))


def choose(condition: Term, a: Term, b: Term) -> Term:
    if isinstance(condition, bool):
        return a if condition else b
    return a if a == b else Compound("ite", (condition, a, b))


def compare(op: str, a: Term, b: Term) -> Term:
    return _COMPARE[op](a, b) if isinstance(a, int) and isinstance(b, int) else Compound(op, (a, b))


def arithmetic(op: str, a: Term, b: Term) -> Term:
    if isinstance(a, int) and isinstance(b, int):
        return _ARITHMETIC[op](a, b)
    return a if b == int(op == "*") else Compound(op, (a, b))


def total(terms: Iterable[Term]) -> Term:
    terms = list(terms)
    constant = sum(term for term in terms if isinstance(term, int))
    others = [term for term in terms if not isinstance(term, int)]
    return Compound("+", (constant, *others)) if others else constant


def divide(a: Term, b: Term) -> Term:
    """The quotient rounded towards zero. SMT-LIB's is only for a dividend that is natural."""
    if isinstance(a, int) and isinstance(b, int):
        return 0 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    mirrored = Compound("-", (Compound("div", (arithmetic("-", 0, a), b)),))
    return choose(compare("<=", 0, a), Compound("div", (a, b)), mirrored)


def modulo(a: Term, b: Term) -> Term:
    if isinstance(a, int) and isinstance(b, int):
        return a % b if b else 0
    return Compound("mod", (a, b))


def there_is(variables: Sequence[tuple[str, str]], body: Term) -> Term:
    """An existential quantifier over symbols, each given with its sort."""
    if not variables or isinstance(body, bool):
        return body
    declared = "".join(f"({symbol} {sort})" for symbol, sort in variables)
    return Compound(f"exists ({declared})", (render(body),))


def render(root: Term) -> str:
    """The term as text that stands alone, with what it shares bound by `let`."""
    bindings: list[str] = []
    texts: dict[Compound, str] = {}

    def text(term: Term) -> str:
        if isinstance(term, str):
            return term
        if isinstance(term, bool):
            return "true" if term else "false"
        if isinstance(term, int):
            if term.bit_length() > 10_000:
                raise Unencodable("a number is too large")
            return f"{term:d}" if term >= 0 else f"(- {-term:d})"
        known = texts.get(term)
        if known is None:
            known = f"({term.op} {' '.join(map(text, term.args))})"
            if len(known) > _INLINE:
                name = f"t{len(bindings)}"
                bindings.append(f"(let (({name} {known}))")
                known = name
            texts[term] = known
        return known

    body = text(root)
    return f"{''.join(bindings)} {body}{')' * len(bindings)}" if bindings else body


def encodable(type_: Type) -> CoreType:
    if isinstance(type_, TheoryType):
        raise Unencodable("a theory's type has no encoding")
    return type_
