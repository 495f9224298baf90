"""What the LLM is told, so that it wastes no turn."""

import pytest

from agent.strategies.symbolic import task_left_by
from agent.trace.reader import read_trace
from agent.trace.replay import replay
from tests import providers
from tests.agent.rig import MEND, PROVE, guard, prover, removal, scripted, task_for
from tests.eventb_repair.garage import CORRECT, FAULTY, REFINEMENT, TWICE_FAULTY
from tests.scripted_server import OUTPUT_TOKENS, Say, call, calls
from tools.findings import findings_text, without_advice
from tools.workspace import Workspace


def replays(result):
    return replay(read_trace(result.trace), prover()).same


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        ("The event needs a guard.", "Call a tool"),
        (Say(""), "Call a tool"),
        ('{"name": "add_guard", "arguments": {}}', "a call of `add_guard` as text"),
        ('add_guard(event="enter")', "a call of `add_guard` as text"),
    ],
)
def test_a_reply_with_no_call_is_asked_for_again(reply, advice):
    result, server = scripted(reply, MEND)
    assert advice in server.said("user")[-1]
    assert result.clean and replays(result)


def test_one_that_talks_before_any_edit_must_make_a_call():
    result, server = scripted("Hm.", call("list_pos"), MEND)
    assert [each.get("tool_choice") for each in server.requests] == [None, "required", None]
    assert result.clean


@pytest.mark.parametrize(("reply", "choice"), [("add_guard(…)", "required"), ("Hm.", None)])
def test_after_an_edit_only_a_call_written_as_text_is_demanded(reply, choice):
    result, server = scripted(guard("n < cap + 1"), reply, MEND)
    assert [each.get("tool_choice") for each in server.requests] == [None, None, choice]
    assert result.clean


@pytest.mark.parametrize(("limit", "shown"), [(OUTPUT_TOKENS, []), (OUTPUT_TOKENS + 1, ["And"])])
def test_talk_that_ran_into_the_limit_is_not_shown_again(limit, shown):
    result, server = scripted("And", MEND, reply_tokens=limit)
    assert server.said("assistant") == shown
    assert result.clean and replays(result)


def test_an_endpoint_that_takes_no_tool_choice_is_asked_without():
    result, server = scripted("add_guard(…)", MEND, provider=providers.Kimi())
    assert result.clean and len(server.refusals) == 1


@pytest.mark.parametrize(("limit", "requests"), [(20, 3), (2, 2)])
def test_retries_are_bounded(limit, requests):
    result, server = scripted("Hm.", repeat=True, max_turns=limit)
    assert (result.outcome, len(server.requests)) == ("invalid", requests)


def test_retries_start_anew_after_an_edit():
    result, _ = scripted("Hm.", "Hm.", guard("n < cap + 1"), "Hm.", MEND)
    assert result.clean and replays(result)


def test_one_that_gives_up_is_not_kept_going_by_the_calls_demanded_of_it():
    result, server = scripted(*["No.", call("list_pos")] * 5)
    assert (result.outcome, len(server.requests)) == ("invalid", 5)


def test_one_that_stops_too_early_is_told_what_is_left():
    script = guard("n < cap"), "Done.", calls(guard("n > 0", "leave"), PROVE)
    result, server = scripted(*script, text=TWICE_FAULTY)
    assert "leave/inv1/INV" in server.said("user")[-1]
    assert (result.clean, result.prover_runs) == (True, 2) and replays(result)


def test_a_run_after_a_refused_edit_is_skipped():
    result, server = scripted(calls(guard("n < limit"), PROVE), MEND, rechecks=0)
    assert server.said("tool")[1].startswith("Skipped")
    assert (result.clean, result.prover_runs) == (True, 1) and replays(result)


def test_a_run_before_the_edits_of_its_reply_is_skipped():
    result, server = scripted(calls(PROVE, guard("n < cap")), PROVE, rechecks=0)
    assert server.said("tool")[0].startswith("Skipped")
    assert (result.clean, result.prover_runs) == (True, 1) and replays(result)


def test_a_run_with_nothing_new_to_judge_costs_nothing():
    script = PROVE, calls(guard("n < cap + 1"), PROVE), PROVE, MEND
    result, _ = scripted(*script, rechecks=1)
    assert (result.clean, result.prover_runs) == (True, 2) and replays(result)


@pytest.mark.parametrize(
    ("repeat", "text", "twin"),
    [
        (guard("(n>0)", "leave"), FAULTY, "grd1 of leave"),
        (guard("n > 0", "leave"), CORRECT + REFINEMENT, "grd1 of leave"),
        (call("add_invariant", predicate="n : NAT"), FAULTY, "inv1 of m0"),
    ],
)
def test_a_clause_that_is_there_already_is_refused(repeat, text, twin):
    _, server = scripted(calls(repeat, PROVE), "No.", text=text, max_turns=2)
    refusal, run = server.said("tool")
    assert refusal.startswith(f"That is {twin} already") and run.startswith("Skipped")


def test_its_own_clause_said_twice_is_not_called_a_failure():
    result, server = scripted(calls(guard("n < cap"), guard("n < cap")), PROVE)
    assert server.said("tool")[1].startswith("You have added that already, as grd1 of enter")
    assert result.clean


def test_an_event_may_be_named_as_the_errors_name_it():
    assert scripted(calls(guard("n < cap", "m0/enter"), PROVE))[0].clean


def test_a_mended_error_is_closed_and_not_listed_again():
    text = FAULTY.replace("@grd1 n > 0", "@grd1 n > 0\n@grd2 n > ghost")
    script = calls(removal("grd2", "leave"), call("list_pos"), PROVE), MEND
    result, server = scripted(*script, text=text)
    _, listed, proved = server.said("tool")
    assert "ghost" in server.said("user")[0].partition("# The machine")[0]
    assert listed.startswith("Errors: 0") and "ghost" not in listed
    assert "Closed: the error in m0/leave/grd2" in proved and "Error in" not in proved
    assert result.clean


@pytest.mark.parametrize("event", ["", "null", "None"])
def test_an_empty_event_means_an_invariant(event):
    script = calls(call("add_invariant", predicate="n ≥ 0"), removal("inv3", event)), MEND
    assert scripted(*script)[1].said("tool")[1].startswith("Removed invariant inv3")


def test_a_guard_with_an_empty_event_is_told_what_to_send():
    assert "INITIALISATION, enter, leave" in scripted(guard("n < cap", ""), MEND)[1].said("tool")[0]


def test_invariants_go_before_the_theorem_that_needs_them_all():
    text = """machine m variables a b invariants @inv1 a ∈ ℤ @inv2 b ∈ ℤ theorem @thm a + b ≥ 0
    events event INITIALISATION then @act1 a, b ≔ 0, 0 end
    event step then @act1 a, b ≔ a + 1, b + 2 end end"""
    added = [call("add_invariant", predicate=f"{name} ≥ 0") for name in "ab"]
    result, _ = scripted(calls(*added, PROVE), text=text)
    labels = [each.label for each in result.assessment.project.machine("m").invariants]
    assert (result.outcome, labels[-1]) == ("solved", "thm")


def test_the_briefing_leads_with_the_cause_and_shows_what_is_inherited():
    _, server = scripted(MEND, text=CORRECT + REFINEMENT)
    [briefing] = server.said("user")
    assert briefing.startswith("# What is wrong\nCause")
    assert "event leave extends leave\nwhere @grd1 n > 0 // inherited\n" in briefing
    assert briefing.count("n − 1") == 1


def test_the_fixed_part_is_the_same_for_every_model():
    first, second = (scripted(MEND, "No.", text=text)[1] for text in (FAULTY, TWICE_FAULTY))
    assert first.said("system") == second.said("system")
    assert second.requests[1]["messages"][:2] == second.requests[0]["messages"]


def test_a_counterexample_has_every_variable():
    names = [f"v{number}" for number in range(16)]
    text = FAULTY.replace("variables n", f"variables n {' '.join(names)}")
    text = text.replace("  @inv1", "".join(f"@t{n} {n} ∈ ℕ\n" for n in names) + "@inv1")
    text = text.replace("n ≔ 0", f"n, {', '.join(names)} ≔ 0{', 0' * 16}")
    said = findings_text(Workspace(task_for(text)))
    assert all(f"{name} = " in said for name in names)


def test_advice_for_the_user_is_left_out():
    assert without_advice("no verdict; a longer timeout may give one") == "no verdict"


def test_what_is_left_of_a_task_still_passes_over_known_errors():
    text = TWICE_FAULTY + "context other axioms @axm1 ghost > 0 end"
    task = task_for(text, known_errors=task_for(text).target_errors)
    begun = task.judge(scripted(MEND)[0].assessment.edits)
    left = task_left_by(task, begun)
    assert left.known_errors == task.known_errors != ()
