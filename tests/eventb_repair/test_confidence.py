"""What `repair` writes unasked, and what it only offers."""

import pytest

import eventb_repair
from eventb.errors import EventBError
from eventb_repair.cli import repair as repair_command
from tests.eventb.formats.samples import snapshot
from tests.eventb_repair.garage import CORRECT, FAULTY, as_text

OFF_BY_ONE = CORRECT.replace("@grd1 n < cap", "@grd1 n ≤ cap")


def test_a_sure_repair_is_written(cli, tmp_path):
    folder = as_text(tmp_path, FAULTY)
    ran = cli("repair", folder, "--write", "--json")
    assert (ran.code, ran.json["confidence"], ran.json["doubts"]) == (0, "sure", [])
    assert (folder / "garage.eventb").read_text("utf-8") == CORRECT


def test_an_unsure_repair_is_shown_but_not_written(cli, tmp_path):
    folder = as_text(tmp_path, OFF_BY_ONE)
    before = snapshot(folder)
    assert cli("repair", folder).code == 0
    ran = cli("repair", folder, "--write", "--json")
    assert (ran.code, ran.json["confidence"], snapshot(folder)) == (1, "unsure", before)
    assert "It rewrites what you wrote in m0/enter: @grd1 n ≤ cap." in ran.json["doubts"]
    assert cli("repair", folder, "--out", tmp_path / "copy").code == 0
    assert cli("check", tmp_path / "copy").code == 0


@pytest.mark.parametrize("number", [1, 2])
def test_a_number_picks_the_repair_that_was_shown_with_it(cli, tmp_path, number):
    folder = as_text(tmp_path, OFF_BY_ONE)
    shown = cli("repair", folder, "--json", "--alternatives", 3).json
    picked = cli("repair", folder, "--json", "--write", "--pick", number)
    assert picked.json["edits"] == [shown, *shown["alternatives"]][number - 1]["edits"]
    assert (picked.code, cli("check", folder).code) == (0, 0)


def test_a_number_beyond_the_last_repair_writes_nothing(cli, tmp_path):
    folder = as_text(tmp_path, OFF_BY_ONE)
    before = snapshot(folder)
    ran = cli("repair", folder, "--write", "--pick", 99)
    assert (ran.code, snapshot(folder)) == (2, before)
    assert "there is no repair 99" in ran.err


@pytest.mark.parametrize(("answers", "code"), [(["what?", "1"], 0), (["n"], 1), ([""], 1)])
def test_a_terminal_asks(cli, tmp_path, monkeypatch, answers, code):
    folder, replies = as_text(tmp_path, OFF_BY_ONE), iter(answers)
    monkeypatch.setattr(repair_command, "_in_terminal", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: next(replies))
    assert cli("repair", folder, "--write", "--questions", 0).code == code
    assert (folder / "garage.eventb").read_text("utf-8") == (OFF_BY_ONE if code else CORRECT)


def test_the_api_keeps_the_same_rule(tmp_path):
    folder = as_text(tmp_path, OFF_BY_ONE)
    report = eventb_repair.repair(folder, eventb_repair.RepairOptions("symbolic"))
    with pytest.raises(EventBError, match="unsure"):
        report.write()
    assert report.write(pick=1) == [folder / "garage.eventb"]


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("@axm1 cap ∈ ℕ1", "@axm1 cap ∈ ℕ1 @axm2 cap < 0", "contradiction"),
        ("event INITIALISATION", "convergent event INITIALISATION", "convergence"),
    ],
)
def test_nothing_to_repair_is_no_all_clear_on_an_unverified_model(cli, tmp_path, old, new, code):
    ran = cli("repair", as_text(tmp_path, CORRECT.replace(old, new)), "--json")
    assert (ran.code, [each["code"] for each in ran.json["unverified"]]) == (1, [code])
