"""The terms and atoms over some of a machine's names and a few bound variables, with their costs.

A cost is about 1 for a plain literal. The costs are set by how a formula reads, not fitted.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations, islice, product
from typing import NamedTuple

from eventb.formula import (
    BOOL,
    INT,
    Apply,
    Binder,
    Formula,
    Name,
    Number,
    Op,
    PowerType,
    ProductType,
    Type,
    empty_set,
    free_names,
    holds_sets,
    is_predicate,
    is_relation,
    is_type_set,
    make,
    size,
    substitute,
    type_set,
)
from eventb.inference.language.signature import (
    MachineSignature,
    columns,
    element_type,
    halves,
)
from eventb.inference.language.tables import BOUND

_MOST_SORTS = 4
_MOST_NUMBERS = 8
_MOST_OF_A_TYPE = 28
_MOST_FILLERS = 8
_MOST_FILLINGS = 64
_MOST_ALONE = 700
"""Atoms, where nothing is bound."""
_MOST_OPEN, _MOST_CLOSED = 260, 90
"""Atoms with and without a bound variable, where something is bound."""
_CALL = 0.25
_UNLIKE = 1.6
"""For comparing numbers that count different things, which small instances make look related."""
_PARTICULAR = 0.7
"""For one particular member of a sort: what holds of it mostly holds of all."""
_SUMS = (Op.PLUS, Op.MINUS)
_SHIFTED = 0.6
"""For the neighbour of an index: on a small instance, most indices are neighbours."""
_EXISTENTIAL = 1.2
_MADE_UP = 0.7
"""For arithmetic or an image that the model doesn't have."""

Costs = dict[Formula, float]
Variables = Mapping[Name, Formula]
"""Bound variables, each with the set that it ranges over: its sort."""


class Atom(NamedTuple):
    formula: Formula
    cost: float

    @property
    def costs(self) -> tuple[float, float]:
        """Of the atom and of its denial. That something exists is seldom the reason, and hard to
        keep. That nothing does is better said by a clause with one more variable."""
        cost = self.cost
        match self.formula:
            case Binder(Op.EXISTS):
                return cost, cost + 2 * _EXISTENTIAL
            case Apply(Op.IN, (element, Apply(Op.RAN | Op.IMAGE))) if not _is_open(element):
                return cost + 2 * _EXISTENTIAL, cost + _EXISTENTIAL / 2
            case Apply(Op.EQ | Op.SUBSET_EQ, (_, right)) if isinstance(right.type, PowerType):
                plain = cost < 1.2 or (right == empty_set(right.type) and cost < 1.3)
                return cost, cost + _EXISTENTIAL * (not plain)
            case Apply(Op.EQ, (_, right)) if right.type == INT and not isinstance(right, Number):
                return cost, cost + 0.2
        return cost, cost


class AtomVocabulary:
    def __init__(self, signature: MachineSignature, names: Sequence[str]) -> None:
        self.signature = signature
        self.names = [signature.names[name] for name in names]
        self.variables = frozenset(names).intersection(signature.variables)
        known = {*names, *(name for name, node in signature.names.items() if node.is_carrier)}
        listed = (each for members in signature.members.values() for each in members)
        known.update(each.name for each in listed if isinstance(each, Name))
        self._known = known
        self.phrases = [each for each in signature.phrases if each.names <= known]

    def knows(self, formula: Formula) -> bool:
        return free_names(formula).keys() <= self._known

    def changes(self, formula: Formula) -> bool:
        return not self.variables.isdisjoint(free_names(formula))

    @cached_property
    def sorts(self) -> list[Formula]:
        """The sets that bound variables range over: the columns of the variables that are sets."""
        found: dict[Type, list[Formula]] = defaultdict(list)
        for name in sorted(self.names, key=lambda each: not self.changes(each)):
            for column in self._indices(name):
                type_ = element_type(column)
                if self.changes(name) or (type_ not in found and self.signature.is_function(name)):
                    usable = free_names(column).keys() <= self.signature.names.keys()
                    fixed = not self.changes(column) or not isinstance(column, Name)
                    found[type_].append(column if usable and fixed else type_set(type_))
        sorts = []
        for type_, sets in found.items():
            distinct = list(dict.fromkeys(sets))
            sorts += distinct[:2] if type_ == INT or len(distinct) == 1 else [type_set(type_)]
        return sorts[:_MOST_SORTS]

    def _indices(self, term: Formula) -> Iterator[Formula]:
        signature = self.signature
        if not isinstance(term.type, PowerType):
            return
        keys: list[Formula] = []
        rest = columns(signature.elements_of(term))
        if signature.is_function(term):
            source, target = signature.sides(term)
            keys, rest = columns(source), [] if signature.is_total(term) else columns(target)
            rest = [each for each in rest if element_type(each) != INT]
            yield from self._indices(make(Op.CALL, term, Name(BOUND, element_type(source))))
        rest = [c for c in rest if element_type(c) not in signature.members or len(rest) == 1]
        for column in keys + rest:
            if element_type(column) != BOOL and not holds_sets(element_type(column)):
                yield column

    def atoms(self, bound: Variables) -> list[Atom]:
        """The likeliest atoms, cheapest first."""
        costs: Costs = {}
        for formula, cost in _Terms(self, bound).atoms():
            costs[formula] = min(cost, costs.get(formula, cost))
        ranked = sorted(map(Atom._make, costs.items()), key=lambda atom: atom.cost)
        opened = [atom for atom in ranked if _is_open(atom.formula)]
        closed = [a for a in ranked if not _is_open(a.formula) and self.changes(a.formula)]
        kept = _first(opened, _MOST_OPEN) + _first(closed, _MOST_CLOSED if bound else _MOST_ALONE)
        return sorted(kept, key=lambda atom: atom.cost)

    @cached_property
    def terms(self) -> dict[Type, Costs]:
        """The terms with no bound variable, by type, cheapest first."""
        return _Terms(self, {}).by_type


def _first(atoms: Sequence[Atom], most: int) -> list[Atom]:
    """The first so many. The many comparisons of numbers leave room for others."""
    numeric = [
        atom
        for atom in atoms
        if isinstance(atom.formula, Apply) and atom.formula.op in (Op.EQ, Op.LT)
        if atom.formula.args[0].type == INT
    ]
    late = set(numeric[2 * most // 3 :])
    return sorted(atoms, key=late.__contains__)[:most]


def _is_open(formula: Formula) -> bool:
    return any(name.startswith(BOUND) for name in free_names(formula))


class _Terms:
    def __init__(self, vocabulary: AtomVocabulary, bound: Variables) -> None:
        self._vocabulary, self._signature, self._bound = vocabulary, vocabulary.signature, bound
        self.by_type: dict[Type, Costs] = defaultdict(dict)
        for name in (*bound, *vocabulary.names):
            self._add(name, 0.0 if name in bound or vocabulary.changes(name) else 0.05)
        self._plain = {type_: list(terms) for type_, terms in self.by_type.items()}
        for members in self._signature.members.values():
            for member in members:
                self._add(member, 0.05)
        for _ in range(2):
            for term, cost in list(self._calls()):
                self._add(term, cost)
        for term, cost in self._filled(predicates=False):
            self._add(term, cost)
        for number in self._signature.numbers[:_MOST_NUMBERS]:
            self._add(Number(number), 0.1 if number == 0 else 0.25)
        for term, cost in list(self._derived()):
            self._add(term, cost)
        for type_, terms in self.by_type.items():
            cheapest = sorted(terms.items(), key=lambda entry: entry[1])
            self.by_type[type_] = dict(cheapest[:_MOST_OF_A_TYPE])

    def _add(self, term: Formula, cost: float) -> None:
        assert term.type is not None
        terms = self.by_type[term.type]
        terms[term] = min(cost, terms.get(term, cost))

    def _sets(self) -> list[tuple[Formula, float]]:
        typed = (terms for type_, terms in self.by_type.items() if isinstance(type_, PowerType))
        return [entry for terms in typed for entry in terms.items()]

    def _kind(self, term: Formula) -> Formula | None:
        """What a number counts, if it is an index or comes from a table."""
        if isinstance(term, Name) and term in self._bound:
            return self._bound[term]
        if isinstance(term, Apply) and term.op in _SUMS:
            return self._kind(term.args[0])
        called = isinstance(term, Apply) and term.op is Op.CALL
        return self._signature.values_of(term) if called else None

    def _members(self, values: Formula) -> list[tuple[Formula, float]]:
        """The terms, or the maplets of terms, that may lie in a set."""
        type_ = element_type(values)
        general = values in self._vocabulary.sorts and type_ not in self._signature.members
        found = [
            (term, cost + _PARTICULAR * (general and self._is_fixed(term)))
            for term, cost in self.by_type.get(type_, {}).items()
            if type_ != INT or self._fits(term, values)
        ]
        found = sorted(found, key=lambda entry: entry[1])[: _MOST_FILLERS + len(self._bound)]
        if isinstance(type_, ProductType):
            pairs = product(*map(self._members, halves(values)))
            found += [(Apply(Op.MAPLET, (a, b), type_), x + y) for (a, x), (b, y) in pairs]
        return sorted(found, key=lambda entry: entry[1])[:_MOST_FILLINGS]

    def _fits(self, number: Formula, values: Formula) -> bool:
        kind = self._kind(number)
        if kind is None or kind == values:
            return True
        return number in self._bound and values not in self._vocabulary.sorts

    def _calls(self) -> Iterator[tuple[Formula, float]]:
        for function, cost in self._sets():
            if self._signature.is_function(function):
                source, target = self._signature.sides(function)
                for key, more in self._members(source):
                    call = Apply(Op.CALL, (function, key), element_type(target))
                    yield call, cost + more + _CALL

    def _filled(self, *, predicates: bool) -> Iterator[tuple[Formula, float]]:
        """The model's own terms or atoms, with names in their holes."""
        for formula, holes, _ in self._vocabulary.phrases:
            if is_predicate(formula) != predicates:
                continue
            cost = 0.03 * size(formula) + 0.75 if predicates else 0.08 * size(formula)
            cost += 0.4 * isinstance(formula, Binder)
            fillers = [self._plain.get(hole.type or INT, [])[:_MOST_FILLERS] for hole in holes]
            for terms in islice(product(*fillers), _MOST_FILLINGS):
                if len(set(terms)) == len(terms):
                    values = {hole.name: term for hole, term in zip(holes, terms, strict=True)}
                    named = [term for term in terms if term not in self._bound]
                    strange = sum(0.35 + _PARTICULAR * self._is_fixed(term) for term in named)
                    shifted = holes and isinstance(formula, Apply) and formula.op in _SUMS
                    yield substitute(formula, values), cost + strange + _SHIFTED * bool(shifted)

    def _derived(self) -> Iterator[tuple[Formula, float]]:
        changes = self._vocabulary.changes
        named = [name for name in self._vocabulary.names if isinstance(name.type, PowerType)]
        for name in named:
            yield from _projections(name, 0.0)
            if changes(name) and not self._signature.is_total(name):
                yield make(Op.CARD, name), 0.5
        for relation, members in product(filter(is_relation, named), named):
            if changes(members) and members != relation:
                for way in relation, make(Op.CONVERSE, relation):
                    if make(Op.DOM, way).type == members.type:
                        yield make(Op.IMAGE, way, members), _MADE_UP
        numbers = [each for each in self._plain.get(INT, []) if changes(each)]
        for number in numbers:
            yield make(Op.PLUS, number, Number(1)), _MADE_UP - 0.2
        for pair in combinations(numbers[:6] if not self._bound else (), 2):
            yield make(Op.PLUS, *pair), _MADE_UP

    def atoms(self) -> Iterator[tuple[Formula, float]]:
        yield from self._filled(predicates=True)
        for type_, terms in list(self.by_type.items()):
            if isinstance(type_, PowerType):
                yield from self._of_sets(terms)
            else:
                yield from self._comparisons(type_, terms)

    def _comparisons(self, type_: Type, terms: Costs) -> Iterator[tuple[Formula, float]]:
        members = self._signature.members.get(type_, ())
        # Of two values, one says it all.
        listed = [each for each in terms.items() if len(members) != 2 or each[0] != members[1]]
        listed.sort(key=lambda each: self._is_fixed(each[0]))
        for (left, one), (right, two) in combinations(listed, 2):
            if self._is_fixed(left):
                break
            cost = 1 + one + two
            if type_ == INT:
                kinds = self._kind(left), self._kind(right)
                cost += _UNLIKE * (None not in kinds and kinds[0] != kinds[1])
                cost += _PARTICULAR * (self._is_fixed(right) and kinds[0] in self._bound.values())
                cost -= 0.3 * (left in self._bound and right in self._bound)
                yield Apply(Op.LT, (left, right)), cost + 0.05
                yield Apply(Op.LT, (right, left)), cost + 0.05
            yield Apply(Op.EQ, (left, right)), cost + 0.1 * (bool(members) and right not in members)

    def _is_fixed(self, term: Formula) -> bool:
        return not self._vocabulary.changes(term) and not _is_open(term)

    def _of_sets(self, terms: Costs) -> Iterator[tuple[Formula, float]]:
        signature = self._signature
        sets = [(term, cost) for term, cost in terms.items() if not is_type_set(term)]
        for members, cost in sets:
            if signature.is_function(members) and signature.is_total(members):
                continue
            elements = signature.elements_of(members)
            for element, more in self._members(elements):
                yield Apply(Op.IN, (element, members)), 1 + cost + more
            if not self._is_fixed(members):
                yield Apply(Op.EQ, (members, empty_set(members.type))), 1.1 + cost
                if not is_relation(members) and free_names(elements):
                    yield Apply(Op.EQ, (members, elements)), 1.2 + cost
        for (left, one), (right, two) in combinations(sets, 2):
            if not (self._is_fixed(left) and self._is_fixed(right)):
                cost = 1.25 + one + two
                yield Apply(Op.SUBSET_EQ, (left, right)), cost
                yield Apply(Op.SUBSET_EQ, (right, left)), cost
                yield Apply(Op.EQ, (left, right)), cost + 0.1
                both = Apply(Op.INTER, (left, right), left.type)
                yield Apply(Op.EQ, (both, empty_set(left.type))), cost + 0.1


def _projections(term: Formula, cost: float) -> Iterator[tuple[Formula, float]]:
    if is_relation(term):
        for side in make(Op.DOM, term), make(Op.RAN, term):
            yield side, cost + 0.2
            yield from _projections(side, cost + 0.2)
