"""`export-proofs` adds reviews to Rodin's proof files, and loses nothing that is there."""

import shutil
from pathlib import Path

import pytest

import eventb_repair
from eventb_repair import EventBError, ProverSettings
from tests.eventb_repair.garage import CORRECT, FAULTY, as_rodin, as_text

ENTER = "enter/inv2/INV"
DEEP = "<c:prRule name='r'><c:prAnte name='a'>" * 400 + "</c:prAnte></c:prRule>" * 400


def xml(text):
    return text.replace("c:", "org.eventb.core.").encode()


def proof_file(*proofs):
    return xml("\r\n".join(["\ufeff<c:prFile version='1'><!-- é -->", *proofs, "</c:prFile>"]))


def statuses(name):
    return xml(
        f'<c:psFile><c:psStatus name="{name}" c:confidence="1000" c:poStamp="1"/></c:psFile>'
    )


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def export(folder):
    return eventb_repair.export_proofs(folder, prover=ProverSettings(jobs=1))


def by_name(report):
    return {each["name"]: each for each in report.to_json()["proofs"]}


def edit(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


@pytest.fixture
def garage(tmp_path):
    folder = as_rodin(tmp_path, CORRECT)
    (folder / "m0.bps").write_bytes(xml("<c:psFile/>"))
    return folder


def test_it_writes_only_when_asked_and_only_once(cli, garage):
    before = snapshot(garage)
    assert "6 POs, 6 to export\nNothing was written" in cli("export-proofs", garage).out
    assert snapshot(garage) == before
    ran = cli("export-proofs", garage, "--write")
    assert "Refresh the project in Rodin" in ran.out and "stored proofs count again" in ran.out
    after = snapshot(garage)
    assert after.keys() ^ before.keys() == {"m0.bpr", "m0.bps"}
    assert (garage / "m0.bpr").stat().st_mode == (garage / "m0.bum").stat().st_mode
    claim = 'c:confidence="500" c:prDisplay="eventb-repair (z3)" c:prGoal="p0" c:prHyps="p1"/>'
    assert xml(claim) in after["m0.bpr"] and b'"1000"' not in after["m0.bpr"]
    (garage / "m0.bps").write_bytes(before["m0.bps"])
    assert "6 exported before\nNothing to export" in cli("export-proofs", garage, "--write").out
    assert snapshot(garage) == before | after


def test_a_zip_gets_a_copy(cli, garage, tmp_path):
    archive = shutil.make_archive(tmp_path / "garage", "zip", garage)
    assert "never changed in place" in cli("export-proofs", archive, "--write").err
    assert cli("export-proofs", archive, "--out", tmp_path / "copy").code == 0
    assert snapshot(tmp_path / "copy").keys() ^ snapshot(garage).keys() == {"m0.bpr", "m0.bps"}


def test_a_text_must_be_converted_first(cli, tmp_path):
    ran = cli("export-proofs", as_text(tmp_path), "--write")
    assert ran.code == 2 and "convert the project" in ran.err


def test_a_review_has_whole_hypotheses_and_those_that_define_its_goal(tmp_path):
    text = """context c sets S constants f k n axioms
      @a f ∈ S ⇸ ℕ  @b n > 3 ∧ n < 9  @c k ∈ dom(f)  @d n ≠ 5
      theorem @same f(k) = f(k)  theorem @small n < 10  theorem @junk 1 ÷ (n − n) = 7 end"""
    found = by_name(export(as_rodin(tmp_path, text)))
    assert found["small/THM"]["hypotheses"] == ["n>3 ∧ n<9"]
    assert found["same/THM"]["hypotheses"] == ["f∈S ⇸ ℕ", "k∈dom(f)"]
    assert [found[name]["fate"] for name in ("junk/WD", "junk/THM")] == ["skipped", "skipped"]


def test_a_review_does_not_rest_on_a_hypothesis_being_defined(tmp_path):
    text = """context c constants n m axioms
      @a n > 0  @b 9 ÷ n = 3  theorem @t n ≠ 0  @c 9 ÷ m = 3  theorem @u m ≠ 0 end"""
    found = by_name(export(as_rodin(tmp_path, text)))
    assert "n>0" in found["t/THM"]["hypotheses"]
    assert found["u/THM"]["reason"] == "it is not shown to be well defined"


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("cap ∈ ℕ1", "cap ∈ ℕ1 @no cap < 0", "site has a contradiction"),
        ("cap ∈ ℕ1", "cap ∈ ℕ1 @no cup < 9", "site has an error"),
    ],
)
def test_a_void_or_faulty_model_gets_no_review(tmp_path, old, new, reason):
    report = export(as_rodin(tmp_path, CORRECT.replace(old, new)))
    assert {(each.fate, each.reason) for each in report.proofs} == {("skipped", reason)}


def test_pos_that_rodin_names_alike_get_no_review(tmp_path):
    text = """machine m variables x invariants @c x ∈ ℕ @b/c x ≥ 0 events
      event INITIALISATION then @a x ≔ 0 end
      event a then @a x ≔ 1 end  event a/b then @a x ≔ 2 end end"""
    found = by_name(export(as_rodin(tmp_path, text)))
    skipped = {name for name, each in found.items() if each["fate"] == "skipped"}
    assert skipped == {"a/[b/c]/INV", "[a/b]/c/INV"}


def test_other_proofs_keep_their_bytes_and_only_an_empty_one_is_filled(garage):
    theirs = {
        "INITIALISATION/inv1/INV": f"c:confidence='1000' c:comment='a/>b'>{DEEP}</c:prProof >",
        "INITIALISATION/inv2/INV": "c:confidence='0'><c:prRule name='r0'/></c:prProof>",
        "enter/inv1/INV": "c:psManual='true'/>",
        "leave/inv1/INV": "c:confidence='500'><c:prRule name='r0'/></c:prProof>",
        "gone/inv1/INV": "c:confidence='1000'/>",
    }
    empty = f"<c:prProof name='{ENTER}'/>"
    old = proof_file(empty, *(f"<c:prProof name='{name}' {rest}" for name, rest in theirs.items()))
    (garage / "m0.bpr").write_bytes(old)
    report = export(garage)
    report.write()
    reviews = {e.obligation.name: e.review for e in report.proofs if e.fate != "kept"}
    filled, added = ("\r\n".join(each.lines(name)).encode() for name, each in reviews.items())
    assert list(reviews) == [ENTER, "leave/inv2/INV"]
    end = xml("</c:prFile>")
    expected = old.replace(xml(empty), filled).replace(end, added + b"\r\n" + end)
    assert (garage / "m0.bpr").read_bytes() == expected


def test_an_empty_root_takes_reviews(garage):
    (garage / "m0.bpr").write_bytes(xml('<c:prFile version="1"/>\n'))
    export(garage).write()
    assert {each.fate for each in export(garage).proofs} == {"current"}


def test_our_review_is_renewed_or_withdrawn_unless_someone_worked_on_it(garage):
    export(garage).write()
    edit(garage / "m0.bpr", 'name="leave/inv1/INV"', 'name="leave/inv1/INV" note="mine"')
    edit(garage / "m0.bum", "n &lt; cap", "cap &gt; n")
    edit(garage / "m0.bum", "n &gt; 0", "n ≥ 1")
    report = export(garage)
    report.write()
    assert by_name(report)[ENTER]["hypotheses"] == ["cap>n"]
    assert by_name(report)["leave/inv1/INV"]["fate"] == "kept"
    edit(garage / "m0.bum", "cap &gt; n", "cap ≥ n")
    report = export(garage)
    report.write()
    assert by_name(report)[ENTER]["fate"] == "withdrawn"
    assert xml(f'<c:prProof name="{ENTER}"/>') in (garage / "m0.bpr").read_bytes()


def test_a_status_file_that_is_the_only_record_of_a_proof_stays(tmp_path):
    folder = as_rodin(tmp_path, FAULTY)
    (folder / "m0.bps").write_bytes(statuses(ENTER))
    report = export(folder)
    report.write()
    assert (folder / "m0.bps").read_bytes() == statuses(ENTER)
    assert "m0.bps stays" in report.notes[0] and by_name(report)[ENTER]["fate"] == "skipped"


@pytest.mark.parametrize(
    "content",
    [
        b"",
        proof_file("<c:prProof name='a'/>")[:-5],
        proof_file("<<<<<<< HEAD"),
        xml("<c:prFile/>"),
        xml("<!DOCTYPE x []><c:prFile version='1'/>"),
        xml("<?xml version='1.0' encoding='latin-1'?><c:prFile version='1'/>"),
        proof_file().decode().encode("utf-16"),
    ],
)
def test_a_proof_file_that_is_not_understood_is_left_alone(cli, garage, content):
    (garage / "m0.bpr").write_bytes(content)
    before = snapshot(garage)
    ran = cli("export-proofs", garage, "--write")
    assert (ran.code, snapshot(garage)) == (2, before) and "m0.bpr" in ran.err


@pytest.mark.parametrize("name", ["m0.bpr", "m0.bps", "m0.bum"])
def test_nothing_is_written_over_what_rodin_saved_meanwhile(garage, name):
    report = export(garage)
    (garage / name).write_bytes(b"saved")
    before = snapshot(garage)
    with pytest.raises(EventBError, match="changed on disk"):
        report.write()
    assert snapshot(garage) == before


@pytest.mark.parametrize("failing", range(4))
def test_a_failed_rename_leaves_every_file_as_it_was(tmp_path, monkeypatch, failing):
    folder = as_rodin(tmp_path, CORRECT.replace("cap ∈ ℕ1", "cap ∈ ℕ1 theorem @t cap > 0"))
    (folder / "m0.bpr").write_bytes(proof_file())
    for name in ("site.bps", "m0.bps"):
        (folder / name).write_bytes(xml("<c:psFile/>"))
    before, report, rename, calls = snapshot(folder), export(folder), Path.replace, iter(range(9))

    def unreliable(source, target):
        if next(calls) == failing:
            raise OSError(5, "Input/output error")
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", unreliable)
    with pytest.raises(EventBError, match="nothing was changed"):
        report.write()
    assert snapshot(folder) == before
