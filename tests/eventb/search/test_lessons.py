"""The lessons that the ranking's weights are fitted to."""

from benchmarks.ranking.lessons import lessons
from eventb.formats import parse_project_text
from eventb.repair.budget import Budget

TILL = """machine m variables n invariants @i n ∈ 0‥9 events
  event INITIALISATION then @a n ≔ 0 end
  event add any k where @g k ∈ 1‥9 − n then @a n ≔ n + k end
end"""


def test_a_lost_guard_that_typed_its_parameter_gives_a_lesson(prover):
    found = lessons(parse_project_text(TILL), prover, 4, Budget(600))
    assert any("add/g" in each.title and each.options for each in found)
