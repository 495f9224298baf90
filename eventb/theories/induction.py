"""Structural induction, and the lemmas about recursive operators that it is worth trying on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product

from eventb.formula import (
    INT,
    Apply,
    Binder,
    Formula,
    Name,
    Number,
    Op,
    PowerType,
    TheoryType,
    conj,
    conjuncts,
    extension_of,
    forall,
    former_of,
    free_names,
    implies,
    make,
    substitute,
    well_definedness,
)
from eventb.theories.instances import uses_in
from eventb.theories.lowering import built_by, closed, equations, general, is_enumeration


def inductions(goal: Formula, hypotheses: Sequence[Formula] = ()) -> Iterator[Formula]:
    """Goals that each imply this one under the hypotheses, by induction on one of its names."""
    goal, facts = _with_measures(goal, [part for each in hypotheses for part in conjuncts(each)])
    if isinstance(goal, Binder) and goal.op is Op.FORALL:
        for name in filter(_is_inductive, goal.names):
            yield _steps(
                name, forall([each for each in goal.names if each != name], goal.predicate)
            )
    # A free name may owe a formula's meaning to hypotheses that its parts don't satisfy.
    meaning = well_definedness(goal)
    names = list(filter(_is_inductive, free_names(goal).values()))
    for name in names:
        yield conj((meaning, _steps(name, implies(meaning, goal))))
    for name in names:
        if own := [each for each in facts if name.name in free_names(each)]:
            premises = [part for each in own for part in (well_definedness(each), each)]
            yield conj((meaning, _steps(name, implies(conj((*premises, meaning)), goal))))


def _with_measures(goal: Formula, facts: list[Formula]) -> tuple[Formula, list[Formula]]:
    """Both with `length(l)` for `n`, where a fact equates them: `n` must shrink with `l`."""
    for index in range(len(facts)):
        fact = facts[index]
        sides = fact.args if isinstance(fact, Apply) and fact.op is Op.EQ else ()
        for name, term in zip(sides, reversed(sides), strict=True):
            if isinstance(name, Name) and not name.is_carrier and _recursive_uses([term]):
                goal = substitute(goal, {name.name: term})
                facts = [substitute(each, {name.name: term}) for each in facts]
    return goal, facts


def _is_inductive(name: Name) -> bool:
    type_ = name.type
    return isinstance(type_, TheoryType) and bool(former_of(type_).members)


def _steps(name: Name, claim: Formula) -> Formula:
    type_ = name.type
    assert isinstance(type_, TheoryType)
    steps = []
    for constructor in former_of(type_).members:
        value = built_by(constructor, type_, "@step")
        smaller = [substitute(claim, {name.name: a}) for a in value.args if a.type == type_]
        steps.append(closed([value], implies(conj(smaller), substitute(claim, {name.name: value}))))
    return conj(steps)


def _recursive_uses(formulas: Sequence[Formula]) -> list[Apply]:
    return [use for use in uses_in(formulas) if (defined := extension_of(use)) and defined.cases]


def conjectures(formulas: Sequence[Formula]) -> Iterator[Formula]:
    """What is often true of their recursive operators: sizes are finite, natural, and add up."""
    uses = _with_those_used(formulas)
    measures = [use for use in uses if use.type == INT and len(use.args) == 1]
    claims = [make(Op.GE, use, Number(0)) for use in uses if use.type == INT]
    claims += [make(Op.FINITE, use) for use in uses if isinstance(use.type, PowerType)]
    for use, measure in product(uses, measures):
        type_ = measure.args[0].type
        if use.type == type_ and isinstance(type_, TheoryType) and not is_enumeration(type_):
            sizes = (
                replace(measure, args=(a,)) if a.type == type_ else Number(1) for a in use.args
            )
            total = reduce(lambda left, right: make(Op.PLUS, left, right), sizes)
            claims.append(make(Op.EQ, replace(measure, args=(use,)), total))
    return (closed([each], implies(well_definedness(each), each)) for each in claims)


def _with_those_used(formulas: Sequence[Formula]) -> list[Apply]:
    """The recursive operators of the formulas and of their definitions, the latter first."""
    uses = list(map(general, _recursive_uses(formulas)))
    bodies = [right for use in uses for _, _, right in equations(use)]
    inner = [use for use in map(general, _recursive_uses(bodies)) if use not in uses]
    return list(dict.fromkeys([*inner, *reversed(uses)]))
