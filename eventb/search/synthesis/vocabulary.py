"""The terms from which new clauses are built: the model's own, and one operator more."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, permutations

from eventb.drafting.clauses import formulas_in
from eventb.evaluator import EvaluationError, State, Value, compile_formula
from eventb.formula import (
    BOOL,
    INT,
    Apply,
    Formula,
    GivenType,
    Name,
    Number,
    Op,
    PowerType,
    ProductType,
    Type,
    empty_set,
    free_names,
    is_predicate,
    make,
    size,
    walk,
)
from eventb.search.po_tests import fingerprint
from eventb.search.site import Site, clauses_in
from eventb.search.synthesis.borrowing import adapted, from_above, siblings
from eventb.static import Role

CostedTerm = tuple[float, Formula]
"""A term after its cost: the lower, the likelier that a clause uses it."""

_MOST_OF_A_TYPE = 70
_MOST_SEEDS = 14
"""Of one type, the terms to which one more operator is applied."""
_LARGEST_BORROWED = 14
_PROBES = 20


class Vocabulary:
    def __init__(
        self, site: Site, focus: Sequence[str], hints: Iterable[Formula], states: Sequence[State]
    ) -> None:
        """`focus` has the names that bear on the fault; the terms in `hints` come cheap."""
        self._site = site
        self._probes = states[:: max(1, len(states) // _PROBES)]
        self._costs = _name_costs(site, focus)
        self._terms: dict[Type, dict[Formula, float]] = defaultdict(dict)
        self._values: dict[tuple[Type, tuple[Value, ...]], float] = {}
        for name, cost in self._costs.items():
            self._admit(cost, site.scope[name])
        for literal in (Number(0), Number(1), make(Op.TRUE), make(Op.FALSE)):
            self._admit(1.0, literal)
        self._borrow(hints, 0.0)
        self._borrow((f for c in clauses_in(site.event) for f in formulas_in(c)), 0.0)
        self._borrow((f for clause in from_above(site) for f in formulas_in(clause)), 0.2)
        self._borrow((clause.formula for clause in site.machine.invariants), 0.4)
        others = (*siblings(site), *site.heirs)
        self._borrow((f for e in others for c in clauses_in(e) for f in formulas_in(c)), 0.4)
        for cost, term in sorted(self._built(), key=lambda entry: entry[0]):
            self._admit(cost, term, if_distinct=True)
        self._sorted = {
            type_: sorted(((c, t) for t, c in terms.items()), key=lambda entry: entry[0])
            for type_, terms in self._terms.items()
        }

    @property
    def types(self) -> list[Type]:
        return list(self._sorted)

    def of(self, type_: Type | None) -> list[CostedTerm]:
        """The terms of a type, cheapest first."""
        terms = self._sorted.get(type_, [])[:_MOST_OF_A_TYPE] if type_ else []
        return [(1.0, empty_set(type_)), *terms] if isinstance(type_, PowerType) else terms

    def _borrow(self, formulas: Iterable[Formula], extra: float) -> None:
        nodes = dict.fromkeys(node for formula in formulas for node in walk(formula))
        for node in nodes:
            if isinstance(node, Name) or is_predicate(node) or size(node) > _LARGEST_BORROWED:
                continue
            for term in adapted(node, self._site):
                (formula,) = formulas_in(term)
                if formula not in self._terms.get(formula.type or INT, ()):
                    farthest = max((self._costs[n] for n in free_names(formula)), default=1.0)
                    self._admit(farthest + extra + 0.2 * (size(formula) - 1), formula)

    def _admit(self, cost: float, term: Formula, *, if_distinct: bool = False) -> None:
        """Adds a term, unless it is ill defined in a probed state and so of no use here."""
        assert term.type is not None
        terms = self._terms[term.type]
        if term in terms or (isinstance(term, Apply) and term.op is Op.EMPTY):
            return
        try:
            values = tuple(map(compile_formula(term), self._probes))
        except EvaluationError:
            return
        key = term.type, fingerprint(values)
        if not (if_distinct and len(self._probes) > 4 and self._values.get(key, 99) <= cost):
            terms[term] = cost
            self._values.setdefault(key, cost)

    def _seeds(self, type_: Type) -> list[CostedTerm]:
        terms = [(cost, term) for term, cost in self._terms.get(type_, {}).items()]
        return sorted(terms, key=lambda entry: entry[0])[:_MOST_SEEDS]

    def _built(self) -> Iterator[CostedTerm]:
        numbers: list[CostedTerm] = [
            (c, t) for c, t in self._seeds(INT) if not isinstance(t, Number)
        ]
        for cost, term in numbers:
            yield cost + 1.0, Apply(Op.PLUS, (term, Number(1)), INT)
            yield cost + 1.1, Apply(Op.MINUS, (term, Number(1)), INT)
        for (one, left), (two, right) in combinations(numbers[:8], 2):
            yield one + two + 0.3, Apply(Op.PLUS, (left, right), INT)
        for (one, left), (two, right) in permutations(numbers[:6], 2):
            yield one + two + 0.5, Apply(Op.MINUS, (left, right), INT)
        for type_ in list(self._terms):
            if isinstance(type_, PowerType):
                for cost, term in self._seeds(type_):
                    if isinstance(term, Name) and not term.is_carrier:
                        yield from self._from_set(cost, term, type_.element)
            elif isinstance(type_, GivenType) or type_ in (INT, BOOL):
                for cost, term in self._seeds(type_)[:4]:
                    if isinstance(term, Name):
                        yield cost + 1.2, Apply(Op.SET, (term,), PowerType(type_))

    def _from_set(self, cost: float, members: Name, element: Type) -> Iterator[CostedTerm]:
        yield cost + 1.5, make(Op.CARD, members)
        if not isinstance(element, ProductType):
            return
        yield cost + 0.4, make(Op.DOM, members)
        yield cost + 0.6, make(Op.RAN, members)
        for more, key in self._seeds(element.left)[:6]:
            called = Apply(Op.CALL, (members, key), element.right)
            yield cost + more - 0.5, called
            if isinstance(element.right, PowerType) and isinstance(
                row := element.right.element, ProductType
            ):
                for most, column in self._seeds(row.left)[:6]:
                    yield cost + more + most - 1, Apply(Op.CALL, (called, column), row.right)
            yield cost + more + 0.3, make(Op.IMAGE, members, make(Op.SET, key))
            for most, value in self._seeds(element.right)[:6]:
                yield more + most - 0.3, Apply(Op.MAPLET, (key, value), element)
        for more, value in self._seeds(element.right)[:3]:
            inverse = make(Op.CONVERSE, members)
            yield cost + more + 0.6, Apply(Op.CALL, (inverse, value), element.left)
            yield cost + more + 0.6, make(Op.IMAGE, inverse, make(Op.SET, value))


def _name_costs(site: Site, focus: Sequence[str]) -> dict[str, float]:
    """The cost of each name: higher, the more invariants lie between it and the fault."""
    near = set(focus)
    linked = {
        name
        for predicate in site.assumptions
        if not near.isdisjoint(n for n in free_names(predicate) if site.role(n) is not Role.SET)
        for name in free_names(predicate)
    }
    costs = {name: 1.0 if name in near else 1.4 if name in linked else 1.8 for name in site.scope}
    return dict(sorted(costs.items(), key=lambda entry: entry[1]))
