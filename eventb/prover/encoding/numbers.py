"""Integers that come from division, powers and sets.

Where Event-B leaves a value undefined it is some integer here, and for `card` a natural number.
"""

from __future__ import annotations

from eventb.formula.types import BOOL, INT, PowerType, Type
from eventb.prover.encoding import smt
from eventb.prover.encoding.algebra import Interval, Whole
from eventb.prover.encoding.sets import Set, as_term, equal
from eventb.prover.encoding.smt import TRUE
from eventb.prover.encoding.vocabulary import Signature

_LONGEST_PRODUCT = 8
_LARGEST_POWER_BITS = 4096


def quotient(dividend: str, divisor: str) -> str:
    """The quotient rounded towards zero. SMT-LIB's own leaves a remainder that is not negative."""
    a, b = smt.literal(dividend), smt.literal(divisor)
    if a is not None and b:
        return smt.number(abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1))
    flipped = smt.opposite(f"(div {smt.opposite(dividend)} {divisor})")
    return smt.ite(smt.at_most("0", dividend), f"(div {dividend} {divisor})", flipped)


def remainder(dividend: str, divisor: str) -> str:
    a, b = smt.literal(dividend), smt.literal(divisor)
    if a is not None and b is not None and b > 0:
        return smt.number(a % b)
    return f"(mod {dividend} {divisor})"


def power(words: Signature, base: str, exponent: str) -> str:
    a, n = smt.literal(base), smt.literal(exponent)
    if a is not None and n is not None and 0 <= n * max(1, a.bit_length()) <= _LARGEST_POWER_BITS:
        return smt.number(a**n)
    if n is not None and 0 <= n <= _LONGEST_PRODUCT:
        return smt.product([base] * n)
    return smt.call(words.declare("power.@", ["Int", "Int"], "Int"), [base, exponent])


def finite(members: Set) -> str:
    if members.words.is_finite(members.element) or members.listing() is not None:
        return TRUE
    if isinstance(members, Interval):
        return TRUE if members.low and members.high else smt.FALSE
    return _measure(members, "finite", BOOL)


def card(members: Set) -> str:
    if isinstance(members, Interval) and members.low and members.high:
        length = smt.total((members.high, smt.opposite(members.low), "1"))
        return smt.ite(members.nonempty(), length, "0")
    if isinstance(members, Whole) and (values := members.words.scalars(members.element)):
        return smt.number(len(values))
    listing = members.listing()
    if listing is None:
        count = _measure(members, "card", INT)
        members.words.lemma(smt.at_most("0", count))
        return count
    ones = []
    for index, (_, condition, value) in enumerate(listing):
        repeated = smt.any_of(smt.both(c, equal(value, v)) for _, c, v in listing[:index])
        ones.append(smt.ite(smt.both(condition, smt.negate(repeated)), "1", "0"))
    return members.words.spend(smt.total(ones))


def _measure(members: Set, name: str, result: Type) -> str:
    """A term for a measure of the set. It makes no new array, as arrays slow the solver down."""
    if not members.is_stored:
        return as_term(members.invent(name, result))
    words, type_ = members.words, PowerType(members.element)
    [symbol] = words.declare_each(f"{name}.@{words.tag(type_)}", words.sorts(type_), result)
    return smt.call(symbol, [members.term()])


def extreme(members: Set, *, least: bool) -> str:
    """The minimum or the maximum if there is one, and otherwise any integer."""
    if isinstance(members, Interval) and (end := members.low if least else members.high):
        return end
    best = _measure(members, "min" if least else "max", INT)
    is_bound = _is_bound(members, best, least)
    attained = smt.implies(members.nonempty(), members.has(best))
    if members.listing() is None:
        members.words.lemma(smt.implies(is_bound, attained))
    else:
        members.words.lemma(smt.both(is_bound, attained))
    return best


def bounded(members: Set, *, below: bool) -> str:
    """The claim that a set has a bound: its extreme is one, which spares the solver a search."""
    if members.listing() is not None:
        return TRUE
    if isinstance(members, Interval):
        return TRUE if (members.low if below else members.high) else smt.FALSE
    return _is_bound(members, extreme(members, least=below), below)


def _is_bound(members: Set, bound: str, below: bool) -> str:
    if below:
        return members.every(lambda x: smt.at_most(bound, as_term(x)))
    return members.every(lambda x: smt.at_most(as_term(x), bound))
