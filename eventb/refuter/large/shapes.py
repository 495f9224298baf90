"""Infinite and long values, tried in a few shapes. Carrier sets may be taken to be ℤ for that."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from eventb.evaluator.sets import INTEGERS
from eventb.formula import (
    ARROWS,
    INT,
    Apply,
    Binder,
    Formula,
    Name,
    Number,
    Op,
    PowerType,
    ProductType,
    carriers_in,
    enumeration,
    free_names,
    make,
    relation_type,
    substitute,
    type_set,
    typed_expression,
    walk,
)
from eventb.refuter.attempts import Solution
from eventb.refuter.models import satisfy
from eventb.refuter.scopes.templates import HELPER, over_integers
from eventb.refuter.solver import Limits

_FUNCTIONS = (
    "λx·x∈A∣x+c",
    "λx·x∈A∣c−x",
    "λx·x∈A∣2∗x+c",
    "λx·x∈A∣max({2∗x,−2∗x−1})",
    "λx·x∈A∣x÷2",
    "(λx·x∈A∣x+c)<+{i↦v}",
)
"""On the integers in `A`: rising, falling, with gaps, into ℕ, two to one, and with an exception."""
_SETS = ("ℕ", "{x·x∈ℕ∣2∗x}")
_FAMILIES = ("{x·x∈ℕ∣{x}}",)
_ENDLESS = (Op.FINITE, Op.EXISTS, Op.RAN, *ARROWS)
_LONG = 100
_MOST_NAMES = 3


def from_shapes(conjuncts: Sequence[Formula], limits: Limits) -> Iterator[Solution]:
    limits = replace(limits, effort=0)
    carriers = _endless_carriers(conjuncts)
    conjuncts, originals = [over_integers(each, carriers) for each in conjuncts], conjuncts
    arrows = {
        each.args[0]: each.args[1]
        for each in conjuncts
        if isinstance(each, Apply) and each.op is Op.IN and _op(each.args[1]) in ARROWS
    }
    is_endless = carriers or _has_finite(conjuncts[-1])
    names = (
        name
        for name in free_names(conjuncts[-1]).values()
        if not name.is_carrier and (is_endless or _is_long(arrows.get(name)))
    )
    shaped = (shapes for name in names if (shapes := list(_equations(name, arrows.get(name)))))
    for shapes in islice(shaped, _MOST_NAMES):
        for equation in shapes:
            if found := satisfy([equation, *conjuncts], limits, tolerant=True):
                pairs = zip(originals, conjuncts, strict=True)
                doubts = tuple(old for old, new in pairs if new in found.doubts)
                yield Solution({**found.state, **dict.fromkeys(carriers, INTEGERS)}, doubts)


def _op(formula: Formula) -> Op | None:
    return formula.op if isinstance(formula, Apply | Binder) else None


def _has_finite(formula: Formula) -> bool:
    return any(_op(node) in (Op.FINITE, Op.EXISTS) for node in walk(formula))


def _is_long(arrow: Formula | None) -> bool:
    """Whether it is a set of functions on too many integers to list."""
    return isinstance(arrow, Apply) and any(
        _op(node) in (Op.NATURAL, Op.NATURAL1, Op.INTEGER)
        or (isinstance(node, Number) and node.value >= _LONG)
        or (isinstance(node, Name) and node.type == INT)
        for node in walk(arrow.args[0])
    )


def _endless_carriers(conjuncts: Sequence[Formula]) -> list[str]:
    """The carrier sets of the goal that may be infinite, if that could be why it fails."""
    goal = conjuncts[-1]
    types = [name.type for name in free_names(goal).values() if name.type]
    carriers = dict.fromkeys(carrier for type_ in types for carrier in carriers_in(type_))
    is_suspect = any(_op(node) in _ENDLESS for node in walk(goal))
    for conjunct in conjuncts:
        match conjunct:
            case Apply(Op.FINITE, (Name(key),)) | Apply(_, (Apply(Op.CARD, (Name(key),)), _)):
                carriers.pop(key, None)
            case Apply(Op.NOT, (Apply(Op.FINITE),)):
                is_suspect = True
            case Apply(Op.IN, (_, Apply(op, ends))) if op in ARROWS and ARROWS[op].injective:
                is_suspect |= _op(ends[0]) in (Op.NATURAL, Op.NATURAL1, Op.INTEGER)
            case _ if listed := enumeration(conjunct):
                carriers.pop(listed[0].name, None)
    return list(carriers) if is_suspect else []


def _equations(name: Name, arrow: Formula | None) -> Iterator[Formula]:
    """Equations that give the name a shape, with helper names for what the search is to find."""
    if not isinstance(name.type, PowerType):
        return
    element = name.type.element
    values: dict[str, Formula] = {key: Name(f"{name.name}{HELPER}{key}", INT) for key in "civ"}
    if isinstance(element, ProductType):
        source = arrow.args[0] if isinstance(arrow, Apply) else type_set(element.left)
        if name.type == relation_type(INT, INT):
            values["A"] = source
            yield from _read(name, _FUNCTIONS, values)
        elif isinstance(element.right, PowerType):
            everything = make(Op.SET, type_set(element.right.element))
            yield make(Op.EQ, name, make(Op.CARTESIAN, source, everything))
    elif isinstance(element, PowerType):
        yield make(Op.EQ, name, make(Op.SET, type_set(element.element)))
        yield from _read(name, _FAMILIES if element.element == INT else (), values)
    elif element == INT:
        yield from _read(name, _SETS, values)


def _read(name: Name, texts: Sequence[str], values: dict[str, Formula]) -> Iterator[Formula]:
    types = {key: value.type for key, value in values.items() if value.type}
    for text in texts:
        yield make(Op.EQ, name, substitute(typed_expression(text, types), values))
