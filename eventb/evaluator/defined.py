"""Compiles the operators of theories, from their definitions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import islice, product
from math import prod

from eventb.evaluator.sets import (
    Closure,
    LazySet,
    Set,
    cardinal,
    is_infinite,
    require_listable,
    samples,
    settled,
)
from eventb.evaluator.solutions import Compiling, scope_for_binder
from eventb.evaluator.values import Compiled, Constructed, IllDefined, State, Undecided, Value
from eventb.formula import (
    Apply,
    Binder,
    Extension,
    Formula,
    Name,
    Op,
    PowerType,
    Sort,
    TheoryType,
    at_use,
    extension_of,
    former_of,
    free_names,
    instantiated,
    names_needed,
    type_set,
    walk,
)
from eventb.theories.lowering import equations, general
from eventb.theories.unfolding import sequence_base, with_plain_sequences

_DEEPEST_SAMPLE = 3
_MOST_REMEMBERED = 5000


def is_total_operator(defined: Extension, is_total: Callable[[Formula], bool]) -> bool:
    if defined.condition is not None or defined.sort is Sort.RECURSIVE:
        return False
    return defined.body is None or is_total(defined.body)


def compile_defined(defined: Extension, use: Apply, compiler: Compiling) -> Compiled:
    args = [compiler.compile(arg) for arg in use.args]
    match defined.sort:
        case Sort.COND:
            test, then, otherwise = args
            return lambda state: then(state) if test(state) else otherwise(state)
        case Sort.CONSTRUCTOR:
            symbol, index = defined.symbol, _index(defined)
            return lambda state: Constructed(
                symbol, index, tuple([settled(a(state)) for a in args])
            )
        case Sort.DESTRUCTOR:
            return _destructor(defined, args[0])
        case Sort.TYPE if defined.members:
            return lambda state: _Datatype(use, [arg(state) for arg in args], state, compiler)
        case Sort.TYPE | Sort.AXIOMATIC:
            return _axiomatic(defined)
        case Sort.DIRECT | Sort.RECURSIVE:
            call = _by_definition(defined, general(use), compiler)
            return lambda state: call([arg(state) for arg in args], state)


def compile_recognition(binder: Binder, compiler: Compiling) -> Compiled | None:
    """The test `∃a,b·x = c(a,b)` of which constructor built a value; None for other binders."""
    match binder:
        case Binder(Op.EXISTS, names, Apply(Op.EQ, (subject, Apply() as built))):
            constructor = extension_of(built)
            if (
                constructor
                and constructor.sort is Sort.CONSTRUCTOR
                and len(names) == len(built.args)
                and set(names) == set(built.args)
                and all(name.name not in free_names(subject) for name in names)
            ):
                value, index = compiler.compile(subject), _index(constructor)
                return lambda state: value(state).index == index
    return None


def _index(constructor: Extension) -> int:
    assert isinstance(constructor.result, TheoryType)
    return former_of(constructor.result).members.index(constructor)


def _axiomatic(defined: Extension) -> Compiled:
    def undecided(_: State) -> Value:
        raise Undecided(f"'{defined.symbol}' is given by axioms, so it can't be computed")

    return undecided


def _destructor(defined: Extension, argument: Compiled) -> Compiled:
    type_ = defined.parameters[0].type
    assert isinstance(type_, TheoryType)
    owner = next(each for each in former_of(type_).members if defined in each.members)
    index, place = _index(owner), owner.members.index(defined)

    def destruct(state: State) -> Value:
        value = argument(state)
        if value.index != index:
            raise IllDefined(
                f"'{defined.symbol}' is applied to what '{owner.symbol}' did not build"
            )
        return value.fields[place]

    return destruct


@lru_cache(maxsize=256)
def _by_definition(
    defined: Extension, formal: Apply, compiler: Compiling
) -> Callable[[list[Value], State], Value]:
    """An operator at some types, from its arguments. A search asks it the same many times."""
    carriers = [name for name in names_needed(formal) if not name.startswith("@")]
    known: dict[tuple[Value, ...], Value] = {}
    keys = [arg.name for arg in formal.args if isinstance(arg, Name)]
    condition = defined.condition and compiler.compile(at_use(defined.condition, formal))

    @cache  # not before the first call, as a case holds the operator again
    def cases() -> dict[int | None, tuple[list[str], Compiled]]:
        found: dict[int | None, tuple[list[str], Compiled]] = {}
        for left, _, right in equations(formal):
            pattern = left.args[defined.inductive] if defined.cases else None
            constructor = extension_of(pattern) if pattern else None
            body = _compile_body(right, compiler)
            found[_index(constructor) if constructor else None] = (
                list(free_names(pattern) if pattern else ()),
                body,
            )
        return found

    def compute(values: list[Value], state: State) -> Value:
        inner = scope_for_binder(state)
        inner.update(zip(keys, values, strict=True))
        if condition and not condition(inner):
            raise IllDefined(f"'{defined.symbol}' is used where its condition does not hold")
        subject = values[defined.inductive] if defined.cases else None
        case = cases().get(subject and subject.index)
        if case is None:
            raise Undecided(f"'{defined.symbol}' has no case for this value")
        inner.update(zip(case[0], subject.fields if subject else (), strict=True))
        try:
            return case[1](inner)
        except IllDefined:
            raise Undecided(f"the definition of '{defined.symbol}' is ill defined here") from None
        except RecursionError:
            raise Undecided(f"'{defined.symbol}' recurs too deep") from None

    def call(values: list[Value], state: State) -> Value:
        key = (*values, *map(state.get, carriers))
        if not all(map(_is_listed, key)):
            return compute(values, state)
        if (value := known.get(key)) is None:
            value = compute(values, state)
            if len(known) >= _MOST_REMEMBERED:
                known.clear()
            if _is_listed(value):
                known[key] = value
        return value

    return call


def _is_listed(value: Value) -> bool:
    return all(map(_is_listed, value)) if type(value) is tuple else not isinstance(value, LazySet)


def _compile_body(body: Formula, compiler: Compiling) -> Compiled:
    plain = with_plain_sequences(body)
    if isinstance(plain, Binder) and plain is not body and (base := sequence_base(plain)):
        members = compiler.compile(base)
        return lambda state: _Sequences(members(state), Closure(plain, state))
    return compiler.compile(body)


class _Sequences(LazySet):
    """The functions from `1‥n` to a set. Nearly every operator on sequences asks for one."""

    def __init__(self, base: Set, written: Closure) -> None:
        self._base, self.written = base, written

    def __contains__(self, value: Value) -> bool:
        if is_infinite(value):
            return False
        pairs = list(value)
        indices = sorted(index for index, _ in pairs)
        return indices == list(range(1, len(pairs) + 1)) and all(x in self._base for _, x in pairs)

    def is_infinite(self) -> bool:
        return bool(samples(self._base, 1))

    def _members(self) -> Iterable[Value]:
        if self._base:
            raise Undecided("the sequences over a set cannot be listed")
        return [frozenset()]

    def samples(self, limit: int) -> list[Value]:
        items = samples(self._base, 2)
        rows = (
            row for length in range(_DEEPEST_SAMPLE + 1) for row in product(items, repeat=length)
        )
        return [frozenset(enumerate(row, 1)) for row in islice(rows, limit)]


class _Datatype(LazySet):
    """The values whose fields lie in the given sets, as in `List(ℕ)`."""

    def __init__(self, use: Apply, sets: Sequence[Set], state: State, compiler: Compiling) -> None:
        assert isinstance(use.type, PowerType) and isinstance(use.type.element, TheoryType)
        self.written = use.op, tuple(sets)
        self._former, self._use, self._compiler = (
            former_of(use.type.element),
            general(use),
            compiler,
        )
        self._state = {**state, **{f"@{i}": each for i, each in enumerate(sets)}}

    def _fields(self, constructor: Extension) -> list[Set | None]:
        """The set of each field's values, or None where that is this set."""
        types, names = self._former.types_at(self._use), self._former.parameters
        written = [type_set(field.type) for field in constructor.parameters if field.type]
        sets = [instantiated(each, types, names, self._use.args) for each in written]
        if any(each != self._use and self._use in walk(each) for each in sets):
            raise Undecided("a datatype recurs inside another type")
        return [None if s == self._use else self._compiler.compile(s)(self._state) for s in sets]

    def __contains__(self, value: Value) -> bool:
        sets = self._fields(self._former.members[value.index])
        pairs = zip(value.fields, sets, strict=True)
        return all(field in (self if members is None else members) for field, members in pairs)

    def is_infinite(self) -> bool:
        usable = [
            fields
            for fields in map(self._fields, self._former.members)
            if all(each is None or samples(each, 1) for each in fields)
        ]
        starts = any(all(each is not None for each in fields) for fields in usable)
        return starts and any(s is None or is_infinite(s) for fields in usable for s in fields)

    def _members(self) -> Iterable[Value]:
        for index, constructor in enumerate(self._former.members):
            fields = self._fields(constructor)
            sets = [each for each in fields if each is not None]
            if len(sets) < len(fields):
                raise Undecided("a recursive datatype cannot be listed")
            require_listable(prod(map(cardinal, sets)) if all(sets) else 0)
            for values in product(*sets) if all(sets) else ():
                yield Constructed(constructor.symbol, index, values)

    def samples(self, limit: int) -> list[Value]:
        found: dict[Value, None] = {}
        for _ in range(_DEEPEST_SAMPLE):
            smaller = list(found)
            for index, constructor in enumerate(self._former.members):
                choices = [
                    smaller if s is None else samples(s, 2) for s in self._fields(constructor)
                ]
                for values in islice(product(*choices), limit):
                    found[Constructed(constructor.symbol, index, values)] = None
        return list(found)[:limit]
