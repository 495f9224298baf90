"""Formula trees: immutable, hashable values.

After type checking every expression has its `type`; a predicate's is None. Equality is structural,
types and bound names included (`canonical` gives equality up to bound names). Hashes differ from
process to process, so nothing that must be repeatable may iterate over a set of formulas.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, assert_never

from eventb.formula.operators import Op
from eventb.formula.types import INT, GivenType, PowerType, Type

Span = tuple[int, int]
"""Start and end offsets in the parsed text."""


class _Node:
    """Holds what is computed once for a node. No field is part of its value."""

    __slots__ = ("_canonical", "_free", "_hash")
    _hash: int
    _free: dict[str, Name]
    _canonical: Formula | None
    """None if that is the node itself, which has no binder then."""


@dataclass(frozen=True, slots=True)
class Name(_Node):
    """An identifier, free or bound. An after-value keeps its prime in `name`."""

    name: str
    type: Type | None = None
    span: Span | None = field(default=None, compare=False, repr=False)

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> tuple[Any, ...]:
        return Name, (self.name, self.type)

    @property
    def is_carrier(self) -> bool:
        """Whether it names a carrier set. Type checking renames bound names that would hide one."""
        return (
            isinstance(self.type, PowerType)
            and isinstance(self.type.element, GivenType)
            and self.type.element.name == self.name
        )

    def primed(self) -> Name:
        return Name(self.name + "'", self.type)


@dataclass(frozen=True, slots=True)
class Number(_Node):
    """An integer literal. It may be negative."""

    value: int
    span: Span | None = field(default=None, compare=False, repr=False)

    def __hash__(self) -> int:
        return hash(self.value)

    def __reduce__(self) -> tuple[Any, ...]:
        return Number, (self.value,)

    @property
    def type(self) -> Type:
        return INT


@dataclass(frozen=True, slots=True)
class Apply(_Node):
    """An operator that binds nothing, with its arguments: none for an atom such as `ℕ`."""

    op: Op
    args: tuple[Formula, ...] = ()
    type: Type | None = None
    span: Span | None = field(default=None, compare=False, repr=False)

    def __hash__(self) -> int:
        try:
            return self._hash
        except AttributeError:
            object.__setattr__(self, "_hash", hash((self.op, self.args)))
            return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Apply, (self.op, self.args, self.type)


class Form(Enum):
    """How a set binder was written. It changes printing only."""

    EXPLICIT = auto()  # {x·P ∣ E}
    IMPLICIT = auto()  # {E ∣ P}
    LAMBDA = auto()  # λx·P ∣ E, held as {x·P ∣ x↦E}


@dataclass(frozen=True, slots=True)
class Binder(_Node):
    """FORALL and EXISTS (with no `expression`), COMPREHENSION, UNION_OF and INTER_OF."""

    op: Op
    names: tuple[Name, ...]
    predicate: Formula
    expression: Formula | None = None
    type: Type | None = None
    form: Form = field(default=Form.EXPLICIT, compare=False, repr=False)
    span: Span | None = field(default=None, compare=False, repr=False)

    def __hash__(self) -> int:
        try:
            return self._hash
        except AttributeError:
            parts = (self.op, self.names, self.predicate, self.expression)
            object.__setattr__(self, "_hash", hash(parts))
            return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Binder, (self.op, self.names, self.predicate, self.expression, self.type, self.form)


Formula = Name | Number | Apply | Binder
_LEAVES = Name, Number


class Becomes(Enum):
    EQUAL = "≔"
    MEMBER = ":∈"
    SUCH_THAT = ":∣"


@dataclass(frozen=True, slots=True)
class Assignment:
    """An action. `f(x) ≔ e` is held as `f ≔ f <+ {x↦e}`, as in Rodin.

    `values` has one expression for each target (EQUAL), the set (MEMBER), or the predicate, in
    which the primed targets are free (SUCH_THAT).
    """

    kind: Becomes
    targets: tuple[Name, ...]
    values: tuple[Formula, ...]


def is_predicate(formula: Formula) -> bool:
    return not isinstance(formula, _LEAVES) and formula.op.is_predicate


def children(formula: Formula) -> tuple[Formula, ...]:
    """The direct subformulas. Those of a binder may use its bound names."""
    if isinstance(formula, Apply):
        return formula.args
    if isinstance(formula, Binder):
        if formula.expression is None:
            return (formula.predicate,)
        return formula.predicate, formula.expression
    if isinstance(formula, _LEAVES):
        return ()
    assert_never(formula)
