"""Gives a free name its solver variables, in the shape that its declaration suggests."""

from __future__ import annotations

from functools import lru_cache
from itertools import pairwise
from math import inf
from typing import assert_never

from eventb.formula import holds_sets, is_type_set
from eventb.formula.nodes import Apply, Formula, Name
from eventb.formula.operators import ARROWS, Op
from eventb.formula.types import (
    BOOL,
    BoolType,
    GivenType,
    IntType,
    PowerType,
    ProductType,
    ScalarType,
    Type,
)
from eventb.refuter.encoding.symbolic import MemberTable, Product, Symbolic, SymbolicSet, sort_of
from eventb.refuter.encoding.terms import (
    Compound,
    Term,
    Unencodable,
    both,
    encodable,
    implies,
    render,
    same,
)
from eventb.refuter.encoding.unknowns import Free, Unknown, encoder_over

_WORK = 10_000
_MOST_CANDIDATES = 320
_MOST_SET_CANDIDATES = 16
_FEW_SOURCES = 12
WITHIN_WINDOW = "window"
"""The solver's literal for the assumption that the intervals that give shapes are short."""


class DomainTooLarge(Exception):
    """A total relation cannot be listed."""


def symbol_stem(name: Name) -> str:
    """The start of a name's symbols. A model's names never reach the solver as they are."""
    return "v" + name.name.encode().hex()


@lru_cache(maxsize=1024)
def free_carrier(name: Name, most: int) -> Free:
    """A carrier set of any size up to `most`."""
    assert isinstance(name.type, PowerType)
    present = [f"{symbol_stem(name)}.{index}" for index in range(1, most)]
    commands = [f"(declare-const {symbol} Bool)" for symbol in present]
    commands += [f"(assert (=> {b} {a}))" for a, b in pairwise(present)]
    choices = tuple((symbol, name.type) for symbol in present)
    return Free(
        name, (None, most), MemberTable(enumerate([True, *present])), choices, "".join(commands)
    )


@lru_cache(maxsize=8192)
def free_value(name: Name, within: Formula | None, needs: tuple[Unknown, ...], window: int) -> Free:
    """Solver variables for a name. `within` is a set that is known to hold its value."""
    assert name.type is not None
    shaper = _Shaper(name, needs, window)
    symbolic = shaper.value(name.type, within, outermost=True)
    constraints = shaper.constraints + [
        implies(WITHIN_WINDOW, c) for c in shaper.space.restrictions
    ]
    asserted = [f"(assert {render(c)})" for c in constraints if c is not True]
    commands = "".join(shaper.declarations + asserted)
    return Free(
        name, (within, window), symbolic, tuple(shaper.choices), commands, needs, shaper.narrowed
    )


class _Shaper:
    def __init__(self, name: Name, needs: tuple[Unknown, ...], window: int) -> None:
        self._stem, self._window = symbol_stem(name), window
        self._needs = needs
        self.space = encoder_over(needs, window, _WORK).space
        self.declarations: list[str] = []
        self.constraints: list[Term] = []
        self.choices: list[tuple[str, ScalarType | PowerType]] = []
        self.narrowed = False

    def value(self, type_: Type, within: Formula | None, outermost: bool = False) -> Symbolic:
        type_ = encodable(type_)
        op, args = (within.op, within.args) if isinstance(within, Apply) else (None, ())
        if isinstance(type_, ProductType):
            left, right = args if op is Op.CARTESIAN else (None, None)
            return self.value(type_.left, left), self.value(type_.right, right)
        if isinstance(type_, ScalarType):
            symbol = self._choice(type_)
            if isinstance(type_, GivenType):
                self.constraints.append(self.space.carrier(type_.name).contains(symbol))
            return symbol
        if op in ARROWS:
            must_list = outermost and ARROWS[op].total
            if must_list and self._candidates(_source(type_), args[0]) is None:
                raise DomainTooLarge
            return self._relation(type_, op, *args)
        members = args[0] if op in (Op.POW, Op.POW1) else None
        if isinstance(type_.element, ProductType):
            if isinstance(members, Apply) and members.op is Op.CARTESIAN:
                return self._relation(type_, Op.RELATIONS, *members.args)
            if self._candidates(type_.element, members) is None:
                return self._relation(type_, Op.RELATIONS, None, None)
        return self._set(type_, self._candidates(type_.element, members), members)

    def _set(
        self, type_: PowerType, candidates: MemberTable | None, members: Formula | None
    ) -> MemberTable:
        if candidates is None:
            self.narrowed = True
            slots = range(self._window)
            return MemberTable(
                (self.value(type_.element, members), self._choice(type_)) for _ in slots
            )
        return MemberTable(
            (self._atoms(x, type_.element), self._atoms(both(guard, self._choice(type_)), BOOL))
            for x, guard in candidates.entries.items()
        )

    def _relation(
        self, type_: PowerType, op: Op, source: Formula | None, target: Formula | None
    ) -> MemberTable:
        pair = type_.element
        assert isinstance(pair, ProductType)
        sources = self._candidates(pair.left, source)
        kind, row_length = ARROWS[op], 1
        if not kind.functional:
            targets = sources and self._candidates(pair.right, target)
            if sources and targets:
                pairs = _if_few(Product(self.space, pair, sources, targets), pair)
                if pairs is not None:
                    return self._set(type_, pairs, None)
            self.narrowed = True
            row_length = self._window - 1
            if sources and len(sources.entries) > _FEW_SOURCES:
                sources, row_length = (sources, 1) if kind.total else (None, row_length)
        if sources is None:
            self.narrowed = True
            return MemberTable(
                (
                    (self.value(pair.left, source), self.value(pair.right, target)),
                    self._choice(type_),
                )
                for _ in range(self._window)
            )
        total = kind.total and kind.functional and source is not None and is_type_set(source)
        entries = []
        for x, guard in sources.entries.items():
            x = self._atoms(x, pair.left)
            for _ in range(row_length):
                held = guard if total else both(guard, self._choice(type_))
                entries.append(((x, self.value(pair.right, target)), self._atoms(held, BOOL)))
        return MemberTable(entries)

    def _candidates(self, element: Type, within: Formula | None) -> MemberTable | None:
        """A short list with all the values that a set may hold."""
        few = self._count(element) <= _MOST_CANDIDATES
        everything = _if_few(self.space.universe(element), element) if few else None
        if (
            within is None
            or is_type_set(within)
            or (everything and len(everything.entries) <= _FEW_SOURCES)
        ):
            return everything
        try:
            # Its own budget: failing to list one set must not keep the value from having a shape.
            encoder = encoder_over(self._needs, self._window, _WORK)
            declared = _if_few(encoder.encode(within, {}), element)
        except Unencodable:
            return everything
        if declared:
            self.space.restrictions += encoder.space.restrictions
        return declared or everything

    def _count(self, type_: Type) -> float:
        type_ = encodable(type_)
        match type_:
            case GivenType(name):
                table = self.space.carrier(name).table()
                return inf if table is None else len(table.entries)
            case ProductType(left, right):
                return self._count(left) * self._count(right)
            case PowerType(element):
                return float(2 ** min(self._count(element), 64))
            case BoolType() | IntType():
                return 2 if type_ == BOOL else inf
        assert_never(type_)

    def _choice(self, type_: ScalarType | PowerType) -> str:
        symbol = self._declared("Bool" if isinstance(type_, PowerType) else sort_of(type_))
        self.choices.append((symbol, type_))
        return symbol

    def _declared(self, sort: str) -> str:
        self.space.spend(4)
        symbol = f"{self._stem}.{len(self.declarations)}"
        self.declarations.append(f"(declare-const {symbol} {sort})")
        return symbol

    def _atoms(self, value: Symbolic, type_: Type) -> Symbolic:
        """The same value with a symbol for each compound term, so that a model can be read."""
        type_ = encodable(type_)
        if isinstance(type_, ProductType):
            return self._atoms(value[0], type_.left), self._atoms(value[1], type_.right)
        if isinstance(type_, PowerType):
            table = value.table()
            if table is None:
                raise Unencodable("a member cannot be listed")
            entries = table.entries.items()
            return MemberTable(
                (self._atoms(x, type_.element), self._atoms(g, BOOL)) for x, g in entries
            )
        if not isinstance(value, Compound):
            return value
        symbol = self._declared(sort_of(type_))
        self.constraints.append(same(symbol, value))
        return symbol


def _source(relation: PowerType) -> Type:
    assert isinstance(relation.element, ProductType)
    return relation.element.left


def _if_few(members: SymbolicSet, element: Type) -> MemberTable | None:
    table = members.table()
    most = _MOST_SET_CANDIDATES if holds_sets(element) else _MOST_CANDIDATES
    return table if table and len(table.entries) <= most else None
