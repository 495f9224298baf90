"""The evaluator, which knows nothing of the solver, judges every law."""

import random
from contextlib import suppress

import pytest

from eventb.evaluator import Undecided, evaluate
from eventb.formula import (
    INT,
    PowerType,
    free_names,
    relation_type,
    typed_expression,
    typed_predicate,
)
from eventb.prover.tactics.laws import Law

SET = PowerType(INT)
TYPES = {
    **dict.fromkeys("ABCST", SET),
    **dict.fromkeys("abmn", INT),
    "r": relation_type(INT, INT),
    "F": PowerType(SET),
}
INFINITE = [evaluate(typed_expression(text, {}), {}) for text in ("ℕ", "ℤ", "ℤ∖ℕ", "ℕ∖{1}")]


def some(draw, make):
    return frozenset(make() for _ in range(draw.randrange(4)))


def state(draw):
    def numbers():
        return some(draw, lambda: draw.randrange(-1, 3))

    sets = {name: draw.choice(INFINITE) if draw.random() < 0.1 else numbers() for name in "ABC"}
    return {
        **sets,
        **dict.fromkeys("ST", frozenset(range(3))),
        **{name: draw.randrange(-1, 5) for name in "abmn"},
        "r": some(draw, lambda: (draw.randrange(3), draw.randrange(3))),
        "F": some(draw, numbers),
    }


@pytest.mark.parametrize("law", Law, ids=lambda law: law.name)
def test_a_law_is_well_defined_and_true(law):
    draw = random.Random(1)
    for text in law.value:
        predicate = typed_predicate(text, TYPES)
        arithmetic = free_names(predicate).keys() <= set("abmn")
        judged = 0
        for _ in range(3000 if arithmetic else 150):
            values = state(draw)
            with suppress(Undecided):
                assert evaluate(predicate, values), (text, values)
                judged += 1
        assert judged > 20, text
