"""Quantifiers and comprehensions: giving values to bound names."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from eventb.formula import Apply, Binder, Formula, Name, Op, conjuncts, free_names, holds_sets
from eventb.formula.types import Type
from eventb.prover.encoding import smt
from eventb.prover.encoding.relations import Subsets
from eventb.prover.encoding.sets import (
    LEFT,
    RIGHT,
    Guarded,
    Maybe,
    Set,
    Value,
    all_values,
    as_set,
    equal,
    fresh,
    part,
    possible,
)
from eventb.prover.encoding.smt import FALSE, TRUE, Variable
from eventb.prover.encoding.vocabulary import Signature

Bindings = Mapping[str, Value]
Instantiation = tuple[list[Variable], str, Bindings]
"""For all values of the variables that meet the condition, the bound names have these values."""


class Meaning(Protocol):
    words: Signature

    def truth(self, predicate: Formula, scope: Bindings) -> str: ...

    def value(self, expression: Formula, scope: Bindings) -> Value: ...


def type_of(expression: Formula) -> Type:
    assert expression.type is not None
    return expression.type


def bound_claimed(predicate: Formula) -> tuple[Formula, bool] | None:
    """Of `∃b·∀x·x∈S ⇒ b≤x`, or the same with `≥`: the set, and whether the bound is below it."""
    match predicate:
        case Binder(
            Op.EXISTS,
            (b,),
            Binder(Op.FORALL, (x,), Apply(Op.IMPLIES, (Apply(Op.IN, (member, members)), order))),
        ) if (
            b.name != x.name
            and member == x
            and free_names(members).keys().isdisjoint((b.name, x.name))
        ):
            if order in (Apply(Op.LE, (b, x)), Apply(Op.GE, (x, b))):
                return members, True
            if order in (Apply(Op.GE, (b, x)), Apply(Op.LE, (x, b))):
                return members, False
    return None


def quantified(meaning: Meaning, binder: Binder, scope: Bindings) -> str:
    names, body = {name.name: name for name in binder.names}, binder.predicate
    if binder.op is Op.EXISTS:
        return _exists(meaning, names, conjuncts(body), scope)
    premises: list[Formula] = []
    while isinstance(body, Apply) and body.op is Op.IMPLIES:
        premises += conjuncts(body.args[0])
        body = body.args[1]
    # A list, because `solutions` must run to its end to give back the room that it took.
    instances = [
        smt.forall(variables, smt.implies(condition, meaning.truth(body, inner)))
        for variables, condition, inner in solutions(meaning, names, premises, scope)
    ]
    return smt.all_of(instances)


def _exists(
    meaning: Meaning, names: dict[str, Name], conditions: Sequence[Formula], scope: Bindings
) -> str:
    found = solutions(meaning, names, conditions, scope, guess=True)
    return smt.any_of([smt.exists(variables, condition) for variables, condition, _ in found])


def solutions(
    meaning: Meaning,
    names: dict[str, Name],
    conditions: Sequence[Formula],
    scope: Bindings,
    *,
    guess: bool = False,
) -> Iterator[Instantiation]:
    """All the ways to meet the conditions, with as few variables as their form allows.

    With `guess`, a likely value is also spelt out for each set, which a solver would not find.
    """
    if not names:
        condition = smt.all_of(meaning.truth(each, scope) for each in conditions)
        if condition != FALSE:
            yield [], meaning.words.spend(condition), scope
        return
    pattern, cases, rest = _narrowest(meaning, names, conditions, scope, guess)
    for variables, condition, value in cases:
        inner, left = dict(scope), dict(names)
        bind(pattern, value, left, inner)
        with meaning.words.expanding(len(cases)):
            for more, also, final in solutions(meaning, left, rest, inner, guess=guess):
                yield [*variables, *more], smt.both(condition, also), final


def _narrowest(
    meaning: Meaning,
    names: dict[str, Name],
    conditions: Sequence[Formula],
    scope: Bindings,
    guess: bool,
) -> tuple[Formula, list[Guarded], Sequence[Formula]]:
    """Some of the names, the values that they can take, and the conditions left to meet."""
    ranges = [
        (index, *found) for index, each in enumerate(conditions) for found in _ranges(each, names)
    ]
    for index, op, pattern, source in sorted(ranges, key=lambda found: found[1] is not Op.EQ):
        rest = [*conditions[:index], *conditions[index + 1 :]]
        value = meaning.value(source, scope)
        if op is Op.EQ:
            return pattern, [Guarded((), TRUE, value)], rest
        members = as_set(value) if op is Op.IN else Subsets(as_set(value))
        if (listing := members.listing()) is not None:
            return pattern, listing, rest
        if guess and holds_sets(members.element):
            likely = Guarded((), members.nonempty(), members.pick())
            return pattern, possible([likely, *Set.open_cases(members)]), rest
    name = next(iter(names.values()))
    values = all_values(meaning.words, type_of(name), meaning.words.copies)
    if values is not None:
        return name, [Guarded((), TRUE, value) for value in values], conditions
    variables, value = fresh(meaning.words, type_of(name))
    return name, [Guarded(variables, TRUE, value)], conditions


def _ranges(condition: Formula, names: dict[str, Name]) -> Iterator[tuple[Op, Formula, Formula]]:
    """Readings of a condition as `pattern = value`, `pattern ∈ set` or `pattern ⊆ set`."""
    if not isinstance(condition, Apply) or condition.op not in (Op.EQ, Op.IN, Op.SUBSET_EQ):
        return
    sides = [condition.args, condition.args[::-1]] if condition.op is Op.EQ else [condition.args]
    for pattern, source in sides:
        if _is_pattern(pattern, set(names)) and names.keys().isdisjoint(free_names(source)):
            yield condition.op, pattern, source


def _is_pattern(expression: Formula, unused: set[str]) -> bool:
    """Whether it is made of maplets and of different names from `unused`."""
    if isinstance(expression, Name) and expression.name in unused:
        unused.remove(expression.name)
        return True
    return (
        isinstance(expression, Apply)
        and expression.op is Op.MAPLET
        and all(_is_pattern(side, unused) for side in expression.args)
    )


def bind(
    expression: Formula, value: Value, unbound: dict[str, Name], scope: dict[str, Value]
) -> list[tuple[Formula, Value]]:
    """The equations left of `expression = value`, once the names that it fixes are in `scope`."""
    if isinstance(expression, Name) and expression.name in unbound:
        del unbound[expression.name]
        scope[expression.name] = value
        return []
    if isinstance(expression, Apply) and expression.op is Op.MAPLET:
        left = bind(expression.args[LEFT], part(value, LEFT), unbound, scope)
        return left + bind(expression.args[RIGHT], part(value, RIGHT), unbound, scope)
    return [(expression, value)]


class Comprehension(Set):
    """{names · conditions ∣ expression}. The conditions must make every part well defined."""

    def __init__(
        self, meaning: Meaning, binder: Binder, conditions: Sequence[Formula], scope: Bindings
    ) -> None:
        assert binder.expression is not None
        super().__init__(meaning.words, type_of(binder.expression))
        self._meaning, self._conditions, self._scope = meaning, conditions, scope
        self._names = {name.name: name for name in binder.names}
        self._expression = binder.expression

    def _meeting(self, unbound: dict[str, Name], scope: Bindings) -> Iterator[Instantiation]:
        return solutions(self._meaning, unbound, self._conditions, scope)

    def has(self, value: Value) -> str:
        unbound, scope = dict(self._names), dict(self._scope)
        equations = bind(self._expression, value, unbound, scope)
        ways = []
        for variables, condition, inner in self._meeting(unbound, scope):
            equalities = [equal(self._meaning.value(e, inner), v) for e, v in equations]
            ways.append(smt.exists(variables, smt.both(condition, *equalities)))
        return smt.any_of(ways)

    def open_cases(self) -> list[Guarded]:
        return [
            Guarded(variables, condition, self._meaning.value(self._expression, inner))
            for variables, condition, inner in self._meeting(self._names, self._scope)
        ]

    def listing(self) -> list[Guarded] | None:
        cases = self.open_cases()
        return super().listing() if any(case.variables for case in cases) else cases

    def related(self, side: int, value: Value) -> Set:
        pair = self._expression
        if isinstance(pair, Apply) and pair.op is Op.MAPLET:
            unbound, scope = dict(self._names), dict(self._scope)
            if not bind(pair.args[side], value, unbound, scope) and not unbound:
                present = smt.all_of(self._meaning.truth(c, scope) for c in self._conditions)
                other = self._meaning.value(pair.args[1 - side], scope)
                return Maybe(self.words, self.side(1 - side), present, other)
        return super().related(side, value)
