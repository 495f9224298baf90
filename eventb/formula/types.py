"""The types of Event-B expressions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import assert_never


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


ScalarType = IntType | BoolType | GivenType
Type = ScalarType | PowerType | ProductType

INT = IntType()
BOOL = BoolType()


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
    assert_never(type_)


def carriers_in(type_: Type) -> Iterator[str]:
    """The names of the carrier sets that a type is built from, with repeats."""
    if isinstance(type_, GivenType):
        yield type_.name
    for part in parts_of(type_):
        yield from carriers_in(part)


def holds_sets(type_: Type | None) -> bool:
    """Whether the values of a type are sets, or have sets in them."""
    return isinstance(type_, PowerType) or any(map(holds_sets, parts_of(type_) if type_ else ()))
