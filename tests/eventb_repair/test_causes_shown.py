"""`check`, `explain` and `repair` tell the same story."""

import pytest

from tests.eventb_repair.garage import CORRECT, as_text

DRAFT = CORRECT.replace("cap ∈ ℕ1", "cap ∈ ℤ").replace("variables n\n", "")


@pytest.mark.parametrize("command", ["check", "explain", "repair"])
def test_each_command_names_the_causes(cli, tmp_path, command):
    causes = cli(command, as_text(tmp_path, DRAFT), "--json").json["causes"]
    assert [(c["cause"], c["component"]) for c in causes] == [
        ("declaration", "m0"),
        ("axiom", "site"),
    ]


def test_errors_that_follow_from_another_are_only_counted(cli, tmp_path):
    folder = as_text(tmp_path, DRAFT)
    errors = [
        p for p in cli("check", folder, "--json").json["problems"] if p["severity"] == "error"
    ]
    shown = cli("check", folder).out
    assert shown.count("\nerror ") == 1
    assert f"it also gives  {len(errors) - 1} more errors" in shown


def test_explain_blames_no_event_for_a_lost_axiom(cli, tmp_path):
    ran = cli("explain", as_text(tmp_path, CORRECT.replace("cap ∈ ℕ1", "cap ∈ ℤ")), "--json")
    [explained] = ran.json["explanations"]
    assert explained["cause"] == "axiom"
    assert explained["message"] == "The failure can be reached. Its cause is in site/axm1."
