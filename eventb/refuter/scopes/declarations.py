"""What the conjuncts of a part say about the shape and size of its names' values."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache

from eventb.formula import (
    carriers_in,
    enumeration,
    free_names,
    holds_sets,
    is_type_set,
    make,
    substitute,
    walk,
)
from eventb.formula.nodes import Apply, Formula, Name, Number
from eventb.formula.operators import ARROWS, COMPARISONS, Op
from eventb.formula.types import BoolType, GivenType, PowerType, ProductType, Type
from eventb.refuter.components import Subproblem, equations
from eventb.refuter.encoding.unknowns import names_in
from eventb.refuter.scopes.templates import FunctionCase, function_cases, set_definition

_LARGEST_OPEN_CARRIER = 130


class Declarations:
    def __init__(self, part: Subproblem) -> None:
        self.settled = {known.name.name: known for known in part.settled}
        self.names: dict[str, Name] = {}
        """Those that are still open."""
        for conjunct in part.conjuncts:
            self.names.update(names_in(conjunct))
        for key in self.settled:
            self.names.pop(key, None)
        self.definitions: dict[str, tuple[Formula, Formula]] = {}
        """For each name that an equation gives: the conjunct and the expression."""
        self.within: dict[str, Formula] = {}
        self.enumerations: list[tuple[Name, ...]] = []
        self.has_intervals = any(map(_has_interval, part.conjuncts))
        self.cases: dict[str, list[FunctionCase]] = {}
        self.finite: set[str] = set()
        """The sets that are said to be finite, or are counted."""
        self._doubted: set[str] = set()
        self._aliases: dict[str, Formula] = {}
        self._named: dict[str, dict[Formula, None]] = {}
        self._least: Counter[str] = Counter()
        self._most: dict[str, int] = {}
        for conjunct in part.conjuncts:
            self._read_definition(conjunct)
            self._read_membership(conjunct)
            self._read_size(conjunct)
            self._read_finiteness(conjunct)
            for case in function_cases(conjunct):
                self.cases.setdefault(case.function, []).append(case)

    def _read_definition(self, conjunct: Formula) -> None:
        for name, expression in filter(None, (*equations(conjunct), set_definition(conjunct))):
            key = name.name
            wanted = key in self.names and key not in self.definitions and not name.is_carrier
            if wanted and not _is_simple(name.type) and not self._rests_on(expression, key):
                self.definitions[key] = conjunct, expression
                if isinstance(expression, Apply) and expression.op in (*ARROWS, Op.POW, Op.POW1):
                    self._aliases[key] = expression
                return

    def _rests_on(self, expression: Formula, key: str) -> bool:
        waiting, seen = [expression], {key}
        while waiting:
            names = names_in(waiting.pop())
            if key in names:
                return True
            waiting += [
                self.definitions[n][1] for n in names if n in self.definitions.keys() - seen
            ]
            seen.update(names)
        return False

    def _read_membership(self, conjunct: Formula) -> None:
        match conjunct:
            case Apply(Op.IN, (Name(key, PowerType() | ProductType()), members)):
                members = substitute(members, self._aliases)
            case Apply(Op.SUBSET_EQ | Op.SUBSET, (Name(key), whole)):
                members = make(Op.POW, substitute(whole, self._aliases))
            case _:
                return
        if key not in names_in(members) and _precision(members) > _precision(self.within.get(key)):
            self.within[key] = members

    def _read_size(self, conjunct: Formula) -> None:
        if found := enumeration(conjunct):
            self.enumerations.append(found[1])
            if found[0].is_carrier:
                self._most[found[0].name] = len(found[1])
        match conjunct:
            case Apply(Op.NE | Op.PARTITION | Op.EQ) if not isinstance(conjunct.args[0], Apply):
                for node in walk(conjunct):
                    if isinstance(node, Apply) and node.op in (Op.NE, Op.SET):
                        for member in node.args:
                            if isinstance(member, Name) and isinstance(member.type, GivenType):
                                self._named.setdefault(member.type.name, {})[member] = None
            case Apply(Op.EQ | Op.GE | Op.GT, (Apply(Op.CARD, (members,)), size)):
                if isinstance(size, Name) and size.name in self.settled:
                    size = Number(self.settled[size.name].value)
                match members.type, size:
                    case PowerType(GivenType(carrier)), Number(least):
                        self._least[carrier] = max(self._least[carrier], least)

    def _read_finiteness(self, conjunct: Formula) -> None:
        for measure in _measures(conjunct):
            (members,) = measure.args
            if measure.op is Op.FINITE and measure != conjunct:
                assert members.type is not None
                self._doubted.update(carriers_in(members.type))
            elif isinstance(members, Name) and _is_atomic(conjunct):
                self.finite.add(members.name)

    def to_satisfy(self, part: Subproblem) -> list[Formula]:
        """The conjuncts other than the definitions, which hold by construction."""
        defining = {conjunct for conjunct, _ in self.definitions.values()}
        return [conjunct for conjunct in part.conjuncts if conjunct not in defining]

    def largest_size(self, carrier: str, spare: int) -> int:
        """The most elements for a carrier set: those that the conjuncts ask for, and `spare`."""
        needed = max(len(self._named.get(carrier, ())), self._least[carrier], 1)
        return min(needed - 1 + spare, self._most.get(carrier, _LARGEST_OPEN_CARRIER))

    def may_be_infinite(self, carrier: str) -> bool:
        bounded = carrier in self.finite or carrier in self._most or carrier in self.settled
        return carrier in self._doubted and not bounded


@lru_cache(maxsize=8192)
def _measures(formula: Formula) -> tuple[Apply, ...]:
    return tuple(x for x in walk(formula) if isinstance(x, Apply) and x.op in (Op.FINITE, Op.CARD))


@lru_cache(maxsize=8192)
def _has_interval(formula: Formula) -> bool:
    """Whether the formula has an interval whose length can vary."""
    return any(isinstance(x, Apply) and x.op is Op.UPTO and free_names(x) for x in walk(formula))


def _is_atomic(predicate: Formula) -> bool:
    return isinstance(predicate, Apply) and predicate.op in (Op.FINITE, *COMPARISONS)


def _is_simple(type_: Type | None) -> bool:
    """Whether solver variables can stand for every value of the type."""
    if isinstance(type_, PowerType):
        return isinstance(type_.element, GivenType | BoolType)
    return not holds_sets(type_)


def _precision(members: Formula | None) -> int:
    if members is None:
        return 0
    if isinstance(members, Apply) and members.op in ARROWS and ARROWS[members.op].functional:
        return 4 + ARROWS[members.op].total
    if isinstance(members, Apply) and members.op in (*ARROWS, Op.POW, Op.POW1, Op.CARTESIAN):
        return 1 if is_type_set(members) else 2
    return 0
