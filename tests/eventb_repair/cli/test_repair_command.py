import json
import shutil

import pytest

from eventb.formats import load_project
from tests.eventb.formats.samples import folder_with, snapshot
from tests.eventb_repair import garage
from tests.eventb_repair.garage import CORRECT, FAULTY, TWICE_FAULTY, UNDECIDABLE, as_rodin, as_text
from tests.scripted_server import ScriptedServer, call, calls, failure

THE_GUARD = {"op": "add", "kind": "guard", "machine": "m0", "event": "enter", "label": "grd1"}


def guarding(predicate):
    return calls(call("add_guard", event="enter", predicate=predicate), call("run_prover"))


@pytest.fixture
def with_llm(cli):
    def run(script, *arguments):
        with ScriptedServer(*script, *["That is all."] * 5) as server:
            ran = cli("repair", *arguments, "--model", "scripted", "--base-url", server.url)
        ran.requests = server.requests
        return ran

    return run


def edits(ran):
    return [(e["machine"], e["event"], e["text"].replace(" ", "")) for e in ran.json["edits"]]


def test_without_a_flag_the_user_gets_a_diff_and_nothing_is_written(cli, tmp_path):
    folder = as_rodin(tmp_path)
    before = snapshot(folder)
    ran = cli("repair", folder)
    assert (ran.code, snapshot(folder)) == (0, before)
    assert "@@ m0, event enter\n" in ran.out
    assert "+       @grd1 n < cap\n" in ran.out
    assert "solved (symbolic strategy): 1 edit, 1 of 1 target PO closed, sure\n" in ran.out
    assert "Nothing was written." in ran.out


def test_the_json_of_a_repair(cli, tmp_path):
    trace = tmp_path / "trace.jsonl"
    ran = cli("repair", as_text(tmp_path), "--json", "--trace", trace, "--alternatives", 1)
    assert (ran.code, ran.err) == (0, "")
    expected = {"format": 1, "outcome": "solved", "strategy": "symbolic", "objections": []}
    expected |= {"open": [], "prover_runs": 0, "trace": str(trace), "written": []}
    assert expected.items() <= ran.json.items()
    assert THE_GUARD.items() <= ran.json["edits"][0].items()
    assert edits(ran) == [("m0", "enter", "n<cap")]
    assert len(ran.json["alternatives"]) == 1
    assert json.loads(trace.read_text("utf-8").splitlines()[-1])["outcome"] == "solved"


def test_writing_to_a_text_gives_the_authors_file_back(cli, tmp_path):
    path = as_text(tmp_path) / "garage.eventb"
    ran = cli("repair", path, "--write", "--strategy", "symbolic", "--budget", 60)
    assert (ran.code, path.read_text("utf-8")) == (0, CORRECT)
    assert "@@ garage.eventb:18, event enter\n" in ran.out
    assert ran.out.endswith(f"Changed {path}\n")


@pytest.mark.parametrize("named", [".", "m0.bum"])
def test_writing_to_a_rodin_project_changes_one_file(cli, tmp_path, named):
    folder = as_rodin(tmp_path)
    before = snapshot(folder)
    ran = cli("repair", folder / named, "--write", "--json")
    assert (ran.code, ran.json["written"]) == (0, [str(folder / "m0.bum")])
    assert [name for name, now in snapshot(folder).items() if now != before[name]] == ["m0.bum"]
    assert cli("check", folder).code == 0


def test_a_zip_is_repaired_into_a_folder_only(cli, tmp_path):
    folder_with(as_rodin(tmp_path / "work"), {"m0.bpr": "proofs"})
    archive = shutil.make_archive(str(tmp_path / "garage"), "zip", tmp_path / "work")
    ran = cli("repair", archive, "--write")
    assert (ran.code, ran.out) == (2, "")
    assert "a zip is never changed in place" in ran.err and "--out DIR" in ran.err
    assert cli("repair", archive, "--out", tmp_path / "out").code == 0
    assert set(snapshot(tmp_path / "out")) == {".project", "m0.bpr", "m0.bum", "site.buc"}
    assert cli("check", tmp_path / "out").code == 0


def test_a_correct_project_is_left_alone_and_still_copied(cli, tmp_path):
    folder = as_rodin(tmp_path, CORRECT)
    ran = cli("repair", folder, "--out", tmp_path / "out", "--json")
    assert (ran.code, ran.json["outcome"], ran.json["edits"]) == (0, "unneeded", [])
    assert snapshot(tmp_path / "out") == snapshot(folder)


def test_an_unknown_po_is_a_target_only_on_request(cli, tmp_path):
    command = "repair", as_text(tmp_path, UNDECIDABLE), "--json", "--timeout", 0.3
    ran = cli(*command)
    assert (ran.code, ran.json["outcome"]) == (1, "unneeded")
    assert [(po["name"], po["status"]) for po in ran.json["open"]] == [("euler/THM", "unknown")]
    ran = cli(*command, "--unknown")
    assert (ran.code, ran.json["outcome"]) == (1, "indifferent")


def test_po_chooses_the_targets(cli, tmp_path):
    folder = as_text(tmp_path, TWICE_FAULTY)
    ran = cli("repair", folder, "--po", "enter/inv2/INV", "--json")
    assert (ran.json["outcome"], edits(ran)) == ("solved", [("m0", "enter", "n<cap")])
    assert [po["name"] for po in ran.json["open"]] == ["leave/inv1/INV"]
    ran = cli("repair", folder, "--po", "enter/inv2/INF")
    assert ran.code == 2
    assert "did you mean 'enter/inv2/INV'" in ran.err


def test_refinements_are_repaired_too_unless_one_machine_is_named(cli, with_llm, tmp_path):
    folder = as_text(tmp_path, FAULTY + garage.REFINEMENT)
    ran = cli("repair", folder, "--json")
    assert (ran.code, edits(ran)) == (0, [("m0", "enter", "n<cap"), ("m1", "enter", "n<cap")])
    flags = "--machine", "m0", "--strategy", "agent", "--json"
    ran = with_llm([guarding("n < cap")], folder, *flags)
    assert (ran.code, ran.json["outcome"]) == (1, "solved")
    assert [objection["kind"] for objection in ran.json["objections"]] == ["broken-refinement"]


def test_a_repair_with_an_objection_is_written_only_by_force(with_llm, tmp_path):
    path = as_text(tmp_path) / "garage.eventb"
    flags = "--strategy", "agent", "--rechecks", 0, "--write"
    ran = with_llm([guarding("n < 0")], path, *flags)
    assert (ran.code, path.read_text("utf-8")) == (1, FAULTY)
    assert "objection (dead-event): " in ran.out
    assert "Nothing was written: --write needs" in ran.out
    ran = with_llm([guarding("n < 0")], path, *flags, "--force")
    assert (ran.code, path.read_text("utf-8")) == (1, CORRECT.replace("n < cap", "n < 0"))


def test_a_partial_repair_still_goes_to_out(with_llm, tmp_path):
    folder, out = as_text(tmp_path, TWICE_FAULTY), tmp_path / "out"
    ran = with_llm([guarding("n < cap")], folder, "--strategy", "agent", "--out", out, "--json")
    assert (ran.code, ran.json["outcome"], ran.json["prover_runs"]) == (1, "partial", 1)
    assert load_project(out).project.machine("m0").event("enter").guards[0].text == "n < cap"


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [("All is well.", "invalid"), ('{"add": ["grd1: n < TRUE"], "remove": []}', "error")],
)
def test_a_failed_attempt_exits_1(with_llm, tmp_path, reply, outcome):
    flags = "--strategy", "paper", "--rechecks", 0, "--json"
    ran = with_llm([reply], as_text(tmp_path), *flags)
    assert (ran.code, ran.json["outcome"]) == (1, outcome)


def test_with_an_llm_the_default_is_hybrid_and_it_hears_the_intent(with_llm, tmp_path):
    ran = with_llm([guarding("n < cap")], as_text(tmp_path), "--intent", "no queues", "--json")
    assert (ran.code, ran.json["strategy"]) == (0, "hybrid")
    assert "no queues" in json.dumps(ran.requests[0])


def test_a_key_alone_configures_no_llm(cli, tmp_path, monkeypatch):
    with ScriptedServer() as server:
        monkeypatch.setenv("OPENAI_API_KEY", "not-a-key")
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        ran = cli("repair", as_text(tmp_path, CORRECT), "--json")
    assert (ran.json["strategy"], server.requests) == ("symbolic", [])


def test_an_endpoint_failure_is_no_outcome(with_llm, tmp_path):
    ran = with_llm([failure(401, "who?")], as_text(tmp_path), "--strategy", "agent", "--json")
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)


def test_a_failed_write_still_gives_the_repair(with_llm, tmp_path):
    path = as_text(tmp_path) / "garage.eventb"

    def meanwhile(_):
        path.write_text(FAULTY + "// mine", "utf-8")
        return guarding("n < cap")

    ran = with_llm([meanwhile], path, "--strategy", "agent", "--write", "--json")
    assert (ran.code, ran.json["outcome"], ran.json["written"]) == (2, "solved", [])
    assert "changed on disk" in ran.err
    assert path.read_text("utf-8").endswith("// mine")


def test_an_upgrade_is_announced_before_it_is_written(cli, tmp_path):
    path = as_rodin(tmp_path) / "m0.bum"
    path.write_bytes(path.read_bytes().replace(b'version="5"', b'version="4"'))
    ran = cli("repair", path.parent, "--write", "--json")
    assert ran.err.index("m0.bum is in file version 4") < ran.err.index("Changed")
    assert b'version="5"' in path.read_bytes()


def test_stale_manual_proofs_are_named(with_llm, tmp_path):
    text = "machine m0 variables n invariants @i n ∈ 0‥1 events event INITIALISATION then "
    text += "@a n ≔ 0 end event enter then @a n ≔ 1 end event fill then @a n ≔ 2 end end"
    folder = as_rodin(tmp_path, text)
    garage.store_manual_proof(folder, text, "m0", "enter/i/INV")
    changes = [
        call("remove_clause", event="enter", label="a"),
        call("add_action", event="enter", assignment="n ≔ 0"),
        call("remove_clause", event="fill", label="a"),
        call("add_action", event="fill", assignment="n ≔ 1"),
        call("run_prover"),
    ]
    flags = "--strategy", "agent", "--intent", "both", "--write", "--json"
    ran = with_llm([calls(*changes)], folder, *flags)
    assert ran.json["stale_proofs"] == [{"component": "m0", "name": "enter/i/INV"}]
    assert "these manual Rodin proofs become stale: m0/enter/i/INV" in ran.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--write", "--out", "x"], "choose one of --write and --out"),
        (["--force"], "--force goes with --write"),
        (["--strategy", "magic"], "--strategy"),
        (["--strategy", "agent"], "--model"),
        (["--rechecks", "-1"], "--rechecks"),
        (["--machine", "m9"], "has no machine 'm9'"),
        (["--out", "."], "is the project itself"),
        (["--trace", "garage.eventb"], "garage.eventb"),
    ],
)
def test_wrong_usage_changes_nothing(cli, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(folder := as_text(tmp_path))
    ran = cli("repair", ".", *flags)
    assert (ran.code, ran.out, snapshot(folder)) == (2, "", {"garage.eventb": FAULTY.encode()})
    assert message in ran.err
