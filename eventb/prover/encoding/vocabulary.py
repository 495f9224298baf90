"""The sorts, symbols and lemmas that the translation of one predicate brings in.

A symbol's name says all there is to know about it, so predicates that were translated apart can
be put into one query. Every name holds an `@`, which no SMT-LIB word does.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from eventb.formula.types import (
    BoolType,
    GivenType,
    IntType,
    PowerType,
    ProductType,
    Type,
    core_type,
)
from eventb.prover.encoding import smt
from eventb.prover.encoding.smt import Variable

_BOUND = re.compile(r"\?\d+\?")
_QUANTIFIED = re.compile(r"\((\?\d+\?) ")
_UNSAFE = re.compile(r"[^A-Za-z0-9_]")


class Untranslatable(Exception):
    """The predicate has no translation of a size that a solver could use."""


def escape(name: str) -> str:
    """A user's name in ASCII letters. Different names stay different."""
    return _UNSAFE.sub(lambda m: "!" if m[0] == "'" else f"%{ord(m[0]):x}%", name)


def renumber(text: str) -> str:
    """Number bound variables by first use, so that equal formulas get equal text."""
    names: dict[str, str] = {}
    return _BOUND.sub(lambda m: names.setdefault(m[0], f"?{len(names)}?"), text)


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


class Signature:
    def __init__(
        self, enumerations: Mapping[str, tuple[str, ...]], copies: int, fuel: int, *, arrays: bool
    ) -> None:
        self.arrays = arrays
        """Whether a set that is a value is an array, or belongs to a sort of its own."""
        self.enumerations = enumerations
        """The carrier sets whose elements are known: exactly these constants, all different."""
        self.declarations: dict[str, str] = {}
        self.lemmas: dict[str, None] = {}
        self.copies = copies
        """Into how many instances a quantifier over listed values may still be expanded."""
        self._sorts_of_bound: dict[str, str] = {}
        self._done: set[str] = set()
        self.fuel = fuel
        self._tags: dict[Type, str] = {}
        self._sorts: dict[Type, list[str]] = {}

    def spend(self, text: str) -> str:
        self.fuel -= len(text) // 4 + 10
        if self.fuel < 0:
            raise Untranslatable("the formula grows too large when its sets are expanded")
        return text

    @contextmanager
    def expanding(self, count: int) -> Iterator[None]:
        """Inside one of `count` instances, further expansion has that much less room."""
        before = self.copies
        self.copies = max(1, before // max(1, count))
        try:
            yield
        finally:
            self.copies = before

    def first_time(self, key: str) -> bool:
        known = key in self._done
        self._done.add(key)
        return not known

    def tag(self, type_: Type) -> str:
        return self._tags.get(type_) or self._tags.setdefault(type_, self._tag(type_))

    def _tag(self, type_: Type) -> str:
        type_ = core_type(type_)
        match type_:
            case IntType():
                return "Z"
            case BoolType():
                return "B"
            case GivenType(name):
                elements = self.enumerations.get(name)
                suffix = "=" + _digest(" ".join(elements)) if elements else ""
                return f"<{escape(name)}{suffix}>"
            case PowerType(element):
                return ("P" if self.arrays else "Q") + self.tag(element)
            case ProductType(left, right):
                return "X" + self.tag(left) + self.tag(right)

    def sorts(self, type_: Type) -> list[str]:
        """The SMT sorts of a type: several for a pair, which is held as its components."""
        return self._sorts.get(type_) or self._sorts.setdefault(type_, self._sorts_for(type_))

    def _sorts_for(self, type_: Type) -> list[str]:
        type_ = core_type(type_)
        match type_:
            case IntType():
                return ["Int"]
            case BoolType():
                return ["Bool"]
            case GivenType():
                return [self._carrier(type_)]
            case PowerType() if not self.arrays:
                sort = "sets.@" + self.tag(type_)
                self.declarations.setdefault(sort, f"(declare-sort {sort} 0)")
                return [sort]
            case PowerType(element):
                sort = "Bool"
                for index in reversed(self.sorts(element)):
                    sort = f"(Array {index} {sort})"
                return [sort]
            case ProductType(left, right):
                return self.sorts(left) + self.sorts(right)

    def _carrier(self, type_: GivenType) -> str:
        sort = "carrier.@" + self.tag(type_)
        if sort not in self.declarations:
            if type_.name in self.enumerations:
                elements = " ".join(f"({e})" for e in self._constructors(type_))
                self.declarations[sort] = f"(declare-datatypes (({sort} 0)) (({elements})))"
            else:
                self.declarations[sort] = f"(declare-sort {sort} 0)"
        return sort

    def scalars(self, type_: Type) -> list[str] | None:
        """The values of BOOL or of an enumerated carrier set."""
        if isinstance(type_, GivenType) and type_.name in self.enumerations:
            self._carrier(type_)
            return self._constructors(type_)
        return [smt.FALSE, smt.TRUE] if isinstance(type_, BoolType) else None

    def is_finite(self, type_: Type) -> bool:
        """Whether a type is known to be finite. A carrier set is only if it is enumerated."""
        type_ = core_type(type_)
        match type_:
            case GivenType(name):
                return name in self.enumerations
            case PowerType(element):
                return self.is_finite(element)
            case ProductType(left, right):
                return self.is_finite(left) and self.is_finite(right)
            case BoolType() | IntType():
                return isinstance(type_, BoolType)

    def element(self, name: str, type_: GivenType) -> str | None:
        """The value of a constant that is one of the elements of an enumerated set."""
        if name not in self.enumerations.get(type_.name, ()):
            return None
        self._carrier(type_)
        return f"{smt.CONSTRUCTOR}{escape(name)}@{self.tag(type_)}"

    def _constructors(self, type_: GivenType) -> list[str]:
        tag = self.tag(type_)
        return [f"{smt.CONSTRUCTOR}{escape(e)}@{tag}" for e in self.enumerations[type_.name]]

    def declare(self, symbol: str, parameters: Sequence[str], result: str) -> str:
        if symbol not in self.declarations:
            self.declarations[symbol] = f"(declare-fun {symbol} ({' '.join(parameters)}) {result})"
        return symbol

    def declare_each(self, symbol: str, parameters: Sequence[str], result: Type) -> list[str]:
        """One function for each component of the result."""
        sorts = self.sorts(result)
        if len(sorts) == 1:
            return [self.declare(symbol, parameters, sorts[0])]
        return [self.declare(f"{symbol}.{i}", parameters, sort) for i, sort in enumerate(sorts)]

    def variables(self, type_: Type) -> list[Variable]:
        """Bound variables that no other binder uses, so nothing is ever captured."""
        made = []
        for sort in self.sorts(type_):
            name = f"?{len(self._sorts_of_bound)}?"
            self._sorts_of_bound[name] = sort
            made.append((self.spend(name), sort))
        return made

    def loose(self, text: str) -> list[Variable]:
        """The bound variables of a term whose binders lie outside it."""
        inside = set(_QUANTIFIED.findall(text))
        names = dict.fromkeys(_BOUND.findall(text))
        return [(name, self._sorts_of_bound[name]) for name in names if name not in inside]

    def invent(self, kind: str, own: Sequence[Variable], meaning: str, result: Type) -> list[str]:
        """Terms for a value that depends only on the set {own | meaning}."""
        self.spend(meaning)
        outer = [variable for variable in self.loose(meaning) if variable not in own]
        key = renumber(f"{list(own)} {outer} {meaning}")
        symbols = self.declare_each(f"{kind}.@{_digest(key)}", [s for _, s in outer], result)
        return [smt.call(symbol, [name for name, _ in outer]) for symbol in symbols]

    def lemma(self, truth: str, trigger: str = "") -> None:
        """Record what holds for all values of its loose variables, in every state."""
        for part in (truth,) if trigger else smt.conjuncts(truth):
            if part != smt.TRUE:
                closed = smt.forall(self.loose(part), part, trigger)
                self.lemmas[renumber(self.spend(closed))] = None
