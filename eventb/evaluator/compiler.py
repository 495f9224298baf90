"""Compiles typed formulas to closures over a state."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from operator import itemgetter

from eventb.evaluator import relations
from eventb.evaluator.binders import compile_binder
from eventb.evaluator.defined import compile_defined, compile_recognition, is_total_operator
from eventb.evaluator.operations import BINARY, CONSTANTS, TOTAL, UNARY, partition
from eventb.evaluator.values import Compiled, EvaluationError, IllDefined, State, Value
from eventb.formula import extension, is_type_set, type_set
from eventb.formula.nodes import Apply, Binder, Formula, Name, Number, children
from eventb.formula.operators import ARROWS, Op
from eventb.formula.types import PowerType, ProductType

Operation = Callable[[Value, Value], Value]

_BUILT_IN_FUNCTIONS = frozenset({Op.ID, Op.PRJ1, Op.PRJ2, Op.SUCC, Op.PRED})
_TOTAL = TOTAL | _BUILT_IN_FUNCTIONS | {
    *ARROWS, Op.AND, Op.OR, Op.IMPLIES, Op.IN, Op.NOT_IN, Op.PARTITION, Op.SET, Op.MAPLET,
    Op.FORALL, Op.EXISTS, Op.COMPREHENSION, Op.UNION_OF,
}  # fmt: skip
"""Any other operator may be ill defined."""


def compile_formula(formula: Formula, *, assume_defined: bool = False) -> Compiled:
    """A function from a state to the formula's value; a predicate's is a `bool`.

    It raises `IllDefined` or `Undecided` and never guesses. With `assume_defined`, quantifiers stop
    at the first instance that settles them, so an ill-defined instance may go unnoticed.
    """
    return _compiled(formula, assume_defined)


def evaluate(formula: Formula, state: State) -> Value:
    return _compiled(formula, False)(state)


def holds(predicate: Formula) -> Callable[[State], bool | None]:
    """A test of the predicate. It gives None where that is ill defined, or undecided."""
    compiled = compile_formula(predicate)

    def value(state: State) -> bool | None:
        try:
            return bool(compiled(state))
        except EvaluationError:
            return None

    return value


@lru_cache(maxsize=4096)
def is_total(formula: Formula) -> bool:
    """Whether the formula is well defined in every state, by its operators alone."""
    if isinstance(formula, Apply) and (defined := extension(formula.op)):
        if not is_total_operator(defined, is_total):
            return False
    elif not isinstance(formula, Name | Number) and formula.op not in _TOTAL:
        divisor = children(formula)[-1] if formula.op is Op.DIV else None
        if not isinstance(divisor, Number) or divisor.value == 0:
            return False
    return all(map(is_total, children(formula)))


@lru_cache(maxsize=32768)
def _compiled(formula: Formula, assume_defined: bool) -> Compiled:
    if isinstance(formula, Name):
        return itemgetter(formula.name)
    if isinstance(formula, Number):
        return _constant(formula.value)
    compiler = Compiler(assume_defined)
    if isinstance(formula, Binder):
        return compile_recognition(formula, compiler) or compile_binder(formula, compiler)
    if defined := extension(formula.op):
        return compile_defined(defined, formula, compiler)
    return compiler.operator(formula)


@dataclass(frozen=True)
class Compiler:
    assume_defined: bool

    def compile(self, formula: Formula) -> Compiled:
        return _compiled(formula, self.assume_defined)

    def is_total(self, formula: Formula) -> bool:
        return self.assume_defined or is_total(formula)

    def operator(self, formula: Apply) -> Compiled:
        op = formula.op
        if op in CONSTANTS:
            return _constant(CONSTANTS[op])
        if op in _BUILT_IN_FUNCTIONS:
            assert isinstance(formula.type, PowerType)
            assert isinstance(formula.type.element, ProductType)
            sources = self.compile(type_set(formula.type.element.left))
            return lambda state: relations.built_in(op, sources(state))
        if op is Op.IN:
            return self._membership(*formula.args)
        if op is Op.NOT_IN:
            member = self._membership(*formula.args)
            return lambda state: not member(state)
        if op is Op.SUBSET_EQ and is_type_set(formula.args[1]):
            return self._true_if_defined(formula.args[0])
        match formula:
            case Apply(Op.IMAGE, (Apply(Op.CONVERSE, (relation,)), targets)):
                return _binary(relations.preimage, self.compile(relation), self.compile(targets))
            case Apply(_, (left, Number(number))) if op in BINARY:
                return _with_number(BINARY[op], self.compile(left), number)
        args = [self.compile(arg) for arg in formula.args]
        if op in UNARY:
            function, (operand,) = UNARY[op], args
            return lambda state: function(operand(state))
        if op in BINARY:
            return reduce(partial(_binary, BINARY[op]), args)
        return self._special(op, args)

    def _special(self, op: Op, args: list[Compiled]) -> Compiled:
        if op is Op.SET and len(args) == 1:
            (member,) = args
            return lambda state: frozenset((member(state),))
        if op is Op.SET:
            return lambda state: frozenset([arg(state) for arg in args])
        if op is Op.PARTITION:
            return lambda state: partition(*[arg(state) for arg in args])
        if op in (Op.AND, Op.OR):
            return _junction(args, decisive=op is Op.OR)
        left, right = args
        if op is Op.IMPLIES:
            return lambda state: not left(state) or right(state)
        if op is Op.MAPLET:
            return lambda state: (left(state), right(state))
        if op is Op.CALL:
            return _call(left, right, self.assume_defined)
        if op in ARROWS:
            return lambda state: relations.Arrow(op, left(state), right(state))
        raise NotImplementedError(op)

    def _true_if_defined(self, expression: Formula) -> Compiled:
        if is_total(expression):
            return _constant(True)
        value = self.compile(expression)
        return lambda state: value(state) is not None

    def _membership(self, element: Formula, members: Formula) -> Compiled:
        if is_type_set(members):
            return self._true_if_defined(element)
        value = self.compile(element)
        if isinstance(members, Apply):
            if members.op in (Op.NATURAL, Op.NATURAL1):
                least = int(members.op is Op.NATURAL1)
                return lambda state: value(state) >= least
            if members.op is Op.PARTIAL_FUNCTIONS and all(map(is_type_set, members.args)):
                return lambda state: relations.is_functional(value(state))
            if members.op is Op.UPTO:
                first, last = map(self.compile, members.args)
                return lambda state: value(state) in range(first(state), last(state) + 1)
        container = self.compile(members)
        return lambda state: value(state) in container(state)


def _constant(value: Value) -> Compiled:
    return lambda _: value


def _binary(function: Operation, left: Compiled, right: Compiled) -> Compiled:
    return lambda state: function(left(state), right(state))


def _with_number(function: Operation, left: Compiled, number: int) -> Compiled:
    return lambda state: function(left(state), number)


def _junction(args: Sequence[Compiled], decisive: bool) -> Compiled:
    if len(args) == 2:
        a, b = args
        return (lambda s: a(s) or b(s)) if decisive else (lambda s: a(s) and b(s))

    def junction(state: State) -> bool:
        for arg in args:
            if arg(state) == decisive:
                return decisive
        return not decisive

    return junction


def _call(function: Compiled, argument: Compiled, assume_functional: bool) -> Compiled:
    last: tuple[Value, dict[Value, Value]] = None, {}

    def call(state: State) -> Value:
        nonlocal last
        pairs, key = function(state), argument(state)
        known, table = last
        if pairs is not known:
            if not isinstance(pairs, frozenset):
                return relations.call(pairs, key, assume_functional)
            table = dict(pairs)
            if len(table) != len(pairs):
                raise IllDefined("a relation that is not a function is applied")
            last = pairs, table
        try:
            return table[key]
        except KeyError:
            raise IllDefined("a function is applied outside its domain") from None

    return call
