"""The well-typed near misses of a formula. Each function yields them in a fixed order."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from eventb.formula import (
    ARROWS,
    INT,
    MIRRORED,
    NEGATED,
    Apply,
    Assignment,
    Binder,
    Formula,
    GivenType,
    Name,
    Number,
    Op,
    children,
    conj,
    disj,
    is_type_set,
    make,
    neg,
    to_text,
    type_set,
    walk,
    with_children,
)
from eventb.formula.lexer import tokenize


@dataclass(frozen=True)
class Operands:
    """The names that a clause may use, without those that it binds."""

    constants: tuple[Name, ...]
    variables: tuple[Name, ...]
    """Parameters too."""


Rewrite = Callable[[Formula, Operands], Iterator[Formula]]

_CONFUSED = (
    (Op.LT, Op.LE, Op.GT, Op.GE),
    (Op.EQ, Op.NE),
    (Op.IN, Op.NOT_IN),
    (Op.SUBSET_EQ, Op.SUBSET, Op.NOT_SUBSET_EQ),
    (Op.AND, Op.OR),
    (Op.IMPLIES, Op.IFF),
    (Op.FORALL, Op.EXISTS),
    (Op.PLUS, Op.MINUS),
    (Op.TIMES, Op.DIV),
    (Op.UNION, Op.INTER, Op.SET_MINUS),
    (Op.DOM_RESTRICT, Op.DOM_SUBTRACT),
    (Op.RAN_RESTRICT, Op.RAN_SUBTRACT),
    (Op.MIN, Op.MAX),
)
_BINARY_ONLY = (Op.MINUS, Op.DIV, Op.SET_MINUS)
_TYPE_LIKE = (Op.NATURAL, Op.NATURAL1, Op.UPTO, Op.POW, Op.POW1, Op.CARTESIAN)
_OTHER_ATOM = {
    Op.TRUE: Op.FALSE,
    Op.FALSE: Op.TRUE,
    Op.NATURAL: Op.NATURAL1,
    Op.NATURAL1: Op.NATURAL,
}
# On the same arguments, the first of each pair implies the second, or is a subset of it.
_NARROW_TO_WIDE = (
    (Op.LT, Op.LE),
    (Op.GT, Op.GE),
    (Op.SUBSET, Op.SUBSET_EQ),
    (Op.IFF, Op.IMPLIES),
    (Op.NATURAL1, Op.NATURAL),
    (Op.POW1, Op.POW),
    (Op.PARTIAL_FUNCTIONS, Op.RELATIONS),
    (Op.TOTAL_FUNCTIONS, Op.PARTIAL_FUNCTIONS),
    (Op.PARTIAL_INJECTIONS, Op.PARTIAL_FUNCTIONS),
    (Op.TOTAL_INJECTIONS, Op.TOTAL_FUNCTIONS),
)


def other_operators(formula: Formula, _: Operands) -> Iterator[Formula]:
    def swap(node: Formula) -> Iterator[Formula]:
        if isinstance(node, Apply | Binder):
            for op in next((family for family in _CONFUSED if node.op in family), ()):
                if op is not node.op and (op not in _BINARY_ONLY or len(children(node)) == 2):
                    yield replace(node, op=op)

    return _anywhere(formula, swap)


def other_constants(formula: Formula, names: Operands) -> Iterator[Formula]:
    def swap(node: Formula) -> Iterator[Formula]:
        if isinstance(node, Number):
            yield Number(node.value + 1)
            if node.value != 0:
                yield Number(node.value - 1)
        elif isinstance(node, Apply) and node.op in _OTHER_ATOM:
            yield make(_OTHER_ATOM[node.op])
        else:
            yield from _peers(node, names.constants)

    return _anywhere(formula, swap)


def other_variables(formula: Formula, names: Operands) -> Iterator[Formula]:
    return _anywhere(formula, lambda node: _peers(node, names.variables))


def weaker(predicate: Formula, names: Operands) -> Iterator[Formula]:
    """Predicates that follow from this one."""
    yield from _shifted(predicate, names, widen=True)
    match predicate:
        case Apply(Op.AND, parts):
            yield from map(conj, _without_one(parts))
        case Apply(Op.EQ, (left, right)) if left.type == INT:
            yield from (make(op, left, right) for op in (Op.LE, Op.GE))
        case Apply(Op.EQ, (left, right)) if isinstance(left.type, GivenType):
            for other in _peers(right, names.constants):
                yield make(Op.IN, left, make(Op.SET, right, other))
        case Apply(Op.LE | Op.GE as op, (left, right)):
            yield make(op, left, _plus(right, 1 if op is Op.LE else -1))
        case Apply(Op.IN, (member, set_)) if member.type and not is_type_set(set_):
            yield make(Op.IN, member, type_set(member.type))


def stronger(predicate: Formula, names: Operands) -> Iterator[Formula]:
    """Predicates that imply this one."""
    yield from _shifted(predicate, names, widen=False)
    match predicate:
        case Apply(Op.OR, parts):
            yield from map(disj, _without_one(parts))
        case Apply(Op.IMPLIES, (_, conclusion)):
            yield conclusion
        case Apply(Op.LT | Op.GT as op, (left, right)):
            yield make(op, left, _plus(right, -1 if op is Op.LT else 1))
        case Apply(Op.IN, (member, Apply(Op.SET, elements))) if len(elements) > 1:
            yield from (make(Op.IN, member, make(Op.SET, *e)) for e in _without_one(elements))


def opposites(predicate: Formula, names: Operands) -> Iterator[Formula]:
    """The predicate, or one of its conjuncts, the wrong way round."""
    match predicate:
        case Apply(Op.AND, parts):
            for index, part in enumerate(parts):
                for new in opposites(part, names):
                    yield with_children(predicate, [*parts[:index], new, *parts[index + 1 :]])
        case Apply(Op.NOT, (inner,)):
            yield inner
        case Apply(Op.IN | Op.SUBSET_EQ, (_, set_)) if _is_a_type(set_, names):
            return  # nobody writes that a parameter is not of its type
        case Apply(Op.EQ, (left, Apply(Op.TRUE | Op.FALSE as value))):
            yield make(Op.EQ, left, make(_OTHER_ATOM[value]))
        case Apply(op, arguments) if op in NEGATED and arguments:
            yield make(NEGATED[op], *arguments)
            if MIRRORED.get(op, op) is not op:
                yield make(MIRRORED[op], *arguments)
        case Apply(Op.IMPLIES) | Binder(Op.FORALL):
            *premises, last = children(predicate)
            yield from (with_children(predicate, [*premises, p]) for p in opposites(last, names))
        case Apply(Op.OR | Op.IFF) | Binder(Op.EXISTS):
            yield neg(predicate)


def _is_a_type(set_: Formula, names: Operands) -> bool:
    """Whether the set is made of types, ranges and arrows, with no variable in it."""
    shape = isinstance(set_, Apply) and (set_.op in _TYPE_LIKE or set_.op in ARROWS)
    return is_type_set(set_) or (shape and not any(node in names.variables for node in walk(set_)))


def written_like(original: str, new: Formula | Assignment) -> str:
    """The original's own text around the change, so that looks don't give the fault away."""
    printed = to_text(new, spaced=bool(re.search(r"\s[=≠<>≤≥∈∉⊆+−∪∖]\s", original)))
    theirs, ours = tokenize(original)[:-1], tokenize(printed)[:-1]
    old, wanted = _spellings(original), _spellings(printed)
    # At least one token of each is left between the common head and the common tail.
    head = _shared_start(old[:-1], wanted[:-1])
    tail = _shared_start(old[:head:-1], wanted[:head:-1])
    middle = printed[ours[head].start : ours[-1 - tail].end]
    spliced = original[: theirs[head].start] + middle + original[theirs[-1 - tail].end :]
    return spliced if _spellings(spliced) == wanted else printed


def _shared_start(first: list[str], second: list[str]) -> int:
    return sum(takewhile(bool, (a == b for a, b in zip(first, second, strict=False))))


def _spellings(text: str) -> list[str]:
    return [token.text for token in tokenize(text)[:-1]]


def _shifted(predicate: Formula, names: Operands, *, widen: bool) -> Iterator[Formula]:
    """The rules that work in both directions."""
    same, opposite = (weaker, stronger) if widen else (stronger, weaker)
    yield from _neighbours(predicate, widen)
    match predicate:
        case Apply(Op.AND | Op.OR) | Binder(Op.FORALL | Op.EXISTS):
            yield from _in_a_child(predicate, lambda part: same(part, names))
        case Apply(Op.NOT, (inner,)):
            yield from map(neg, opposite(inner, names))
        case Apply(Op.IMPLIES, (premise, conclusion)):
            yield from (with_children(predicate, [p, conclusion]) for p in opposite(premise, names))
            yield from (with_children(predicate, [premise, c]) for c in same(conclusion, names))
        case Apply(Op.IN | Op.SUBSET_EQ, (left, set_)):
            yield from (with_children(predicate, [left, s]) for s in _resized(set_, widen))
        case Apply(Op.NOT_IN, (left, set_)):
            yield from (with_children(predicate, [left, s]) for s in _resized(set_, not widen))


def _resized(set_: Formula, widen: bool) -> Iterator[Formula]:
    yield from _neighbours(set_, widen)
    match set_:
        case Apply(Op.UPTO, (low, high)):
            yield make(Op.UPTO, low, _plus(high, 1 if widen else -1))
        case Apply(Op.SET_MINUS, (whole, _)) if widen:
            yield whole
        case Apply(Op.INTER | Op.UNION as op, parts) if widen == (op is Op.INTER):
            yield from parts


def _neighbours(node: Formula, widen: bool) -> Iterator[Formula]:
    if isinstance(node, Apply):
        for narrow, wide in _NARROW_TO_WIDE:
            if node.op is (narrow if widen else wide):
                yield replace(node, op=wide if widen else narrow)


def _plus(term: Formula, step: int) -> Formula:
    if isinstance(term, Number):
        return Number(term.value + step)
    return make(Op.PLUS if step > 0 else Op.MINUS, term, Number(1))


def _without_one(parts: tuple[Formula, ...]) -> Iterator[tuple[Formula, ...]]:
    return (parts[:index] + parts[index + 1 :] for index in range(len(parts)))


def _peers(node: Formula, names: Sequence[Name]) -> Iterator[Formula]:
    if node in names:
        yield from (name for name in names if name.type == node.type and name != node)


def _anywhere(formula: Formula, swap: Callable[[Formula], Iterator[Formula]]) -> Iterator[Formula]:
    yield from swap(formula)
    yield from _in_a_child(formula, lambda child: _anywhere(child, swap))


def _in_a_child(
    formula: Formula, rewrite: Callable[[Formula], Iterator[Formula]]
) -> Iterator[Formula]:
    parts = children(formula)
    for index, part in enumerate(parts):
        for new in rewrite(part):
            yield with_children(formula, [*parts[:index], new, *parts[index + 1 :]])
