"""Which names a clause may use, and with which types."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from eventb.formula import (
    Apply,
    Assignment,
    Binder,
    Formula,
    FormulaError,
    Name,
    Op,
    Type,
    before_after,
    is_identifier,
    parse_assignment,
    parse_expression,
    parse_predicate,
    walk,
)
from eventb.model import Clause, Declaration
from eventb.static.checked import Role
from eventb.static.formulas import FormulaCache, Parsed, Parser, Tree
from eventb.static.report import Code, Report, did_you_mean

_FIXED = frozenset({Role.SET, Role.CONSTANT})
_CONCRETE = _FIXED | {Role.VARIABLE, Role.PARAMETER}
_GLUING = _CONCRETE | {Role.VANISHED}
_TYPED_BY = {Role.CONSTANT: "axiom", Role.VARIABLE: "invariant", Role.PARAMETER: "guard"}
_LITERALS = ("TRUE", "FALSE", "BOOL")


@dataclass(frozen=True, slots=True)
class ClauseRules:
    """How one kind of clause is parsed, and which names it may use and type."""

    parser: Parser
    reads: frozenset[Role]
    types: Role | None = None
    """The names that it may give a type to."""
    after_values: bool = False
    """It may use the concrete variables primed."""
    given: Mapping[str, Type] = field(default_factory=dict)
    """Names in scope for this clause alone."""


AXIOM = ClauseRules(parse_predicate, _FIXED, Role.CONSTANT)
INVARIANT = ClauseRules(parse_predicate, _GLUING, Role.VARIABLE)
VARIANT = ClauseRules(parse_expression, _CONCRETE)
GUARD = ClauseRules(parse_predicate, _CONCRETE, Role.PARAMETER)
THEOREM_GUARD = ClauseRules(parse_predicate, _GLUING, Role.PARAMETER)
ACTION = ClauseRules(parse_assignment, _CONCRETE)
INITIAL_ACTION = ClauseRules(parse_assignment, _FIXED)


def witness_place(name: str, type_: Type, initial: bool) -> ClauseRules:
    reads = _FIXED if initial else _GLUING
    return ClauseRules(parse_predicate, reads, after_values=True, given={name: type_})


class Scope:
    """The names of a component or an event. Each clause that passes may add types to it."""

    def __init__(
        self,
        formulas: FormulaCache,
        roles: dict[str, Role],
        types: dict[str, Type],
        carriers: dict[str, Type],
        faulty: frozenset[str] = frozenset(),
    ) -> None:
        self.roles = roles
        self.types = types
        self.carriers = carriers
        self.faulty = faulty
        """Names that are declared, but can't be used."""
        self.dropped: Mapping[str, Type] = {}
        """The abstract parameters that an event does not keep."""
        self._refused: set[str] = set()
        self._formulas = formulas
        self.language = formulas.language.declaring(roles)

    @contextmanager
    def inner(self) -> Iterator[Scope]:
        """A scope for an event. Its names are added to ours, then taken back."""
        roles, types = len(self.roles), len(self.types)
        try:
            yield Scope(self._formulas, self.roles, self.types, self.carriers, self.faulty)
        finally:
            while len(self.roles) > roles:
                self.roles.popitem()
            while len(self.types) > types:
                self.types.popitem()

    def add(self, name: str, role: Role, type_: Type | None = None) -> None:
        self.roles[name] = role
        if type_ is not None:
            self.types[name] = type_
        self.language = self.language.declaring((name,))

    def refuse_repeated(self, declarations: Sequence[Declaration], report: Report) -> None:
        """A new name that is declared twice is not declared at all."""
        if len(declarations) < 2:
            return
        counts = Counter(declaration.name for declaration in declarations)
        repeated = [name for name, count in counts.items() if count > 1 and name not in self.roles]
        for name in repeated:
            report.error(name, Code.NAME_CLASH, f"'{name}' is declared more than once")
        self.refuse(repeated)

    def refuse(self, names: Sequence[str]) -> None:
        if names:
            self.faulty = self.faulty.union(names)
            self._refused.update(names)

    def declare(self, declarations: Iterable[Declaration], role: Role, report: Report) -> list[str]:
        """The names that could be declared."""
        declared = []
        for name in (declaration.name for declaration in declarations):
            if not is_identifier(name, self.language):
                report.error(name, Code.BAD_NAME, f"'{name}' is not a valid name for a {role}")
            elif name in self.roles:
                report.error(name, Code.NAME_CLASH, f"'{name}' is already a {self.roles[name]}")
            elif name not in self._refused:
                self.add(name, role)
                declared.append(name)
        return declared

    def typed(self, names: Iterable[str], report: Report) -> dict[str, Type]:
        """The names that got a type. Each of the others is an error."""
        found = {}
        for name in names:
            if name in self.types:
                found[name] = self.types[name]
            else:
                role = self.roles[name]
                message = (
                    f"the {role} '{name}' has no type: no valid {_TYPED_BY[role]} gives it one"
                )
                report.error(name, Code.UNTYPED, message)
        return found

    def formula(
        self, clause: Clause, place: ClauseRules, report: Report, expected: Mapping[str, Type] = {}
    ) -> Formula | None:
        """None if the clause is faulty. It may type a name in `expected` only as that says."""
        tree = self._check(clause, place, report, expected)
        assert not isinstance(tree, Assignment)
        return tree

    def assignment(self, clause: Clause, place: ClauseRules, report: Report) -> Assignment | None:
        tree = self._check(clause, place, report, {})
        assert tree is None or isinstance(tree, Assignment)
        return tree

    def _check(
        self, clause: Clause, place: ClauseRules, report: Report, expected: Mapping[str, Type]
    ) -> Tree | None:
        errors = report.errors
        language = self.language.declaring(place.given) if place.given else self.language
        try:
            parsed = self._formulas.parse(place.parser, clause.text, language)
            env = dict(self.carriers)
            for target in parsed.written:
                self._admit_target(target, env, clause, report)
            refused = {target.name for target in parsed.written if target.name not in env}
            for name, node in parsed.read.items():
                if name not in refused:
                    self._admit(node, place, env, clause, report)
            if report.errors > errors:
                return None
            tree, inferred = parsed.typed(env)
        except FormulaError as error:
            report.error(clause.label, Code(error.code), error.message, error.span)
            return None
        for name, type_ in inferred.items():
            if name not in parsed.read:
                message = f"'{name}' is used as a type, but is not a carrier set"
                report.error(clause.label, Code.TYPE, message + did_you_mean(name, self.carriers))
            elif Name(name, type_).is_carrier:
                message = f"'{name}' is used as a type, but is a {self.roles[name]}"
                report.error(clause.label, Code.TYPE, message, parsed.read[name].span)
            elif expected.get(name, type_) != type_:
                message = (
                    f"this gives '{name}' the type {type_},"
                    f" but it has the type {expected[name]} in the abstract event"
                )
                report.error(clause.label, Code.PARAMETER_TYPE, message, parsed.read[name].span)
        if report.errors > errors:
            return None
        self.types.update(inferred)
        if parsed.bound:
            self._warn_of_hiding(parsed, clause, report)
            _warn_of_weak_existence(tree, clause, report)
        return tree

    def _warn_of_hiding(self, parsed: Parsed, clause: Clause, report: Report) -> None:
        hiding = {n.name: n for n, nested in parsed.bound if nested or n.name in self.roles}
        for name, node in hiding.items():
            hidden = f"the {self.roles[name]}" if name in self.roles else "another bound name"
            message = f"'{name}' is bound here, which hides {hidden} '{name}'"
            report.warn(clause.label, Code.SHADOWED, message, node.span)

    def _admit(
        self, node: Name, place: ClauseRules, env: dict[str, Type], clause: Clause, report: Report
    ) -> None:
        """Put a name that is read into `env`, or report why it can't be."""
        name = node.name
        if name in place.given:
            env[name] = place.given[name]
            return
        stem = name.removesuffix("'") if place.after_values else name
        role = self.roles.get(stem)
        if role is not None and (role in place.reads if stem == name else role is Role.VARIABLE):
            type_ = self.types.get(stem)
            if type_ is not None:
                env[name] = type_
            elif role is not place.types:
                report.error(clause.label, Code.UNTYPED, f"'{stem}' has no type", node.span)
        else:
            report.error(clause.label, *self._refusal(name, place), node.span)

    def _refusal(self, name: str, place: ClauseRules) -> tuple[Code, str]:
        role = self.roles.get(name)
        if role is not None:
            if role is Role.VARIABLE or (role is Role.VANISHED and place.after_values):
                return Code.INITIALISATION, f"'{name}' has no value before the initialisation"
            return Code.VANISHED, f"'{name}' is a {role}, which this machine does not keep"
        if name in self.faulty:
            return Code.UNDECLARED, f"'{name}' can't be used until its declaration is mended"
        if name in self.dropped:
            return Code.UNDECLARED, (
                f"'{name}' is a parameter of the abstract event, which this event does not keep"
            )
        stem = name.removesuffix("'")
        if stem != name and stem in self.roles:
            return Code.UNDECLARED, self._misplaced_prime(stem, place)
        usable = [known for known, role in self.roles.items() if role in place.reads]
        if place.after_values:
            usable += [f"{known}'" for known, role in self.roles.items() if role is Role.VARIABLE]
        hint = did_you_mean(name, (*place.given, *usable, *_LITERALS))
        return Code.UNDECLARED, f"'{name}' is not declared{hint}"

    def _misplaced_prime(self, stem: str, place: ClauseRules) -> str:
        role = self.roles[stem]
        if role in (Role.VANISHED, Role.GONE):
            return f"the after-value {stem}' of a vanished variable may only be in its own witness"
        if role is not Role.VARIABLE:
            return f"'{stem}' is a {role}, so it has no after-value {stem}'"
        hint = f"; did you mean '{stem}'?" if role in place.reads else ""
        return f"the after-value {stem}' may only be in a witness, or in '{stem} :∣ …'{hint}"

    def _admit_target(
        self, target: Name, env: dict[str, Type], clause: Clause, report: Report
    ) -> None:
        name = target.name
        role = self.roles.get(name)
        if role is Role.VARIABLE and name in self.types:
            env[name] = self.types[name]
            return
        if role is Role.VARIABLE:
            code, message = Code.UNTYPED, f"'{name}' has no type"
        elif role in (Role.VANISHED, Role.GONE) or (role is None and name in self.faulty):
            code, message = self._refusal(name, ACTION)
        elif role is not None:
            code, message = Code.NOT_ASSIGNABLE, f"'{name}' is a {role}; only variables change"
        else:
            variables = (known for known, role in self.roles.items() if role is Role.VARIABLE)
            hint = did_you_mean(name, variables)
            code, message = Code.UNDECLARED, f"'{name}' is not a declared variable{hint}"
        report.error(clause.label, code, message, target.span)


def _warn_of_weak_existence(tree: Tree, clause: Clause, report: Report) -> None:
    for node in walk(before_after(tree) if isinstance(tree, Assignment) else tree):
        match node:
            case Binder(Op.EXISTS, _, Apply(Op.IMPLIES, _)):
                message = "∃x·P ⇒ Q holds as soon as P fails for some x; did you mean ∧, or ∀?"
                report.warn(clause.label, Code.EXISTS_IMPLIES, message, node.span)
