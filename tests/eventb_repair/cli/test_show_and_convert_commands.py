from eventb.formats import load_project, parse_project_text
from tests.eventb.formats.samples import folder_with, snapshot
from tests.eventb_repair.garage import CORRECT, as_rodin, as_text


def test_show_prints_a_text_that_reads_back(cli, tmp_path):
    ran = cli("show", as_rodin(tmp_path, CORRECT))
    assert ran.code == 0
    assert parse_project_text(ran.out) == parse_project_text(CORRECT)


def test_show_one_component_as_json(cli, tmp_path):
    ran = cli("show", as_rodin(tmp_path), "--component", "site", "--json")
    text = "context site\nconstants\n  cap\naxioms\n  @axm1 cap ∈ ℕ1\nend\n"
    assert ran.json == {
        "format": 1,
        "components": [{"name": "site", "kind": "context", "text": text}],
    }


def test_convert_goes_both_ways_and_says_what_is_lost(cli, tmp_path):
    folder = folder_with(as_rodin(tmp_path), {"m0.bpr": "proofs"})
    ran = cli("convert", folder, "--to", "text", "--out", tmp_path / "text")
    assert (ran.code, set(snapshot(tmp_path / "text"))) == (0, {"m0.eventb", "site.eventb"})
    assert ran.out.startswith("note: not carried over: Rodin's proofs (.bpr)\nWrote 2 files")
    ran = cli("convert", tmp_path / "text", "--to", "rodin", "--out", tmp_path / "again", "--json")
    assert (ran.code, len(ran.json["written"]), ran.json["notes"]) == (0, 3, [])
    assert (
        load_project(tmp_path / "again").project.machines == load_project(folder).project.machines
    )


def test_convert_does_not_write_into_a_project(cli, tmp_path):
    one, other = as_text(tmp_path / "one"), as_text(tmp_path / "other")
    before = snapshot(tmp_path)
    for out, message in ((one, "is the project itself"), (other, "already exists")):
        ran = cli("convert", one, "--to", "rodin", "--out", out)
        assert (ran.code, snapshot(tmp_path)) == (2, before)
        assert message in ran.err
