"""Values too large to list, as expressions over a few helper names that can be searched for."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from eventb.formula import (
    children,
    conj,
    conjuncts,
    free_names,
    fresh_name,
    make,
    maplet_leaves,
    rename_bound,
    type_set,
    with_children,
)
from eventb.formula.nodes import Apply, Binder, Form, Formula, Name, Number
from eventb.formula.operators import ARROWS, Op
from eventb.formula.types import BOOL, INT, GivenType, PowerType, ProductType, Type
from eventb.refuter.encoding.unknowns import names_in

HELPER = "#"
"""In every helper's name, and in no identifier."""


class Template(NamedTuple):
    expression: Formula
    helpers: tuple[tuple[Name, Formula | None], ...]
    """Each with a set that holds its value, where that says something of its shape."""


class FunctionCase(NamedTuple):
    """`∀names · premises ⇒ function(argument) = result`"""

    function: str
    names: tuple[Name, ...]
    premises: tuple[Formula, ...]
    argument: Formula
    result: Formula


@lru_cache(maxsize=8192)
def function_cases(conjunct: Formula) -> tuple[FunctionCase, ...]:
    """What a universal conjunct says that functions return."""
    if isinstance(conjunct, Binder) and conjunct.op is Op.FORALL:
        return tuple(_cases(conjunct.names, (), conjunct.predicate))
    return ()


def _cases(
    names: tuple[Name, ...], premises: tuple[Formula, ...], body: Formula
) -> Iterator[FunctionCase]:
    for part in conjuncts(body):
        match part:
            case Apply(Op.IMPLIES, (premise, conclusion)):
                yield from _cases(names, (*premises, premise), conclusion)
            case Apply(Op.EQ, sides):
                for call, result in (sides, sides[::-1]):
                    match call:
                        case Apply(Op.CALL, (Name(key), argument)):
                            inputs = {k for f in (*premises, result) for k in free_names(f)}
                            if key not in inputs and set(maplet_leaves(argument)) == set(names):
                                yield FunctionCase(key, names, premises, argument, result)
                                break


def set_definition(conjunct: Formula) -> tuple[Name, Formula] | None:
    """The set and its value, if the conjunct is `∀x · x ∈ s ⇔ P`."""
    match conjunct:
        case Binder(Op.FORALL, names, Apply(Op.IFF, (Apply(Op.IN, (x, Name() as whole)), test))):
            if set(maplet_leaves(x)) == set(names) and whole.name not in free_names(test):
                return whole, Binder(Op.COMPREHENSION, names, test, x, whole.type)
    return None


@lru_cache(maxsize=1024)
def total_relation(name: Name, arrow: Apply, cases: Sequence[FunctionCase]) -> Template:
    """A template for a total relation: nearly constant, unless the cases or the arrow need more."""
    source, target = arrow.args
    pair = _pair(name)
    usual = _helper(name, "usual", pair.right)
    helpers: list[tuple[Name, Formula | None]] = [(usual, target)]
    value: Formula = make(Op.CARTESIAN, source, make(Op.SET, usual))
    if (ARROWS[arrow.op].injective or ARROWS[arrow.op].surjective) and pair.left == pair.right:
        x = Name(fresh_name("x", names_in(source)), pair.left)
        image = make(Op.MAPLET, x, make(Op.PLUS, x, usual) if pair.left == INT else x)
        value = Binder(
            Op.COMPREHENSION, (x,), make(Op.IN, x, source), image, name.type, Form.LAMBDA
        )
    for case in cases:
        maplet = make(Op.MAPLET, case.argument, case.result)
        stated = Binder(Op.COMPREHENSION, case.names, conj(case.premises), maplet, name.type)
        stated = rename_bound(stated, names_in(source))
        assert isinstance(stated.expression, Apply)
        inside = make(Op.IN, stated.expression.args[0], source)
        value = make(
            Op.OVERRIDE,
            value,
            replace(stated, predicate=conj(dict.fromkeys([inside, *conjuncts(stated.predicate)]))),
        )
    if not cases:
        others = _helper(name, "others", PowerType(pair))
        few = Op.PARTIAL_FUNCTIONS if ARROWS[arrow.op].functional else Op.RELATIONS
        helpers.append((others, make(few, type_set(pair.left), target)))
        value = make(Op.OVERRIDE, value, others)
    return Template(value, tuple(helpers))


@lru_cache(maxsize=1024)
def maybe_infinite(name: Name, within: Formula | None) -> Template:
    """A template for a set: a few members, and perhaps all but a few of the others allowed."""
    assert isinstance(name.type, PowerType)
    some, absent = _helper(name, "some", name.type), _helper(name, "absent", name.type)
    endless = _helper(name, "endless", BOOL)
    helpers: list[tuple[Name, Formula | None]] = [(some, within), (absent, None), (endless, None)]
    allowed = type_set(name.type.element)
    if isinstance(within, Apply) and within.op in (Op.POW, Op.POW1):
        allowed = within.args[0]
    elif isinstance(within, Apply) and within.op in ARROWS:
        source, target = within.args
        if ARROWS[within.op].functional:
            usual = _helper(name, "usual", _pair(name).right)
            helpers.append((usual, target))
            target = make(Op.SET, usual)
        allowed = make(Op.CARTESIAN, source, target)
    switched = make(Op.CARTESIAN, make(Op.SET, make(Op.TRUE)), make(Op.SET_MINUS, allowed, absent))
    rest = make(Op.IMAGE, switched, make(Op.SET, endless))
    return Template(make(Op.UNION, rest, some), tuple(helpers))


def over_integers(formula: Formula, carriers: Collection[str]) -> Formula:
    """The formula for the instance in which these carrier sets are ℤ."""
    if isinstance(formula, Name) and formula.is_carrier and formula.name in carriers:
        return make(Op.INTEGER)
    formula = with_children(formula, [over_integers(part, carriers) for part in children(formula)])
    if isinstance(formula, Binder):
        names = (
            Name(x.name, x.type and type_over_integers(x.type, carriers)) for x in formula.names
        )
        formula = replace(formula, names=tuple(names))
    if isinstance(formula, Number) or formula.type is None:
        return formula
    return replace(formula, type=type_over_integers(formula.type, carriers))


def type_over_integers(type_: Type, carriers: Collection[str]) -> Type:
    if isinstance(type_, PowerType):
        return PowerType(type_over_integers(type_.element, carriers))
    if isinstance(type_, ProductType):
        return ProductType(*(type_over_integers(x, carriers) for x in (type_.left, type_.right)))
    return INT if isinstance(type_, GivenType) and type_.name in carriers else type_


def _helper(name: Name, role: str, type_: Type) -> Name:
    return Name(f"{name.name}{HELPER}{role}", type_)


def _pair(relation: Name) -> ProductType:
    assert isinstance(relation.type, PowerType)
    assert isinstance(relation.type.element, ProductType)
    return relation.type.element
