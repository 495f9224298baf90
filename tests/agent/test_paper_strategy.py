import json
import re

import pytest

from agent.strategies import LlmFailure
from eventb.formula import parse_assignment, parse_predicate
from prompts import render
from tests.agent.rig import clauses, scripted
from tests.eventb_repair.garage import CORRECT, FAULTY, REFINEMENT, TWICE_FAULTY

TWO_BOUNDS = FAULTY.replace("events", "  @inv3 n ≤ 5\nevents")


def reply(*add, remove=()):
    return json.dumps({"add": add, "remove": remove})


GOOD = reply("grd1: n < cap")


def paper(*script, **options):
    return scripted(*script, strategy="paper", **options)


@pytest.mark.parametrize(
    ("text", "outcome", "failure"),
    [
        (GOOD, "solved", None),
        (f"```json\n{GOOD}\n```", "solved", None),
        (reply("grd1:n < cap & n >= 0"), "solved", None),
        (reply("@grd1: n < cap"), "solved", None),
        (reply("@grd1 n < cap"), "solved", None),
        (reply("@grd1 n < cap", "@act1 n ≔ 1 + n", remove=["@act1 n ≔ n + 1"]), "solved", None),
        (reply("grd1: n ≥ 0"), "indifferent", None),
        (reply("inv3: n < cap"), "indifferent", None),
        ("In EVENT enter: add guard 'grd4 : n < cap'", "invalid", LlmFailure.WRONG_FORMAT),
        (reply("o grd1 : n < cap"), "invalid", LlmFailure.WRONG_FORMAT),
        (reply("n < cap"), "invalid", LlmFailure.WRONG_FORMAT),
        ('{"add": "grd1: n < cap"}', "invalid", LlmFailure.WRONG_FORMAT),
        ('{"guards": []}', "invalid", LlmFailure.WRONG_FORMAT),
        (reply(), "invalid", LlmFailure.NO_EDIT),
        (reply(remove=["VARIANTS\n o{a, b}"]), "invalid", LlmFailure.UNSUPPORTED_OPERATION),
        (reply("grd1: n < cap", "vrn1: cap − n"), "invalid", LlmFailure.UNSUPPORTED_OPERATION),
        (reply("act2:n := (if n < cap then n + 1 else n)"), "error", LlmFailure.ILL_FORMED),
        (reply("inv3:measure ∈ N, act2: measure := 0"), "error", LlmFailure.ILL_FORMED),
        (reply("inv3: measure ∈ ℕ"), "error", LlmFailure.ILL_FORMED),
        (reply("inv0:{n, cap}"), "error", LlmFailure.ILL_FORMED),
        (reply("grd1: n < CAP"), "error", LlmFailure.ILL_FORMED),
        (reply("grd1:"), "error", LlmFailure.ILL_FORMED),
        (reply(remove=["inv0:{n, cap}"]), "error", LlmFailure.NO_SUCH_CLAUSE),
        (reply(remove=["act1: n := 7"]), "error", LlmFailure.NO_SUCH_CLAUSE),
    ],
)
def test_each_sort_of_reply_gets_its_class(text, outcome, failure):
    result, _ = paper(text, rechecks=0)
    assert (result.outcome, result.failure) == (outcome, failure)


def test_closing_one_po_of_two_is_partial():
    assert paper(GOOD, text=TWO_BOUNDS, rechecks=0)[0].outcome == "partial"


@pytest.mark.parametrize(
    ("first", "retry"),
    [
        ("Add a guard.", "wrong format"),
        (reply("grd1: n < limit"), "errors into the model:\n- m0/enter/grd1: 'limit'"),
        (reply("grd1: n ≥ 0"), "not discharged:\n- enter/inv2/INV"),
    ],
)
def test_each_retry_prompt_follows_in_the_same_conversation(first, retry):
    result, server = paper(first, GOOD)
    assert retry in server.said("user")[1]
    assert server.said("assistant") == [first]
    assert clauses(result) == [("add", "m0", "enter", "n<cap")], "each reply is a whole repair"


def test_it_retries_twice_and_returns_the_last_attempt():
    result, server = paper(GOOD, "Prose.", reply("grd1: n ≥ 0"), GOOD, text=TWO_BOUNDS)
    assert (result.outcome, len(server.requests), result.prover_runs) == ("indifferent", 3, 2)


def test_the_prompt_has_po_names_only_and_no_tools():
    _, server = paper(GOOD, text=FAULTY)
    [prompt] = server.said("user")
    assert all(part in prompt for part in ("enter/inv2/INV", "Variables: n", "context site"))
    assert "counterexample" not in prompt and "goal" not in prompt
    assert not server.requests[0].get("tools")


def test_the_prompt_lists_static_errors():
    untyped = CORRECT.replace("event leave\n", "event leave any k\n")
    result, server = paper(reply("grd2: k ∈ ℕ"), text=untyped)
    assert "Errors:\n- m0/leave" in server.said("user")[0]
    assert "Parameters: k" in server.said("user")[0]
    assert result.outcome == "solved"


@pytest.mark.parametrize("sets", [("C1", "C2", "C3"), ("C2", "C3"), ("C1", "C3"), ("C1", "C2")])
def test_each_constraint_set_is_switchable(sets):
    [system] = paper(GOOD, constraints=sets)[1].said("system")
    marks = {"C1": "Format and operations", "C2": "Event-B syntax", "C3": "Which names may occur"}
    assert tuple(name for name, mark in marks.items() if mark in system) == sets


def test_a_label_in_use_gets_the_next_free_number():
    result, _ = paper(reply("grd1: n < cap", "grd1: n ≥ 0"))
    assert [edit.label for edit in result.assessment.edits] == ["grd1", "grd2"]


def test_a_clause_is_replaced_under_its_own_label():
    wrong = CORRECT.replace("n < cap", "n ≤ cap")
    result, _ = paper(reply("grd1: n < cap", remove=["grd1: n <= cap"]), text=wrong)
    assert [(e.op, e.label) for e in result.assessment.edits] == [
        ("remove", "grd1"),
        ("add", "grd1"),
    ]
    assert result.outcome == "solved"


def test_each_failing_event_has_its_own_conversation():
    result, server = paper(GOOD, reply("grd1: n > 0"), text=TWICE_FAULTY)
    assert [len(request["messages"]) for request in server.requests] == [2, 2]
    assert "leave/inv1/INV" in server.said("user")[0]
    assert [event for _, _, event, _ in clauses(result)] == ["enter", "leave"]
    assert result.outcome == "solved"


def test_what_an_edit_opens_in_a_refinement_is_asked_for_there():
    result, _ = paper(GOOD, GOOD, text=FAULTY + REFINEMENT)
    assert (result.outcome, [m for _, m, *_ in clauses(result)]) == ("solved", ["m0", "m1"])


def test_an_objection_stands_beside_solved_and_draws_no_retry():
    result, server = paper(reply("grd1: n < 0"))
    assert (result.outcome, result.clean, len(server.requests)) == ("solved", False, 1)


def test_by_kind_asks_three_times_and_keeps_the_best():
    cheat = reply("act2: n ≔ n", remove=["act1"])
    result, server = paper(GOOD, cheat, reply("inv3: n < cap"), by_kind=True, rechecks=0)
    asked = [server.said("user", n)[0].splitlines()[-1] for n in range(3)]
    assert asked == [f"Repair it with {kind}s only." for kind in ("guard", "action", "invariant")]
    assert clauses(result) == [("add", "m0", "enter", "n<cap")]


def test_the_syntax_guide_teaches_only_legal_event_b():
    examples = set(re.findall("`([^`]+)`", render("syntax")))
    assignments = {e for e in examples if re.search("≔|:∈|:∣", e)}
    predicates = {e for e in examples - assignments if re.search(r"\w (=|<|∈|≠) \w", e)}
    assert len(assignments) >= 5 and len(predicates) >= 4
    for text in assignments:
        parse_assignment(re.sub(r"\b[Pc]\b", "(0 < 1)", text))
    for text in predicates:
        parse_predicate(text)
