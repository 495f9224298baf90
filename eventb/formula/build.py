"""Building typed formulas from typed parts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import assert_never

from eventb.formula.binding import free_names, fresh_name, names_needed, with_children
from eventb.formula.errors import FormulaError
from eventb.formula.extensions import Sort, extension, extension_of, type_with
from eventb.formula.nodes import Apply, Binder, Formula, Name, Number, children
from eventb.formula.operators import ASSOCIATIVE, Level, Op
from eventb.formula.signatures import Mismatch, TypingRules, resolve
from eventb.formula.types import (
    BoolType,
    GivenType,
    IntType,
    PowerType,
    ProductType,
    TheoryType,
    Type,
    carriers_in,
)

TOP = Apply(Op.TOP)
BOTTOM = Apply(Op.BOTTOM)


def make(op: Op, *args: Formula) -> Apply:
    """A node with its type. Not for `∅`, `id` and the projections, whose type must be given."""
    rules = TypingRules()
    try:
        type_ = rules.result(op, [arg.type for arg in args if arg.type])
    except Mismatch as mismatch:
        message = f"'{op.symbol}' got {mismatch.found}, where {mismatch.wanted} is needed"
        raise FormulaError(message, code="type") from None
    if rules.has_unknowns and extension(op):
        if type_ and not (type_ := resolve(type_)):
            raise FormulaError(f"the type of '{op.symbol}' can't be inferred", code="type")
        return Apply(op, args, type_)
    assert not rules.has_unknowns, f"{op} needs a type"
    return Apply(op, args, type_)


def conj(predicates: Iterable[Formula]) -> Formula:
    return _junction(Op.AND, TOP, predicates)


def disj(predicates: Iterable[Formula]) -> Formula:
    return _junction(Op.OR, BOTTOM, predicates)


def _junction(op: Op, neutral: Apply, predicates: Iterable[Formula]) -> Formula:
    parts = [part for p in predicates for part in operands(p, op) if not _is(part, neutral.op)]
    return Apply(op, tuple(parts)) if len(parts) > 1 else parts[0] if parts else neutral


def _is(formula: Formula, op: Op) -> bool:
    return isinstance(formula, Apply) and formula.op is op


def operands(formula: Formula, op: Op) -> list[Formula]:
    """The operands of an associative operator, however nested."""
    if isinstance(formula, Apply) and formula.op is op:
        return [part for arg in formula.args for part in operands(arg, op)]
    return [formula]


def conjuncts(predicate: Formula) -> list[Formula]:
    return operands(predicate, Op.AND)


def neg(predicate: Formula) -> Formula:
    return Apply(Op.NOT, (predicate,))


def implies(premise: Formula, conclusion: Formula) -> Formula:
    if premise == TOP or conclusion == TOP:
        return conclusion
    return Apply(Op.IMPLIES, (premise, conclusion))


def forall(names: Iterable[Name], predicate: Formula) -> Formula:
    """The universal predicate, over those of the names that it uses: no type is empty."""
    return _quantified(Op.FORALL, names, predicate)


def exists(names: Iterable[Name], predicate: Formula) -> Formula:
    return _quantified(Op.EXISTS, names, predicate)


def _quantified(op: Op, names: Iterable[Name], predicate: Formula) -> Formula:
    free = free_names(predicate)
    used = tuple(dict.fromkeys(name for name in names if name.name in free))
    return Binder(op, used, predicate) if used else predicate


def empty_set(set_type: Type | None) -> Formula:
    assert isinstance(set_type, PowerType)
    return Apply(Op.EMPTY, (), set_type)


def type_set(type_: Type) -> Formula:
    """The set of all values of a type."""
    match type_:
        case IntType():
            return make(Op.INTEGER)
        case BoolType():
            return make(Op.BOOL)
        case GivenType(name):
            return Name(name, PowerType(type_))
        case PowerType(element):
            return make(Op.POW, type_set(element))
        case ProductType(left, right):
            return make(Op.CARTESIAN, type_set(left), type_set(right))
        case TheoryType(former, args):
            return Apply(former, tuple(map(type_set, args)), PowerType(type_))
    assert_never(type_)


def is_type_set(formula: Formula) -> bool:
    if isinstance(formula, Name):
        return formula.is_carrier
    if defined := extension_of(formula):
        return defined.sort is Sort.TYPE and all(map(is_type_set, children(formula)))
    return (
        isinstance(formula, Apply)
        and formula.op in (Op.INTEGER, Op.BOOL, Op.POW, Op.CARTESIAN, Op.RELATIONS)
        and all(map(is_type_set, formula.args))
    )


def instantiated(
    formula: Formula, types: Mapping[str, Type], names: Sequence[Name], values: Sequence[Formula]
) -> Formula:
    """A theory's formula with its type parameters and these names replaced, all at once."""
    scope = {name: type_set(type_) for name, type_ in types.items()}
    scope.update((name.name, value) for name, value in zip(names, values, strict=True))
    taken = {name for value in values for name in names_needed(value)}
    taken.update(name for type_ in types.values() for name in carriers_in(type_))

    def visit(node: Formula, scope: Mapping[str, Formula], taken: set[str]) -> Formula:
        if isinstance(node, Name):
            return scope[node.name]
        if isinstance(node, Number):
            return node
        type_ = node.type and type_with(node.type, types)
        if isinstance(node, Apply):
            return Apply(node.op, tuple([visit(arg, scope, taken) for arg in node.args]), type_)
        bound, taken = {}, set(taken)
        for old in node.names:
            new = fresh_name(old.name, taken)
            bound[old.name] = Name(new, old.type and type_with(old.type, types))
            taken.add(new)
        parts = [visit(child, {**scope, **bound}, taken) for child in children(node)]
        retyped = replace(node, names=tuple(bound.values()), type=type_, span=None)
        return with_children(retyped, parts)

    return visit(formula, scope, taken)


def at_use(formula: Formula, use: Apply) -> Formula:
    """A formula over the parameters of a theory's operator, for one use of that operator."""
    defined = extension(use.op)
    assert defined is not None
    return instantiated(formula, defined.types_at(use), defined.parameters, use.args)


def is_relation(term: Formula) -> bool:
    return isinstance(term.type, PowerType) and isinstance(term.type.element, ProductType)


def is_trivial(goal: Formula) -> bool:
    """Whether the goal is `⊤`, or membership or inclusion in a type: Rodin makes no PO of these."""
    if not isinstance(goal, Apply):
        return False
    return goal.op is Op.TOP or (goal.op in (Op.IN, Op.SUBSET_EQ) and is_type_set(goal.args[1]))


def flatten(formula: Formula) -> Formula:
    """Rodin's normal form: nested chains and quantifiers merged, unused bound names dropped."""
    if not (parts := children(formula)):
        return formula
    parts = tuple(map(flatten, parts))
    if isinstance(formula, Apply):
        if formula.op in ASSOCIATIVE:
            parts = tuple(part for child in parts for part in operands(child, formula.op))
        elif formula.op is Op.NEG and isinstance(parts[0], Number):
            return Number(-parts[0].value)
    elif isinstance(formula, Binder) and formula.op.level is Level.QUANTIFIED:
        body = parts[0]
        free = free_names(body)
        names = tuple(name for name in formula.names if name.name in free)
        if isinstance(body, Binder) and body.op is formula.op:
            return Binder(formula.op, names + body.names, body.predicate)
        if names != formula.names:
            return _quantified(formula.op, names, body)
    return with_children(formula, parts)
