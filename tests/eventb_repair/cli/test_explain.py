"""`explain` and `check --explore`."""

import pytest

from tests.eventb_repair.garage import CORRECT, FAULTY, TWICE_FAULTY, as_text

QUIET = ("--jobs", "1", "--no-cache")
STUCK = CORRECT.replace("n < cap", "n > 0 ∧ n < cap")


def test_the_goal_the_counterexample_and_the_steps(cli, tmp_path):
    ran = cli("explain", as_text(tmp_path), *QUIET)
    lines = [" ".join(line.split()) for line in ran.out.splitlines()]
    assert ran.code == 1
    cause, _, *lines = lines
    assert cause.startswith("cause (event) m0/enter: enter breaks inv2/INV at step 2")
    assert lines[0].startswith("refuted m0/enter/inv2/INV")
    assert "goal n + 1 ≤ cap" in lines
    assert any(line.startswith("counterexample") for line in lines)
    assert lines[-4:] == [
        "with cap = 1",
        "0 INITIALISATION n = 0",
        "1 enter n = 1",
        "2 enter n = 2",
    ]


@pytest.mark.parametrize("name", ["leave/inv1/INV", "m0/leave/inv1/INV"])
def test_one_po_as_json(cli, tmp_path, name):
    ran = cli("explain", as_text(tmp_path, TWICE_FAULTY), "--po", name, "--json", *QUIET)
    [found] = ran.json["explanations"]
    assert (found["status"], found["reach"], found["blame"]) == ("refuted", "found", "event")
    assert found["trace"] == {
        "po": "leave/inv1/INV",
        "constants": {"cap": "1"},
        "steps": [
            {"event": "INITIALISATION", "parameters": {}, "changes": {"n": "0"}},
            {"event": "leave", "parameters": {}, "changes": {"n": "−1"}},
        ],
        "shortest": True,
    }


def test_a_correct_project_has_nothing_to_explain(cli, tmp_path):
    ran = cli("explain", as_text(tmp_path, CORRECT), *QUIET)
    assert (ran.code, ran.out) == (0, "garage: no PO is open\n")


def test_a_proved_po_is_said_to_be_proved(cli, tmp_path):
    ran = cli("explain", as_text(tmp_path), "--po", "leave/inv1/INV", *QUIET)
    assert (ran.code, ran.out.split()[0]) == (0, "proved")


def test_a_misspelt_po(cli, tmp_path):
    ran = cli("explain", as_text(tmp_path), "--po", "enter/inv2", *QUIET)
    assert (ran.code, ran.out) == (2, "")
    assert "did you mean 'enter/inv2/INV'" in ran.err


def test_static_errors_are_reported(cli, tmp_path):
    ran = cli("explain", as_text(tmp_path, CORRECT.replace("n > 0", "m > 0")), "--json", *QUIET)
    assert (ran.code, [error["element"] for error in ran.json["errors"]]) == (1, ["leave/grd1"])


@pytest.mark.parametrize("more", [(), ("--no-prove",)])
def test_exploring_warns_and_leaves_the_exit_status(cli, tmp_path, more):
    ran = cli("check", as_text(tmp_path, STUCK), "--explore", "--json", *more, *QUIET)
    assert ran.code == 0
    assert [(p["severity"], p["code"], p["element"]) for p in ran.json["problems"]] == [
        ("warning", "dead-event", "enter"),
        ("warning", "dead-event", "leave"),
        ("warning", "deadlock", "INITIALISATION"),
    ]


def test_exploring_is_asked_for(cli, tmp_path):
    assert cli("check", as_text(tmp_path, STUCK), "--json", *QUIET).json["problems"] == []


def test_a_bound_is_a_note(cli, tmp_path):
    text = FAULTY.replace("n > 0", "n > 1000000")
    ran = cli("check", as_text(tmp_path, text), "--explore", *QUIET)
    assert "note: m0: a step of leave was not found within the bounds" in ran.out
