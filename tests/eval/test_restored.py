import pytest

from eval.runs.restored import place_of, restored
from tests.eval.pond import POND, pond

HIRE_GUARD = "@grd1 out < fleet // only while one is left"
MOOR_ACTION = "@act1 out ≔ out − 1"


@pytest.mark.parametrize(
    ("place", "old", "new", "expected"),
    [
        ("hire", HIRE_GUARD, "@other out + 1 ≤ fleet", True),
        ("hire", HIRE_GUARD, "@grd1 out ≠ fleet", True),  # only under the invariants
        ("hire", HIRE_GUARD, "@grd1 out < fleet\n@grd2 out ≥ 0", True),
        ("hire", HIRE_GUARD, "@grd1 out = 0", False),
        ("hire", HIRE_GUARD, "@grd1 out ≤ fleet", False),
        ("hire", HIRE_GUARD, "@grd1 out < Fleet", False),
        ("hire", HIRE_GUARD, "@grd1 out < fleet ∧ 1 ÷ out = 1 ÷ out", False),  # ill defined
        ("moor", MOOR_ACTION, "@act1 out :∣ out' + 1 = out", True),
        ("moor", MOOR_ACTION, "@act1 out :∈ {out − 1}", True),
        ("moor", MOOR_ACTION, "@act1 out :∈ 0 ‥ out − 1", False),
        ("moor", MOOR_ACTION, "@act1 out :∣ out' = out − 1 ∧ out' > 0", False),  # may be stuck
        ("moor", MOOR_ACTION, "@act1 out ≔ 0", False),
        ("moor", "then\n      " + MOOR_ACTION, "", False),
        ("INITIALISATION", "out ≔ 0", "out ≔ fleet − fleet", True),
        ("INITIALISATION", "out ≔ 0", "out ≔ 1", False),
        ("INITIALISATION", "then @act1 out ≔ 0", "", False),
        (None, "@inv2 out ≤ fleet", "@inv9 out ∈ 0 ‥ fleet", True),
        (None, "@inv2 out ≤ fleet", "@inv2 out < fleet", False),
        (None, "@inv2 out ≤ fleet", "", False),
        (None, "@inv2 out ≤ fleet", "theorem @inv2 out ≤ fleet", False),
        # Something else was changed, if harmlessly.
        ("hire", "@grd1 out > 0", "@grd1 out ≥ 1", False),
        ("hire", "@inv2 out ≤ fleet", "@inv2 out ≤ fleet\n@inv9 out ≥ 0", False),
    ],
)
def test_restored(place, old, new, expected, prover):
    assert old in POND
    repaired = pond(POND.replace(old, new, 1)).up_to("boats")
    places = [place_of("boats", place, "guard" if place else "invariant")]
    assert restored(pond().up_to("boats"), repaired, prover, places) is expected


@pytest.mark.parametrize(
    ("added", "expected"),
    [("@act9 RED ≔ RED", True), ("@act9 RED ≔ TRUE", False), ("@act9 out ≔ out + k − k", True)],
)
def test_a_variable_that_the_original_leaves_alone_must_keep_its_value(added, expected, prover):
    repaired = pond(POND.replace("@act1 flag ≔ green", f"@act1 flag ≔ green\n{added}"))
    assert restored(pond(), repaired, prover, [place_of("flags", "invite", "action")]) is expected


def test_an_initialisation_may_not_assume_the_invariants(prover):
    original = POND.replace("@inv2 out ≤ fleet", "@inv2 out ≤ fleet\n@inv9 fleet = 1")
    repaired = original.replace("out ≔ 0", "out ≔ fleet − 1")
    models = [pond(text).up_to("boats") for text in (original, repaired)]
    assert not restored(*models, prover)
