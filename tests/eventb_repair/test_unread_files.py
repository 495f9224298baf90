"""No model file is passed over in silence, and no repair is written behind a refinement's back."""

import zipfile

import pytest

import eventb_repair
from eventb.errors import EventBError
from eventb.formats import FormatError, WriteError, load_project
from eventb.formats.locate.sources import DiskFolder
from tests.eventb.formats.samples import folder_with, snapshot, spliced

M0 = """machine m0
variables n
invariants
  @inv1 n ∈ 0‥3
events
  event INITIALISATION then @act1 n ≔ 0 end
  event up where @grd1 n < 3 then @act1 n ≔ n + 1 end
end
"""
M1 = """machine m1 refines m0
variables n
events
  event INITIALISATION extends INITIALISATION end
  event up refines up then @act1 n ≔ n + 1 end
end
"""
FAULTY = M0.replace("where @grd1 n < 3 ", "")
CONTEXT = "context c end\n"


def unread(path):
    return [(problem.component, problem.code) for problem in load_project(path).unread]


def edited(files):
    return spliced(files.project, ("m0", "up", "guards"), 0, 1)


def as_rodin(text, tmp_path):
    source = folder_with(tmp_path / "source", {"m.eventb": text})
    eventb_repair.convert(source, tmp_path / "rodin", to="rodin")
    return tmp_path / "rodin"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m1.txt", "Second refinement\n\n" + M1),
        ("m1.txt", "# Second refinement\n```\n" + M1 + "```"),
        ("m1.TXT", M1.replace("machine", "machin")),
        ("m1.txt", M1.partition("\n")[2]),
        ("m1.txt", ("Title\n" + M1).encode("utf-16")),
        ("m1.evntb", M1),
        ("m1", M1),
        ("m1.evb", "Second refinement\n" + M1),
        ("m1.mch", M1),
        ("licence_server.txt", "Second refinement\n" + M1),
        ("m1.xml", '<?xml version="1.0"?>\n<org.eventb.core.machineFile version="5"/>'),
        ("refinements/m1.eventb", M1),
        ("a/b/m1.eventb", M1),
        ("other/m1.eventb", M0.replace("m0", "m1")),
    ],
)
def test_a_model_that_is_not_read_is_an_error(name, content, tmp_path):
    files = load_project(folder_with(tmp_path, {"m0.txt": M0, name: content}))
    [problem] = files.problems
    assert (problem.component, problem.severity, problem.code) == (name, "error", "unread-file")
    assert files.locate(name) == (tmp_path / name, 1)
    with pytest.raises(WriteError, match=f"{name} was not read"):
        files.write(edited(files))
    assert (tmp_path / "m0.txt").read_text("utf-8") == M0


@pytest.mark.parametrize(
    "others",
    [
        {"README.txt": "Machine m0 counts. It could be refined:\n\n" + M1},
        {"design.md": M1},
        {"design.txt": "Context\n\nThe events keep n ∈ 0‥3.\nVariables are few.\n"},
        {"report.txt": "Our model:\n\n" + M0},
        {"m1.eventb.bak": M1, "m1.eventb~": M1, "picture.png": b"\x89PNG\0\x81"},
        {"b.mch": "MACHINE b\nVARIABLES n\nINVARIANT n : NAT\nINITIALISATION n := 0\nEND\n"},
        {"out/m0.txt": M0, "out/m1.txt": M1},
        {"old/m0.eventb": FAULTY},
        {"other/.project": "", "other/m.eventb": "machine other end"},
    ],
)
def test_notes_backups_and_other_projects_are_no_error(others, tmp_path):
    files = load_project(folder_with(tmp_path, {"m0.txt": M0} | others))
    assert files.problems == ()
    assert files.write(edited(files)) == [tmp_path / "m0.txt"]


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("README.txt", lambda model: "The next step:\n" + model),
        ("design.md", lambda model: f"# Design\n```\n{model}```"),
        ("m1.rtf", lambda model: "{\\rtf1\n\\f0\\cf0 " + model.replace("\n", "\\\n") + "}"),
    ],
)
def test_a_document_gets_a_note_if_it_has_more_than_the_project(name, layout, tmp_path):
    assert load_project(folder_with(tmp_path, {"m0.txt": M0, name: layout(M0)})).notes == ()
    [note] = load_project(folder_with(tmp_path, {name: layout(M1)})).notes
    assert note == f"{name} is taken for prose, so its m1 is not read"


def test_links_and_zips_are_looked_into(tmp_path):
    project = folder_with(tmp_path / "project", {"m0.txt": M0})
    (project / "linked").symlink_to(folder_with(tmp_path / "elsewhere", {"m1.txt": M1}))
    (project / "loop").symlink_to(project)
    (project / ".#m0.eventb").symlink_to("an editor's lock")
    with zipfile.ZipFile(project / "more.zip", "w") as archive:
        archive.writestr("m1.txt", M1)
    assert [name for name, _ in unread(project)] == ["linked/m1.txt", "more.zip/m1.txt"]
    (project / "m2.BUMX").symlink_to("gone")
    with pytest.raises(FormatError, match="a link that leads to no file"):
        load_project(project)


def test_a_text_that_cannot_be_opened_is_an_error(tmp_path, monkeypatch):
    real = DiskFolder.chunks

    def chunks(folder, name):
        if name == "m1.txt":
            raise FormatError(folder.path / name, "cannot be read: permission denied")
        return real(folder, name)

    monkeypatch.setattr(DiskFolder, "chunks", chunks)
    assert unread(folder_with(tmp_path, {"m0.txt": M0, "m1.txt": M1})) == [
        ("m1.txt", "unread-file")
    ]


def test_a_missing_component_is_traced_to_the_unread_file(tmp_path):
    folder_with(tmp_path, {"m0.txt": "Title\n" + M0})
    with pytest.raises(FormatError, match=r"m0\.txt: looks like a model"):
        load_project(tmp_path)
    with pytest.raises(FormatError, match=r"is missing.*m0\.txt was not read: line 1"):
        load_project(folder_with(tmp_path, {"m1.txt": M1}))


@pytest.mark.parametrize(("name", "passed_over"), [("m0.bumx", "m0.bum"), ("m0.txt", "m0.txt")])
def test_a_text_and_its_xml_twin_must_agree(name, passed_over, tmp_path):
    project = as_rodin(M0, tmp_path)
    assert unread(folder_with(project, {name: M0})) == []
    assert unread(folder_with(project, {name: FAULTY})) == [(passed_over, "files-disagree")]
    assert unread(project / name) == unread(project / "m0.bum") == []


def test_a_text_refinement_of_rodins_files_is_an_error(tmp_path):
    project = folder_with(as_rodin(M0, tmp_path), {"m1.eventb": M1})
    assert unread(project) == [("m1.eventb", "unread-file")]
    files = load_project(project / "m0.bum")
    with pytest.raises(WriteError, match=r"m1\.eventb was not read"):
        files.write(edited(files))


def test_no_command_gives_an_all_clear(cli, tmp_path):
    folder_with(tmp_path, {"m0.txt": M0, "m1.txt": "Title\n" + M1})
    for command in ("check", "explain", "repair"):
        ran = cli(command, tmp_path, "--jobs", 1)
        assert (ran.code, "m1.txt was not read" in ran.out) == (1, True), command
    assert cli("check", tmp_path, "--allow", "unread-file", "--jobs", 1).code == 0
    before = snapshot(folder_with(tmp_path, {"m0.txt": FAULTY}))
    assert cli("repair", tmp_path, "--write", "--jobs", 1).code == 1
    assert cli("repair", tmp_path, "--write", "--force", "--jobs", 1).code == 2
    assert snapshot(tmp_path) == before


def test_a_named_file_is_repaired_with_its_refinement_in_view(cli, tmp_path):
    before = snapshot(folder_with(tmp_path, {"m0.eventb": CONTEXT + FAULTY, "m1.eventb": M1}))
    ran = cli("repair", tmp_path / "m0.eventb", "--write", "--jobs", 1)
    assert (ran.code, "m1" in ran.out, snapshot(tmp_path)) == (1, True, before)
    assert eventb_repair.check(tmp_path / "m0.eventb", prove=False).components == ("c", "m0")


@pytest.mark.parametrize("named", ["", "m0.eventb"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m1.eventb", M1),
        ("m1.eventb", M1.removesuffix("end\n")),
        ("m1.eventb", M1.replace("m0", "m0 sees absent")),
        ("m1.eventb", CONTEXT + M1),
        ("below/m1.eventb", M1),
    ],
)
def test_a_refinement_that_appears_stops_the_write(named, name, content, tmp_path):
    files = load_project(folder_with(tmp_path, {"m0.eventb": CONTEXT + M0}) / named)
    before = snapshot(folder_with(tmp_path, {name: content}))
    assert files.changed_on_disk() == ([] if "/" in name else [tmp_path / name])
    with pytest.raises(EventBError, match=r"m1\.eventb"):
        files.write(edited(files))
    assert snapshot(tmp_path) == before


def test_unrelated_files_do_not_stop_the_write_of_a_named_one(tmp_path):
    others = {"draft.eventb": "machine draft", "again.eventb": M0 + M1, "v2/all.eventb": M0 + M1}
    files = load_project(folder_with(tmp_path, {"m0.eventb": M0} | others) / "m0.eventb")
    assert files.write(edited(files)) == [tmp_path / "m0.eventb"]
