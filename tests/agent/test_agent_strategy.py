import json
from unittest.mock import Mock

import pytest

from agent.strategies import LlmFailure
from tests.agent.rig import MEND, PROVE, clauses, events_of, guard, removal, scripted
from tests.eventb_repair.garage import CORRECT, FAULTY, REFINEMENT, TWICE_FAULTY
from tests.scripted_server import Call, Say, call, calls, failure

MENDED = [("add", "m0", "enter", "n<cap")]


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_solves_in_one_prover_run(api):
    result, server = scripted(call("list_pos"), guard("n < cap"), PROVE, api=api)
    assert (result.outcome, result.prover_runs, clauses(result)) == ("solved", 1, MENDED)
    assert (result.llm_calls, result.tokens) == (3, 330)
    assert set(server.paths) == {"/v1/chat/completions" if api == "chat" else "/v1/responses"}


def test_responses_are_not_stored_and_carry_the_whole_conversation():
    _, server = scripted(guard("n < cap"), PROVE, api="responses", reasoning_effort="high")
    last = server.requests[-1]
    assert (last["store"], last["reasoning"]["effort"]) == (False, "high")
    assert "previous_response_id" not in last
    assert last["input"][-1]["output"].startswith("Added guard grd1")
    assert all(tool["strict"] for tool in last["tools"])


def test_the_first_request_has_the_model_the_fault_the_intent_and_strict_tools():
    _, server = scripted(MEND, intent="keep a place free", reasoning_effort="high")
    [request], [briefing] = server.requests, server.said("user")
    for expected in ("machine m0", "@axm1", "cap ∈ ℤ", "enter/inv2/INV", "counterexample", "free"):
        assert expected in briefing
    tools = {tool["function"]["name"]: tool["function"] for tool in request["tools"]}
    assert list(tools) == [
        *("list_pos", "add_guard", "add_action", "add_invariant", "remove_clause", "run_prover")
    ]
    assert all(tool["strict"] for tool in tools.values())
    events = tools["add_guard"]["parameters"]["properties"]["event"]["enum"]
    assert events == ["INITIALISATION", "enter", "leave"]
    assert request["reasoning_effort"] == "high"


@pytest.mark.parametrize("constraints", [(), ("C2",), ("C3",), ("C2", "C3")])
def test_constraints_switch_the_guidance(constraints):
    [system] = scripted(MEND, constraints=constraints)[1].said("system")
    assert ("if-then-else" in system) == ("C2" in constraints)
    assert ("Case matters" in system) == ("C3" in constraints)


@pytest.mark.parametrize(("rechecks", "runs"), [(2, 3), (0, 1)])
def test_stops_when_its_prover_runs_are_spent(rechecks, runs):
    script = [calls(guard(f"n + {k} ≥ 0"), PROVE) for k in range(4)]
    result, server = scripted(*script, rechecks=rechecks)
    assert (result.outcome, result.prover_runs, len(server.requests)) == ("indifferent", runs, runs)


def test_the_budget_holds_within_one_reply():
    tries = [each for k in range(3) for each in (guard(f"n + {k} ≥ 0"), PROVE)]
    result, _ = scripted(calls(*tries, guard("n < cap"), PROVE))
    assert (result.outcome, result.prover_runs) == ("indifferent", 3)


def test_a_claim_of_success_is_no_repair():
    result, _ = scripted("I added the guard n < cap, and all POs are proved.")
    assert (result.outcome, result.failure, clauses(result)) == ("invalid", LlmFailure.NO_EDIT, [])


def test_unchecked_edits_get_a_last_run():
    result, _ = scripted(guard("n < cap"), "Done.")
    assert (result.outcome, result.prover_runs) == ("solved", 1)


def test_the_best_attempt_is_returned_not_the_last():
    script = calls(guard("n < cap"), PROVE), calls(removal("grd1"), guard("n ≥ 0"), PROVE), "Hm."
    result, _ = scripted(*script, text=TWICE_FAULTY)
    assert (result.outcome, clauses(result)) == ("partial", MENDED)


@pytest.mark.parametrize(
    ("slip", "answer"),
    [
        (guard("n < Cap"), "cap"),
        (guard("n < cap", event="entre"), "Did you mean enter?"),
        (call("add_gaurd", event="enter"), "Did you mean add_guard?"),
        (Call("add_guard", '{"event": "enter", '), "not valid JSON"),
        (Call("add_guard", "[1]"), "Wrong arguments"),
        (call("add_guard", event="enter", predicate=3), "predicate"),
        (Call("", "{}"), "There is no tool"),
        (Call("add_guard", '{"event": "enter", "predicate": "n < \\ud800"}'), "Nothing was"),
    ],
)
def test_recovers_from_a_slip_at_no_cost(slip, answer):
    result, server = scripted(slip, MEND)
    assert (result.outcome, result.prover_runs, clauses(result)) == ("solved", 1, MENDED)
    assert answer in server.said("tool")[0]


def test_an_unknown_tool_does_not_stop_the_calls_around_it():
    result, _ = scripted(calls(guard("n < cap"), call("think"), PROVE))
    assert [each.name for each in events_of(result, "tool_call") if each.ok] == [
        "add_guard",
        PROVE.name,
    ]
    assert result.outcome == "solved"


@pytest.mark.parametrize("call_id", ["", "same"])
def test_missing_and_repeated_call_ids_are_mended(call_id):
    script = [Call(each.name, each.arguments, call_id) for each in (guard("n < cap"), PROVE)]
    assert scripted(*script)[0].outcome == "solved"


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_endpoint_is_tried_again(status):
    result, server = scripted(failure(status, "slow down"), MEND)
    assert (result.outcome, result.llm_calls, len(server.requests)) == ("solved", 1, 2)


def test_only_refused_edits_are_invalid():
    result, _ = scripted(guard("n < limit"), "I give up.")
    assert (result.outcome, result.failure) == ("invalid", LlmFailure.ILL_FORMED)
    assert result.refused == ("n < limit",)


def test_turns_are_bounded():
    result, server = scripted(call("list_pos"), repeat=True, max_turns=4)
    assert (result.outcome, len(server.requests)) == ("invalid", 4)
    assert "the LLM was stopped: turn limit" in result.notes


@pytest.mark.parametrize(("usage", "requests"), [(True, 3), (False, 1)])
def test_tokens_are_bounded_also_where_none_are_reported(usage, requests):
    result, server = scripted(Say("", [call("list_pos")], usage), repeat=True, max_tokens=300)
    assert len(server.requests) == requests
    assert "the LLM was stopped: token limit" in result.notes


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_reply_that_is_cut_off_is_an_outcome(api):
    result, _ = scripted(Say(cut_off=True), api=api)
    assert result.outcome == "invalid"
    assert "the LLM was stopped: reply cut off" in result.notes


def test_an_objection_reaches_the_llm_which_can_answer_it():
    second = calls(removal("grd1"), guard("n < cap"), PROVE)
    result, server = scripted(calls(guard("n < 0"), PROVE), second)
    assert "Objection (dead-event)" in server.said("tool")[-1]
    assert (result.clean, result.prover_runs, clauses(result)) == (True, 2, MENDED)


def test_what_is_not_needed_is_dropped_unless_there_is_an_intent():
    script = calls(guard("n < cap"), guard("n ≥ 0"), PROVE)
    assert clauses(scripted(script)[0]) == MENDED
    assert len(clauses(scripted(script, intent="be explicit")[0])) == 2


def test_it_goes_on_to_the_refinement_that_its_edit_opens():
    result, server = scripted(MEND, MEND, text=FAULTY + REFINEMENT)
    assert [machine for _, machine, *_ in clauses(result)] == ["m0", "m1"]
    assert "The machine to repair: m1" in json.dumps(server.requests[1])
    assert "The machine to repair: m0" not in json.dumps(server.requests[1])
    assert result.clean


def test_it_can_go_back_to_an_edit_that_was_too_strong_for_the_refinement():
    refinement = REFINEMENT.replace("refines enter", "refines enter where @grd1 n < cap")
    script = calls(guard("n < cap ∧ n < 50"), PROVE), removal("m0/enter/grd1", None), MEND
    result, server = scripted(*script, text=FAULTY + refinement)
    assert "The tools now edit m1" in server.said("tool")[1]
    assert (result.clean, result.prover_runs, clauses(result)) == (True, 2, MENDED)


def test_a_correct_model_is_sent_nowhere():
    result, server = scripted(text=CORRECT)
    assert (result.outcome, server.requests) == ("unneeded", [])


def test_the_sdk_makes_no_trace_to_upload():
    from agents import TracingProcessor, set_trace_processors

    processor = Mock(TracingProcessor)
    set_trace_processors([processor])
    assert scripted(MEND)[0].outcome == "solved"
    assert processor.mock_calls == []
