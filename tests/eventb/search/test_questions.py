"""Questions about single steps, answered by the model that was meant."""

import pytest

from eventb.causes import doubts_about
from eventb.errors import EventBError
from eventb.search import inquire, search_repair
from tests.eventb.repair.models import changed, task_for
from tests.small_models import checked

RENTAL = """context shop sets CUSTOMER ITEM end
machine rental sees shop variables members rented
  invariants @inv1 members ⊆ CUSTOMER @inv2 rented ∈ ITEM ⇸ members events
  event INITIALISATION then @a members ≔ ∅ @b rented ≔ ∅ end
  event join any c where @g c ∉ members then @a members ≔ members ∪ {c} end
  event rent any c i where @g c ∈ members @h i ∉ dom(rented) then @a rented(i) ≔ c end
  event bring_back any i where @g i ∈ dom(rented) then @a rented ≔ {i} ⩤ rented end
  event resign any c where @g c ∈ members then @a members ≔ members ∖ {c} end
end"""
WAITS = changed(RENTAL, "@g c ∈ members then", "@g c ∈ members @h c ∉ ran(rented) then")
CANCELS = changed(RENTAL, "members ∖ {c}", "members ∖ {c} @b rented ≔ rented ⩥ {c}")
STARTS = """machine m variables level invariants @i level ∈ 1‥3 events
  event INITIALISATION END event up where @g level < 3 then @a level ≔ level + 1 end
  event down where @g level > 1 then @a level ≔ level − 1 end end"""


def answered(prover, draft, meant, most=3):
    truth = checked(meant)
    return inquire(task_for(prover, draft), lambda q: q.choice_in(truth), most, budget=600)


def added(found):
    return [edit.text.replace(" ", "") for edit in found.best.edits if edit.op == "add"]


@pytest.mark.parametrize(
    ("meant", "clause"), [(WAITS, "c∉ran(rented)"), (CANCELS, "rented≔rented⩥{c}")]
)
def test_the_answers_choose_among_rivals_and_end_the_doubt(prover, meant, clause):
    assert search_repair(task_for(prover, RENTAL), budget=600).doubts
    found = answered(prover, RENTAL, meant)
    assert (added(found), found.doubts) == ([clause], [])


def test_a_question_shows_a_run_that_leads_to_its_step(prover):
    question = search_repair(task_for(prover, RENTAL), budget=600, asking=True).question
    assert (question.machine, question.event) == ("rental", "resign")
    assert [step.event for step in question.way.steps[:2]] == ["INITIALISATION", "join"]
    last = question.way.instance.texts(question.way.steps[-1].state)
    assert question.values == last
    assert question.choice_in(checked(WAITS)) != question.choice_in(checked(CANCELS))


@pytest.mark.parametrize("action", ["level ≔ 1", "level ≔ 3", "level :∈ 1‥3"])
def test_an_outcome_is_asked_for(prover, action):
    meant = STARTS.replace("END", f"then @a {action} end")
    found = answered(prover, STARTS.replace("END", "end"), meant)
    assert added(found) == [action.replace(" ", "")]
    assert found.answers[0].question.text == "What should INITIALISATION give?"


def test_an_initial_value_may_be_an_infinite_set(prover):
    model = """machine m variables free invariants @i free ⊆ ℕ events event INITIALISATION END
      event take any k where @g k ∈ free then @a free ≔ free ∖ {k} end
      event give any k where @g k ∈ ℕ then @a free ≔ free ∪ {k} end end"""
    draft, meant = model.replace("END", "end"), model.replace("END", "then @a free ≔ ℕ end")
    found = answered(prover, draft, meant)
    assert found.answers and added(found) == ["free≔ℕ"]


def test_a_question_that_is_passed_changes_nothing_and_does_not_come_again(prover):
    task = task_for(prover, RENTAL)
    plain, found = search_repair(task, budget=600), inquire(task, lambda _: None, 2, budget=600)
    assert (found.best.edits, found.doubts) == (plain.best.edits, plain.doubts)
    assert len({str(answer) for answer in found.answers}) == len(found.answers) > 0


def test_a_sure_repair_gets_no_question(prover):
    found = answered(prover, changed(WAITS, " @b rented ≔ ∅", ""), WAITS)
    assert (found.doubts, found.answers) == ([], ())


def test_a_repair_that_goes_against_an_answer_is_unsure(prover):
    waits, cancels = (answered(prover, RENTAL, meant) for meant in (WAITS, CANCELS))
    task = task_for(prover, RENTAL).answered(*waits.answers)
    assert doubts_about(task, task.judge(waits.best.edits)) == []
    doubts = doubts_about(task, task.judge(cancels.best.edits))
    assert doubts[0].startswith("It goes against your answer that resign(c = ")


def test_an_answer_must_be_one_of_the_choices(prover):
    with pytest.raises(EventBError, match="a choice from 0 to"):
        inquire(task_for(prover, RENTAL), lambda _: True, 1, budget=600)


SLIPPED = """machine m variables n k invariants @i n ∈ ℕ @j k ∈ ℕ events
  event INITIALISATION then @a n ≔ 0 @b k ≔ 1 end
  event grow then @a k ≔ k + 1 end
  event step then @a n ≔ TEXT end end"""


@pytest.mark.parametrize("text", ["(n + k) ∗ 2", "(n + k ∗ 2)"])
def test_the_readings_of_a_slip_are_told_apart(prover, text):
    draft, meant = SLIPPED.replace("TEXT", "(n + k ∗ 2"), SLIPPED.replace("TEXT", text)
    assert search_repair(task_for(prover, draft), budget=600).doubts
    found = answered(prover, draft, meant)
    assert found.doubts == []
    assert all(
        each.question.choice_in(found.best.diagnosis.checked) == each.choice
        for each in found.answers
    )
    assert ("(n+k)" in added(found)[0]) == ("(n + k)" in text)
