"""The types of Event-B expressions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import assert_never

from eventb.formula.operators import Op


@dataclass(frozen=True, slots=True)
class IntType:
    def __str__(self) -> str:
        return "ℤ"


@dataclass(frozen=True, slots=True)
class BoolType:
    def __str__(self) -> str:
        return "BOOL"


@dataclass(frozen=True, slots=True)
class GivenType:
    """The elements of a carrier set."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class PowerType:
    element: Type

    def __str__(self) -> str:
        return f"ℙ({self.element})"


@dataclass(frozen=True, slots=True)
class ProductType:
    left: Type
    right: Type

    def __str__(self) -> str:
        right = f"({self.right})" if isinstance(self.right, ProductType) else str(self.right)
        return f"{self.left}×{right}"


@dataclass(frozen=True, slots=True)
class TheoryType:
    """A datatype or an axiomatic type. `former` is the operator that gives its set of values."""

    former: Op
    args: tuple[Type, ...] = ()

    def __str__(self) -> str:
        return self.former.symbol + (f"({','.join(map(str, self.args))})" if self.args else "")


ScalarType = IntType | BoolType | GivenType
CoreType = ScalarType | PowerType | ProductType
Type = CoreType | TheoryType

INT = IntType()
BOOL = BoolType()


def core_type(type_: Type) -> CoreType:
    """The type, in a pass that comes after theories are lowered."""
    assert not isinstance(type_, TheoryType)
    return type_


def relation_type(source: Type, target: Type) -> PowerType:
    return PowerType(ProductType(source, target))


def parts_of(type_: Type) -> tuple[Type, ...]:
    """The types that a type is directly built from."""
    if isinstance(type_, PowerType):
        return (type_.element,)
    if isinstance(type_, ProductType):
        return type_.left, type_.right
    if isinstance(type_, ScalarType):
        return ()
    if isinstance(type_, TheoryType):
        return type_.args
    assert_never(type_)


def with_parts(type_: Type, parts: Sequence[Type]) -> Type:
    """The same kind of type, built from other types."""
    if isinstance(type_, TheoryType):
        return TheoryType(type_.former, tuple(parts))
    return type_ if isinstance(type_, ScalarType) else type(type_)(*parts)


def carriers_in(type_: Type) -> Iterator[str]:
    """The names of the carrier sets that a type is built from, with repeats."""
    if isinstance(type_, GivenType):
        yield type_.name
    for part in parts_of(type_):
        yield from carriers_in(part)


def holds_sets(type_: Type | None) -> bool:
    """Whether the values of a type are sets, or have sets in them."""
    return isinstance(type_, PowerType) or any(map(holds_sets, parts_of(type_) if type_ else ()))
