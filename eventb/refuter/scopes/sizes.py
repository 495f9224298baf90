"""Chooses what each open name of a part stands for, at one scale of the search."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum, auto
from itertools import combinations
from typing import assert_never

from eventb.evaluator import InfiniteCarrier
from eventb.formula import ARROWS, holds_sets, walk
from eventb.formula.nodes import Apply, Formula, Name
from eventb.formula.types import BoolType, GivenType, IntType, PowerType, ProductType, Type
from eventb.refuter.encoding.terms import Unencodable, encodable
from eventb.refuter.encoding.unknowns import Defined, Free, Known, Unknown, names_in
from eventb.refuter.scopes import templates
from eventb.refuter.scopes.declarations import Declarations
from eventb.refuter.scopes.skeletons import DomainTooLarge, free_carrier, free_value


class SetMode(Enum):
    LISTED = auto()
    """Every value is listed, but for a total function whose domain never could be."""
    WIDE = auto()
    """Neither intervals nor the total functions on them are listed, so they may be long."""
    ENDLESS = auto()
    """Sets, and carrier sets whose finiteness is in question, may be infinite."""


class Scale:
    def __init__(
        self, declarations: Declarations, mode: SetMode, spare: Mapping[str, int], window: int
    ) -> None:
        self._declarations, self.mode = declarations, mode
        self._spare, self.window = spare, window
        self._names, self._within = dict(declarations.names), dict(declarations.within)
        self._started: set[str] = set()
        self.unknowns: dict[str, Unknown] = dict(declarations.settled)
        self.differs = mode is SetMode.LISTED or (
            mode is SetMode.WIDE and declarations.has_intervals
        )
        """Whether the mode made any difference."""
        for key in declarations.names:
            self._unknown(key)

    def meant_to_differ(self) -> Iterator[tuple[str, str]]:
        """The symbols of constants that are listed together, whether or not an axiom parts them."""
        for members in self._declarations.enumerations:
            unknowns = [self.unknowns[x.name] for x in members if isinstance(x.type, GivenType)]
            yield from combinations([u.symbolic for u in unknowns if isinstance(u, Free)], 2)

    def _needs(self, formula: Formula) -> tuple[Unknown, ...]:
        return tuple([self._unknown(key) for key in names_in(formula)])

    def _unknown(self, key: str) -> Unknown:
        if key not in self.unknowns:
            if key in self._started:
                raise Unencodable("declarations rest on each other")
            self._started.add(key)
            try:
                self.unknowns[key] = self._build(self._names[key])
            finally:
                self._started.remove(key)
        return self.unknowns[key]

    def _build(self, name: Name) -> Unknown:
        declarations, key = self._declarations, name.name
        if name.is_carrier:
            if self._is_infinite(GivenType(key)):
                self.differs = True
                return Known(name, InfiniteCarrier(key))
            return free_carrier(name, declarations.largest_size(key, self._spare[key]))
        if key in declarations.definitions:
            expression = declarations.definitions[key][1]
            return Defined(name, expression, self._needs(expression))
        carriers = tuple([self._unknown(other) for other in names_in(name) if other != key])
        within = self._within.get(key)
        with suppress(Unencodable):
            if key in declarations.names and (template := self._template(name, within)):
                self.differs = True
                return self._from_template(name, template)
            if within is not None:
                try:
                    return free_value(name, within, carriers + self._needs(within), self.window)
                except DomainTooLarge:
                    return self._from_template(name, self._total(name, within))
        return free_value(name, None, carriers, self.window if holds_sets(name.type) else 1)

    def _template(self, name: Name, within: Formula | None) -> templates.Template | None:
        if self.mode is SetMode.LISTED or not isinstance(name.type, PowerType):
            return None
        if isinstance(within, Apply) and within.op in ARROWS and ARROWS[within.op].total:
            source = within.args[0]
            varies = any(isinstance(x, Name) and x.name in self._names for x in walk(source))
            assert isinstance(source.type, PowerType)
            if self.mode is SetMode.WIDE and varies and self._is_infinite(source.type.element):
                return self._total(name, within)
        elif self.mode is SetMode.ENDLESS and self._is_infinite(name.type.element):
            counted = name.name in self._declarations.finite
            return None if counted else templates.maybe_infinite(name, within)
        return None

    def _total(self, name: Name, arrow: Formula) -> templates.Template:
        cases = tuple(self._declarations.cases.get(name.name, ()))
        return templates.total_relation(name, arrow, cases)

    def _from_template(self, name: Name, template: templates.Template) -> Unknown:
        for helper, within in template.helpers:
            self._names[helper.name] = helper
            if within is not None:
                self._within[helper.name] = within
        return Defined(name, template.expression, self._needs(template.expression))

    def _is_infinite(self, type_: Type) -> bool:
        type_ = encodable(type_)
        match type_:
            case GivenType(carrier):
                return self.mode is SetMode.ENDLESS and self._declarations.may_be_infinite(carrier)
            case ProductType(left, right):
                return self._is_infinite(left) or self._is_infinite(right)
            case PowerType(element):
                return self._is_infinite(element)
            case IntType() | BoolType():
                return isinstance(type_, IntType)
        assert_never(type_)
