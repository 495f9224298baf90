"""The candidates that are not short clauses: typings, equations, and gluings of sets."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, permutations, product

from eventb.evaluator import EvaluationError, Value, compile_formula, settled
from eventb.formula import (
    ARROWS,
    INT,
    Apply,
    Formula,
    GivenType,
    Name,
    Number,
    Op,
    PowerType,
    Type,
    empty_set,
    forall,
    free_names,
    fresh_name,
    holds_sets,
    implies,
    is_relation,
    make,
    size,
    type_set,
)
from eventb.inference.language.equations import congruences, equations, quantities
from eventb.inference.language.relaxations import relaxations
from eventb.inference.language.signature import element_type
from eventb.inference.language.tables import StateTable
from eventb.inference.language.vocabulary import AtomVocabulary

_PROBES = 16
_MOST_SETS = 16
_MOST_CONDITIONS = 12
_MOST_BOUNDS = 3

Costed = tuple[Formula, float]


class Facts:
    def __init__(self, vocabulary: AtomVocabulary, table: StateTable) -> None:
        self._vocabulary, self._table = vocabulary, table
        self._signature = vocabulary.signature
        self._variables = [name for name in vocabulary.names if vocabulary.changes(name)]
        self._probes = table.states[:: 1 + len(table.states) // _PROBES]
        self._few = StateTable(self._probes)

    def likely(self) -> dict[Formula, float]:
        """Those that hold in a few of the table's states, with their costs."""
        found: dict[Formula, float] = {}
        kinds = self._typings(), self._sums(), self._unions(), self._definitions(), self._tallies()
        for fact, cost in chain(*kinds, self._pointwise(), relaxations(self._vocabulary)):
            if self._vocabulary.changes(fact) and self._few.always(fact):
                found.setdefault(fact, cost)
        return found

    def _plain(self, type_: Type | None, most: float = 0.45) -> list[Formula]:
        terms = self._vocabulary.terms.get(type_, {}) if type_ else {}
        return [term for term, cost in terms.items() if cost <= most][:_MOST_SETS]

    def _typings(self) -> Iterator[Costed]:
        yield from ((each, 1.5) for each in finiteness(self._vocabulary))
        for name in self._variables:
            yield from self.typings(name)

    def typings(self, name: Name) -> Iterator[Costed]:
        """The sets that a variable may lie in."""
        if name.type == INT:
            yield make(Op.IN, name, make(Op.NATURAL)), 0.95
            yield make(Op.IN, name, make(Op.NATURAL1)), 1.1
            ends = [end for end in self._plain(INT) if name.name not in free_names(end)]
            lows = [end for end in ends if self._few.always(make(Op.LE, end, name))]
            highs = [end for end in ends if self._few.always(make(Op.LE, name, end))]
            for low, high in product(lows[:4], highs[:4]):
                yield make(Op.IN, name, make(Op.UPTO, low, high)), 1.5
        elif isinstance(name.type, PowerType):
            yield from self._arrows(name) if is_relation(name) else ()
            yield from ((make(Op.SUBSET_EQ, name, b), 1.3) for b in self._bounds(name, name)[1:])

    def _bounds(self, part: Formula, name: Name) -> list[Formula]:
        """The sets that hold a part of a variable: its type, then the tightest."""
        type_ = element_type(part)
        sets = self._plain(part.type)
        if type_ == INT:
            ends = [each for each in self._plain(INT) if not isinstance(each, Number) or each.value]
            sets += [make(Op.UPTO, Number(low), end) for end in ends[:6] for low in (1, 0)]
            sets += [make(Op.NATURAL1), make(Op.NATURAL)]
        elif isinstance(type_, PowerType):
            sets += [make(Op.POW, each) for each in self._plain(type_)]
        sets = [each for each in sets if name.name not in free_names(each)]
        sets = [each for each in sets if self._table.always(make(Op.SUBSET_EQ, part, each))]
        sets.sort(key=lambda each: not self._few.always(make(Op.EQ, part, each)))
        return list(dict.fromkeys([type_set(type_), *sets[:_MOST_BOUNDS], *sets[-1:]]))

    def _arrows(self, name: Name) -> Iterator[Costed]:
        changes = self._vocabulary.changes
        sources, targets = (self._bounds(make(side, name), name) for side in (Op.DOM, Op.RAN))
        for (i, source), (j, target) in product(enumerate(sources), enumerate(targets)):
            for op, kind in ARROWS.items():
                if kind.functional or op is Op.RELATIONS:
                    cost = 1.3 + 0.1 * (bool(i) + bool(j) + kind.injective) + 0.3 * kind.surjective
                    cost += 0.2 * sum(size(side) - 1 for side in (source, target) if changes(side))
                    yield make(Op.IN, name, make(op, source, target)), cost - 0.05 * kind.total

    def _sums(self) -> Iterator[Costed]:
        table, lists = self._table, quantities(self._vocabulary, self._table)
        for terms in lists:
            for each in equations(terms, table, table.all):
                yield each, 0.9 + 0.06 * size(each)
        for condition in self._conditions()[:_MOST_CONDITIONS]:
            among = table.where(condition)
            for terms in lists if among and among != table.all else ():
                for each in equations(terms, table, among):
                    if size(each) > 3 and not table.always(each):
                        yield implies(condition, each), 2.1 + 0.08 * size(each)
        numbers = [t for t in self._plain(INT, 0.5) if not isinstance(t, Apply) or t.op is Op.CARD]
        changing = [each for each in numbers if self._vocabulary.changes(each)][:7]
        for each in congruences(changing, table):
            yield each, 0.7 + 0.1 * size(each)
        for parts in (*combinations(changing, 2), *combinations(changing, 3)):
            for limit in (each for each in numbers if each not in parts):
                for op in Op.LE, Op.GE:
                    yield make(op, make(Op.PLUS, *parts), limit), 1.1 + 0.4 * len(parts)

    def _conditions(self) -> list[Formula]:
        """The control states: each value of a variable that has few."""
        found: list[Formula] = []
        for name in self._variables:
            values = self._signature.members.get(name.type or INT, ())
            if name.type == INT and len(column := self._table.column(name, {})) <= 4:
                values = tuple(map(Number, sorted(column)))
            found += [make(Op.EQ, name, value) for value in values]
            found += [make(Op.NE, name, value) for value in values if len(values) > 2]
        return found

    def _unions(self) -> Iterator[Costed]:
        """That a set is the union of others, is within it, or is apart from it."""
        always = self._table.always
        for type_ in dict.fromkeys(t for t in self._vocabulary.terms if isinstance(t, PowerType)):
            nothing = empty_set(type_)
            sets = [s for s in self._plain(type_, 0.25) if not always(make(Op.EQ, s, nothing))]
            for whole in dict.fromkeys([*sets, type_set(type_.element)] if sets else ()):
                others = [s for s in sets if free_names(s).keys().isdisjoint(free_names(whole))]
                inside = [s for s in others if always(make(Op.SUBSET_EQ, s, whole))]
                for parts in self._without_spare(inside), self._without_spare(inside[::-1]):
                    if len(parts) > 1:
                        yield make(Op.EQ, whole, make(Op.UNION, *parts)), 1.2 + 0.1 * len(parts)
                        yield make(Op.PARTITION, whole, *parts), 1.3 + 0.1 * len(parts)
                for pair in combinations([s for s in others if s not in inside][:8], 2):
                    yield make(Op.SUBSET_EQ, whole, make(Op.UNION, *pair)), 1.9

    def _without_spare(self, sets: list[Formula]) -> list[Formula]:
        for each in list(sets):
            rest = [other for other in sets if other is not each]
            whole = make(Op.UNION, *rest) if rest[1:] else rest[0] if rest else None
            if whole and self._table.always(make(Op.SUBSET_EQ, each, whole)):
                sets = rest
        return sets

    def _definitions(self) -> Iterator[Costed]:
        """That a plain term equals, holds or lies in one that takes an operator or two more."""
        plain: dict[Type | None, list[tuple[Formula, list[Value]]]] = defaultdict(list)
        for type_ in self._vocabulary.terms:
            for term in self._plain(type_, 0.25):
                if not isinstance(term, Number) and (values := self._values(term)):
                    plain[type_].append((term, values))
        for built in dict.fromkeys(self._built()):
            members = plain[element_type(built)] if isinstance(built.type, PowerType) else []
            values = self._values(built) if plain[built.type] or members else None
            if not values:
                continue
            cost = 1.0 + 0.12 * size(built)
            for term, own in (*plain[built.type], *members):
                pairs = list(zip(own, values, strict=True))
                if not free_names(term).keys().isdisjoint(free_names(built)):
                    continue
                if term.type != built.type:
                    if all(a in b for a, b in pairs):
                        yield make(Op.IN, term, built), cost + 0.2
                elif own == values:
                    yield make(Op.EQ, term, built), cost
                elif isinstance(built.type, PowerType):
                    if all(a <= b for a, b in pairs):
                        yield make(Op.SUBSET_EQ, term, built), cost + 1.0
                    if all(a >= b for a, b in pairs):
                        yield make(Op.SUBSET_EQ, built, term), cost + 1.0

    def _tallies(self) -> Iterator[Costed]:
        """That a table holds, for each key, what a relation has of that key, or its size."""
        signature = self._signature
        relations = list(filter(is_relation, self._variables))
        for table, relation in permutations(relations, 2):
            keys = make(Op.DOM, table)
            key = Name(fresh_name("x", signature.machine.types), element_type(keys))
            value = make(Op.CALL, table, key)
            for way in (
                (relation, make(Op.CONVERSE, relation)) if signature.is_function(table) else ()
            ):
                if make(Op.DOM, way).type == keys.type:
                    image = make(Op.IMAGE, way, make(Op.SET, key))
                    for tally in (t for t in (image, make(Op.CARD, image)) if t.type == value.type):
                        claim = implies(make(Op.IN, key, keys), make(Op.EQ, value, tally))
                        yield forall([key], claim), 1.2

    def _pointwise(self) -> Iterator[Costed]:
        """The equations that tables of numbers obey at each key."""
        tables: dict[Type | None, list[Name]] = defaultdict(list)
        for name in self._vocabulary.names:
            if self._signature.is_function(name) and element_type(make(Op.RAN, name)) == INT:
                tables[name.type].append(name)
        numbers = [name for name in self._vocabulary.names if name.type == INT]
        for group in (each for each in tables.values() if each[1:]):
            keys = make(Op.DOM, group[0])
            key = Name(fresh_name("x", self._signature.machine.types), element_type(keys))
            domains = zip(self._probes, self._values(keys) or (), strict=False)
            rows = StateTable([{**state, key.name: each} for state, d in domains for each in d])
            terms: list[Formula] = [*numbers, *(make(Op.CALL, name, key) for name in group)]
            for each in equations(terms, rows, rows.all) if rows.states else ():
                if key.name in free_names(each):
                    yield (
                        forall([key], implies(make(Op.IN, key, keys), each)),
                        0.9 + 0.06 * size(each),
                    )

    def _values(self, term: Formula) -> list[Value] | None:
        try:
            values = [settled(compile_formula(term)(state)) for state in self._probes]
        except EvaluationError:
            return None
        listed = not isinstance(term.type, PowerType) or all(type(v) is frozenset for v in values)
        return values if listed else None

    def _built(self) -> Iterator[Formula]:
        names = [name for name in self._vocabulary.names if isinstance(name.type, PowerType)]
        relations = list(filter(is_relation, names))
        for type_ in dict.fromkeys(name.type for name in names):
            for left, right in permutations(self._plain(type_, 0.25)[:8], 2):
                yield from (make(op, left, right) for op in (Op.SET_MINUS, Op.INTER))
        for name in names:
            if isinstance(element_type(name), GivenType):
                yield make(Op.SET_MINUS, type_set(element_type(name)), name)
            yield from self._parts(name.type, name)
        for relation in relations:
            yield (inverse := make(Op.CONVERSE, relation))
            source, target = (make(side, relation).type for side in (Op.DOM, Op.RAN))
            for part in self._parts(source, relation):
                yield make(Op.IMAGE, relation, part)
                yield from (make(op, part, relation) for op in (Op.DOM_RESTRICT, Op.DOM_SUBTRACT))
            for part in self._parts(target, relation):
                yield (keys := make(Op.IMAGE, inverse, part))
                yield make(Op.CARD, keys)
                yield from (make(op, relation, part) for op in (Op.RAN_RESTRICT, Op.RAN_SUBTRACT))
                yield make(Op.DOM, make(Op.RAN_SUBTRACT, relation, part))
            for other in (way for each in relations for way in (each, make(Op.CONVERSE, each))):
                if make(Op.DOM, other).type == target:
                    yield make(Op.FORWARD, relation, other)

    def _parts(self, type_: Type | None, beside: Name) -> Iterator[Formula]:
        """Sets to cut a relation down to: named ones, single values, and ranges of an array."""
        assert isinstance(type_, PowerType)
        yield from (s for s in self._plain(type_, 0.25)[:8] if beside.name not in free_names(s))
        yield from (make(Op.SET, each) for each in self._plain(type_.element, 0.1)[:8])
        if type_.element == INT:
            names = [name for name in self._vocabulary.names if name.type == INT][-5:]
            ends: Sequence[Formula] = [Number(1), Number(0), *names]
            for low, high in product(ends, names):
                if low != high and (
                    self._vocabulary.changes(low) or self._vocabulary.changes(high)
                ):
                    yield make(Op.UPTO, low, high)
                    yield make(Op.UPTO, low, make(Op.MINUS, high, Number(1)))


def finiteness(vocabulary: AtomVocabulary) -> Iterator[Formula]:
    """That each set is finite, and each set that a function gives."""
    signature = vocabulary.signature
    for name in vocabulary.names:
        if not vocabulary.changes(name) or not isinstance(name.type, PowerType):
            continue
        yield make(Op.FINITE, name)
        if is_relation(name):
            yield make(Op.FINITE, keys := make(Op.DOM, name))
            key = Name(fresh_name("x", signature.machine.types), element_type(keys))
            value = make(Op.CALL, name, key)
            if signature.is_function(name) and isinstance(value.type, PowerType):
                yield forall([key], implies(make(Op.IN, key, keys), make(Op.FINITE, value)))
        elif holds_sets(name.type.element):
            member = Name(fresh_name("x", signature.machine.types), name.type.element)
            yield forall([member], implies(make(Op.IN, member, name), make(Op.FINITE, member)))
