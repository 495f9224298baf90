"""The chat through a pipe."""

import io
import os
import runpy
import sys
from contextlib import nullcontext

import pytest
from prompt_toolkit.document import Document

from agent import chat_store
from agent.strategies import RepairOptions
from agent.trace.store import find_trace
from eventb_repair.api.sessions import open_session
from eventb_repair.chat.completion import ChatCompleter
from tests.agent.rig import MEND, PROVE, guard, prover, removal
from tests.agent.test_providers import MODES, options_for
from tests.eventb_repair.garage import CORRECT, FAULTY, REFINEMENT, TWICE_FAULTY, as_text
from tests.scripted_server import Raw, Say, ScriptedServer, call, calls, failure
from tests.shared_data import ROOT


class Talk:
    """A line may be a function, which runs when the chat comes to read it."""

    def __init__(self, cli, monkeypatch, folder):
        self.cli, self._monkeypatch, self._folder = cli, monkeypatch, folder
        self.start_with(FAULTY)

    def start_with(self, text):
        self.project = as_text(self._folder, text)
        self.file = self.project / "garage.eventb"

    @property
    def on_disk(self):
        return self.file.read_text(encoding="utf-8")

    def __call__(self, *lines, script=None, flags=(), words=None):
        def typed():
            for line in lines:
                yield from [f"{line}\n".encode()] if isinstance(line, str) else line() and ()

        stdin = io.StringIO()
        stdin.buffer = typed()
        self._monkeypatch.setattr(sys, "stdin", stdin)
        with ScriptedServer(*(script or ())) as self.server:
            llm = ["--model", "scripted", "--base-url", self.server.url] if script else []
            ran = self.cli("chat", *([self.project] if words is None else words), *llm, *flags)
        assert (ran.code, ran.err) == (0, "")
        return ran.out


@pytest.fixture(autouse=True)
def shared_prover(monkeypatch):
    monkeypatch.setattr("eventb_repair.api.loading.Prover", lambda _: nullcontext(prover()))
    monkeypatch.setenv("EVENTB_REPAIR_DEBUG", "1")
    monkeypatch.delenv("COLUMNS", raising=False)


@pytest.fixture
def talk(cli, monkeypatch, tmp_path):
    return Talk(cli, monkeypatch, tmp_path)


def test_it_opens_on_what_is_wrong(talk):
    out = talk()
    assert all(part in out for part in ("> m0  1 refuted", "enter/inv2/INV", "counterexample"))


def test_the_commands_repair_with_no_llm(talk):
    out = talk("/why 1", "/suggest", "/apply 1", "/diff", "/pos", "/usage", "/help", "hello")
    assert "can be reached" in out and " 1. add guard m0/enter/grd1: n < cap" in out
    assert "solved: closed m0/enter/inv2/INV" in out and "every PO is proved" in out
    assert "No LLM is set up: start with --model" in out
    assert talk.on_disk == FAULTY and "Not saved" in out


def test_edits_by_hand_undo_and_save(talk):
    edits = "/invariant n >= 0", "/remove inv3", "/remove leave act1", "/action leave n := 0"
    out = talk("/guard enter n < cap", *edits, *["/undo"] * 4, "/prove", "/save", "/undo", "/quit")
    assert talk.on_disk == CORRECT
    assert "+       @act1 n ≔ 0" in out and "Saved 1 edit" in out and "no unsaved edit" in out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("/gaurd enter n < cap", "Did you mean /guard?"),
        ("/guard enter", "Write it as: /guard EVENT PREDICATE"),
        ("/guard entre n < cap", "Did you mean enter?"),
        ("/guard enter n <", "Nothing was changed"),
        ("/why enter/inv2/IN", "Did you mean enter/inv2/INV?"),
        ("/why ²", "There is no PO"),
        ("/suggest leave/inv1/INV", "is proved"),
        ("/machine m9", "There is no machine m9"),
        ("/show nowhere", "is no component"),
        ("/remove enter", "no invariant enter"),
        ("/apply 1", "/suggest comes first"),
    ],
)
def test_a_slip_gets_a_message(talk, line, message):
    assert message in talk(line)


def test_a_suggestion_is_not_applied_to_another_model(talk):
    assert "has changed since" in talk("/suggest", "/guard enter n >= 0", "/apply 1")


def test_suggestions_build_on_the_edits_so_far(talk):
    talk.start_with(TWICE_FAULTY)
    out = talk("/guard enter n /= cap", "/suggest", "/apply 1", "/save")
    assert "Saved 2 edits" in out and "n ≠ cap" in talk.on_disk
    assert talk.cli("check", talk.project).code == 0


def test_it_moves_on_to_the_refinement(talk):
    talk.start_with(FAULTY + REFINEMENT)
    out = talk("/guard enter n < cap", "/prove", "/guard enter n < cap", "/prove", "/machine m0")
    assert "opened m1/enter/grd1/GRD" in out and "m1*> /prove\nsolved" in out


@pytest.mark.parametrize("reload", ["y", "n"])
def test_a_refinement_that_appears_is_not_broken_by_a_save(talk, reload):
    def refine():
        (talk.project / "m1.eventb").write_text(REFINEMENT, encoding="utf-8")
        return []

    out = talk("/guard enter n < cap", refine, "/save", reload, "n")
    assert "changed on disk: m1.eventb" in out and "Nothing was saved" in out
    assert talk.on_disk == FAULTY


def test_an_objection_is_saved_only_when_the_user_insists(talk):
    out = talk("/remove inv2", "/save", "/save", "n", flags=["--yes"])
    assert "objection (weakened-invariant)" in out and talk.on_disk == FAULTY
    talk("/remove inv2", "/save", "y")
    assert "inv2" not in talk.on_disk


@pytest.mark.parametrize(
    ("answer", "stays", "text"), [("y", 0, FAULTY), ("n", 1, FAULTY), ("s", 0, CORRECT)]
)
def test_leaving_with_unsaved_edits_asks_first(talk, answer, stays, text):
    out = talk("/guard enter n < cap", "/quit", answer, "/usage")
    assert "Leave with 1 unsaved edit?" in out
    assert (out.count("LLM calls"), talk.on_disk) == (stays, text)


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_an_accepted_edit(talk, api):
    script = [Say("A car can enter a full garage.", MEND.calls), "Mended."]
    out = talk("mend it", "y", "/save", script=script, flags=["--api", api])
    assert "A car can enter a full garage.\n@@ m0, event enter" in out
    assert "  * add_guard: Added guard grd1 (enter): n < cap\n  * run_prover: solved" in out
    assert all(request["stream"] for request in talk.server.requests)
    assert talk.on_disk == CORRECT


def test_a_rejected_edit_and_its_reason_are_remembered(talk):
    script = [removal("inv2", None), "I see.", "Hello."]
    talk("mend it", "n", "leave the invariants", "/invariant n >= 0", "again", script=script)
    assert "rejected this edit: leave the invariants" in talk.server.said("tool")[0]
    briefing = talk.server.said("user")[-1]
    assert "Their reason: leave the invariants" in briefing
    assert "@inv2" in briefing and "add invariant m0/inv3" in briefing


def test_a_changed_edit(talk):
    out = talk("mend it", "what?", "c n <", "n < cap", "/save", script=[guard("n ≠ cap"), "Done."])
    assert "The user changed your formula" in talk.server.said("tool")[0]
    assert out.count("Accept?") == 2 and talk.on_disk == CORRECT


def test_an_edit_with_no_answer_is_not_made(talk):
    out = talk("mend it", "/diff", script=[guard("n < cap"), "Oh."])
    assert "(no answer)" in out and "There are no unsaved edits" in out


def test_yes_accepts_all_and_the_prover_has_the_last_word(talk):
    out = talk("mend it", script=[guard("n ≥ 0"), "All proved!"], flags=["--yes"])
    assert "Accept?" not in out and "All proved!\nindifferent: still open" in out
    assert talk.on_disk == FAULTY


def test_the_budget_is_for_each_message_and_the_intent_for_all(talk):
    script = [s for k in (0, 1) for s in (calls(guard(f"n + {k} ≥ 0"), PROVE, PROVE), "Done.")]
    flags = ["--rechecks", "0", "--intent", "keep it roomy", "--yes"]
    out = talk("no new invariants", "/prove", "again", script=script, flags=flags)
    assert out.count("No prover run is left") == 2 and out.count("still open") == 3
    said = "\n".join(talk.server.said("user"))
    assert "keep it roomy" in said and "no new invariants" in said


def test_the_llm_can_ask_the_search(talk):
    talk("ideas?", script=[call("suggest_repairs"), "One."])
    assert "n < cap" in talk.server.said("tool")[0]


@pytest.mark.parametrize("fault", [failure(401, "who?"), Raw(200, {"choices": []})])
def test_an_endpoint_failure_keeps_everything(talk, fault):
    script = [guard("n < cap"), fault, PROVE, "Done."]
    out = talk("mend it", "go on", "/save", script=script, flags=["--yes"])
    assert "LLM endpoint" in talk.cli("trace", "show").out
    assert "error: LLM endpoint" in out and talk.on_disk == CORRECT
    assert "mend it" in talk.server.said("user")[0] and len(talk.server.said("tool")) == 2


def test_a_change_on_disk_is_noticed_and_never_overwritten(talk):
    theirs = FAULTY.replace("a garage", "edited in Rodin")

    def rodin_saves():
        return talk.file.write_text(theirs, encoding="utf-8")

    out = talk("/guard enter n < cap", rodin_saves, "/save", "n")
    assert "changed on disk: garage.eventb" in out and "Nothing was saved" in out
    assert talk.on_disk == theirs
    talk.start_with(FAULTY)
    talk("/guard enter n < cap", rodin_saves, "/save", "y")
    assert talk.on_disk == CORRECT.replace("a garage", "edited in Rodin")


def test_a_file_that_no_longer_reads_costs_no_edit(talk):
    out = talk("/guard enter n < cap", lambda: talk.file.write_text("machine"), "/reload", "/diff")
    assert "error: " in out and out.count("+       @grd1 n < cap") == 2


def test_ctrl_c_in_a_reload_costs_no_edit(talk, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    def arm():
        monkeypatch.setattr("agent.session.carry_over", interrupt)
        return True

    assert "Stopped." in talk("/guard enter n < cap", arm, "/reload", "/save")
    assert talk.on_disk == CORRECT


def test_a_project_that_cannot_be_written_keeps_the_edits(talk, monkeypatch):
    access = os.access
    monkeypatch.setattr(os, "access", lambda _, mode: mode != os.W_OK)  # a mode can't stop root
    copy = talk.project.parent / "a copy"
    out = talk("/guard enter n < cap", "/save", f"/save {copy}")
    assert "read-only" in out and "/save DIR" in out
    assert (copy / "garage.eventb").read_text(encoding="utf-8") == CORRECT
    monkeypatch.setattr(os, "access", access)
    talk("/save", words=["--resume"])
    assert talk.on_disk == CORRECT


def test_resume_brings_back_the_conversation_and_the_edits(talk):
    out = talk("cars must fit", script=[guard("n < cap"), "Now they do."], flags=["--yes"])
    chat_id = out.split("--resume ")[1].split("`")[0]
    talk("/pos")  # one in which nothing happens is not the latest
    for words in (["--resume"], [talk.project, "--resume"], ["--resume", chat_id[-6:]]):
        out = talk(words=words)
        assert "> cars must fit\nNow they do." in out and "1 unsaved edit" in out
    talk("and?", "/save", script=["That is all."], words=[talk.project, "--resume", chat_id])
    assert "cars must fit" in talk.server.said("user")[0] and talk.on_disk == CORRECT
    assert "unsaved" not in talk(words=["--resume"])


def test_resume_says_what_it_cannot_find_or_is_in_use(talk):
    assert "no conversation to resume" in talk.cli("chat", "--resume").err
    talk("/guard enter n < cap")
    assert "no conversation is called xyz" in talk.cli("chat", "--resume", "xyz").err
    other, chat_id = as_text(talk.project.parent / "other"), chat_store.find_record(None, None).id
    assert "about another project" in talk.cli("chat", other, "--resume", chat_id).err
    with chat_store.held(chat_store.find_record(None, None)):
        assert "open in another process" in talk.cli("chat", "--resume").err


def test_a_full_disk_is_said_once_and_the_chat_goes_on(talk, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(chat_store, "replace_file", full)
    out = talk("/guard enter n < cap", "/prove", "/save")
    assert out.count("can't be kept for --resume") == 1 and talk.on_disk == CORRECT


def test_a_session_replays(talk):
    script = [guard("n ≥ 0"), guard("n ≠ cap"), PROVE, "Done."]
    talk("/remove inv1", "/undo", "mend it", "n no", "c n < cap", "/save", script=script)
    replayed = talk.cli("trace", "replay", "--json").json
    assert (replayed["same"], replayed["recorded"]) == (True, "solved")
    assert [edit["text"] for edit in replayed["edits"]] == ["n < cap"]
    last = find_trace(None).steps[-1].number
    assert talk.cli("trace", "show", "--step", last).out.count("@grd1 n < cap") == 1


def test_markup_and_escape_codes_stay_text(talk):
    nasty = "[bold]x[/] \x1b[2J \x1b]0;t\x07 \x9b \u202e \ue103"
    talk.start_with(FAULTY.replace("never overfull", nasty))
    out = talk("/show", "hi", script=[Say(nasty, [call(nasty)]), "."])
    assert out.count("[bold]x[/] \\x1b[2J") >= 3
    assert not set(out) & set("\x1b\x07\x9b\u202e\ue103")
    assert not set(talk.cli("trace", "show").out) & set("\x1b\x07\x9b\u202e\ue103")


def test_ascii_and_80_columns(talk, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    long_guard = "/guard enter " + " & ".join(["n < cap"] * 20)
    script = ["n ≤ cap must hold … café " * 20]
    out = talk("/show", "/why", "/help", long_guard, "hi", script=script, flags=["--ascii"])
    assert out.isascii() and "@inv1 n : NAT" in out and "n <= cap must hold" in out
    assert max(map(len, out.splitlines())) <= 80


def test_the_picture_in_the_docs_comes_from_a_run(monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    picture = runpy.run_path(ROOT / "docs" / "chat_picture.py")["picture"]()
    assert "solved" in picture and "Saved&#160;1&#160;edit" in picture and 'url("' not in picture


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("/s", ["/show", "/suggest", "/save"]),
        ("/why en", ["enter/inv2/INV"]),
        ("/guard ", ["INITIALISATION", "enter", "leave"]),
        ("/guard enter n<c", ["cap"]),
        ("/remove leave ", ["grd1", "act1"]),
        ("/remove inv", ["inv1", "inv2"]),
        ("/machine ", ["m0"]),
        ("why is le", ["leave"]),
    ],
)
def test_completion(tmp_path, typed, offered):
    options = RepairOptions(project_path=as_text(tmp_path))
    with open_session("chat", options, None, None, True) as session:
        found = ChatCompleter(session).get_completions(Document(typed), None)
        assert [each.text for each in found] == offered


@pytest.mark.parametrize("mode", MODES)
def test_parallel_calls_stream_from_each_provider_also_after_a_turn_limit(talk, monkeypatch, mode):
    monkeypatch.setenv("EVENTB_REPAIR_API_KEY", "a-made-up-key")
    talk.start_with(TWICE_FAULTY)
    both = calls(guard("n < cap"), guard("n > 0", "leave"), text="Two guards.")
    with ScriptedServer(both, PROVE, "Mended.", provider=MODES[mode][0]) as server:
        flags = [f"--{n.replace('_', '-')}={v}" for n, v in options_for(mode, server).items()]
        out = talk("mend it", "y", "y", "well?", "/save", flags=[*flags, "--max-turns=2"])
    assert "Mended." in out and all(request["stream"] for request in server.requests)
    assert talk.on_disk == CORRECT
