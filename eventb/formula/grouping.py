"""Which operators may stand side by side without parentheses. Parser and printer both ask here."""

from eventb.formula.extensions import extension
from eventb.formula.operators import ASSOCIATIVE, Level, Op

_AFTER_DOMAIN_FILTER = (
    Op.INTER,
    Op.SET_MINUS,
    Op.DIRECT_PRODUCT,
    Op.FORWARD,
    Op.RAN_RESTRICT,
    Op.RAN_SUBTRACT,
)
_CHAINS = frozenset(
    {(op, op) for op in (*ASSOCIATIVE, Op.CARTESIAN, Op.MAPLET)}
    | {(Op.INTER, op) for op in (Op.SET_MINUS, Op.RAN_RESTRICT, Op.RAN_SUBTRACT)}
    | {(Op.FORWARD, op) for op in (Op.RAN_RESTRICT, Op.RAN_SUBTRACT)}
    | {(first, op) for first in (Op.DOM_RESTRICT, Op.DOM_SUBTRACT) for op in _AFTER_DOMAIN_FILTER}
)
_FREELY_MIXED = (Level.SUM, Level.PRODUCT, Level.POSTFIX)


def fits_left_of(inner: Op, outer: Op) -> bool:
    """Whether `a inner b outer c` is legal, and means `(a inner b) outer c`."""
    if _mixes(inner, outer):
        return inner is outer
    if inner.level != outer.level:
        return inner.level > outer.level
    return inner.level in _FREELY_MIXED or (inner, outer) in _CHAINS


def fits_right_of(inner: Op, outer: Op) -> bool:
    """Whether the last operand of `outer` may be a bare `inner` formula."""
    if _mixes(inner, outer):
        return False
    return inner.level > outer.level or (inner is outer and outer is Op.NOT)


def _mixes(inner: Op, outer: Op) -> bool:
    """Whether a theory's infix operator, which has no priority, meets one on sets or numbers."""
    return (
        Level.SET <= inner.level <= Level.POWER
        and Level.SET <= outer.level <= Level.POWER
        and bool(extension(inner) or extension(outer))
    )
