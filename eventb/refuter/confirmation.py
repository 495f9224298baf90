"""Decides a formula in a state: by the evaluator, or failing that by an exact solver query."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import closing
from copy import copy
from enum import Enum, auto
from functools import lru_cache

from eventb.evaluator import (
    Closure,
    IllDefined,
    LazySet,
    State,
    Undecided,
    compact,
    compile_formula,
    evaluate,
    is_total,
    with_steps,
)
from eventb.formula import conjuncts, walk, well_definedness
from eventb.formula.nodes import Apply, Binder, Formula, Name
from eventb.formula.operators import Op
from eventb.refuter.encoding.terms import Unencodable, render
from eventb.refuter.encoding.unknowns import Known, encoder_over, names_in
from eventb.refuter.induction import holds_by_induction
from eventb.refuter.solver import Limits, Solver
from eventb.smt import Satisfiability

definedness = lru_cache(maxsize=8192)(well_definedness)

Values = Mapping[str, Known]

_COMPOSITIONS = (Op.FORWARD, Op.BACKWARD, Op.DIRECT_PRODUCT, Op.PARALLEL_PRODUCT, Op.DOM, Op.RAN)


class Truth(Enum):
    TRUE = auto()
    FALSE = auto()
    ILL_DEFINED = auto()
    UNDECIDED = auto()


def judge(predicate: Formula, values: Values, limits: Limits) -> Truth:
    return _judge(predicate, _used(predicate, values), limits)


def compute(name: Name, expression: Formula, values: Values, limits: Limits) -> Known | Truth:
    """The name with the expression's value, or why there is none."""
    return _compute(name, expression, _used(expression, values), limits)


def _used(formula: Formula, values: Values) -> tuple[Known, ...]:
    return tuple([values[key] for key in names_in(formula)])


def _state(used: tuple[Known, ...], limits: Limits) -> State:
    return with_steps({each.name.name: each.value for each in used}, limits.steps)


def _truth(truth: bool) -> Truth:
    return Truth.TRUE if truth else Truth.FALSE


@lru_cache(maxsize=16384)
def _judge(predicate: Formula, used: tuple[Known, ...], limits: Limits) -> Truth:
    limits.seconds_left()
    try:
        return _truth(evaluate(predicate, _state(used, limits)))
    except IllDefined:
        return Truth.ILL_DEFINED
    except Undecided:
        return _flaw(predicate, used, limits) or _decide(predicate, used, limits)


@lru_cache(maxsize=8192)
def _compute(
    name: Name, expression: Formula, used: tuple[Known, ...], limits: Limits
) -> Known | Truth:
    state = _state(used, limits)
    try:
        try:
            value = compact(evaluate(expression, state))
        except Undecided:
            if flaw := _flaw(expression, used, limits):
                return flaw
            value = compact(compile_formula(expression, assume_defined=True)(_state(used, limits)))
    except IllDefined:
        return Truth.ILL_DEFINED
    except Undecided:
        return Truth.UNDECIDED
    if isinstance(value, LazySet) and any(map(_is_intricate, walk(expression))):
        # The expression is easier to read, and to encode, than the steps that built the value.
        value = copy(value)
        value.written = Closure(expression, state)
    return Known(name, value)


def _is_intricate(node: Formula) -> bool:
    return isinstance(node, Binder) or (isinstance(node, Apply) and node.op in _COMPOSITIONS)


def _flaw(formula: Formula, used: tuple[Known, ...], limits: Limits) -> Truth | None:
    """Why the formula may have no value, or None if it is well defined."""
    if not is_total(formula):
        values = {each.name.name: each for each in used}
        for condition in conjuncts(definedness(formula)):
            found = _decide(condition, _used(condition, values), limits)
            if found is not Truth.TRUE:
                return Truth.ILL_DEFINED if found is Truth.FALSE else found
    return None


@lru_cache(maxsize=8192)
def _decide(predicate: Formula, used: tuple[Known, ...], limits: Limits) -> Truth:
    """The truth of a predicate that is known to be well defined."""
    try:
        return _truth(compile_formula(predicate, assume_defined=True)(_state(used, limits)))
    except IllDefined:
        return Truth.UNDECIDED
    except Undecided:
        pass
    if isinstance(predicate, Apply) and predicate.op in (Op.NOT, Op.AND, Op.OR, Op.IMPLIES, Op.IFF):
        # The evaluator may be able to decide the parts that the encoding cannot.
        values = {each.name.name: each for each in used}

        def truth(part: Formula) -> bool:
            found = _decide(part, _used(part, values), limits)
            if found is Truth.UNDECIDED:
                raise Undecided("a part is undecided")
            return found is Truth.TRUE

        try:
            return _truth(_connect(predicate.op, map(truth, predicate.args)))
        except Undecided:
            pass
    if holds_by_induction(predicate, used, limits):
        return Truth.TRUE
    return solve_exactly(predicate, used, limits)


def _connect(op: Op, truths: Iterator[bool]) -> bool:
    if op in (Op.AND, Op.OR):
        return all(truths) if op is Op.AND else any(truths)
    if op is Op.IFF:
        return next(truths) == next(truths)
    return not next(truths) or (op is Op.IMPLIES and next(truths))


def solve_exactly(predicate: Formula, used: tuple[Known, ...], limits: Limits) -> Truth:
    """The predicate's truth by the solver. Only `unsat` is believed, of it or of its negation."""
    try:
        term = encoder_over(used, 0, limits.work).encode(predicate, {})
        if isinstance(term, bool):
            return _truth(term)
        text = render(term)
    except Unencodable:
        return Truth.UNDECIDED
    for finding, contrary in ((Truth.TRUE, f"(not {text})"), (Truth.FALSE, text)):
        with closing(Solver(limits, simplify=True)) as solver:
            solver.add(f"(assert {contrary})")
            if solver.check() is Satisfiability.UNSAT:
                return finding
    return Truth.UNDECIDED
