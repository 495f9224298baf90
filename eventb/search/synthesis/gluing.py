"""Saying in a machine's own variables what was said in those of its abstractions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from eventb.drafting.simplification import value_of
from eventb.evaluator import State, holds
from eventb.formula import (
    Apply,
    Binder,
    Formula,
    Name,
    Op,
    children,
    conjuncts,
    fits_pattern,
    free_names,
    substitute,
    with_children,
)
from eventb.search.site import Site

_Equation = tuple[frozenset[str], Formula, Formula]
"""The names that stand for any term, and the two sides."""


class Glue:
    """The gluing equations. One under a condition counts if that holds in all the `states`."""

    def __init__(self, site: Site, states: Sequence[State] = ()) -> None:
        self._site = site
        self._states = states
        self._hidden = site.names.keys() - site.scope.keys()
        self._terms: dict[Formula, Formula] = {}
        self._patterns: list[_Equation] = []
        equations = [
            equation
            for predicate in site.assumptions
            for equation in self._equations(predicate, frozenset())
        ]
        # The latest invariants come first: the earlier ones are read in their light.
        for bound, left, right in reversed(equations):
            self._learn(bound, self.concrete(left), self.concrete(right))

    def _equations(self, predicate: Formula, bound: frozenset[str]) -> Iterator[_Equation]:
        for part in conjuncts(predicate):
            if self._hidden.isdisjoint(free_names(part)):
                continue
            match part:
                case Apply(Op.EQ | Op.IFF, (left, right)):
                    yield bound, left, right
                case Binder(Op.FORALL, names, body):
                    yield from self._equations(body, bound | {name.name for name in names})
                case Apply(Op.IMPLIES, (premise, conclusion)) if self._granted(premise, bound):
                    yield from self._equations(conclusion, bound)

    def _granted(self, premise: Formula, bound: frozenset[str]) -> bool:
        """Whether a premise holds in the states. A part about bound names is taken on trust."""
        tests = [holds(p) for p in conjuncts(premise) if bound.isdisjoint(free_names(p))]
        return all(self._states and all(map(test, self._states)) for test in tests)

    def _learn(self, bound: frozenset[str], left: Formula, right: Formula) -> None:
        readable = self._site.can_read
        for one, other in ((left, right), (right, left)):
            if open_names := bound & (free_names(one).keys() | free_names(other).keys()):
                translates = self.hidden_in(one) and not self.hidden_in(other)
                if translates and open_names <= free_names(one).keys():
                    self._patterns.append((open_names, one, other))
                continue
            if readable(other) and not readable(one):
                self._terms.setdefault(one, other)
            for node in free_names(one).values():
                value = None if readable(node) else value_of(node, one, other)
                if value is not None and readable(value):
                    self._terms.setdefault(node, value)

    def concrete(self, formula: Formula) -> Formula:
        """The formula in concrete names, as far as gluing equations and equivalences allow."""
        if self._hidden.isdisjoint(free_names(formula)):
            return formula
        if formula in self._terms:
            return self._terms[formula]
        for bound, pattern, meaning in self._patterns:
            values: dict[str, Formula] = {}
            if fits_pattern(pattern, formula, bound, values):
                return substitute(meaning, {n: self.concrete(v) for n, v in values.items()})
        return with_children(formula, [self.concrete(child) for child in children(formula)])

    def hidden_in(self, formula: Formula) -> list[Name]:
        return [node for name, node in free_names(formula).items() if name in self._hidden]
