"""What a confined task forbids."""

import pytest

from eventb.formats import parse_project_text
from eventb.model import Edit, EditError, removal, replacement
from eventb.repair import Confinement
from tests.eventb.repair.models import task_for
from tests.eventb_repair.garage import CORRECT, FAULTY, REFINEMENT

OFF_BY_ONE = CORRECT.replace("@grd1 n < cap", "@grd1 n ≤ cap")
NEW_GUARD = Edit("add", "guard", "m0", "enter", "grd2", "n < cap")


def confined(prover, text, only=(), keep=()):
    confinement = Confinement.of(parse_project_text(text), only, keep)
    return task_for(prover, text, confinement=confinement)


@pytest.mark.parametrize(
    ("only", "keep", "may_add", "may_replace"),
    [
        (["guards"], [], True, True),
        (["actions,invariants"], [], False, False),
        (["syntax"], [], False, False),
        ([], ["m0"], False, False),
        ([], ["enter"], False, False),
        ([], ["m1/enter", "leave", "site", "inv2"], True, True),
        ([], ["enter/grd1"], True, False),
        ([], ["m0/enter/grd1"], True, False),
    ],
)
def test_what_is_forbidden(prover, only, keep, may_add, may_replace):
    task = confined(prover, OFF_BY_ONE + REFINEMENT, only, keep)
    other = replacement(task.project, removal(task.project, "m0", "enter", "grd1"), text="n < cap")
    assert (not task.refusal([NEW_GUARD]), not task.refusal(other)) == (may_add, may_replace)


def test_only_a_trial_passes_the_confinement(prover):
    task = confined(prover, FAULTY, keep=["enter"])
    assert task.trial([NEW_GUARD]).clean
    with pytest.raises(EditError, match="enter must stay as it is"):
        task.judge([NEW_GUARD])


def test_syntax_allows_one_clause_for_one_that_cannot_be_read(prover):
    task = confined(prover, CORRECT.replace("n < cap", "(n < cap"), ["syntax"])
    mended = replacement(task.project, removal(task.project, "m0", "enter", "grd1"), text="n < cap")
    assert task.judge(mended).clean
    assert task.refusal([NEW_GUARD])
    assert task.refusal([*mended, NEW_GUARD])
