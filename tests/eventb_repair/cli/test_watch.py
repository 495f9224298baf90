"""`check --watch`, as a process that sees real saves."""

import shutil
import signal
import sys

import pexpect
import pytest
from pexpect.popen_spawn import PopenSpawn

from tests.eventb_repair.garage import (
    CORRECT,
    FAULTY,
    TWICE_FAULTY,
    UNDECIDABLE,
    as_rodin,
    as_text,
    store_manual_proof,
)
from tests.shared_data import ROOT


class Watch:
    """Its output is a pipe, as in Rodin's console."""

    def __init__(self, *arguments):
        command = [sys.executable, "-m", "eventb_repair", "check", "--watch", "--jobs", "1"]
        self.child = PopenSpawn(
            [*command, *map(str, arguments)],
            cwd=ROOT,
            encoding="utf-8",
            timeout=120,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.first = self.until("Ctrl-C ends it.")

    def until(self, pattern=r"\w+: \d+ POs?\b"):
        """What it prints, up to the line with the pattern; by default, the summary."""
        self.child.expect(pattern + r"[^\n]*\n")
        return self.child.before + self.child.after

    def stays_silent(self):
        return self.child.expect([pexpect.TIMEOUT, r"\S"], timeout=1.5) == 0


@pytest.fixture
def watch():
    started = []

    def start(*arguments):
        started.append(Watch(*arguments))
        return started[-1]

    yield start
    for each in started:
        each.child.proc.kill()
        each.child.proc.wait()


def test_each_save_shows_what_opened_and_closed(watch, tmp_path):
    folder = as_text(tmp_path)
    model, page = folder / "garage.eventb", folder / "report.html"
    watching = watch(folder, "--html", page, "--csv", folder / "table.txt")
    assert "refuted m0/enter/inv2/INV" in watching.first

    model.write_text(TWICE_FAULTY, "utf-8")
    said = watching.until()
    assert " garage.eventb changed\n" in said
    assert "opened refuted m0/leave/inv1/INV\n  goal           n − 1 ∈ ℕ\n" in said
    assert "still open m0/enter/inv2/INV\n" in said

    model.write_text(TWICE_FAULTY.replace("n ≤ cap", "n ≤ Cap"), "utf-8")
    said = watching.until()
    assert "new error m0/inv2" in said
    assert "gone m0/enter/inv2/INV" in said
    assert "closed" not in said

    (folder / ".staged").write_text(CORRECT, "utf-8")
    (folder / ".staged").replace(model)
    said = watching.until()
    assert "gone error m0/inv2" in said
    assert said.endswith("closed m0/leave/inv1/INV\ngarage: 6 POs, 6 proved\n")
    assert "<strong>Verified" in page.read_text("utf-8")

    for name in ("m0.bcm", "m0.bpo", "m0.bpr", "m0.bps", "log.txt", ".#garage.eventb"):
        (folder / name).write_text("garage: 6 POs")
    assert watching.stays_silent()

    watching.child.kill(signal.SIGINT)
    assert (watching.child.read().strip(), watching.child.wait()) == ("", 130)


def test_it_outlives_a_half_written_file_and_a_new_folder(watch, tmp_path):
    folder = as_rodin(tmp_path)
    good = as_rodin(tmp_path / "good", CORRECT)
    model = folder / "m0.bum"
    whole = model.read_bytes()
    model.write_bytes(whole[:300])
    watching = watch(folder)
    assert "error: " in watching.first
    model.write_bytes(whole)
    assert "refuted m0/enter/inv2/INV" in watching.until()
    shutil.rmtree(folder)
    watching.until("error: ")
    good.rename(folder)
    assert "closed m0/enter/inv2/INV" in watching.until()
    model.write_bytes(whole[:300])
    watching.until("error: .*m0.bum")
    model.write_bytes(whole)
    assert "opened refuted m0/enter/inv2/INV" in watching.until()


def test_it_follows_the_baseline_and_a_text_that_is_named_alone(cli, watch, tmp_path):
    model, baseline = tmp_path / "garage.txt", tmp_path / "ci" / "baseline.json"
    model.write_text(FAULTY, "utf-8")
    cli("check", model, "--jobs", 1, "--write-baseline", baseline)
    accepting = baseline.read_text("utf-8")
    watching = watch(model, "--baseline", baseline)
    assert "accepted m0/enter/inv2/INV" in watching.first
    baseline.write_text(accepting[:50], "utf-8")
    watching.until("is broken")
    baseline.write_text(accepting.replace("inv2", "inv3"), "utf-8")
    assert "opened refuted m0/enter/inv2/INV" in watching.until()
    model.write_text(CORRECT, "utf-8")
    assert "closed m0/enter/inv2/INV" in watching.until()


def test_a_proof_that_rodin_stores_closes_its_po(watch, tmp_path):
    folder = as_rodin(tmp_path, UNDECIDABLE)
    watching = watch(folder, "--timeout", 0.2)
    assert "unknown cubes/euler/THM" in watching.first
    store_manual_proof(folder, UNDECIDABLE, "cubes", "euler/THM")
    assert "Rodin's proofs changed\nclosed cubes/euler/THM" in watching.until()


@pytest.mark.parametrize(
    "options",
    [["--json"], ["--format", "sarif"], ["--write-baseline", "b"], ["--component", "nowhere"]],
    ids=lambda options: options[0],
)
def test_what_no_save_can_mend_ends_it_at_once(cli, tmp_path, options):
    ran = cli("check", as_text(tmp_path), "--watch", *options)
    assert (ran.code, ran.out) == (2, "")


def test_so_does_a_project_that_is_not_there(cli, tmp_path):
    assert "no such file" in cli("check", tmp_path / "nowhere", "--watch").err
