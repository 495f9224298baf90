"""A reason names a step, a clause and values, so that a reviewer can check it."""

import pytest

from eventb.search import search_repair
from tests.eventb.repair.models import changed, task_for
from tests.eventb.search.test_questions import RENTAL

SEATS = """context c constants seats axioms @a seats = 1 end
machine m0 sees c variables sold invariants @i sold ∈ ℕ @j sold ≤ seats events
  event INITIALISATION then @a sold ≔ 0 end
  event book any k where @g k ∈ 1‥2 @h sold + k ≤ seats then @a sold ≔ sold + k end
  event cancel where @g sold > 0 then @a sold ≔ sold − 1 end end
machine m1 refines m0 sees c variables sold events
  event INITIALISATION extends INITIALISATION end
  event book extends book end
  event cancel refines cancel where @x sold > 0 then @y sold ≔ sold − 1 end end"""


@pytest.mark.parametrize(
    ("lost", "reason"),
    [
        ("@h sold + k ≤ seats", "book(k = 2) breaks @j sold ≤ seats, with sold = 2, seats = 1"),
        (
            "where @x sold > 0",
            "cancel can occur where sold = 0, though the abstract guard @g sold > 0 is false",
        ),
        (
            "then @y sold ≔ sold − 1",
            "cancel where sold = 1 does not do what the abstract action @a sold ≔ sold − 1 does",
        ),
    ],
)
def test_the_reason_is_what_fails_without_the_repair(prover, lost, reason):
    found = search_repair(task_for(prover, changed(SEATS, lost, "")), budget=600)
    assert found.reason == f"without it, {reason}"


def test_an_alternative_has_the_step_in_which_it_differs(prover):
    found = search_repair(task_for(prover, RENTAL), budget=600)
    [other] = [each for each in found.alternatives if "⩥" in each.edits[0].text]
    assert other.reason == (
        "with it, resign(c = CUSTOMER1) where members = {CUSTOMER1}, rented = {ITEM1↦CUSTOMER1} "
        "is possible and gives rented = ∅; with the likeliest repair, it is not possible"
    )
