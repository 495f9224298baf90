"""Sets as first-order formulas about their elements.

A set becomes an SMT value (an array) only where it must: as an element, or to be counted. Every
method is exact in every state, well defined or not, so lemmas about these sets always hold.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from eventb.formula.types import PowerType, ProductType, ScalarType, Type, core_type
from eventb.prover.encoding import smt
from eventb.prover.encoding.smt import FALSE, TRUE, Variable
from eventb.prover.encoding.vocabulary import Signature

Value: TypeAlias = "str | tuple[Value, Value] | Set"
Test = Callable[[Value], str]

LEFT, RIGHT = 0, 1


class Guarded(NamedTuple):
    """The elements `value`, for all `variables` that meet `condition`."""

    variables: Sequence[Variable]
    condition: str
    value: Value


class Set:
    def __init__(self, words: Signature, element: Type) -> None:
        self.words = words
        self.element = element

    def has(self, value: Value) -> str:
        raise NotImplementedError

    def listing(self) -> list[Guarded] | None:
        """Cases without variables that give all the elements, if there are few enough."""
        values = all_values(self.words, self.element, self.words.copies)
        return None if values is None else possible([Guarded((), self.has(v), v) for v in values])

    def cases(self) -> list[Guarded]:
        """Cases that give all the elements, with as few variables as the set's form allows."""
        listing = self.listing()
        return self.open_cases() if listing is None else listing

    def open_cases(self) -> list[Guarded]:
        variables, value = fresh(self.words, self.element)
        return [Guarded(variables, self.has(value), value)]

    def every(self, test: Test) -> str:
        cases = self.cases()
        with self.words.expanding(len(cases)):
            parts = (smt.forall(v, smt.implies(c, test(value))) for v, c, value in cases)
            return self.words.spend(smt.all_of(parts))

    def some(self, test: Test) -> str:
        cases = self.cases()
        with self.words.expanding(len(cases)):
            parts = (smt.exists(v, smt.both(c, test(value))) for v, c, value in cases)
            return self.words.spend(smt.any_of(parts))

    def nonempty(self) -> str:
        return self.some(lambda _: TRUE)

    def at_most_one(self) -> str:
        return self.every(lambda a: self.every(lambda b: equal(a, b)))

    def pick(self) -> Value:
        """An element if there is one, and otherwise any value of the type."""
        listing = self.listing()
        if listing:
            value = listing[-1].value
            for case in reversed(listing[:-1]):
                value = choose(case.condition, case.value, value)
            return value
        value = self.invent("pick", self.element)
        self.words.lemma(smt.implies(self.nonempty(), self.has(value)))
        return value

    def invent(self, kind: str, result: Type) -> Value:
        """A new value that depends on nothing but this set."""
        variables, value = fresh(self.words, self.element)
        terms = self.words.invent(kind, variables, self.has(value), result)
        return assemble(self.words, result, iter(terms))

    def term(self) -> str:
        """The set as an array."""
        stored = as_set(self.invent("set", PowerType(self.element)))
        _, value = fresh(self.words, self.element)
        self.words.lemma(smt.same(stored.has(value), self.has(value)))
        return stored.term()

    @property
    def is_stored(self) -> bool:
        """Whether `term` costs nothing."""
        return False

    def related(self, side: int, value: Value) -> Set:
        """Of a relation: what is paired with `value`, when that stands on the given side."""
        return Described(
            self.words, self.side(1 - side), lambda other: self.has(pair(side, value, other))
        )

    def side(self, side: int) -> Type:
        assert isinstance(self.element, ProductType)
        return self.element.right if side else self.element.left

    def within(self, other: Set) -> str:
        if isinstance(other, Listed) and not other.listing():
            return smt.negate(self.nonempty())
        return TRUE if self is other else self.every(other.has)

    def unique(self, side: int) -> str:
        """Of a relation: it is a function (LEFT), or its converse is (RIGHT)."""
        listing = self.listing()
        if listing is not None and len(listing) <= 6:
            return smt.all_of(
                smt.implies(
                    smt.both(c, d, equal(part(p, side), part(q, side))),
                    equal(part(p, 1 - side), part(q, 1 - side)),
                )
                for i, (_, c, p) in enumerate(listing)
                for _, d, q in listing[:i]
            )
        anything = Described(self.words, self.side(side), lambda _: TRUE)
        return anything.every(lambda value: self.related(side, value).at_most_one())


class Described(Set):
    """The values that pass a test."""

    def __init__(self, words: Signature, element: Type, test: Test) -> None:
        super().__init__(words, element)
        self._test = test

    def has(self, value: Value) -> str:
        return self._test(value)


class Maybe(Set):
    """One value if a condition holds, and otherwise none."""

    def __init__(self, words: Signature, element: Type, condition: str, value: Value) -> None:
        super().__init__(words, element)
        self.condition = condition
        self.value = value

    def has(self, value: Value) -> str:
        if self.condition == FALSE:
            return FALSE
        return smt.both(self.condition, equal(value, self.value))

    def listing(self) -> list[Guarded]:
        return possible([Guarded((), self.condition, self.value)])

    def at_most_one(self) -> str:
        return TRUE

    def pick(self) -> Value:
        return self.value

    def related(self, side: int, value: Value) -> Set:
        found = smt.both(self.condition, equal(value, part(self.value, side)))
        return Maybe(self.words, self.side(1 - side), found, part(self.value, 1 - side))


class Listed(Set):
    """Values that are each in the set under a condition."""

    def __init__(self, words: Signature, element: Type, cases: list[Guarded]) -> None:
        super().__init__(words, element)
        self._cases = possible(cases)

    def has(self, value: Value) -> str:
        found = smt.any_of(smt.both(c, equal(value, v)) for _, c, v in self._cases)
        return self.words.spend(found)

    def listing(self) -> list[Guarded]:
        return self._cases

    def related(self, side: int, value: Value) -> Set:
        cases = [
            Guarded((), smt.both(c, equal(value, part(v, side))), part(v, 1 - side))
            for _, c, v in self._cases
        ]
        return listed(self.words, self.side(1 - side), cases)


def listed(words: Signature, element: Type, cases: list[Guarded]) -> Set:
    cases = possible(cases)
    if len(cases) == 1:
        return Maybe(words, element, cases[0].condition, cases[0].value)
    return Listed(words, element, cases)


class Section(Described):
    """What a named relation pairs with one value.

    Two symbols say whether there is anything and give an example. They are the triggers that
    `dom`, `ran` and application share.
    """

    def __init__(self, relation: Symbolic, side: int, value: Value) -> None:
        super().__init__(
            relation.words, relation.side(1 - side), lambda v: relation.has(pair(side, value, v))
        )
        self._relation, self._side, self._value = relation, side, value

    def _symbols(self) -> tuple[str, Value]:
        words, side = self.words, self._side
        stem, leading, sorts = self._relation.stem()
        stem += ".ran" if side else ".dom"
        sorts = sorts + words.sorts(self._relation.side(side))
        arguments = leading + flatten(self._value)
        inhabited = smt.call(words.declare(stem, sorts, "Bool"), arguments)
        symbols = words.declare_each(stem + ".example", sorts, self.element)
        example = assemble(words, self.element, (smt.call(s, arguments) for s in symbols))
        if words.first_time(stem):
            general = self._relation.generalised()
            _, value = fresh(words, general.side(side))
            section = Section(general, side, value)
            words.lemma(smt.implies(section._symbols()[0], section.has(section._symbols()[1])))
            words.lemma(
                general.every(lambda p: Section(general, side, part(p, side))._symbols()[0])
            )
        return inhabited, example

    def nonempty(self) -> str:
        return super().nonempty() if self.listing() is not None else self._symbols()[0]

    def pick(self) -> Value:
        return self._symbols()[1]

    def at_most_one(self) -> str:
        if self.listing() is not None:
            return super().at_most_one()
        example = self.pick()
        return self.every(lambda value: equal(value, example))


class Symbolic(Set):
    """A set that the solver interprets."""

    def stem(self) -> tuple[str, list[str], list[str]]:
        """How symbols about this set are named, their first arguments, and the sorts of those."""
        raise NotImplementedError

    def generalised(self) -> Symbolic:
        """The set for which to state what those symbols mean."""
        return self

    def related(self, side: int, value: Value) -> Set:
        return Section(self, side, value)


class Stored(Symbolic):
    """An array. Only `select` is ever used on it."""

    def __init__(self, words: Signature, element: Type, array: str) -> None:
        super().__init__(words, element)
        self._array = array

    def has(self, value: Value) -> str:
        if not self.words.arrays:
            words, type_ = self.words, PowerType(self.element)
            sorts = words.sorts(type_) + words.sorts(self.element)
            symbol = words.declare(f"in.@{words.tag(type_)}", sorts, "Bool")
            return smt.call(symbol, [self._array, *flatten(value)])
        term = self._array
        for index in flatten(value):
            term = f"(select {term} {index})"
        return term

    def term(self) -> str:
        return self._array

    @property
    def is_stored(self) -> bool:
        return True

    def stem(self) -> tuple[str, list[str], list[str]]:
        type_ = PowerType(self.element)
        return "any.@" + self.words.tag(type_), [self._array], self.words.sorts(type_)

    def generalised(self) -> Symbolic:
        [(name, _)] = self.words.variables(PowerType(self.element))
        return Stored(self.words, self.element, name)


class Choice(Set):
    """One set or another, by a condition."""

    def __init__(self, condition: str, then: Set, otherwise: Set) -> None:
        super().__init__(then.words, then.element)
        self.condition, self.then, self.otherwise = condition, then, otherwise

    def _each(self, ask: Callable[[Set], str]) -> str:
        return self.words.spend(smt.ite(self.condition, ask(self.then), ask(self.otherwise)))

    def _guarded(self, then: list[Guarded], otherwise: list[Guarded]) -> list[Guarded]:
        return under(self.condition, then) + under(smt.negate(self.condition), otherwise)

    def has(self, value: Value) -> str:
        return self._each(lambda branch: branch.has(value))

    def listing(self) -> list[Guarded] | None:
        then, otherwise = self.then.listing(), self.otherwise.listing()
        return None if then is None or otherwise is None else self._guarded(then, otherwise)

    def open_cases(self) -> list[Guarded]:
        return self._guarded(self.then.cases(), self.otherwise.cases())

    def nonempty(self) -> str:
        return self._each(lambda branch: branch.nonempty())

    def at_most_one(self) -> str:
        return self._each(lambda branch: branch.at_most_one())

    def pick(self) -> Value:
        return choose(self.condition, self.then.pick(), self.otherwise.pick())

    def term(self) -> str:
        return self._each(lambda branch: branch.term())

    @property
    def is_stored(self) -> bool:
        return self.then.is_stored and self.otherwise.is_stored

    def related(self, side: int, value: Value) -> Set:
        branches = self.then.related(side, value), self.otherwise.related(side, value)
        return as_set(choose(self.condition, *branches))


def possible(cases: list[Guarded]) -> list[Guarded]:
    return [case for case in cases if case.condition != FALSE]


def under(condition: str, cases: list[Guarded]) -> list[Guarded]:
    return possible([Guarded(v, smt.both(condition, c), value) for v, c, value in cases])


def as_set(value: Value) -> Set:
    assert isinstance(value, Set)
    return value


def as_term(value: Value) -> str:
    assert isinstance(value, str)
    return value


def part(value: Value, side: int) -> Value:
    assert isinstance(value, tuple)
    return value[side]


def pair(side: int, value: Value, other: Value) -> Value:
    """The pair with `value` on the given side."""
    return (other, value) if side else (value, other)


def flatten(value: Value) -> list[str]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, tuple):
        return flatten(value[0]) + flatten(value[1])
    return [value.term()]


def assemble(words: Signature, type_: Type, terms: Iterator[str]) -> Value:
    """The inverse of `flatten`."""
    type_ = core_type(type_)
    if isinstance(type_, ProductType):
        return assemble(words, type_.left, terms), assemble(words, type_.right, terms)
    if isinstance(type_, ScalarType):
        return next(terms)
    return Stored(words, type_.element, next(terms))


def fresh(words: Signature, type_: Type) -> tuple[list[Variable], Value]:
    variables = words.variables(type_)
    return variables, assemble(words, type_, (name for name, _ in variables))


def all_values(words: Signature, type_: Type, limit: int) -> list[Value] | None:
    """The values of a type, if they are known and at most `limit`."""
    if isinstance(type_, ProductType):
        lefts = all_values(words, type_.left, limit)
        rights = lefts and all_values(words, type_.right, limit // len(lefts))
        return [(a, b) for a in lefts for b in rights] if lefts and rights else None
    if isinstance(type_, PowerType):
        members = all_values(words, type_.element, limit.bit_length() - 1)
        if members is None:
            return None
        cases = [Guarded((), TRUE, member) for member in members]
        return [case.value for case in subsets_of(words, type_.element, cases)]
    scalars = words.scalars(type_)
    return list(scalars) if scalars and len(scalars) <= limit else None


def subsets_of(words: Signature, element: Type, listing: list[Guarded]) -> list[Guarded]:
    found = []
    for mask in range(1 << len(listing)):
        chosen = [case for i, case in enumerate(listing) if mask >> i & 1]
        subset = listed(words, element, [Guarded((), TRUE, case.value) for case in chosen])
        found.append(Guarded((), smt.all_of(case.condition for case in chosen), subset))
    return found


def equal(left: Value, right: Value) -> str:
    if isinstance(left, str):
        return smt.same(left, as_term(right))
    if isinstance(left, tuple):
        first = equal(left[0], part(right, 0))
        return first if first == FALSE else smt.both(first, equal(left[1], part(right, 1)))
    other = as_set(right)
    if left.is_stored and other.is_stored:
        return _identical(left, other)
    included = left.within(other)
    return included if included == FALSE else smt.both(included, other.within(left))


def _identical(left: Set, right: Set) -> str:
    """The equality of two stored sets. Unless they are arrays, a lemma makes it extensional."""
    words, type_ = left.words, PowerType(left.element)
    terms = [left.term(), right.term()]
    if words.arrays or terms[0] == terms[1]:
        return smt.same(*terms)
    symbol = words.declare(f"same.@{words.tag(type_)}", words.sorts(type_) * 2, "Bool")
    if words.first_time(symbol):
        a, b = (as_set(fresh(words, type_)[1]) for _ in range(2))
        variables, x = fresh(words, left.element)
        claim, identity = smt.call(symbol, [a.term(), b.term()]), smt.same(a.term(), b.term())
        alike = smt.forall(variables, smt.same(a.has(x), b.has(x)))
        words.lemma(smt.both(smt.same(claim, identity), smt.implies(alike, identity)), claim)
    return smt.call(symbol, terms)


def choose(condition: str, then: Value, otherwise: Value) -> Value:
    if condition in (TRUE, FALSE):
        return then if condition == TRUE else otherwise
    if isinstance(then, str):
        return smt.ite(condition, then, as_term(otherwise))
    if isinstance(then, tuple):
        left = choose(condition, then[0], part(otherwise, 0))
        return left, choose(condition, then[1], part(otherwise, 1))
    if isinstance(then, Maybe) and isinstance(otherwise, Maybe):
        present = smt.ite(condition, then.condition, otherwise.condition)
        value = choose(condition, then.value, otherwise.value)
        return Maybe(then.words, then.element, then.words.spend(present), value)
    return Choice(condition, then, as_set(otherwise))
