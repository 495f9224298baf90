"""The types of Event-B expressions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass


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


Type = IntType | BoolType | GivenType | PowerType | ProductType

INT = IntType()
BOOL = BoolType()


def relation_type(source: Type, target: Type) -> PowerType:
    return PowerType(ProductType(source, target))


def carriers_in(type_: Type) -> Iterator[str]:
    """The names of the carrier sets that a type is built from, with repeats."""
    match type_:
        case GivenType(name):
            yield name
        case PowerType(element):
            yield from carriers_in(element)
        case ProductType(left, right):
            yield from carriers_in(left)
            yield from carriers_in(right)
