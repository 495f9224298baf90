"""Sums and comparisons in their shortest form: `n < d` for `n + 1 ≤ d`."""

from __future__ import annotations

from eventb.formula.binding import free_names
from eventb.formula.nodes import Apply, Formula, Name, Number
from eventb.formula.operators import MIRRORED, Op
from eventb.formula.types import INT

Sum = dict[Formula, int]
"""Each term with its factor. The constant is the factor of `ONE`."""

ONE = Number(1)


def as_sum(term: Formula, factor: int = 1, total: Sum | None = None) -> Sum:
    """The term times `factor` as a sum, added to `total` if that is given."""
    total = {} if total is None else total
    match term:
        case Number(value):
            total[ONE] = total.get(ONE, 0) + factor * value
        case Apply(Op.PLUS, parts):
            for part in parts:
                as_sum(part, factor, total)
        case Apply(Op.MINUS, (left, right)):
            as_sum(right, -factor, as_sum(left, factor, total))
        case Apply(Op.NEG, (operand,)):
            as_sum(operand, -factor, total)
        case Apply(Op.TIMES, (Number(value), other)) | Apply(Op.TIMES, (other, Number(value))):
            as_sum(other, factor * value, total)
        case _:
            total[term] = total.get(term, 0) + factor
    return total


def as_term(total: Sum) -> Formula:
    """The sum as an expression, with what is added before what is subtracted."""

    def scaled(term: Formula, factor: int) -> Formula:
        if term == ONE:
            return Number(factor)
        return term if factor == 1 else Apply(Op.TIMES, (Number(factor), term), INT)

    entries = sorted(total.items(), key=lambda entry: entry[0] == ONE)
    added = [scaled(term, factor) for term, factor in entries if factor > 0]
    taken = [scaled(term, -factor) for term, factor in entries if factor < 0]
    if not added and taken and isinstance(taken[0], Number):
        return Number(-taken[0].value)
    result = Apply(Op.PLUS, tuple(added), INT) if added[1:] else added[0] if added else None
    for term in taken:
        result = Apply(Op.MINUS, (result, term), INT) if result else Apply(Op.NEG, (term,), INT)
    return result or Number(0)


def _difference(left: Formula, right: Formula) -> Sum:
    return {t: factor for t, factor in as_sum(right, -1, as_sum(left)).items() if factor}


def tidy_comparison(op: Op, left: Formula, right: Formula) -> Formula:
    """The comparison of integers with like terms gathered, and no negative factor."""
    total = _difference(left, right)
    constant = total.pop(ONE, 0)
    if not total:
        truth = {Op.EQ: constant == 0, Op.NE: constant != 0, Op.LT: constant < 0}
        truth |= {Op.LE: constant <= 0, Op.GT: constant > 0, Op.GE: constant >= 0}
        return Apply(Op.TOP if truth[op] else Op.BOTTOM)
    if all(factor < 0 for factor in total.values()):
        total, constant, op = {t: -f for t, f in total.items()}, -constant, MIRRORED[op]
    if op in (Op.LE, Op.GT) and constant == 1:
        op, constant = (Op.LT if op is Op.LE else Op.GE), 0
    elif op in (Op.LT, Op.GE) and constant == -1:
        op, constant = (Op.LE if op is Op.LT else Op.GT), 0
    ours = {term: factor for term, factor in total.items() if factor > 0}
    theirs = {term: -factor for term, factor in total.items() if factor < 0}
    if constant > 0 and theirs:
        ours[ONE] = constant
    else:
        theirs[ONE] = -constant
    return Apply(op, (as_term(ours), as_term(theirs)))


def isolated(name: Name, op: Op, left: Formula, right: Formula) -> Apply | None:
    """The comparison of integers as `name op e`, where `e` lacks the name, if it can be put so."""
    total = _difference(left, right)
    factor = total.pop(name, 0)
    if abs(factor) != 1 or any(name.name in free_names(term) for term in total):
        return None
    bound = as_term({term: -factor * each for term, each in total.items()})
    return Apply(op if factor > 0 else MIRRORED[op], (name, bound))


def solved_for(name: Name, left: Formula, right: Formula) -> Formula | None:
    """The value that `left = right` gives the name, if it says so plainly."""
    if left.type == INT and (equation := isolated(name, Op.EQ, left, right)):
        return equation.args[1]
    value: Formula | None = right if left == name else left if right == name else None
    return None if value is None or name.name in free_names(value) else value
