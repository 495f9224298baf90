"""Simplified well-definedness conditions, against a direct reading of the formula."""

import random
from itertools import product

import pytest

from eventb.evaluator import evaluate
from eventb.formula import (
    INT,
    Binder,
    Name,
    Number,
    Op,
    children,
    typed_predicate,
    well_definedness,
)

NAMES = "xy"
VALUES = 0, 1


def random_predicate(chance, depth):
    name = chance.choice(NAMES)
    if depth == 0:
        return chance.choice([f"{name}≠0", f"1÷{name}=1", "x=y"])
    left, right = (random_predicate(chance, chance.randrange(depth)) for _ in range(2))
    if chance.random() < 0.25:
        return f"({chance.choice('∀∀∃')}{name}⦂ℤ·{left})"
    return f"({left} {chance.choice('∧∧⇒⇒⇔∨')} {right})"


def value(formula, state):
    """Read from left to right. What has no meaning raises `ZeroDivisionError`."""
    if isinstance(formula, Name | Number):
        return state[formula.name] if isinstance(formula, Name) else formula.value
    if isinstance(formula, Binder):
        names = [name.name for name in formula.names]
        found = [value(formula.predicate, state | inner) for inner in states(names)]
        return all(found) if formula.op is Op.FORALL else any(found)
    parts = (value(arg, state) for arg in formula.args)
    if formula.op in (Op.AND, Op.TOP):
        return all(parts)
    if formula.op is Op.OR:
        return any(parts)
    if formula.op is Op.IMPLIES:
        return not next(parts) or next(parts)
    left, right = parts
    return left // right if formula.op is Op.DIV else (left == right) != (formula.op is Op.NE)


def states(names):
    return [dict(zip(names, values, strict=True)) for values in product(VALUES, repeat=len(names))]


def has_meaning(formula, state):
    try:
        value(formula, state)
    except ZeroDivisionError:
        return False
    return True


def test_the_condition_holds_exactly_where_the_formula_has_a_meaning():
    chance = random.Random(1)
    for _ in range(2000):
        text = random_predicate(chance, 6)
        formula = typed_predicate(text, dict.fromkeys(NAMES, INT))
        condition = well_definedness(formula)
        for state in states(NAMES):
            # This also fails if the condition itself has no meaning.
            assert value(condition, state) == has_meaning(formula, state), text


@pytest.mark.parametrize("connective", ["∧", "∨"])
def test_the_condition_of_a_long_chain_is_shallow_and_exact(connective):
    def depth(formula):
        return 1 + max(map(depth, children(formula)), default=0)

    # Only the operand for x=i divides by zero, and the one for y=i decides the chain.
    sign = "≠" if connective == "∧" else "="
    parts = (f"y+0÷(x−{i}){sign}{i}" for i in range(300))
    condition = well_definedness(typed_predicate(connective.join(parts), {}))
    assert depth(condition) < 150
    for x, y in [(0, 0), (1, 0), (200, 199), (200, 200), (150, 149), (299, 400), (300, 400)]:
        assert evaluate(condition, {"x": x, "y": y}) == (y < x or x >= 300)
