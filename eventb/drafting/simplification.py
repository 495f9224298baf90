"""Simplifying a goal until it reads like a guard. The prover checks whatever comes of it."""

from __future__ import annotations

from eventb.formula import (
    BOTTOM,
    INT,
    MIRRORED,
    NEGATED,
    TOP,
    Apply,
    Binder,
    Formula,
    Name,
    Number,
    Op,
    children,
    conj,
    conjuncts,
    disj,
    empty_set,
    exists,
    forall,
    free_names,
    is_predicate,
    is_type_set,
    make,
    neg,
    size,
    substitute,
    transformed,
    walk,
)
from eventb.formula.linear import as_sum, as_term, solved_for, tidy_comparison

_ALGEBRA = (Op.UNION, Op.INTER, Op.SET_MINUS, Op.OVERRIDE)
_OTHER_TRUTH = {Op.TRUE: Op.FALSE, Op.FALSE: Op.TRUE}
_LONG_LIST = 5


def negated(predicate: Formula) -> Formula:
    match predicate:
        case Apply(Op.NOT, (inner,)):
            return inner
        case Apply(Op.EQ, (left, Apply(Op.TRUE | Op.FALSE as truth))):
            return Apply(Op.EQ, (left, make(_OTHER_TRUTH[truth])))
        case Apply(op, args) if op in NEGATED:
            return Apply(NEGATED[op], args)
    return neg(predicate)


def value_of(name: Name, left: Formula, right: Formula) -> Formula | None:
    """What `left = right` makes of the name; for predicates, what `left ⇔ right` does."""
    if not is_predicate(left):
        return solved_for(name, left, right)
    for one, other in ((left, right), (right, left)):
        for truth, condition in ((Op.TRUE, other), (Op.FALSE, negated(other))):
            if one == Apply(Op.EQ, (name, make(truth))) and name.name not in free_names(other):
                return make(Op.BOOL_OF, condition)
    return None


def simplified(formula: Formula) -> Formula:
    return transformed(formula, _simpler)


def is_roundabout(formula: Formula) -> bool:
    """Whether a part of it cancels or repeats itself, as in `n + (d − n)` or `s ∪ (s ∪ t)`."""
    for node in walk(formula):
        match node:
            case Apply(Op.PLUS | Op.MINUS) if size(as_term(as_sum(node))) < size(node):
                return True
            case Apply(op, (first, second)) if op in _ALGEBRA:
                inner = second.args if isinstance(second, Apply) and second.op in _ALGEBRA else ()
                if first in (second, *inner):
                    return True
    return False


def _simpler(node: Formula) -> Formula:
    if isinstance(node, Binder):
        return _quantifier(node) if node.expression is None else node
    if not isinstance(node, Apply):
        return node
    result = _logic(node) or _membership(node) or _inclusion(node) or _term(node)
    if result is not None:
        return node if result == node else simplified(result)
    if node.op in MIRRORED and node.args[0].type == INT:
        return tidy_comparison(node.op, *node.args)
    return node


def _logic(node: Apply) -> Formula | None:
    match node:
        case Apply(Op.AND, parts):
            return BOTTOM if BOTTOM in parts else conj(dict.fromkeys(parts))
        case Apply(Op.OR, parts):
            return TOP if TOP in parts else disj(dict.fromkeys(parts))
        case Apply(Op.NOT, (inner,)):
            return negated(inner)
        case Apply(Op.IMPLIES, (left, right)) if left == BOTTOM or right in (TOP, left):
            return TOP
        case Apply(Op.IFF, (left, right)) if left == right:
            return TOP
        case Apply(Op.IMPLIES | Op.IFF, (left, right)) if left == TOP or right == BOTTOM:
            return right if left == TOP else negated(left)
        case Apply(Op.IFF, (left, right)) if right == TOP or left == BOTTOM:
            return left if right == TOP else negated(right)
        case Apply(Op.EQ | Op.NE, (left, right)) if left == right:
            return TOP if node.op is Op.EQ else BOTTOM
        case Apply(Op.EQ, (Apply(Op.TRUE | Op.FALSE), Apply(Op.TRUE | Op.FALSE))):
            return BOTTOM
        case Apply(Op.EQ, (Apply(Op.BOOL_OF, (inner,)), Apply(Op.TRUE | Op.FALSE as truth))):
            return inner if truth is Op.TRUE else negated(inner)
        case Apply(Op.EQ, (Apply(Op.MAPLET, ours), Apply(Op.MAPLET, theirs))):
            return conj(Apply(Op.EQ, pair) for pair in zip(ours, theirs, strict=True))
    return None


def _membership(node: Apply) -> Formula | None:
    if node.op is not Op.IN:
        return None
    element, members = node.args
    match members:
        case _ if is_type_set(members):
            return TOP
        case Apply(Op.EMPTY):
            return BOTTOM
        case Apply(Op.SET, items) if element in items or len(items) == 1:
            return TOP if element in items else Apply(Op.EQ, (element, items[0]))
        case Apply(Op.SET, items) if run := _run_of(items):
            return Apply(Op.IN, (element, make(Op.UPTO, *run)))
        case Apply(Op.NATURAL | Op.NATURAL1):
            return Apply(Op.GE if members.op is Op.NATURAL else Op.GT, (element, Number(0)))
        case Apply(Op.UPTO, (low, high)) if not isinstance(element, Name):
            return conj([Apply(Op.GE, (element, low)), Apply(Op.LE, (element, high))])
        case Apply(Op.UNION, parts) if any(map(_is_listed, parts)):
            return disj(Apply(Op.IN, (element, part)) for part in parts)
        case Apply(Op.SET_MINUS, (kept, Apply(Op.SET) as taken)):
            return conj([Apply(Op.IN, (element, kept)), neg(Apply(Op.IN, (element, taken)))])
    return None


def _run_of(items: tuple[Formula, ...]) -> tuple[Number, Number] | None:
    """The ends of a long list of numbers that has no gap."""
    values = {each.value for each in items if isinstance(each, Number)}
    if len(values) == len(items) >= _LONG_LIST and max(values) - min(values) < len(values):
        return Number(min(values)), Number(max(values))
    return None


def _inclusion(node: Apply) -> Formula | None:
    match node:
        case Apply(Op.SUBSET_EQ, (Apply(Op.EMPTY), _)):
            return TOP
        case Apply(Op.SUBSET_EQ, (Apply(Op.UNION, parts), whole)):
            return conj(Apply(Op.SUBSET_EQ, (part, whole)) for part in parts)
        case Apply(Op.SUBSET_EQ, (Apply(Op.SET, items), whole)):
            return conj(Apply(Op.IN, (item, whole)) for item in items)
        case Apply(Op.EQ, (Apply(Op.INTER, (left, right)), Apply(Op.EMPTY))):
            for one, other in ((left, right), (right, left)):
                if isinstance(one, Apply) and one.op is Op.SET:
                    return conj(Apply(Op.NOT_IN, (item, other)) for item in one.args)
                if isinstance(one, Apply) and one.op is Op.UNION and any(map(_is_listed, one.args)):
                    meets = (make(Op.INTER, part, other) for part in one.args)
                    return conj(Apply(Op.EQ, (meet, empty_set(meet.type))) for meet in meets)
    return None


def _term(node: Apply) -> Formula | None:
    match node:
        case Apply(Op.CALL, (Apply(Op.OVERRIDE | Op.UNION, (*_, Apply(Op.SET, pairs))), key)):
            return next((b for a, b in _pairs(pairs) if a == key), None)
        case Apply(Op.DOM | Op.RAN, (Apply(Op.SET, pairs),)) if len(_pairs(pairs)) == len(pairs):
            side = int(node.op is Op.RAN)
            return Apply(Op.SET, tuple(pair[side] for pair in _pairs(pairs)), node.type)
        case Apply(Op.DOM | Op.RAN, (Apply(Op.UNION, parts),)) | Apply(
            Op.DOM, (Apply(Op.OVERRIDE, parts),)
        ):
            return make(Op.UNION, *(make(node.op, part) for part in parts))
        case Apply(Op.DOM, (Apply(Op.DOM_SUBTRACT, (taken, relation)),)):
            return make(Op.SET_MINUS, make(Op.DOM, relation), taken)
        case Apply(Op.CARD, (Apply(Op.UNION, (rest, Apply(Op.SET, (_,)))),)):
            return make(Op.PLUS, make(Op.CARD, rest), Number(1))  # if the element is new
        case Apply(Op.PLUS | Op.MINUS):
            return as_term(as_sum(node))
    return None


def _pairs(items: tuple[Formula, ...]) -> list[tuple[Formula, ...]]:
    return [item.args for item in items if isinstance(item, Apply) and item.op is Op.MAPLET]


def _is_listed(members: Formula) -> bool:
    return isinstance(members, Apply) and members.op is Op.SET


def _quantifier(node: Binder) -> Formula:
    """The quantifier after the one-point rule: a name that an equation fixes becomes its value."""
    body, universal = node.predicate, node.op is Op.FORALL
    closed = forall if universal else exists
    premise = body
    if universal:
        premise = body.args[0] if isinstance(body, Apply) and body.op is Op.IMPLIES else TOP
    for part in conjuncts(premise):
        for name in node.names if isinstance(part, Apply) and part.op in (Op.EQ, Op.IFF) else ():
            if (value := value_of(name, *children(part))) is not None:
                return simplified(closed(node.names, substitute(body, {name.name: value})))
    return node if all(n.name in free_names(body) for n in node.names) else closed(node.names, body)
