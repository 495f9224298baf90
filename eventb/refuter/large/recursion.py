"""Functions that equations define by recursion on the integers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from eventb.evaluator import State, Undecided, Value, evaluate, ordered
from eventb.evaluator.computed import Computed
from eventb.formula import (
    INT,
    TOP,
    Apply,
    Binder,
    Formula,
    Name,
    Number,
    Op,
    PowerType,
    ProductType,
    Type,
    conj,
    conjuncts,
    disj,
    forall,
    free_names,
    holds_sets,
    implies,
    make,
    maplet_leaves,
    neg,
    substitute,
    transformed,
    walk,
    well_definedness,
)
from eventb.formula.linear import solved_for
from eventb.refuter.encoding.unknowns import names_in
from eventb.refuter.large.definitions import Definition
from eventb.refuter.scopes.templates import HELPER

_WINDOW = 5
_WIDEST = 40
_LEAST = {Op.NATURAL: 0, Op.NATURAL1: 1, Op.INTEGER: -2}


class _Rule(NamedTuple):
    """Where the guard holds of the argument, the function has this result."""

    guard: Formula
    result: Formula


def recursion(name: Name, arrow: Apply, wanted: Sequence[Formula]) -> Definition | None:
    """The function that takes the first of the equations that applies, if any calls it again.

    Where none applies, it has the value that the search found, or beyond its window any of those.
    """
    source, target = arrow.args
    assert isinstance(source.type, PowerType)
    if holds_sets(source.type.element) or _window(source, _WINDOW) == source:
        return None
    argument = _argument(name, source.type.element, count())
    leaves = [leaf for leaf in maplet_leaves(argument) if isinstance(leaf, Name)]
    found = {c: own for c in wanted if (own := list(_rules(name, leaves, c, (), ())))}
    rules = [rule for own in found.values() for rule in own]
    if not any(_calls(name, rule.result) for rule in rules):
        return None
    declared = make(Op.IN, name, arrow)
    inside = make(Op.IN, argument, source)
    cases = [
        (conj([inside, *(neg(other.guard) for other in rules[:index]), rule.guard]), rule.result)
        for index, rule in enumerate(rules)
    ]

    def everywhere(claims: Iterator[Formula]) -> Formula:
        return conj(forall(leaves, claim) for claim in claims)

    gives = everywhere(implies(c, make(Op.EQ, make(Op.CALL, name, argument), r)) for c, r in cases)
    closed = everywhere(implies(c, make(Op.IN, result, target)) for c, result in cases)
    integers = [index for index, leaf in enumerate(leaves) if leaf.type == INT]
    measures = [[index] for index in integers] + [integers] * (len(integers) > 1)
    ends = disj(
        everywhere(
            implies(case, _is_lower(call, argument, measure))
            for case, result in cases
            for call in _calls(name, result)
        )
        for measure in measures
    )

    def value(state: State) -> Value:
        table, allowed = dict(state[name.name]), evaluate(target, state)
        if not table or not all(each in allowed for each in table.values()):
            raise Undecided("no value was found")
        usual, scope = ordered(table.values())[0], dict(state)

        def compute(point: Value) -> Value:
            here = {**scope, **dict(zip(free_names(argument), _parts(point), strict=True))}
            rule = next((each for each in rules if evaluate(each.guard, here)), None)
            return evaluate(rule.result, here) if rule else table.get(point, usual)

        scope[name.name] = function = Computed(evaluate(source, state), compute)
        return function

    return Definition(
        name,
        {key for each in (arrow, gives) for key in names_in(each)},
        [declared, *found],
        lambda sketch: _in_window(name, arrow, sketch),
        value,
        [
            well_definedness(arrow),
            implies(declared, conj((well_definedness(closed), closed, ends))),
        ],
        lambda _: [declared, *conjuncts(gives)],
    )


def _argument(function: Name, type_: Type, numbers: Iterator[int]) -> Formula:
    if isinstance(type_, ProductType):
        sides = (_argument(function, side, numbers) for side in (type_.left, type_.right))
        return make(Op.MAPLET, *sides)
    return Name(f"{function.name}{HELPER}argument{next(numbers)}", type_)


def _parts(value: Value) -> list[Value]:
    return _parts(value[0]) + _parts(value[1]) if isinstance(value, tuple) else [value]


def _calls(function: Name, formula: Formula) -> list[Formula]:
    """The arguments that the function is applied to."""
    calls = (x for x in walk(formula) if isinstance(x, Apply) and x.op is Op.CALL)
    return [call.args[1] for call in calls if call.args[0] == function]


def _rules(
    function: Name,
    leaves: Sequence[Name],
    body: Formula,
    names: tuple[Name, ...],
    premises: tuple[Formula, ...],
) -> Iterator[_Rule]:
    """The equations in a universal conjunct, solved for the argument."""
    match body:
        case Binder(Op.FORALL, more, inner) if not names:
            yield from _rules(function, leaves, inner, more, premises)
        case Apply(Op.AND, parts):
            for part in parts:
                yield from _rules(function, leaves, part, names, premises)
        case Apply(Op.IMPLIES, (premise, conclusion)) if names:
            yield from _rules(function, leaves, conclusion, names, (*premises, premise))
        case Apply(Op.EQ, sides) if names and all(x.name != function.name for x in names):
            for call, result in sides, sides[::-1]:
                match call:
                    case Apply(Op.CALL, (called, place)) if called == function:
                        rule = _solved(names, maplet_leaves(place), leaves, premises, result)
                        if rule and _is_plain(function, rule, len(leaves)):
                            yield rule
                            break


def _solved(
    names: Sequence[Name],
    place: Sequence[Formula],
    leaves: Sequence[Name],
    premises: Sequence[Formula],
    result: Formula,
) -> _Rule | None:
    if len(place) != len(leaves):
        return None
    values: dict[str, Formula] = {}
    equations: list[Formula] = []
    for part, leaf in zip(place, leaves, strict=True):
        part = substitute(part, values)
        unknown = [name for name in names if name.name in free_names(part)]
        if not unknown:
            equations.append(make(Op.EQ, leaf, part))
        elif len(unknown) == 1 and (value := solved_for(unknown[0], part, leaf)):
            values[unknown[0].name] = value
        else:
            return None
    if len(values) < len(names):
        return None
    return _Rule(substitute(conj([*premises, *equations]), values), substitute(result, values))


def _is_plain(function: Name, rule: _Rule, arity: int) -> bool:
    """Whether the rule reads the function only by plain calls in its result."""
    calls = _calls(function, rule.result)
    return (
        function.name not in free_names(rule.guard)
        and sum(node == function for node in walk(rule.result)) == len(calls)
        and not (calls and any(isinstance(node, Binder) for node in walk(rule.result)))
        and all(function.name not in free_names(call) for call in calls)
        and all(len(maplet_leaves(call)) == arity for call in calls)
    )


def _is_lower(call: Formula, argument: Formula, measure: Sequence[int]) -> Formula:
    """The claim that these parts of the call add up to a natural number below the argument's."""
    less, more = (
        make(Op.PLUS, Number(0), *(maplet_leaves(each)[index] for index in measure))
        for each in (call, argument)
    )
    return conj((make(Op.LE, Number(0), less), make(Op.LT, less, more)))


def _window(source: Formula, last: int) -> Formula:
    """The first few members of a domain that is too large to list."""

    def cut(node: Formula) -> Formula:
        match node:
            case Apply(op) if op in _LEAST:
                return make(Op.UPTO, Number(_LEAST[op]), Number(last))
            case Apply(Op.UPTO, (Number(first), Number(end))) if end - first > _WIDEST:
                return make(Op.UPTO, Number(first), Number(first + last))
        return node

    return transformed(source, cut)


def _in_window(name: Name, arrow: Apply, wanted: Sequence[Formula]) -> list[Formula]:
    """The conjuncts about a table of the function's first values."""
    places = (leaf for c in wanted for call in _calls(name, c) for leaf in maplet_leaves(call))
    last = min(max([_WINDOW, *(x.value for x in places if isinstance(x, Number))]), _WIDEST)
    near = make(Op.UPTO, Number(-2), Number(last))

    def sketched(conjunct: Formula) -> Formula:
        if conjunct == make(Op.IN, name, arrow):
            table = make(Op.TOTAL_FUNCTIONS, _window(arrow.args[0], last), arrow.args[1])
            return make(Op.IN, name, table)
        if isinstance(conjunct, Binder) and conjunct.op is Op.FORALL and name in walk(conjunct):
            if not _calls(name, conjunct):
                return TOP
            body = conjunct.predicate
            bounds = [make(Op.IN, each, near) for each in conjunct.names if each.type == INT]
            return forall(conjunct.names, implies(conj([*bounds, well_definedness(body)]), body))
        return conjunct

    return list(map(sketched, wanted))
