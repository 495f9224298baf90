"""The values of Event-B expressions, and the two ways in which evaluation can fail."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from eventb.errors import EventBError

Value: TypeAlias = Any
"""An `int`, `bool`, `Element`, `Constructed`, 2-tuple, `frozenset` or `LazySet`, by its type."""

State: TypeAlias = Mapping[str, Value]
"""The value of each free name. A carrier set is there under its own name."""

Compiled: TypeAlias = Callable[[State], Value]


class EvaluationError(EventBError):
    """A formula has no value that the evaluator can vouch for."""


class IllDefined(EvaluationError):
    """The formula's well-definedness condition is false in this state."""


class Undecided(EvaluationError):
    """The answer would need an infinite or very large set to be listed."""


class Element(int):
    """A member of a carrier set.

    It hashes and compares as its index, which is fast and the same in every process. So, as with
    `True == 1`, only values of one Event-B type may be compared.
    """

    carrier: str

    def __new__(cls, carrier: str, index: int) -> Element:
        element = super().__new__(cls, index)
        element.carrier = carrier
        return element

    @property
    def index(self) -> int:
        return int(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Element, (self.carrier, self.index)

    def __repr__(self) -> str:
        return f"Element({self.carrier!r}, {self.index})"


@dataclass(frozen=True, slots=True)
class Constructed:
    """A value of a datatype. `index` is its constructor's place there."""

    symbol: str = field(compare=False)
    index: int
    fields: tuple[Value, ...] = ()


def carrier_set(name: str, size: int) -> frozenset[Element]:
    return frozenset(Element(name, index) for index in range(size))
