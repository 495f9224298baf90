"""A baseline accepts open POs until their sequents change, and loses nothing that people typed."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import eventb_repair
from eventb.prover import Status, Verdict
from eventb_repair.baseline.fingerprints import Fingerprints
from tests import theory_files
from tests.eventb.explore.machines import event, garage
from tests.eventb_repair.garage import (
    CORRECT,
    FAULTY,
    REFINEMENT,
    TWICE_FAULTY,
    as_rodin,
    as_text,
)
from tests.shared_data import ROOT

SAMPLES = Path(__file__).parent / "samples"
ENTER, LEAVE = "enter/inv2/INV", "leave/inv1/INV"
REASON = "the barrier counts: ≤ cap"


class Project:
    def __init__(self, cli, folder):
        self.cli, self.file, self.folder = cli, folder / "baseline.json", as_text(folder)

    def edit(self, text):
        (self.folder / "garage.eventb").write_text(text, "utf-8")

    def check(self, *more):
        return self.cli("check", self.folder, "--jobs", 1, "--baseline", self.file, *more)

    def write(self, *more):
        return self.cli("check", self.folder, "--jobs", 1, "--write-baseline", self.file, *more)

    def reasons(self, section="accepted"):
        entries = json.loads(self.file.read_text("utf-8")).get(section, [])
        return {entry["name"]: entry["reason"] for entry in entries}

    def retype(self, old, new):
        text = self.file.read_text("utf-8")
        assert old in text
        self.file.write_text(text.replace(old, new), "utf-8")


@pytest.fixture
def project(cli, tmp_path):
    """The faulty garage, whose one open PO is accepted with a reason."""
    made = Project(cli, tmp_path)
    assert made.write().code == 0
    made.retype('"reason": ""', f'"reason": "{REASON}"')
    return made


def test_an_accepted_po_passes_and_is_never_shown_as_proved(project):
    ran = project.check()
    assert ran.code == 0
    assert ran.out == (
        f"accepted m0/{ENTER} (refuted): {REASON}\ngarage: 6 POs, 5 proved, 1 accepted\n"
    )
    document = project.check("--json").json
    [po] = [each for each in document["obligations"] if "accepted" in each]
    assert document["ok"]
    assert (po["name"], po["status"], po["reason"]) == (ENTER, "refuted", REASON)
    [result] = project.check("--format", "sarif").json["runs"][0]["results"]
    assert (result["ruleId"], result["level"]) == ("po-refuted", "note")
    assert result["suppressions"] == [
        {"kind": "external", "status": "accepted", "justification": REASON}
    ]


def test_a_new_open_po_fails(project):
    project.edit(TWICE_FAULTY)
    ran = project.check()
    assert ran.code == 1
    assert f"refuted m0/{LEAVE}" in ran.out
    assert ran.out.endswith("4 proved, 1 refuted, 1 accepted\n")


SAME = {
    "layout": FAULTY.replace("n + 1", "(n+1)  // one more").replace("≤", "<="),
    "labels": FAULTY.replace("@axm1", "@positive").replace("@inv1", "@typing"),
    "order": FAULTY.replace("  @inv1 n ∈ ℕ\n", "").replace("events", "  @inv1 n ∈ ℕ\nevents"),
    "another event": FAULTY.replace("n > 0", "n > 1"),
    "an unrelated axiom": FAULTY.replace("constants cap", "constants cap fee").replace(
        "axioms", "axioms @fee fee > 2"
    ),
}
CHANGED = {
    "action": FAULTY.replace("n + 1", "n + 2"),
    "guard": FAULTY.replace("event enter", "event enter where @g n ≠ 7"),
    "unrelated guard": FAULTY.replace("event enter", "event enter any p where @g p > 0"),
    "axiom": FAULTY.replace("cap ∈ ℕ1", "cap ∈ ℕ"),
    "an axiom at one remove": FAULTY.replace("constants cap", "constants cap fee").replace(
        "cap ∈ ℕ1", "cap ∈ ℕ1 @fee fee > cap"
    ),
}


@pytest.mark.parametrize("case", SAME)
def test_an_edit_that_leaves_the_sequent_keeps_the_acceptance(project, case):
    project.edit(SAME[case])
    assert project.check().code == 0


@pytest.mark.parametrize("case", CHANGED)
def test_an_edit_of_the_sequent_ends_the_acceptance(project, case):
    project.edit(CHANGED[case])
    ran = project.check()
    assert ran.code == 1
    assert f"stale baseline entry m0/{ENTER}: its sequent has changed" in ran.out


def fingerprint(folder, name):
    results = eventb_repair.check(folder, prove=False).results
    [po] = [result.obligation for result in results if result.obligation.name == name]
    return Fingerprints().of(po.sequent)


def test_types_and_distant_hypotheses_count_and_bound_names_do_not(tmp_path):
    def of(goal="∀x·x ∈ a ⇒ x ∈ b", far="d = ∅", typing="a ⊆ S"):
        text = f"""context k sets S T constants a b c d axioms
            @t {typing} @1 b ⊆ a @2 c ⊆ b @3 d ⊆ c @4 {far} theorem @goal {goal} end"""
        (tmp_path / "k.eventb").write_text(text, "utf-8")
        return fingerprint(tmp_path, "goal/THM")

    assert of() == of(goal="∀y·y ∈ a ⇒ y ∈ b")
    assert of() != of(far="d ≠ ∅")
    assert of(typing="a ≠ (∅ ⦂ ℙ(S))") != of(typing="a ≠ (∅ ⦂ ℙ(T))")


def test_a_theory_s_definitions_count(tmp_path):
    from eventb.theories.source import Operator, Theory

    folder = theory_files.project(tmp_path, "context k axioms theorem @t f(1) = 3 end")
    found = set()
    for body in ("x + 1", "x + 2"):
        operator = Operator("f", (("x", "ℤ"),), "ℤ", body=body)
        theory_files.deploy(tmp_path / "Library", Theory("Lists", operators=(operator,)))
        found.add(fingerprint(folder, "t/THM"))
    assert len(found) == 2


def test_the_sample_holds_in_another_place_notation_and_process(tmp_path):
    moved = shutil.move(as_rodin(tmp_path, TWICE_FAULTY), tmp_path / "elsewhere")
    command = [sys.executable, "-m", "eventb_repair", "check", moved, "--jobs", "1"]
    command += ["--baseline", SAMPLES / "baseline-1.json"]
    environment = os.environ | {"PYTHONHASHSEED": "7", "LC_ALL": "C"}
    out = subprocess.check_output(command, cwd=ROOT, env=environment, encoding="utf-8")
    assert out.endswith("4 proved, 2 accepted\n")


def test_a_po_that_was_accepted_as_unknown_fails_once_it_is_refuted(project):
    project.retype('"refuted"', '"unknown"')
    ran = project.check("--json")
    assert (ran.code, [each["why"] for each in ran.json["stale"]]) == (1, ["refuted"])


def test_a_slower_machine_changes_nothing(project):
    report, before = eventb_repair.check(project.folder), project.file.read_bytes()
    results = [
        replace(each, verdict=Verdict(Status.UNKNOWN)) if each.verdict.refuted else each
        for each in report.results
    ]
    slow = replace(report, results=tuple(results)).write_baseline(project.file)
    assert (slow.ok, slow.accepted) == (True, {("m0", ENTER): REASON})
    assert project.file.read_bytes() == before


@pytest.mark.parametrize(
    ("text", "why"),
    [(CORRECT, "proved"), (CORRECT.replace("enter", "arrive"), "gone")],
    ids=["proved", "gone"],
)
def test_a_stale_entry_is_named_and_does_not_fail(project, text, why):
    project.edit(text)
    ran = project.check("--json")
    stale = {"component": "m0", "name": ENTER, "why": why, "reason": REASON}
    assert (ran.code, ran.json["stale"]) == (0, [stale])
    [invocation] = project.check("--format", "sarif").json["runs"][0]["invocations"]
    assert ENTER in invocation["toolConfigurationNotifications"][0]["message"]["text"]


def test_writing_again_keeps_the_reasons(project):
    project.edit(TWICE_FAULTY.replace("n + 1", "n + 2"))
    assert f"m0/{ENTER} keeps its reason, but its sequent has changed" in project.write().out
    assert project.reasons() == {ENTER: REASON, LEAVE: ""}
    project.edit(CORRECT)
    assert "is no longer open" in project.write().out
    assert (project.reasons(), project.reasons("retired")) == ({}, {ENTER: REASON})
    project.edit(FAULTY)
    assert project.check().code == 1
    project.write()
    assert (project.reasons(), project.reasons("retired")) == ({ENTER: REASON}, {})
    project.edit(FAULTY.replace("enter", "arrive"))
    project.write()
    assert (project.reasons(), project.reasons("retired")) == ({"arrive/inv2/INV": REASON}, {})


def test_no_reason_is_lost_when_a_merge_leaves_two_for_one_po(project):
    document = json.loads(project.file.read_text("utf-8"))
    document["retired"] = [document["accepted"][0] | {"reason": "another"}]
    project.file.write_text(json.dumps(document))
    project.write()
    assert (project.reasons(), project.reasons("retired")) == ({ENTER: REASON}, {ENTER: "another"})


def test_reasons_come_from_the_baseline_that_was_read_too(project, tmp_path):
    assert project.check("--write-baseline", tmp_path / "new.json").code == 0
    assert (tmp_path / "new.json").read_bytes() == project.file.read_bytes()


def test_entries_of_components_that_were_not_checked_stay(project):
    project.edit(FAULTY + REFINEMENT)
    assert "stale" not in project.check("--component", "m1").out
    assert "stale" not in project.check("--no-prove").out
    project.write("--component", "m1")
    assert project.reasons() == {ENTER: REASON}


def test_a_static_error_is_never_accepted_and_costs_no_entry(project):
    project.edit(FAULTY.replace("n ≤ cap", "n ≤ Cap"))
    assert (project.write().code, project.check().code) == (1, 1)
    assert project.reasons() == {ENTER: REASON}


BROKEN = {
    "its JSON breaks at line 9": ('",\n      "status', '"\n      "status'),
    f'accepted entry 1 ({ENTER}), "reasons": Extra': ('"reason"', '"reasons"'),
    f'accepted entry 1 ({ENTER}), "status"': ('"refuted"', '"proved"'),
    f'accepted entry 1 ({ENTER}), "sequent"': ('"sequent": "', '"sequent": "*'),
    f'"reason" of {ENTER} is given twice': ('"status"', '"reason": "", "status"'),
    "has format 2, and this release reads 1": ('"format": 1', '"format": 2'),
    '"accepted": Field required': ('"accepted"', '"retired"'),
    "is not a baseline": ("eventb-repair baseline", "notes"),
}


@pytest.mark.parametrize("message", BROKEN)
def test_a_broken_baseline_is_refused_and_left_alone(project, message):
    project.retype(*BROKEN[message])
    before = project.file.read_bytes()
    for ran in (project.check(), project.write()):
        assert (ran.code, ran.out) == (2, "")
        assert ran.err.startswith(f"error: {project.file}: ")
        assert message in ran.err
    assert project.file.read_bytes() == before


def test_an_entry_that_is_there_twice_is_refused(project):
    document = json.loads(project.file.read_text("utf-8"))
    project.file.write_text(json.dumps(document | {"accepted": document["accepted"] * 2}))
    assert "is accepted 2 times" in project.check().err


@pytest.mark.parametrize(
    "name", ["garage/garage.eventb", "garage/new.bum", "garage", "link", "bin"]
)
def test_no_other_file_is_written_over(cli, tmp_path, name):
    folder = as_text(tmp_path)
    (tmp_path / "link").symlink_to(folder / "garage.eventb")
    (tmp_path / "bin").write_bytes(b"\xff\x00")
    assert cli("check", folder, "--write-baseline", tmp_path / name).code == 2
    assert [path.read_text("utf-8") for path in folder.iterdir()] == [FAULTY]
    assert (tmp_path / "bin").read_bytes() == b"\xff\x00"


def test_a_baseline_needs_a_file_and_verdicts(cli, tmp_path):
    project = Project(cli, tmp_path)
    assert "no such baseline" in project.check().err
    assert project.write("--no-prove").code == 2
    with pytest.raises(eventb_repair.EventBError, match="not tried"):
        eventb_repair.check(project.folder, prove=False).write_baseline(project.file)
    assert not project.file.exists()


def test_a_dead_event_fails_on_request_whatever_the_baseline(project):
    project.edit(garage("n < cap", event("never", "n > cap", "n ≔ 0")))
    assert project.write().code == 0
    ran = project.cli("check", project.folder, "--jobs", 1, "--fail-on", "dead-event")
    assert (ran.code, project.check("--fail-on", "dead-event").code) == (1, 1)
    assert "[dead-event]" in ran.out
