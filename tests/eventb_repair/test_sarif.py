"""Findings as SARIF, located in real files."""

import json

import pytest

from eventb.formats import load_project
from eventb.pog import all_obligations
from eventb.prover import Counterexample, Status, Verdict
from eventb.static import check_project
from eventb_repair.sarif import sarif_log

MODEL = """machine m
variables x
invariants
  @i x∈{0}
events
  event INITIALISATION then @a x ≔ 0 end
  event e
    where
      @typo X>0
      @g 1÷x=1
    then
      @a x ≔ x+1
  end
end
"""
VERDICTS = {
    "INITIALISATION/i/INV": Verdict(Status.PROVED, "z3"),
    "e/g/WD": Verdict(Status.UNKNOWN, hint="out of time"),
    "e/i/INV": Verdict(Status.REFUTED, "z3", Counterexample((("x", "0"), ("other", "1")), 1)),
}


@pytest.fixture
def run_of(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text=MODEL, verdicts=VERDICTS):
        folder = tmp_path / "my modèl"
        folder.mkdir(exist_ok=True)
        (folder / "m.eventb").write_text(text, encoding="utf-8")
        files = load_project(folder)
        project = check_project(files.project)
        results = [(po, verdicts[po.name]) for po in all_obligations(project)]
        log = json.loads(json.dumps(sarif_log(project.problems, results, files.locate)))
        assert log["version"] == "2.1.0"
        return log["runs"][0]

    return run


def line(location):
    return location["physicalLocation"]["region"]["startLine"]


def test_each_problem_and_open_po_is_a_result_at_its_line(run_of):
    run = run_of()
    results, rules = run["results"], run["tool"]["driver"]["rules"]
    assert [(r["ruleId"], r["level"], line(r["locations"][0])) for r in results] == [
        ("undeclared", "error", 9),
        ("po-unknown", "warning", 10),
        ("po-refuted", "error", 7),
    ]
    assert [rules[r["ruleIndex"]]["id"] for r in results] == [r["ruleId"] for r in results]
    assert line(results[2]["relatedLocations"][0]) == 4


def test_messages_explain_and_hold_no_placeholder(run_of):
    assert [result["message"]["text"] for result in run_of()["results"]] == [
        "m/e/typo, character 1: 'X' is not declared; did you mean 'x'?",
        "m/e/g/WD could not be proved or refuted.\nGoal: x ≠ 0\nHint: out of time",
        "m/e/i/INV is false.\nGoal: x + 1 ∈ {{0}}\nCounterexample: x = 0",
    ]


def test_paths_are_uris_from_the_working_folder(run_of, tmp_path, monkeypatch):
    def artifact():
        return run_of()["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]

    assert artifact() == {"uri": "my%20mod%C3%A8l/m.eventb", "uriBaseId": "%SRCROOT%"}
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert artifact() == {"uri": (tmp_path.resolve() / "my modèl" / "m.eventb").as_uri()}


def test_a_finding_keeps_its_fingerprint_when_it_moves(run_of):
    before, after = (
        [str(result["partialFingerprints"]) for result in run_of(text)["results"]]
        for text in (MODEL, "\n\n" + MODEL)
    )
    assert before == after
    assert len(set(before)) == 3


def test_unchecked_pos_are_no_findings(run_of):
    unchecked = dict.fromkeys(VERDICTS, Verdict(Status.UNCHECKED))
    assert run_of(MODEL.replace("X", "x"), unchecked)["results"] == []
