"""The operators that theories add to the language, and their definitions at a use."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, ClassVar, NamedTuple, cast

from eventb.formula.nodes import Apply, Formula, Name
from eventb.formula.operators import GENERIC_ATOMS, Level, Op
from eventb.formula.types import GivenType, TheoryType, Type, carriers_in, parts_of, with_parts


class Sort(Enum):
    DIRECT = auto()
    RECURSIVE = auto()
    AXIOMATIC = auto()
    TYPE = auto()  # the set of a datatype's values, or of an axiomatic type's
    CONSTRUCTOR = auto()
    DESTRUCTOR = auto()
    COND = auto()


class Case(NamedTuple):
    """What a recursive operator is for one constructor, whose arguments have these names."""

    names: tuple[Name, ...]
    body: Formula


@dataclass(eq=False, repr=False)
class Extension:
    """An operator that is data. It stands in `Apply.op`, and has what passes ask of an `Op`.

    A definition may use its own operator, so it is filled in later, and then never changed.
    """

    symbol: str
    sort: Sort
    level: Level
    parameters: tuple[Name, ...]
    result: Type | None
    """None for a predicate. Each carrier set in a signature is a type parameter."""
    theory: Any = None
    """Where it is from. It has a `digest` of all that it defines and imports."""
    lookup: Callable[[Any, str], Extension] | None = None
    """Finds it again in another process, by its theory and symbol."""
    condition: Formula | None = None
    body: Formula | None = None
    inductive: int = 0
    """Which parameter the `cases` take apart."""
    cases: dict[Extension, Case] = field(default_factory=dict)
    members: tuple[Extension, ...] = ()
    """A datatype's constructors, or a constructor's destructors."""

    spellings: ClassVar[tuple[str, ...]] = ()

    @property
    def op(self) -> Op:
        return cast(Op, self)

    @property
    def name(self) -> str:
        """It changes with any definition, and so do the keys that are made from it."""
        return f"{self.symbol}@{self.theory.digest}" if self.theory else self.symbol

    @property
    def is_predicate(self) -> bool:
        return self.result is None

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return self.lookup, (self.theory, self.symbol)

    def types_at(self, node: Apply) -> dict[str, Type]:
        """What each type parameter stands for at a use."""
        found: dict[str, Type] = {}
        for own, actual in zip(self.parameters, node.args, strict=True):
            match_type(own.type, actual.type, found)
        match_type(self.result, node.type, found)
        return found


_ANY = GivenType("T")
COND = Extension("COND", Sort.COND, Level.KEYWORD, (Name("a", _ANY), Name("b", _ANY)), _ANY)
"""Its first argument is a predicate, which is no parameter."""


def extension(op: object) -> Extension | None:
    return op if isinstance(op, Extension) else None


def extension_of(formula: Formula) -> Extension | None:
    return extension(formula.op) if isinstance(formula, Apply) else None


def is_generic(op: Op) -> bool:
    """Whether the type of a use comes from its surroundings, or from `⦂`."""
    if (defined := extension(op)) is None or defined.result is None:
        return op in GENERIC_ATOMS
    given = {name for each in defined.parameters if each.type for name in carriers_in(each.type)}
    return not given.issuperset(carriers_in(defined.result))


def former_of(type_: TheoryType) -> Extension:
    return cast(Extension, type_.former)


def match_type(pattern: Type | None, actual: Type | None, found: dict[str, Type]) -> bool:
    """Whether a type fits a pattern over type parameters. `found` gains what they stand for."""
    if pattern is None or actual is None:
        return pattern is actual
    if isinstance(pattern, GivenType):
        return found.setdefault(pattern.name, actual) == actual
    parts = parts_of(actual)
    if len(parts) != len(parts_of(pattern)) or with_parts(pattern, parts) != actual:
        return False
    return all(match_type(a, b, found) for a, b in zip(parts_of(pattern), parts, strict=True))


def type_with(type_: Type, types: Mapping[str, Type]) -> Type:
    """The type with its type parameters replaced."""
    if isinstance(type_, GivenType):
        return types[type_.name]
    return with_parts(type_, [type_with(part, types) for part in parts_of(type_)])


def fields_of(constructor: Extension, type_: TheoryType) -> Sequence[Name]:
    """A constructor's parameters, with the types that they have in one instance of its datatype."""
    types: dict[str, Type] = {}
    match_type(constructor.result, type_, types)
    return [replace(p, type=p.type and type_with(p.type, types)) for p in constructor.parameters]
