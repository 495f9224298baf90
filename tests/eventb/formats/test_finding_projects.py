"""Folders, zips and single files."""

import zipfile

import pytest

from eventb.formats import FormatError, SeveralProjects, WriteError, find_projects, load_project
from tests.eventb.formats.samples import EXAMPLES, folder_with, machine_xml, snapshot, spliced

BOX_OFFICE = snapshot(EXAMPLES / "box-office")


def zip_with(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def under(prefix, files=BOX_OFFICE):
    return {prefix + name: content for name, content in files.items()}


def machines(files):
    return [machine.name for machine in files.project.machines]


@pytest.mark.parametrize("prefix", ["", "box/", "export/workspace/box/", "box\\", "./box/"])
def test_a_zip_is_read_wherever_the_project_is_in_it(prefix, tmp_path):
    litter = {"__MACOSX/box/._sales.bum": b"\0\5\26\7", prefix + "._sales.bum": b"\0\5\26\7"}
    files = load_project(zip_with(tmp_path / "box.zip", under(prefix) | litter))
    assert (files.project.name, machines(files)) == ("box", ["sales", "bookings"])
    assert files.read_sibling(".project") == BOX_OFFICE[".project"]


@pytest.mark.parametrize("store", [zip_with, folder_with])
def test_among_several_projects_the_user_chooses(store, tmp_path):
    path = store(tmp_path / "both", under("work/a/") | {"work/b/m.bum": machine_xml()})
    with pytest.raises(SeveralProjects, match="holds 2 projects") as raised:
        load_project(path)
    assert list(raised.value.choices) == find_projects(path) == [path / "work/a", path / "work/b"]
    assert machines(load_project(path / "work/b")) == ["m"]
    assert machines(load_project(path, name="a")) == ["sales", "bookings"]


def test_a_zip_is_copied_out_and_never_changed(tmp_path):
    path = zip_with(tmp_path / "box.zip", under("box/") | {"box/doc/notes.md": b"mine"})
    before = path.read_bytes()
    files = load_project(path)
    edited = spliced(files.project, ("sales", None, "invariants"), 0, 1)
    with pytest.raises(WriteError, match="never changed in place"):
        files.write(edited)
    files.write_to(tmp_path / "out", edited)
    assert path.read_bytes() == before
    assert load_project(tmp_path / "out").project.machines == edited.machines
    assert (tmp_path / "out/doc/notes.md").read_bytes() == b"mine"


def test_one_file_brings_its_siblings(tmp_path):
    files = load_project(folder_with(tmp_path, BOX_OFFICE | {"draft.bum": "<"}) / "sales.bum")
    assert (files.focus, machines(files)) == ("sales", ["sales", "bookings"])
    assert "draft.bum" in files.notes[0]


def test_one_file_fails_on_a_faulty_sibling_that_it_needs(tmp_path):
    with pytest.raises(FormatError, match=r"venue\.buc.*empty"):
        load_project(folder_with(tmp_path, BOX_OFFICE | {"venue.buc": ""}) / "sales.bum")


def test_other_texts_in_a_folder_are_passed_over(tmp_path):
    others = {"README.txt": "Machine learning notes", "m_mch.eventb": "package(load_event_b())."}
    files = load_project(folder_with(tmp_path, {"m.txt": "machine m end"} | others))
    assert (machines(files), files.notes) == (["m"], ())


def test_rodins_files_win_over_a_text_beside_them(tmp_path):
    files = load_project(folder_with(tmp_path, BOX_OFFICE | {"old.txt": "machine old end"}))
    assert machines(files) == ["sales", "bookings"]
    assert "old.txt" in files.notes[0]
    assert machines(load_project(tmp_path / "old.txt")) == ["old"]


def test_a_camillex_source_wins_over_the_file_generated_from_it(tmp_path):
    folder_with(tmp_path, {"m.bum": machine_xml(), "m.bumx": "machine m variables n end"})
    assert load_project(tmp_path).project.machine("m").variables
    folder_with(tmp_path, {"m.bumx": "machine m includes other end"})
    files = load_project(tmp_path)
    assert not files.project.machine("m").variables
    assert "beyond core Event-B" in files.notes[0]
