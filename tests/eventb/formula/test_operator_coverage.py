"""No pass over formulas may lack a case for an operator."""

import random

import pytest

from benchmarks.random_formulas import TYPES, Generator
from eventb.evaluator import compile_formula, is_total, relations
from eventb.formula import (
    ARROWS,
    TOP,
    Apply,
    Binder,
    Op,
    definedness,
    size,
    typed_predicate,
    walk,
    well_definedness,
)
from eventb.refuter.encoding import encoder, meanings


@pytest.fixture(scope="module")
def smallest():
    draw = random.Random(1)
    formulas = (typed_predicate(Generator(draw).predicate(3), TYPES) for _ in range(1500))
    nodes = [node for each in formulas for node in walk(each) if isinstance(node, Apply | Binder)]
    return {node.op: node for node in sorted(nodes, key=size, reverse=True)}


def test_the_random_formulas_use_every_operator(smallest):
    assert smallest.keys() == set(Op)


def test_each_operator_is_either_total_or_has_a_condition():
    assert definedness._TOTAL ^ definedness._DEMANDS.keys() == set(Op)


@pytest.mark.parametrize("op", Op)
def test_the_evaluator_has_each_operator_and_knows_which_are_partial(smallest, op):
    node = smallest[op]
    assert callable(compile_formula(node))
    if op is not Op.DIV:  # the evaluator sees through a literal divisor
        assert is_total(node) == (op in definedness._TOTAL) == (well_definedness(node) == TOP)


def test_the_refuter_encodes_each_operator():
    by_table = {*encoder._DIRECT, *encoder._LEAST, *meanings.MEANINGS, *ARROWS}
    by_code = {Op.AND, Op.OR, Op.UPTO, Op.CARTESIAN, Op.POW, Op.EXP, Op.CALL}
    binders = {Op.FORALL, Op.EXISTS, Op.COMPREHENSION, Op.UNION_OF, Op.INTER_OF}
    assert by_table | by_code | binders == set(Op)


@pytest.mark.parametrize("op", [op for op in Op if op.level is Op.RELATIONS.level])
def test_the_table_of_arrows_agrees_with_the_evaluator(op):
    one, two = frozenset({0}), frozenset({0, 1})
    wide, narrow = relations.Arrow(op, one, two), relations.Arrow(op, two, one)
    assert ARROWS[op].functional == (frozenset({(0, 0), (0, 1)}) not in wide)
    assert ARROWS[op].injective == (frozenset({(0, 0), (1, 0)}) not in narrow)
    assert ARROWS[op].total == (frozenset({(0, 0)}) not in narrow)
    assert ARROWS[op].surjective == (frozenset({(0, 0)}) not in wide)
