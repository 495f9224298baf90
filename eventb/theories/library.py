"""A theory's operators, axioms and theorems, parsed and typed."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, lru_cache

from eventb.formula import (
    COND,
    CORE,
    TOP,
    Apply,
    Binder,
    Case,
    Extension,
    Formula,
    FormulaError,
    GivenType,
    Language,
    Level,
    Name,
    Op,
    PowerType,
    ProductType,
    Sort,
    TheoryType,
    Type,
    carriers_in,
    children,
    conj,
    exists,
    extension_of,
    fields_of,
    former_of,
    make,
    names_needed,
    parse_expression,
    parse_predicate,
    parse_type,
    parts_of,
    typecheck,
    walk,
    well_definedness,
    with_parts,
)
from eventb.theories.source import Datatype, Operator, Pairs, Theory, TheoryError


class Library:
    """Raises `TheoryError`. A definition sees only those read before it, so none is circular."""

    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self.own: dict[str, Extension] = {}
        self.unusable: dict[str, str] = {}
        """Why a definition was left out. Its operator may then mean anything."""
        self._language = language_with(theory.imports).without_ascii()
        self._sets: dict[str, Type] = {n: PowerType(GivenType(n)) for n in theory.parameters}
        symbol = ""
        try:
            for symbol in theory.types:
                self._former(symbol, ())
            for datatype in theory.datatypes:
                symbol = datatype.name
                self._datatype(datatype)
        except FormulaError as error:
            raise self._fault(symbol, error.message) from None
        self._operators()

    def _fault(self, symbol: str, cause: str) -> TheoryError:
        return TheoryError(f"in {symbol} of the theory {self.theory.name}: {cause}")

    def _operators(self) -> None:
        """A file need not list an operator after those that it uses."""
        waiting = sorted(self.theory.operators, key=lambda o: bool(o.body or o.cases))
        while waiting:
            failed = [(each, cause) for each in waiting if (cause := self._attempt(each))]
            if len(failed) == len(waiting):
                bare = (f for f in failed if not self._attempt(f[0]._replace(body=None, cases=())))
                if (stuck := next(bare, None)) is None:
                    raise self._fault(failed[0][0].symbol, failed[0][1])
                self.unusable[stuck[0].symbol] = stuck[1]
                failed.remove(stuck)
            waiting = [each for each, _ in failed]

    def _attempt(self, source: Operator) -> str | None:
        """Why the operator can't be added now, or None once it is."""
        before = self._language, dict(self.own)
        try:
            self._operator(source)
        except FormulaError as error:
            self._language, self.own = before
            return error.message
        return None

    @cached_property
    def axioms(self) -> dict[str, Formula]:
        return self._facts(self.theory.axioms)

    @cached_property
    def theorems(self) -> dict[str, Formula]:
        return self._facts(self.theory.theorems)

    def _facts(self, texts: Pairs) -> dict[str, Formula]:
        """Those that can be read. To assume less is safe."""
        facts = {}
        for label, text in texts:
            with suppress(FormulaError):
                facts[label] = self.typed(text, (), None)
        return facts

    def typed(self, text: str, names: Sequence[Name], type_: Type | None) -> Formula:
        """An expression of this type, or without one a predicate, over these names."""
        parsed = (parse_expression if type_ else parse_predicate)(text, self._language)
        env = self._sets | {name.name: name.type for name in names if name.type}
        formula, unknown = typecheck(parsed, env, type_)
        if unknown:
            raise FormulaError(f"'{next(iter(unknown))}' is not declared")
        return formula

    def _add(
        self,
        symbol: str,
        sort: Sort,
        names: Sequence[Name],
        result: Type | None,
        infix: bool = False,
    ) -> Extension:
        if not symbol or symbol in self._language.tables.spellings:
            raise FormulaError(f"'{symbol}' is already an operator")
        if infix and len(names) != 2:
            raise FormulaError("an infix operator needs two arguments")
        level = Level.KEYWORD if names else Level.ATOM
        if infix:
            level = Level.SET if result else Level.COMPARISON
        new = Extension(symbol, sort, level, tuple(names), result, self.theory, _find)
        self.own[symbol] = new
        self._language = replace(self._language, operators=(*self._language.operators, new.op))
        return new

    def _former(self, symbol: str, parameters: Sequence[str]) -> TheoryType:
        sets = [Name(name, PowerType(GivenType(name))) for name in parameters]
        former = self._add(symbol, Sort.TYPE, sets, None)
        type_ = TheoryType(former.op, tuple(map(GivenType, parameters)))
        former.result = PowerType(type_)
        return type_

    def _datatype(self, datatype: Datatype) -> None:
        before = self._language
        own = self._former(datatype.name, datatype.parameters)

        def field_type(text: str) -> Type:
            if f"{datatype.name}(" in text.replace(" ", ""):
                with suppress(FormulaError):
                    return parse_type(text, self._language)
            # Inside its own definition, a datatype is written without its arguments.
            return _with_own(parse_type(text, before), own)

        constructors = []
        for symbol, written in datatype.constructors:
            fields = [Name(name, field_type(text)) for name, text in written]
            for field in fields:
                if not set(carriers_in(field.type or own)) <= set(datatype.parameters):
                    raise FormulaError(f"the type of '{field.name}' is not declared")
                if not _is_founded(field.type or own, own):
                    raise FormulaError(f"'{field.name}' holds a set of its own datatype")
            constructors.append(self._add(symbol, Sort.CONSTRUCTOR, fields, own))
        if all(any(_holds(p.type, own) for p in each.parameters) for each in constructors):
            raise FormulaError("it has no constructor to start from")
        former_of(own).members = tuple(constructors)
        value = Name("@value", own)
        for constructor in constructors:
            fields = list(constructor.parameters)
            bound = [Name(f"{f.name}{i}", f.type) for i, f in enumerate(fields)]
            built = exists(bound, make(Op.EQ, value, Apply(constructor.op, tuple(bound), own)))
            constructor.members = tuple(
                self._add(field.name, Sort.DESTRUCTOR, [value], field.type) for field in fields
            )
            for destructor in constructor.members if len(constructors) > 1 else ():
                destructor.condition = built

    def _operator(self, source: Operator) -> None:
        names = [Name(name, parse_type(text, self._language)) for name, text in source.parameters]
        result = None if source.result is None else parse_type(source.result, self._language)
        condition = self.typed(source.condition, names, None)
        # As in Rodin, a use must show that the condition has a meaning, too.
        condition = conj((well_definedness(condition), condition))
        body = None if source.body is None else self.typed(source.body, names, result)
        sort = Sort.DIRECT if body else Sort.RECURSIVE if source.cases else Sort.AXIOMATIC
        new = self._add(source.symbol, sort, names, result, source.infix)
        new.condition, new.body = None if condition == TOP else condition, body
        if sort is Sort.RECURSIVE:
            self._cases(new, source)
        signature = {c for t in (*(n.type for n in names), result) if t for c in carriers_in(t)}
        for formula in filter(None, (condition, body, *(c.body for c in new.cases.values()))):
            if loose := (names_needed(formula).keys() & self._sets.keys()) - signature:
                raise FormulaError(f"its arguments don't settle the type parameter {min(loose)}")

    def _cases(self, new: Extension, source: Operator) -> None:
        subject = next((p for p in new.parameters if p.name == source.inductive), None)
        if subject is None or not isinstance(subject.type, TheoryType):
            raise FormulaError("its inductive argument is not of a datatype")
        new.inductive = new.parameters.index(subject)
        for written, text in source.cases:
            pattern = parse_expression(written, self._language)
            constructor = extension_of(pattern)
            words = [arg.name for arg in children(pattern) if isinstance(arg, Name)]
            if (
                constructor is None
                or constructor not in former_of(subject.type).members
                or constructor in new.cases
                or len(set(words) - {p.name for p in new.parameters}) != len(children(pattern))
            ):
                raise FormulaError(f"'{written}' is not a new constructor over new names")
            fields = fields_of(constructor, subject.type)
            names = tuple(Name(word, f.type) for word, f in zip(words, fields, strict=True))
            body = self.typed(text, (*new.parameters, *names), new.result)
            if not _descends(body, new, frozenset(names)):
                raise FormulaError(f"its case '{written}' recurs on what is no part of that")
            new.cases[constructor] = Case(names, body)


def _with_own(type_: Type, own: TheoryType) -> Type:
    if type_ == GivenType(own.former.symbol):
        return own
    return with_parts(type_, [_with_own(part, own) for part in parts_of(type_)])


def _holds(type_: Type | None, own: TheoryType) -> bool:
    if isinstance(type_, TheoryType) and type_.former is own.former:
        return True
    return type_ is not None and any(_holds(part, own) for part in parts_of(type_))


def _is_founded(type_: Type, own: TheoryType) -> bool:
    """No set has as many members as subsets, so a datatype can't hold sets of itself."""
    if isinstance(type_, ProductType):
        return all(_is_founded(part, own) for part in parts_of(type_))
    if isinstance(type_, TheoryType) and type_ != own and _holds(type_, own):
        fields = [f.type for c in former_of(type_).members for f in fields_of(c, type_)]
        return type_.former is not own.former and all(
            _is_founded(field, own) for field in fields if field and field != type_
        )
    return type_ == own or not _holds(type_, own)


def _descends(body: Formula, operator: Extension, parts: frozenset[Name]) -> bool:
    """Whether each recursive use is on one of the parts, so that the recursion ends."""
    if isinstance(body, Binder):
        parts = frozenset(p for p in parts if all(p.name != name.name for name in body.names))
    elif extension_of(body) is operator and children(body)[operator.inductive] not in parts:
        return False
    return all(_descends(child, operator, parts) for child in children(body))


library_of = cache(Library)
"""Never emptied: an operator is compared by identity."""


def _find(theory: Theory | None, symbol: str) -> Extension:
    if theory is None:
        language_with(())  # so that `uses_theories` looks
        return COND
    return library_of(theory).own[symbol]


COND.lookup = _find


@cache
def language_with(theories: tuple[Theory, ...]) -> Language:
    """Event-B with the operators of these theories and their imports. Raises `TheoryError`."""
    found: dict[str, Extension] = {}
    for theory in dict.fromkeys(each for used in theories for each in used.closure):
        for symbol, operator in library_of(theory).own.items():
            if (other := found.setdefault(symbol, operator)) is not operator:
                both = f"{other.theory.name} and {theory.name}"
                raise TheoryError(f"the theories {both} both define '{symbol}'")
    return replace(CORE, operators=(*Op, COND.op, *(each.op for each in found.values())))


def extensions_in(formula: Formula) -> Iterator[Extension]:
    """The theories' operators in a formula and in its types, with repeats."""
    yield from filter(None, map(extension_of, walk(formula)))
    yield from map(former_of, theory_types(formula))


def theory_types(formula: Formula) -> Iterator[TheoryType]:
    for node in walk(formula):
        types = [n.type for n in (node, *(node.names if isinstance(node, Binder) else ()))]
        while types:
            if type_ := types.pop():
                types += parts_of(type_)
                if isinstance(type_, TheoryType):
                    yield type_


def uses_theories(formulas: Iterable[Formula]) -> bool:
    # Most processes never read a theory, and need not look.
    return bool(language_with.cache_info().currsize) and any(map(_uses_theories, formulas))


@lru_cache(maxsize=8192)
def _uses_theories(formula: Formula) -> bool:
    return any(extensions_in(formula))


def theories_in(formulas: Iterable[Formula]) -> tuple[Theory, ...]:
    used = (each.theory for formula in formulas for each in extensions_in(formula))
    return tuple(dict.fromkeys(filter(None, used)))


def language_in(formulas: Collection[Formula]) -> Language:
    """A language in which the text of these formulas can be read again."""
    return language_with(theories_in(formulas)) if uses_theories(formulas) else CORE
