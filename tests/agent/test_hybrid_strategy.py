import pytest

from tests.agent.rig import PROVE, clauses, guard, scripted
from tests.eventb_repair.garage import FAULTY, REFINEMENT
from tests.scripted_server import call, calls

SUGGEST = call("suggest_repairs")


def test_the_llm_sees_verified_repairs_and_its_own_choice_stands():
    result, server = scripted(SUGGEST, calls(guard("n ≠ cap"), PROVE), strategy="hybrid")
    assert "add guard m0/enter/grd1: n < cap" in server.said("tool")[0]
    assert clauses(result) == [("add", "m0", "enter", "n≠cap")]
    assert (result.clean, result.prover_runs) == (True, 1)
    assert result.search_seconds > 0


@pytest.mark.parametrize(
    "reply", ["No idea.", calls(guard("n ≥ 0"), PROVE), calls(guard("n < 0"), PROVE)]
)
def test_it_is_never_worse_than_the_search(reply):
    result, _ = scripted(reply, "No idea.", strategy="hybrid")
    assert (result.clean, result.failure) == (True, None)
    assert clauses(result) == [("add", "m0", "enter", "n<cap")]
    assert any("the result is the search's" in note for note in result.notes)


def test_the_search_carries_the_choice_into_refinements():
    mend = calls(guard("n ≠ cap"), PROVE)
    result, _ = scripted(mend, text=FAULTY + REFINEMENT, strategy="hybrid", rechecks=0)
    first, second = clauses(result)
    assert (first, second[1]) == (("add", "m0", "enter", "n≠cap"), "m1")
    assert (result.clean, result.prover_runs) == (True, 1)


def test_the_agent_strategy_has_no_search():
    result, server = scripted(SUGGEST, "No idea.")
    assert "There is no tool suggest_repairs" in server.said("tool")[0]
    assert "suggest_repairs" not in server.said("system")[0]
    assert (result.outcome, result.search_seconds) == ("invalid", 0)


def test_auto_is_hybrid_with_an_llm():
    assert scripted("No idea.", strategy="auto")[0].strategy == "hybrid"


@pytest.mark.parametrize(
    ("predicate", "note"),
    [
        ("n<cap", "the LLM and the search agree on this repair"),
        ("n + 2 ≤ cap + 1", "the search's is: add guard m0/enter/grd1: n < cap"),
    ],
)
def test_it_says_whether_the_two_agree(predicate, note):
    result, server = scripted(calls(guard(predicate), PROVE), strategy="hybrid")
    assert any(note in each for each in result.notes)
    assert "unsure" not in server.said("user")[0] and not result.doubts


LIBRARY = """context town sets READER BOOK end
machine m sees town variables members lent
invariants @inv1 members ⊆ READER @inv2 lent ∈ BOOK ⇸ members
events
  event INITIALISATION then @act1 members ≔ ∅ @act2 lent ≔ ∅ end
  event join any r where @grd1 r ∈ READER then @act1 members ≔ members ∪ {r} end
  event lend any r b where @grd1 r ∈ members @grd2 b ∉ dom(lent) then @act1 lent(b) ≔ r end
  event quit any r where @grd1 r ∈ members then @act1 members ≔ members ∖ {r} end
end"""


def test_an_unsure_search_hands_over_its_rivals_and_the_llms_choice_is_named():
    wait = guard("r ∉ ran(lent)", "quit")
    result, server = scripted(calls(wait, PROVE), text=LIBRARY, strategy="hybrid")
    rivals = server.said("user")[0].partition("# The solver is unsure")[2]
    assert "add guard m/quit/grd2" in rivals and "add action m/quit/act2" in rivals
    assert "quit(r = READER1) where" in rivals and "is not possible" in rivals
    assert result.clean and clauses(result) == [("add", "m", "quit", "r∉ran(lent)")]
    assert any(note.startswith("the LLM ") for note in result.notes)
    assert "the LLM had only the model to go by" in result.doubts[-1]


def test_an_llm_that_differs_from_a_sure_search_makes_it_unsure_and_comes_second():
    result, _ = scripted(calls(guard("n = 0"), PROVE), strategy="hybrid")
    assert clauses(result) == [("add", "m0", "enter", "n<cap")]
    assert result.doubts == ("The LLM would repair it otherwise.",)
    second = result.alternatives[0]
    assert [edit.text.replace(" ", "") for edit in second.edits] == ["n=0"]
    assert second.reason.startswith("the LLM's; with it, enter")


def test_with_an_intent_the_llm_has_the_last_word():
    mend = calls(guard("n = 0"), PROVE)
    result, _ = scripted(mend, strategy="hybrid", intent="One car at a time.")
    assert clauses(result) == [("add", "m0", "enter", "n=0")]
