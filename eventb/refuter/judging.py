"""Decides a formula in a state: by the evaluator, or failing that by an exact solver query."""

from __future__ import annotations

from functools import lru_cache

from eventb.evaluator import (
    IllDefined,
    State,
    Undecided,
    Value,
    compile_formula,
    evaluate,
    is_total,
    settled,
)
from eventb.formula import conjuncts, well_definedness
from eventb.formula.nodes import Apply, Formula
from eventb.formula.operators import Op
from eventb.refuter.solver import Answer, Limits, Solver
from eventb.refuter.terms import Unencodable, render
from eventb.refuter.unknowns import Known, encoder_over, names_in

definedness = lru_cache(maxsize=8192)(well_definedness)


def holds(predicate: Formula, state: State, limits: Limits) -> bool:
    """Raises `IllDefined` or `Undecided`, as the evaluator does."""
    try:
        return bool(value_of(predicate, state, limits))
    except _NeedsSolver:
        return _solved(predicate, state, limits)


def value_of(formula: Formula, state: State, limits: Limits) -> Value:
    try:
        return settled(evaluate(formula, state))
    except Undecided:
        if is_total(formula):
            raise _NeedsSolver("a formula cannot be evaluated") from None
    for condition in conjuncts(definedness(formula)):
        if not _holds_if_defined(condition, state, limits):
            raise IllDefined("a formula is ill-defined")
    try:
        return settled(compile_formula(formula, assume_defined=True)(state))
    except Undecided:
        raise _NeedsSolver("a formula cannot be evaluated") from None


class _NeedsSolver(Undecided):
    """The formula is well defined, but the evaluator cannot give its value."""


def _holds_if_defined(predicate: Formula, state: State, limits: Limits) -> bool:
    try:
        return bool(compile_formula(predicate, assume_defined=True)(state))
    except Undecided:
        return _solved(predicate, state, limits)


def _solved(predicate: Formula, state: State, limits: Limits) -> bool:
    """For a well-defined predicate. Only `unsat` is believed, of it or of its negation."""
    if isinstance(predicate, Apply) and predicate.op in (Op.NOT, Op.AND, Op.OR, Op.IMPLIES):
        # The evaluator may be able to decide the parts that the encoding cannot.
        parts = (_holds_if_defined(part, state, limits) for part in predicate.args)
        if predicate.op is Op.NOT:
            return not next(parts)
        if predicate.op is Op.IMPLIES:
            return not next(parts) or next(parts)
        return all(parts) if predicate.op is Op.AND else any(parts)
    values = [Known(name, state[key]) for key, name in names_in(predicate).items()]
    try:
        term = encoder_over(values, 0, limits.work).encode(predicate, {})
        if isinstance(term, bool):
            return term
        text = render(term)
    except Unencodable as error:
        raise Undecided(str(error)) from None
    for verdict, contrary in ((True, f"(not {text})"), (False, text)):
        solver = Solver(limits, closed=True)
        solver.add(f"(assert {contrary})")
        if solver.check() is Answer.UNSAT:
            return verdict
    raise Undecided("the solver cannot decide a formula")
