"""Questions in `repair`, the chat and the API."""

import pytest

import eventb_repair
from agent.suggestions import ALTERNATIVES
from eventb_repair.cli import repair as repair_command
from tests.eventb.search.test_questions import CANCELS, RENTAL
from tests.eventb_repair.garage import as_text
from tests.eventb_repair.test_chat import talk
from tests.scripted_server import Say, ScriptedServer
from tests.small_models import checked

__all__ = ["talk"]

CANCELLING = "rented ≔ rented ⩥ {c}"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """What the author of `CANCELS` types, where as many alternatives are sought as in a chat."""
    folder, meant = as_text(tmp_path_factory.mktemp("asked"), RENTAL), checked(CANCELS)
    options = eventb_repair.RepairOptions(
        "symbolic", alternatives=ALTERNATIVES, trace=folder.parent / "trace.jsonl"
    )
    prover = eventb_repair.ProverSettings(jobs=1, cache=False)
    report = eventb_repair.repair(folder, options, prover=prover, ask=lambda q: q.choice_in(meant))
    assert (report.confidence, [edit.text for edit in report.edits]) == ("sure", [CANCELLING])
    return [
        "yn"[a.choice] if a.question.is_yes_or_no else str(a.choice + 1) for a in report.answers
    ]


@pytest.fixture
def typing(monkeypatch):
    def typed(*lines):
        left = list(lines)
        monkeypatch.setattr(repair_command, "_in_terminal", lambda: True)
        monkeypatch.setattr("builtins.input", lambda _: left.pop(0))
        return left

    return typed


def test_answers_make_the_repair_sure_and_are_replayed(cli, tmp_path, typing, keys):
    folder, trace = as_text(tmp_path, RENTAL), tmp_path / "trace.jsonl"
    left = typing("eh?", *keys)
    ran = cli("repair", folder, "--write", "--alternatives", ALTERNATIVES, "--trace", trace)
    assert (ran.code, left) == (0, [])
    assert "Question 1, on resign in rental" in ran.out
    assert CANCELLING in (folder / "garage.eventb").read_text("utf-8")
    assert cli("trace", "replay", trace).code == 0
    assert "resign(c = " in cli("trace", "show", trace).out


def test_after_quitting_the_write_still_asks(cli, tmp_path, typing):
    folder, left = as_text(tmp_path, RENTAL), typing("q", "n")
    assert (cli("repair", folder, "--write").code, left) == (1, [])
    assert (folder / "garage.eventb").read_text("utf-8") == RENTAL


@pytest.mark.parametrize("flags", [["--json"], ["--pick", 1], ["--questions", 0]])
def test_some_flags_ask_nothing(cli, tmp_path, typing, flags):
    left = typing("q")
    assert (cli("repair", as_text(tmp_path, RENTAL), *flags).code, left) == (0, ["q"])


def test_hybrid_tells_the_llm_the_answers(cli, tmp_path, typing, keys):
    typing(*keys)
    with ScriptedServer(Say("I have no idea.")) as server:
        llm = ["--model", "scripted", "--base-url", server.url]
        ran = cli("repair", as_text(tmp_path, RENTAL), *llm)
    assert "has said of single steps\\n- resign(c = " in str(server.requests[0])
    assert CANCELLING in ran.out


def test_the_chat_asks(talk, keys):
    talk.start_with(RENTAL)
    out = talk("/ask", *keys, "/suggest", "/apply 1", "/save")
    assert f"Question {len(keys)}," in out
    assert CANCELLING in talk.on_disk
