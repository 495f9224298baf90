"""The clauses that differ from a given one by one slip of the pen."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from eventb.drafting.clauses import ClauseTree, formulas_in, renamed
from eventb.drafting.simplification import is_roundabout, negated
from eventb.formula import (
    INT,
    MIRRORED,
    Apply,
    Assignment,
    Becomes,
    Binder,
    Formula,
    Name,
    Number,
    Op,
    children,
    empty_set,
    free_names,
    is_predicate,
    is_relation,
    make,
    size,
    with_children,
)
from eventb.formula.operators import ARROWS
from eventb.formula.types import PowerType

_KIN = (
    (Op.LT, Op.LE, Op.GT, Op.GE),
    (Op.IN, Op.NOT_IN),
    (Op.SUBSET_EQ, Op.SUBSET, Op.NOT_SUBSET_EQ, Op.NOT_SUBSET),
    (Op.EQ, Op.NE),
    (Op.AND, Op.OR, Op.IMPLIES, Op.IFF),
    (Op.FORALL, Op.EXISTS),
    (Op.PLUS, Op.MINUS, Op.TIMES, Op.DIV),
    (Op.UNION, Op.INTER, Op.SET_MINUS),
    (Op.DOM_RESTRICT, Op.DOM_SUBTRACT),
    (Op.RAN_RESTRICT, Op.RAN_SUBTRACT),
    (Op.MIN, Op.MAX),
    (Op.TRUE, Op.FALSE),
    (Op.NATURAL1, Op.NATURAL, Op.INTEGER),
    tuple(op for op in Op if op in ARROWS),
)
_KIN_OF = {op: group for group in _KIN for op in group}
_MOST = 600


def neighbours(clause: ClauseTree, scope: dict[str, Name]) -> list[ClauseTree]:
    found = dict.fromkeys(islice(_near_clauses(clause, scope), _MOST))
    if any(map(is_roundabout, formulas_in(clause))):
        return list(found)
    return [each for each in found if not any(map(is_roundabout, formulas_in(each)))]


def other_signs(predicate: Formula) -> list[Formula]:
    """The neighbours that differ in one operator or the order of its operands, innermost first."""
    shape = size(predicate), free_names(predicate).keys()
    near = dict.fromkeys(islice(_near(predicate, {}), _MOST))
    alike = (each for each in near if (size(each), free_names(each).keys()) == shape)
    return sorted(alike, key=lambda each: -_depth_of_change(predicate, each))


def _depth_of_change(old: Formula, new: Formula) -> int:
    changed = [(a, b) for a, b in zip(children(old), children(new), strict=False) if a != b]
    return 1 + _depth_of_change(*changed[0]) if len(changed) == 1 else 0


def opposites(predicate: Formula) -> list[Formula]:
    """The predicate the wrong way round: the whole of it, a conjunct, or a conclusion."""
    found = [negated(predicate)]
    match predicate:
        case Apply(op, args) if MIRRORED.get(op, op) is not op:
            found.append(Apply(MIRRORED[op], args))
        case Apply(Op.AND | Op.IMPLIES as op) | Binder(Op.FORALL as op):
            parts = list(children(predicate))
            for at in range(0 if op is Op.AND else len(parts) - 1, len(parts)):
                turned = ([*parts[:at], each, *parts[at + 1 :]] for each in opposites(parts[at]))
                found += (with_children(predicate, each) for each in turned)
    return found


def _near_clauses(clause: ClauseTree, scope: dict[str, Name]) -> Iterator[ClauseTree]:
    if not isinstance(clause, Assignment):
        yield from _near(clause, scope)
        return
    if clause.kind is Becomes.SUCH_THAT:
        scope = scope | {f"{t.name}'": t.primed() for t in clause.targets}
    for index, value in enumerate(clause.values):
        for other in _near(value, scope):
            yield replace(
                clause, values=(*clause.values[:index], other, *clause.values[index + 1 :])
            )
    if clause.kind is Becomes.EQUAL and len(clause.targets) == 1:
        yield from (
            replace(clause, values=(each,)) for each in _updates(*clause.targets, *clause.values)
        )
    for index, target in enumerate(clause.targets if clause.kind is not Becomes.SUCH_THAT else ()):
        for name in scope.values():
            if name.type == target.type and name not in clause.targets:
                targets = (*clause.targets[:index], name, *clause.targets[index + 1 :])
                yield replace(clause, targets=targets)
                yield renamed(clause, {target.name: name})


def _updates(variable: Name, value: Formula) -> Iterator[Formula]:
    """`s ≔ {x}` may be meant to keep what `s` had."""
    if isinstance(value, Apply) and value.op is Op.SET and value.args:
        yield make(Op.OVERRIDE if is_relation(variable) else Op.UNION, variable, value)


def _near(node: Formula, scope: dict[str, Name]) -> Iterator[Formula]:
    yield from (other for other in _at_the_top(node, scope) if other != node)
    if isinstance(node, Binder):
        scope = scope | {name.name: name for name in node.names}
    parts = list(children(node))
    for index, part in enumerate(parts):
        for other in _near(part, scope):
            changed = with_children(node, [*parts[:index], other, *parts[index + 1 :]])
            if not isinstance(changed, Binder) or _uses_its_names(changed):
                yield changed


def _uses_its_names(binder: Binder) -> bool:
    return all(any(n.name in free_names(part) for part in children(binder)) for n in binder.names)


def _at_the_top(node: Formula, scope: dict[str, Name]) -> Iterator[Formula]:
    if is_predicate(node):
        yield negated(node)
    if isinstance(node, Binder):
        yield from (replace(node, op=op) for op in _KIN_OF.get(node.op, ()))
    elif isinstance(node, Apply) and node.args:
        yield from _other_operators(node)
    else:
        yield from (name for name in scope.values() if name.type == node.type)
        if isinstance(node, Number):
            yield from map(Number, (node.value + 1, node.value - 1, 0, 1))
        elif isinstance(node, Apply):
            yield from (make(op) for op in _KIN_OF.get(node.op, ()))
        elif node.type == INT:
            yield from (Number(0), Number(1))
            yield from (make(op, node, Number(1)) for op in (Op.PLUS, Op.MINUS))
        elif isinstance(node.type, PowerType):
            yield empty_set(node.type)


def _other_operators(node: Apply) -> Iterator[Formula]:
    kin = _KIN_OF.get(node.op, ())
    if node.args[0].type == INT and node.op in (*_KIN[0], Op.EQ, Op.NE):
        kin = (*_KIN[0], Op.EQ, Op.NE)
    elif isinstance(node.args[0].type, PowerType) and node.op in (Op.EQ, Op.SUBSET_EQ):
        kin = (*kin, Op.EQ, Op.SUBSET_EQ)
    elif node.op is Op.OVERRIDE:
        kin = (Op.UNION, Op.SET_MINUS)
    elif node.op is Op.UNION and is_relation(node):
        kin = (*kin, Op.OVERRIDE)
    for op in kin:
        if len(node.args) <= 2 or op in (Op.AND, Op.OR, Op.PLUS, Op.TIMES, Op.UNION, Op.INTER):
            yield Apply(op, node.args, node.type)
    if len(node.args) == 2 and node.args[0].type == node.args[1].type and node.op in _KIN_OF:
        yield Apply(node.op, node.args[::-1], node.type)
    if node.op in (Op.PLUS, Op.MINUS, Op.AND, Op.OR, Op.UNION, Op.INTER, Op.SET_MINUS):
        for index in range(len(node.args)):
            rest = node.args[:index] + node.args[index + 1 :]
            if rest[1:]:
                yield Apply(node.op, rest, node.type)
            elif not isinstance(rest[0], Number):  # Nobody writes `x − 1` for `1`.
                yield rest[0]
