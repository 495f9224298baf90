"""`--only` and `--keep`, in every front end."""

import pytest

from tests.agent.rig import MEND, PROVE
from tests.eventb_repair.garage import CORRECT, FAULTY, as_text
from tests.eventb_repair.test_chat import talk
from tests.scripted_server import Say, ScriptedServer

__all__ = ["talk"]

OFF_BY_ONE = CORRECT.replace("@grd1 n < cap", "@grd1 n ≤ cap")


def test_the_search_adds_beside_a_kept_clause(cli, tmp_path):
    ran = cli("repair", as_text(tmp_path, OFF_BY_ONE), "--keep", "enter/grd1", "--json")
    assert ran.json["outcome"] == "solved"
    assert [(each["op"], each["kind"]) for each in ran.json["edits"]] == [("add", "guard")]


@pytest.mark.parametrize("flags", [("--only", "invariants,axioms"), ("--keep", "enter")])
def test_no_alternative_is_forbidden_either(cli, tmp_path, flags):
    ran = cli("repair", as_text(tmp_path), *flags, "--keep", "inv2", "--alternatives", 5, "--json")
    assert (ran.code, ran.json["edits"], ran.json["alternatives"]) == (1, [], [])
    assert "as you asked, inv2 must stay as it is" in ran.json["notes"]


@pytest.mark.parametrize("command", ["repair", "chat", "mcp"])
@pytest.mark.parametrize(
    ("flag", "wrong", "meant"),
    [("--only", "guard", "guards"), ("--keep", "entre/act1", "enter/act1")],
)
def test_an_unknown_name_gets_a_suggestion(cli, tmp_path, command, flag, wrong, meant):
    ran = cli(command, as_text(tmp_path), flag, wrong)
    assert ran.code == 2
    assert f"did you mean '{meant}'?" in ran.err


@pytest.mark.parametrize(
    ("strategy", "script"),
    [
        ("agent", [MEND, PROVE, Say("I can't.")]),
        ("paper", [Say('{"add": ["grd1: n < cap"], "remove": []}')] * 3),
    ],
)
def test_an_llm_is_told_and_refused(cli, tmp_path, strategy, script):
    trace = tmp_path / "trace.jsonl"
    with ScriptedServer(*script) as server:
        llm = ["--strategy", strategy, "--model", "scripted", "--base-url", server.url]
        ran = cli("repair", as_text(tmp_path), *llm, "--keep", "enter", "--json", "--trace", trace)
    assert (ran.json["outcome"], ran.json["edits"]) == ("invalid", [])
    assert "- enter must stay as it is" in str(server.requests[0])
    assert "m0/enter: enter must stay as it is" in str(server.requests[-1])
    assert cli("trace", "replay", trace).code == 0


def test_a_chat_refuses_the_edit_and_keeps_an_earlier_one(talk):
    out = talk("/guard enter n < cap", "/save", flags=["--only", "actions"])
    assert "only actions may be edited" in out
    assert talk.on_disk == FAULTY
    talk("/guard enter n < cap")
    assert talk.cli("chat", "--resume", "--keep", "enter").code == 2
    talk("/save", words=["--resume"])
    assert talk.on_disk == CORRECT
