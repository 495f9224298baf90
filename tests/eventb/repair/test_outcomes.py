import pytest

from eventb.errors import EventBError
from eventb.model import removal
from eventb.repair import Outcome, addition, minimise
from tests.eventb.repair.models import DOCK, LIBRARY, changed, task_for

UNGUARDED = changed(
    DOCK, "where @grd1 ships < berths ", "", "where @grd1 ships > 0 ", ""
)  # fmt: skip
ARRIVE = ("port", "arrive", "ships < berths")
DEPART = ("port", "depart", "ships > 0")


def guards(task, *places):
    return [addition(task.project, "guard", *place) for place in places]


def test_a_correct_project_needs_nothing(prover):
    assert task_for(prover, DOCK).judge([]).outcome is Outcome.UNNEEDED


@pytest.mark.parametrize(
    ("places", "outcome", "closed"),
    [
        ([ARRIVE, DEPART], Outcome.SOLVED, 2),
        ([ARRIVE], Outcome.PARTIAL, 1),
        ([("port", "arrive", "ships ≥ 0")], Outcome.INDIFFERENT, 0),
        ([ARRIVE, ("port", "depart", "boats > 0")], Outcome.ERROR, 1),
    ],
)
def test_the_outcome_comes_from_the_prover(prover, places, outcome, closed):
    task = task_for(prover, UNGUARDED)
    judged = task.judge(guards(task, *places))
    assert (judged.outcome, len(judged.closed)) == (outcome, closed)


def test_what_an_edit_opens_in_a_refinement_counts_against_it(prover):
    task = task_for(prover, UNGUARDED)
    judged = task.judge(guards(task, ("port", "arrive", "ships + 1 < berths"), DEPART))
    assert judged.outcome is Outcome.PARTIAL
    assert judged.opened == (("quay", "arrive/grd1/GRD"),)
    assert judged.next_machine == "quay"


def test_with_one_machine_chosen_the_same_is_an_objection(prover):
    task = task_for(prover, UNGUARDED, machine="port")
    judged = task.judge(guards(task, ("port", "arrive", "ships + 1 < berths"), DEPART))
    assert judged.outcome is Outcome.SOLVED
    assert "broken-refinement" in [objection.kind for objection in judged.objections]
    assert judged.rank < task.judge(guards(task, ARRIVE)).rank


def test_a_named_po_is_the_only_target(prover):
    task = task_for(prover, UNGUARDED, pos=["port/arrive/inv2/INV"])
    assert task.judge(guards(task, ARRIVE)).outcome is Outcome.SOLVED
    with pytest.raises(EventBError, match="did you mean 'arrive/inv2/INV'"):
        task_for(prover, UNGUARDED, pos=["arive/inv2/INV"])


def test_the_pos_that_an_error_hid_are_targets_once_it_is_mended(prover):
    task = task_for(prover, changed(LIBRARY, "where @grd1 b ∈ binding", ""))
    typed = task.judge(guards(task, ("desk", "reshelve", "b ∈ BOOK")))
    assert [result.key[1] for result in typed.remaining] == ["reshelve/inv4/INV"]
    assert task.judge(guards(task, ("desk", "reshelve", "b ∈ binding"))).clean


def test_minimising_drops_spare_edits_and_conjuncts(prover):
    task = task_for(prover, UNGUARDED)
    edits = guards(task, ("port", "arrive", "ships ≥ 0 ∧ ships < berths"), DEPART)
    edits.append(addition(task.project, "invariant", "port", None, "ships ≥ 0"))
    smaller, dropped = minimise(task, task.judge(edits))
    assert [edit.text for edit in smaller.edits] == ["ships < berths", "ships > 0"]
    assert len(dropped) == 2


def test_an_edit_opens_a_simulation_that_rodin_leaves_out(prover):
    text = """\
machine a
variables old kept
invariants @inv1 old ∈ ℤ @inv2 kept ∈ ℤ
events
  event INITIALISATION then @act1 old ≔ 0 @act2 kept ≔ 0 end
  event step then @act1 old ≔ 1 @act2 kept ≔ 1 @act3 more ≔ 1 end
end
machine b refines a
variables kept more
events
  event INITIALISATION then @act2 kept ≔ 0 @act3 more ≔ 0 end
  event step refines step then @act2 kept ≔ 1 @act3 more ≔ 1 end
end
""".replace("old kept", "old kept more").replace("kept ∈ ℤ", "kept ∈ ℤ @inv3 more ∈ ℤ")
    task = task_for(
        prover, changed(text, "@act2 kept ≔ 0 end", "@act2 kept ≔ 0 @act3 more ≔ 0 end")
    )
    judged = task.judge([removal(task.project, "b", "step", "act3")])
    assert [result.key for result in judged.remaining] == [("b", "step/act3/SIM")]
