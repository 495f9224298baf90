"""The typing rule of each operator, over types that may still have unknown parts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never, cast

from eventb.formula.extensions import Extension, extension, type_with
from eventb.formula.operators import Level, Op
from eventb.formula.types import (
    BOOL,
    INT,
    PowerType,
    ProductType,
    ScalarType,
    TheoryType,
    Type,
    carriers_in,
    parts_of,
    relation_type,
)

_INTEGERS = PowerType(INT)
_ATOMS: dict[Op, Type | None] = {
    **dict.fromkeys((Op.TOP, Op.BOTTOM)),
    **dict.fromkeys((Op.INTEGER, Op.NATURAL, Op.NATURAL1), _INTEGERS),
    **dict.fromkeys((Op.TRUE, Op.FALSE, Op.BOOL_OF), BOOL),
    **dict.fromkeys((Op.PRED, Op.SUCC), relation_type(INT, INT)),
    Op.BOOL: PowerType(BOOL),
}
_ON_INTEGERS: dict[Op, Type | None] = {
    **dict.fromkeys((Op.LT, Op.LE, Op.GT, Op.GE)),
    **dict.fromkeys((Op.PLUS, Op.MINUS, Op.TIMES, Op.DIV, Op.MOD, Op.EXP, Op.NEG), INT),
    Op.UPTO: _INTEGERS,
}
_INCLUSIONS = (Op.SUBSET, Op.NOT_SUBSET, Op.SUBSET_EQ, Op.NOT_SUBSET_EQ, Op.PARTITION, Op.FINITE)


class Mismatch(Exception):
    def __init__(self, found: Type, wanted: Type | str) -> None:
        self.found = found
        self.wanted = wanted


class _Unknown:
    """A type yet to be inferred. It passes for a `Type` until `resolve` removes it."""

    __slots__ = ("value",)

    def __init__(self) -> None:
        self.value: Type | None = None

    def __str__(self) -> str:
        return "?" if self.value is None else str(self.value)


def _head(type_: Type) -> Type:
    current: object = type_
    while isinstance(current, _Unknown) and current.value is not None:
        current = current.value
    return cast(Type, current)


def _is_unknown(type_: object) -> bool:
    return isinstance(type_, _Unknown)


def _occurs(unknown: Type, type_: Type) -> bool:
    type_ = _head(type_)
    if _is_unknown(type_):
        return type_ is unknown
    return any(_occurs(unknown, part) for part in parts_of(type_))


def _unify(one: Type, other: Type) -> bool:
    one, other = _head(one), _head(other)
    if one is other or one == other:
        return True
    if _is_unknown(other):
        one, other = other, one
    if _is_unknown(one):
        if _occurs(one, other):
            return False
        cast(_Unknown, one).value = other
        return True
    if isinstance(one, TheoryType) and one.former is not getattr(other, "former", None):
        return False
    parts = parts_of(one)
    return type(one) is type(other) and bool(parts) and all(map(_unify, parts, parts_of(other)))


def resolve(type_: Type) -> Type | None:
    """The type with its unknowns filled in, or None if one is still open."""
    type_ = _head(type_)
    if isinstance(type_, PowerType):
        element = resolve(type_.element)
        return type_ if element is type_.element else element and PowerType(element)
    if isinstance(type_, ProductType):
        left, right = resolve(type_.left), resolve(type_.right)
        if left is type_.left and right is type_.right:
            return type_
        return left and right and ProductType(left, right)
    if _is_unknown(type_):
        return None
    if isinstance(type_, ScalarType):
        return type_
    if isinstance(type_, TheoryType):
        args = [solved for arg in type_.args if (solved := resolve(arg))]
        return TheoryType(type_.former, tuple(args)) if len(args) == len(type_.args) else None
    assert_never(type_)


class TypingRules:
    """Applies the rules, and remembers whether any unknown was needed."""

    def __init__(self) -> None:
        self.has_unknowns = False

    def unknown(self) -> Type:
        self.has_unknowns = True
        return cast(Type, _Unknown())

    def same(self, wanted: Type, *others: Type) -> Type:
        for found in others:
            if found is not wanted and not _unify(wanted, found):
                raise Mismatch(found, wanted)
        return wanted

    def element(self, type_: Type, wanted: str = "a set") -> Type:
        head = _head(type_)
        if isinstance(head, PowerType):
            return head.element
        element = self.unknown()
        if not _unify(head, PowerType(element)):
            raise Mismatch(type_, wanted)
        return element

    def ends(self, type_: Type) -> tuple[Type, Type]:
        pair = _head(self.element(type_, "a relation"))
        if isinstance(pair, ProductType):
            return pair.left, pair.right
        source, target = self.unknown(), self.unknown()
        if not _unify(pair, ProductType(source, target)):
            raise Mismatch(type_, "a relation")
        return source, target

    def result(self, op: Op, args: Sequence[Type]) -> Type | None:
        """The type of `op` over expressions of these types; None for a predicate."""
        if op in _ATOMS:
            return _ATOMS[op]
        if op in _ON_INTEGERS:
            self.same(INT, *args)
            return _ON_INTEGERS[op]
        if defined := extension(op):
            return self._defined_result(defined, args)
        if op.level <= Level.NEGATION:
            return None
        if op is Op.EQ or op is Op.NE:
            self.same(*args)
        elif op is Op.IN or op is Op.NOT_IN:
            self.same(self.element(args[1]), args[0])
        elif op in _INCLUSIONS:
            self.element(self.same(*args))
        elif op.level is Level.ARROW:
            return PowerType(relation_type(self.element(args[0]), self.element(args[1])))
        else:
            return self._set_result(op, args)
        return None

    def _defined_result(self, op: Extension, args: Sequence[Type]) -> Type | None:
        wanted = [parameter.type for parameter in op.parameters if parameter.type]
        signature = [*wanted, op.result] if op.result else wanted
        types = {name: self.unknown() for each in signature for name in carriers_in(each)}
        for own, found in zip(wanted, args, strict=True):
            self.same(type_with(own, types), found)
        return op.result and type_with(op.result, types)

    def _set_result(self, op: Op, args: Sequence[Type]) -> Type:
        match op:
            case Op.MAPLET:
                return ProductType(*args)
            case Op.SET:
                return PowerType(self.same(*args))
            case Op.EMPTY:
                return PowerType(self.unknown())
            case Op.UNION | Op.INTER | Op.SET_MINUS:
                self.element(self.same(*args))
                return args[0]
            case Op.POW | Op.POW1:
                self.element(args[0])
                return PowerType(args[0])
            case Op.CARTESIAN:
                return relation_type(self.element(args[0]), self.element(args[1]))
            case Op.CARD:
                self.element(args[0])
                return INT
            case Op.MIN | Op.MAX:
                self.same(_INTEGERS, args[0])
                return INT
            case Op.UNION_ALL | Op.INTER_ALL:
                member = self.element(args[0], "a set of sets")
                self.element(member)
                return member
        return self._relation_result(op, args)

    def _relation_result(self, op: Op, args: Sequence[Type]) -> Type:
        if op is Op.ID:
            element = self.unknown()
            return relation_type(element, element)
        if op is Op.PRJ1 or op is Op.PRJ2:
            left, right = self.unknown(), self.unknown()
            return relation_type(ProductType(left, right), left if op is Op.PRJ1 else right)
        if op is Op.DOM_RESTRICT or op is Op.DOM_SUBTRACT:
            self.same(PowerType(self.ends(args[1])[0]), args[0])
            return args[1]
        if op is Op.BACKWARD:
            op, args = Op.FORWARD, args[::-1]
        source, target = self.ends(args[0])
        match op:
            case Op.CALL:
                self.same(source, args[1])
                return target
            case Op.IMAGE:
                self.same(PowerType(source), args[1])
                return PowerType(target)
            case Op.DOM:
                return PowerType(source)
            case Op.RAN:
                return PowerType(target)
            case Op.CONVERSE:
                return relation_type(target, source)
            case Op.OVERRIDE:
                return self.same(*args)
            case Op.RAN_RESTRICT | Op.RAN_SUBTRACT:
                self.same(PowerType(target), args[1])
                return args[0]
            case Op.FORWARD:
                for following in args[1:]:
                    middle, end = self.ends(following)
                    self.same(target, middle)
                    target = end
                return relation_type(source, target)
            case Op.DIRECT_PRODUCT:
                other_source, other_target = self.ends(args[1])
                self.same(source, other_source)
                return relation_type(source, ProductType(target, other_target))
            case Op.PARALLEL_PRODUCT:
                other_source, other_target = self.ends(args[1])
                sources = ProductType(source, other_source)
                return relation_type(sources, ProductType(target, other_target))
        raise AssertionError(f"{op} has no typing rule")
