import json
import logging
import os
import stat
from pathlib import Path

import pytest

from agent.chat_store import read_record
from agent.errors import EndpointError
from agent.strategies import RepairOptions, run_repair
from agent.trace import writer
from agent.trace.reader import read_trace
from agent.trace.replay import replay
from agent.trace.store import find_trace
from eventb.errors import EventBError
from tests.agent.rig import MEND, PROVE, guard, prover, removal, scripted, task_for
from tests.scripted_server import Call, Say, call, calls, failure

SAMPLES = Path(__file__).parent / "samples"
KEY = "sk-not-a-real-key"


def test_it_records_the_whole_repair_for_its_owner_only():
    result, _ = scripted(MEND)
    trace = read_trace(result.trace)
    assert [step.event.event for step in trace.steps] == [
        *("started", "loaded", "prompt", "prompt", "reply", "tool_call", "prover_run"),
        *("tool_call", "stopped", "finished"),
    ]
    assert (trace.outcome, trace.end.tokens, trace.start.settings["rechecks"]) == ("solved", 110, 2)
    assert os.name == "nt" or stat.S_IMODE(result.trace.stat().st_mode) == 0o600


def test_it_is_written_as_the_repair_goes():
    seen = []
    scripted(guard("n < cap"), lambda _: seen.append(find_trace(None)) or PROVE)
    assert (seen[0].outcome, seen[0].steps[-1].event.name) == ("unfinished", "add_guard")


def test_it_never_holds_the_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with pytest.raises(EndpointError) as raised:
        scripted(Say(f"Your key is {KEY}", [call("list_pos")]), failure(401, f"bad key {KEY}"))
    trace = find_trace(None)
    assert trace.outcome == "failed"
    assert KEY not in trace.path.read_text(encoding="utf-8") + str(raised.value)


@pytest.mark.parametrize(
    ("strategy", "script", "outcome"),
    [
        ("agent", [Call("add_guard", "{"), guard("n < limit"), MEND], "solved"),
        ("agent", [calls(guard("n < 0"), PROVE), calls(removal("grd1"), *MEND.calls)], "solved"),
        ("agent", [guard("n ≥ 0"), "Done."], "indifferent"),
        ("agent", ["Done."], "invalid"),
        ("hybrid", [call("suggest_repairs"), "No idea."], "solved"),
        ("paper", ["Prose.", '{"add": ["grd1: n < cap"], "remove": []}'], "solved"),
        ("symbolic", [], "solved"),
    ],
)
def test_a_replay_needs_no_llm_and_gives_the_same(strategy, script, outcome):
    result, _ = scripted(*script, strategy=strategy)
    again = replay(read_trace(result.trace), prover())
    assert (again.same, again.outcome, again.edits) == (True, outcome, result.assessment.edits)


def test_a_replay_really_proves():
    path = scripted(MEND)[0].trace
    path.write_bytes(path.read_bytes().replace(b"n < cap", b"n <= cap"))
    again = replay(read_trace(path), prover())
    assert (again.same, again.recorded, again.outcome) == (False, "solved", "indifferent")


def test_one_that_was_cut_off_anywhere_still_opens(tmp_path):
    whole, cut = scripted(MEND)[0].trace.read_bytes(), tmp_path / "cut.jsonl"
    for size in range(whole.index(b"\n"), len(whole) - 1, 97):
        cut.write_bytes(whole[:size])
        assert read_trace(cut).outcome == "unfinished"
    cut.write_bytes(whole[:-20])
    again = replay(read_trace(cut), prover())
    assert (again.same, again.recorded) == (True, "solved")


def test_a_full_disk_costs_the_trace_and_not_the_repair(monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(writer, "write_all", full)
    result, _ = scripted(MEND)
    assert result.outcome == "solved" and "No space left" in result.notes[-1]


def test_a_home_that_cannot_be_written_does_too(tmp_path, monkeypatch):
    (tmp_path / "home").write_text("a file, so no folder can be made in it")
    monkeypatch.setenv("EVENTB_REPAIR_HOME", str(tmp_path / "home"))
    result, _ = scripted(MEND)
    assert (result.outcome, result.trace) == ("solved", None)
    assert "no trace is kept" in result.notes[-1]


@pytest.mark.parametrize(
    "name", ["m0.bum", "M0.BUM", "m0.txt", ".project", "a.json", "a.log", "a.jsonl"]
)
def test_a_trace_overwrites_no_file_of_another_kind(tmp_path, name):
    (tmp_path / name).write_text("machine m0 end")
    (tmp_path / "link.jsonl").symlink_to(name)
    for path in (name, "link.jsonl", f"new/../{name}"):
        with pytest.raises(EventBError, match=r"a trace"):
            run_repair(task_for(), RepairOptions(trace=tmp_path / path))
    assert (tmp_path / name).read_text() == "machine m0 end"


def test_a_trace_may_replace_an_older_one(tmp_path):
    (tmp_path / "t.jsonl").write_bytes((SAMPLES / "trace-1.jsonl").read_bytes())
    for strategy in ("agent", "symbolic"):
        scripted(MEND, strategy=strategy, trace=tmp_path / "t.jsonl")
    assert read_trace(tmp_path / "t.jsonl").start.strategy == "symbolic"


def test_logging_is_quiet_until_asked_for(capsys, caplog):
    scripted(MEND)
    assert capsys.readouterr() == ("", "")
    with caplog.at_level(logging.INFO, "eventb_repair"):
        scripted(MEND)
    assert "event=reply input_tokens=100" in caplog.text


def test_the_samples_of_format_1_still_open():
    assert replay(read_trace(SAMPLES / "trace-1.jsonl"), prover()).same
    assert read_record(SAMPLES / "chat-1.json").edits[0].text == "n < cap"


@pytest.mark.parametrize(
    ("name", "read"), [("trace-1.jsonl", read_trace), ("chat-1.json", read_record)]
)
def test_a_newer_format_and_another_file_get_clear_messages(tmp_path, name, read):
    (tmp_path / name).write_bytes((SAMPLES / name).read_bytes().replace(b'mat": 1', b'mat": 2'))
    with pytest.raises(EventBError, match="in format 2"):
        read(tmp_path / name)
    for content in ("", "[1]", json.dumps({"format": 1, "event": "started"})):
        (tmp_path / name).write_text(content)
        with pytest.raises(EventBError, match=r"not a (trace|conversation)"):
            read(tmp_path / name)
