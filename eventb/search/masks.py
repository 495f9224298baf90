"""The truth of a predicate over a list of sampled states."""

from __future__ import annotations

from collections.abc import Sequence

from eventb.evaluator import EvaluationError, State, compile_formula, holds
from eventb.formula import Apply, Assignment, Becomes, Formula, Op, conj, free_names

_DIGITS = bytes.maketrans(b"\0\1", b"01")


def everywhere(states: Sequence[State]) -> int:
    """The mask of a predicate that holds in all the states."""
    return (1 << len(states)) - 1


def mask_of(predicate: Formula, states: Sequence[State], *, undefined: bool = False) -> int | None:
    """One bit for each state in which it holds.

    None if it has no value in some state, unless `undefined` counts those states as holding it.
    """
    try:
        values = list(map(compile_formula(predicate), states))
    except EvaluationError:
        if not undefined:
            return None
        test = holds(predicate)
        values = [test(state) is not False for state in states]
    return int(b"0" + bytes(values).translate(_DIGITS), 2)


def uniformly(predicate: Formula, states: Sequence[State], truth: bool) -> bool:
    """Whether it is well defined in all the states, with this truth value."""
    values = map(compile_formula(predicate), states)
    try:
        return all(values) if truth else not any(values)
    except EvaluationError:
        return False


def unchanged_by(action: Assignment) -> list[Formula]:
    """The equations that say of each definite assignment that it changes nothing."""
    pairs = zip(action.targets, action.values, strict=False)
    return [Apply(Op.EQ, pair) for pair in pairs] if action.kind is Becomes.EQUAL else []


def is_idle(action: Assignment, states: Sequence[State]) -> bool:
    """Whether it changes nothing in any of the states, though it is not written `x ≔ x`."""
    if not states or action.kind is not Becomes.EQUAL or action.values == action.targets:
        return False
    whole = conj(unchanged_by(action))
    return free_names(whole).keys() <= states[0].keys() and uniformly(whole, states, True)
