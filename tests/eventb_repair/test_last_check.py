import os
import shutil
from pathlib import Path

import pytest

import eventb_repair
from eventb import pog
from eventb.home import cache_folder
from eventb_repair.cli import last_check
from eventb_repair.render import findings
from tests.eventb_repair.garage import CORRECT, UNDECIDABLE, as_rodin, as_text


@pytest.fixture
def checks(monkeypatch):
    """Grows by one with each check that is really done."""
    done, real = [], eventb_repair.check

    def counted(project, **options):
        done.append(project)
        return real(project, **options)

    monkeypatch.setattr(eventb_repair, "check", counted, raising=False)
    return done


def kept():
    return list((cache_folder() / last_check.FOLDER_NAME).glob("*"))


@pytest.mark.parametrize("options", [[], ["--all"], ["--json"], ["--format", "sarif"]])
def test_an_unchanged_project_gets_the_same_answer(cli, checks, tmp_path, monkeypatch, options):
    monkeypatch.setenv("FORCE_COLOR", "1")
    folder = as_text(tmp_path)
    first = cli("check", folder, *options)
    assert (first.code, cli("check", folder, *options), len(checks)) == (1, first, 1)
    assert ("\x1b[" in first.out) == (options in ([], ["--all"]))


def test_an_edit_is_seen_though_size_and_time_stay(cli, tmp_path):
    folder = as_text(tmp_path, CORRECT)
    assert cli("check", folder).code == 0
    [file] = [each for each in folder.iterdir() if b"n < cap" in each.read_bytes()]
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(b"n < cap", b"0 < cap"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert cli("check", folder).code == 1


def test_an_edit_during_the_check_is_seen_once_it_is_undone(cli, tmp_path, monkeypatch):
    folder, real = as_text(tmp_path), eventb_repair.check

    def mended_meanwhile(project, **options):
        shutil.rmtree(folder)
        return real(as_text(tmp_path, CORRECT), **options)

    with monkeypatch.context() as patch:
        patch.setattr(eventb_repair, "check", mended_meanwhile, raising=False)
        assert cli("check", folder).code == 0
    shutil.rmtree(folder)
    assert cli("check", as_text(tmp_path)).code == 1


@pytest.mark.parametrize("name", ["m0.bps", "extra.bum"])
def test_any_new_file_counts(cli, checks, tmp_path, name):
    folder = as_rodin(tmp_path, CORRECT)
    cli("check", folder)
    (folder / name).write_text("")
    cli("check", folder)
    assert len(checks) == 2


def test_new_code_counts(cli, checks, tmp_path, monkeypatch):
    assert {Path(pog.__file__), Path(findings.__file__)} <= set(last_check._own_code())
    folder, code = as_text(tmp_path), tmp_path / "module.py"
    monkeypatch.setattr(last_check, "_own_code", lambda: [code])
    for text in ("old", "old", "new"):
        code.write_text(text)
        cli("check", folder)
    assert len(checks) == 2


def test_a_zip_is_sealed_and_a_subfolder_or_one_file_is_not(cli, checks, tmp_path):
    folder = as_rodin(tmp_path / "work", CORRECT)
    archive = shutil.make_archive(str(tmp_path / "all"), "zip", folder.parent)
    for project, times in ((archive, 1), (folder.parent, 2), (folder / "m0.bum", 2)):
        checks.clear()
        assert [cli("check", project).code for _ in range(2)] == [0, 0]
        assert len(checks) == times


@pytest.mark.parametrize(
    "options",
    [
        ["--no-cache"],
        ["--no-prove"],
        ["--explore"],
        ["--all"],
        ["--json"],
        ["--ignore-rodin-proofs"],
        ["--component", "m0"],
        ["--timeout", "3"],
    ],
)
def test_other_options_get_their_own_answer(cli, checks, tmp_path, options):
    folder = as_text(tmp_path)
    cli("check", folder)
    cli("check", folder, *options)
    assert len(checks) == 2


def test_an_unknown_po_is_not_final(cli, tmp_path):
    assert "1 unknown" in cli("check", as_text(tmp_path, UNDECIDABLE), "--timeout", 0.3).out
    assert kept() == []


def test_a_damaged_answer_is_not_believed(cli, tmp_path):
    folder = as_text(tmp_path)
    first = cli("check", folder)
    [file] = kept()
    assert b"[false" in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(b"[false", b"[true"))
    assert cli("check", folder) == first


@pytest.mark.parametrize("command", ["check", "repair"])
def test_trouble_with_the_cache_is_told(cli, tmp_path, command):
    cache_folder().write_text("a file in the folder's place")
    notes = cli(command, as_text(tmp_path), "--json").json["notes"]
    assert [note.partition(" in ")[0] for note in notes] == ["verdicts were not cached"]
