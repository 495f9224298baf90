"""A variable whose typing invariant is lost."""

import pytest

from eventb.causes import causes_of
from eventb.search import search_repair
from tests.eventb.repair.models import task_for

SHOP = """
context c sets ITEM BUYER constants top axioms @a top ∈ ℕ1 end
machine m sees c variables queue stock buyer gifts
invariants @i1 queue ∈ 0 ‥ top @i2 stock ⊆ ITEM @i3 buyer ∈ ITEM ⇸ BUYER @i4 gifts ⊆ dom(buyer)
events
  event INITIALISATION then @a queue ≔ 0 @b stock ≔ ITEM @c buyer ≔ ∅ @d gifts ≔ ∅ end
  event come where @g queue < top then @a queue ≔ queue + 1 end
  event sell any i b where @g i ∈ stock @h b ∈ BUYER @k queue > 0
    then @a queue ≔ queue − 1 @b buyer(i) ≔ b end
  event wrap any i where @g i ∈ ITEM @h i ∈ dom(buyer) then @a gifts ≔ gifts ∪ {i} end
end"""


@pytest.mark.parametrize(
    ("label", "typing"), [("@i1", "queue ∈ 0 ‥ top"), ("@i4", "gifts ⊆ dom(buyer)")]
)
def test_the_strictest_typing_that_is_proved_comes_back(prover, label, typing):
    found = search_repair(task_for(prover, SHOP.replace(f"{label} {typing}", "")))
    assert [edit.text for edit in found.best.edits] == [typing]
    assert found.best.clean and "had no type" in found.doubts[0]
    assert [(cause.kind, cause.element) for cause in found.causes] == [
        ("invariants", typing.split()[0])
    ]


def test_a_type_that_only_a_refinement_shows_is_found(prover):
    found = search_repair(
        task_for(
            prover,
            """context c sets JOB end
            machine m0 sees c variables done events event INITIALISATION then @a done ≔ ∅ end end
            machine m1 refines m0 sees c variables done seen
            invariants @i seen ⊆ JOB @j done ⊆ seen
            events event INITIALISATION extends INITIALISATION then @b seen ≔ ∅ end end""",
        )
    )
    assert [(edit.machine, edit.text) for edit in found.best.edits] == [("m0", "done ⊆ JOB")]


def test_a_type_that_nothing_shows_is_one_cause_and_a_guess(prover):
    task = task_for(
        prover,
        """context c sets JOB end
        machine m sees c variables done events event INITIALISATION then @a done ≔ ∅ end
        event finish any j where @g j ∉ done then @a done ≔ done ∪ {j} end end""",
    )
    assert [(cause.kind, cause.element) for cause in causes_of(task)] == [("invariants", "done")]
    found = search_repair(task)
    assert [edit.text for edit in found.best.edits] == ["done ⊆ JOB"]
    assert "is a guess" in found.reason and found.doubts


def test_a_type_that_comes_too_late_for_an_invariant_is_given_before_it(prover):
    text = """context c sets FILE constants root axioms @a root ∈ FILE end
    machine m sees c variables files folders invariants @i folders ⊆ files @j root ∈ folders
      @k files ≠ {root} ⇒ root ∈ files
    events event INITIALISATION then @a files, folders ≔ {root}, {root} end
      event add any f where @g f ∈ FILE then @a files ≔ files ∪ {f} end
      event mark any f where @g f ∈ files then @a folders ≔ folders ∪ {f} end end"""
    found = search_repair(task_for(prover, text))
    assert found.best.clean and [edit.before for edit in found.best.edits] == ["i"]
