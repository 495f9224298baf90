"""A deployed theory, as the texts that its file holds."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

from eventb.errors import EventBError

Pairs = tuple[tuple[str, str], ...]


class TheoryError(EventBError):
    """A theory that can't be used."""


class Datatype(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    constructors: tuple[tuple[str, Pairs], ...]
    """Each with its destructors and their types."""


class Operator(NamedTuple):
    """With neither a body nor cases, it is axiomatic."""

    symbol: str
    parameters: Pairs
    result: str | None
    """Its type, or None for a predicate."""
    condition: str = "⊤"
    body: str | None = None
    inductive: str | None = None
    cases: Pairs = ()
    infix: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Theory:
    name: str
    imports: tuple[Theory, ...] = ()
    parameters: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    """The axiomatic ones."""
    datatypes: tuple[Datatype, ...] = ()
    operators: tuple[Operator, ...] = ()
    axioms: Pairs = ()
    theorems: Pairs = ()
    project: str = ""
    """The Rodin project that holds it."""
    file: bytes = field(default=b"", compare=False)
    """Its `.dtf`, for a copy of the model to carry."""

    @cached_property
    def digest(self) -> str:
        """It covers all that the theory says, and all that it imports."""
        parts = self.name, self.imports, self.parameters, self.types, self.datatypes
        text = repr((*parts, self.operators, self.axioms, self.theorems))
        return blake2b(text.encode(), digest_size=16).hexdigest()

    def __repr__(self) -> str:
        return f"Theory({self.name!r}, {self.digest})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Theory) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def closure(self) -> tuple[Theory, ...]:
        """The theory, after all that it imports."""
        return (*dict.fromkeys(each for used in self.imports for each in used.closure), self)
