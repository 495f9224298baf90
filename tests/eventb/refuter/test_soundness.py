import random
import time
from itertools import islice

import pytest

from benchmarks.random_formulas import CONSTANTS, RANGES, TYPES, Generator, Problem, problems
from benchmarks.soundness import is_wrong, labelled_cases
from eventb.evaluator import EvaluationError, evaluate, ordered
from eventb.formula import to_text, typed_expression, typed_predicate
from eventb.prover import Prover, ProverSettings, Status, Verdict
from eventb.refuter.confirmation import Truth, solve_exactly
from eventb.refuter.encoding.unknowns import Known, names_in
from eventb.refuter.solver import Limits
from tests.shared_data import SHARED, needs_shared


@pytest.fixture(scope="module")
def pairs():
    return list(islice(problems(7), 300))


def assert_sound_and_mostly_decided(batch):
    with Prover(ProverSettings(timeout=60, jobs=1, cache=False)) as prover:
        verdicts = prover.prove_all([problem.sequent for problem in batch])
    wrong = [p for p, verdict in zip(batch, verdicts, strict=True) if is_wrong(p, verdict)]
    assert [to_text(problem.sequent.goal) for problem in wrong] == []
    assert sum(verdict.status is Status.UNKNOWN for verdict in verdicts) <= len(batch) // 100


@pytest.mark.parametrize("side", [0, 1], ids=["fixed", "free"])
def test_random_formulas(pairs, side):
    assert_sound_and_mostly_decided([pair[side] for pair in pairs])


@needs_shared
def test_labelled_cases():
    assert_sound_and_mostly_decided(list(labelled_cases(SHARED / "cases")))


def test_a_wrong_verdict_would_be_noticed(pairs):
    sequent = pairs[0][0].sequent
    assert is_wrong(Problem(sequent, holds=False), Verdict(Status.PROVED))
    assert is_wrong(Problem(sequent, holds=True), Verdict(Status.REFUTED))


def test_the_evaluator_and_the_exact_encoding_agree_on_infinite_sets():
    draw, compared = random.Random(3), 0
    ranges = {
        name: ordered(evaluate(typed_expression(text, TYPES), CONSTANTS))
        for name, (_, text) in RANGES.items()
    }
    for _ in range(800):
        formula = typed_predicate(Generator(draw, endless=True).predicate(2), TYPES)
        state = CONSTANTS | {name: draw.choice(values) for name, values in ranges.items()}
        try:
            expected = Truth.TRUE if evaluate(formula, state) else Truth.FALSE
        except EvaluationError:
            continue
        used = tuple(Known(name, state[key]) for key, name in names_in(formula).items())
        found = solve_exactly(formula, used, Limits(0, time.monotonic() + 120))
        assert found in (expected, Truth.UNDECIDED), to_text(formula)
        compared += found is expected
    assert compared > 600
