"""Type inference: untyped trees to typed ones."""

from collections.abc import Mapping
from dataclasses import replace

from eventb.formula.binding import rename_bound
from eventb.formula.errors import FormulaError
from eventb.formula.extensions import is_generic
from eventb.formula.language import CORE, Language
from eventb.formula.lexer import displayable
from eventb.formula.nodes import Apply, Assignment, Becomes, Binder, Formula, Name, Number
from eventb.formula.operators import Op
from eventb.formula.parser import parse_expression, parse_predicate
from eventb.formula.printer import to_text
from eventb.formula.signatures import Mismatch, TypingRules, resolve
from eventb.formula.types import GivenType, PowerType, Type, carriers_in

Environment = Mapping[str, Type]


def typecheck(
    formula: Formula, env: Environment, expected: Type | None = None
) -> tuple[Formula, dict[str, Type]]:
    """The typed formula, and the types found for the free names that `env` lacks."""
    inference = _Inference(env)
    typed = inference.visit(formula, {})
    if expected is not None:
        inference.require(typed, expected)
    return inference.settle(typed), inference.inferred()


def typecheck_assignment(
    assignment: Assignment, env: Environment
) -> tuple[Assignment, dict[str, Type]]:
    inference = _Inference(env)
    targets = [Name(t.name, inference.type_of(t), t.span) for t in assignment.targets]
    types = [inference.type_of(target) for target in targets]
    after = {}
    if assignment.kind is Becomes.SUCH_THAT:
        after = {target.name + "'": type_ for target, type_ in zip(targets, types, strict=True)}
    values = [inference.visit(value, after) for value in assignment.values]
    if assignment.kind is not Becomes.SUCH_THAT:
        for value, type_ in zip(values, types, strict=True):
            inference.require(
                value, type_ if assignment.kind is Becomes.EQUAL else PowerType(type_)
            )
    typed = Assignment(
        assignment.kind,
        tuple(map(inference.settle_name, targets)),
        tuple(map(inference.settle, values)),
    )
    return typed, inference.inferred()


def typed_predicate(text: str, env: Environment, language: Language = CORE) -> Formula:
    return typecheck(parse_predicate(text, language.declaring(env)), env)[0]


def typed_expression(text: str, env: Environment, language: Language = CORE) -> Formula:
    return typecheck(parse_expression(text, language.declaring(env)), env)[0]


def _shown(formula: Formula) -> str:
    text = displayable(to_text(formula))
    return text if len(text) <= 60 else text[:59] + "…"


class _Carriers:
    """The carrier sets of an environment, as a container of names."""

    def __init__(self, env: Environment) -> None:
        self._env = env

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and Name(name, self._env.get(name)).is_carrier


class _Inference:
    def __init__(self, env: Environment) -> None:
        self._env = env
        self._new: dict[str, Type] = {}
        self._rules = TypingRules()

    def type_of(self, name: Name) -> Type:
        known = self._env.get(name.name) or self._new.get(name.name)
        if known is None:
            known = self._new[name.name] = name.type or self._rules.unknown()
        return known

    def inferred(self) -> dict[str, Type]:
        return {name: self._solved(Name(name), type_) for name, type_ in self._new.items()}

    def require(self, formula: Formula, wanted: Type) -> None:
        assert formula.type is not None
        try:
            self._rules.same(wanted, formula.type)
        except Mismatch as mismatch:
            raise _type_error(formula, mismatch) from None

    def visit(self, formula: Formula, bound: Mapping[str, Type]) -> Formula:
        if isinstance(formula, Name):
            type_ = bound.get(formula.name) or self.type_of(formula)
            return Name(formula.name, type_, formula.span)
        if isinstance(formula, Number):
            return formula
        if isinstance(formula, Binder):
            return self._visit_binder(formula, bound)
        args = tuple([self.visit(arg, bound) for arg in formula.args])
        try:
            result = self._rules.result(formula.op, [arg.type for arg in args if arg.type])
            if result and formula.type and (not args or is_generic(formula.op)):
                result = self._rules.same(self._annotated(formula, formula.type), result)
        except Mismatch as mismatch:
            raise _type_error(replace(formula, args=args), mismatch) from None
        return Apply(formula.op, args, result, formula.span)

    def _visit_binder(self, binder: Binder, outer: Mapping[str, Type]) -> Formula:
        # Types and well-definedness conditions mention carrier sets, which must stay visible.
        binder = rename_bound(binder, _Carriers(self._env))
        types = {
            name.name: self._annotated(name, name.type) if name.type else self._rules.unknown()
            for name in binder.names
        }
        names = tuple(Name(name.name, types[name.name], name.span) for name in binder.names)
        bound = {**outer, **types}
        predicate = self.visit(binder.predicate, bound)
        if binder.expression is None:
            return replace(binder, names=names, predicate=predicate)
        expression = self.visit(binder.expression, bound)
        type_ = expression.type
        assert type_ is not None
        if binder.op is Op.COMPREHENSION:
            type_ = PowerType(type_)
        else:
            self.require(expression, PowerType(self._rules.unknown()))
        return replace(binder, names=names, predicate=predicate, expression=expression, type=type_)

    def _annotated(self, formula: Formula, type_: Type) -> Type:
        """A name in a written type is a carrier set: inferred as one if it is new."""
        for carrier in carriers_in(type_):
            own_type = PowerType(GivenType(carrier))
            name = Name(carrier, own_type, formula.span)
            self.require(Name(carrier, self.type_of(name), formula.span), own_type)
        return type_

    def settle(self, formula: Formula) -> Formula:
        """The formula with its unknown types replaced by what was inferred."""
        if not self._rules.has_unknowns or isinstance(formula, Number):
            return formula
        if isinstance(formula, Name):
            return self.settle_name(formula)
        if isinstance(formula, Apply):
            args = tuple([self.settle(arg) for arg in formula.args])
            type_ = formula.type and self._solved(formula, formula.type)
            return Apply(formula.op, args, type_, formula.span)
        return replace(
            formula,
            names=tuple(map(self.settle_name, formula.names)),
            predicate=self.settle(formula.predicate),
            expression=formula.expression and self.settle(formula.expression),
            type=formula.type and self._solved(formula, formula.type),
        )

    def settle_name(self, name: Name) -> Name:
        assert name.type is not None
        type_ = self._solved(name, name.type)
        return name if type_ is name.type else Name(name.name, type_, name.span)

    def _solved(self, formula: Formula, type_: Type) -> Type:
        solved = resolve(type_)
        if solved is None:
            message = f"the type of '{_shown(formula)}' can't be inferred"
            raise FormulaError(message, formula.span, "type")
        return solved


def _type_error(formula: Formula, mismatch: Mismatch) -> FormulaError:
    args = formula.args if isinstance(formula, Apply) else ()
    culprit = next((arg for arg in args if arg.type is mismatch.found), None)
    needs = f"{mismatch.found}, where {mismatch.wanted} is needed"
    if formula.type is mismatch.found:
        message = f"'{_shown(formula)}' has the type {needs}"
    elif culprit is not None:
        message = f"in '{_shown(formula)}', '{_shown(culprit)}' has the type {needs}"
    else:
        message = f"'{_shown(formula)}' mixes types: it has {needs}"
    return FormulaError(message, formula.span, "type")
