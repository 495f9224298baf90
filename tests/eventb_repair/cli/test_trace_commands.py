import os
import time

from agent.chat_store import ChatRecord, write_record
from eventb.model import Edit
from tests.agent.rig import MEND, guard, scripted
from tests.browser import needs_chromium, opened
from tests.eventb_repair.garage import FAULTY
from tests.scripted_server import Say


def test_list_filters_by_project_and_outcome(cli):
    assert "No trace yet" in cli("trace", "list").out
    solved, invalid = scripted(MEND)[0].trace.stem, scripted("Prose.")[0].trace.stem

    def ids(*flags):
        return [trace["id"] for trace in cli("trace", "list", "--json", *flags).json["traces"]]

    assert ids() == ids("--project", "garage") == [invalid, solved]
    assert (ids("--outcome", "solved"), ids("--project", "other")) == ([solved], [])
    assert solved in cli("trace", "list").out


def test_show_gives_the_timeline_or_one_step(cli):
    first = scripted(MEND)[0].trace
    scripted("Prose.")
    assert "invalid: 3 LLM calls, 330 tokens" in cli("trace", "show").out
    for reference in (first, first.stem, first.stem[-6:]):
        out = cli("trace", "show", reference).out
        assert "solved; closed m0/enter/inv2/INV" in out and "110 tok" in out
    step = cli("trace", "show", first, "--step", 6).out
    assert '{"event": "enter", "predicate": "n < cap"}' in step and "+       @grd1 n < cap" in step
    assert "they go from 1 to 10" in cli("trace", "show", first, "--step", 99).err
    assert cli("trace", "show", "nothing").code == 2


def test_show_says_that_a_trace_was_cut_off(cli):
    path = scripted(MEND)[0].trace
    path.write_bytes(path.read_bytes()[:-30])
    ran = cli("trace", "show")
    assert ran.code == 0 and "unfinished" in ran.out and "left out: line 10" in ran.out


def test_replay_exits_1_if_the_outcome_differs(cli):
    path = scripted(MEND)[0].trace
    assert cli("trace", "replay").code == 0
    path.write_bytes(path.read_bytes().replace(b"n < cap", b"n <= cap"))
    ran = cli("trace", "replay")
    assert ran.code == 1 and "it was solved, and is now indifferent" in ran.out


def test_prune_removes_what_is_old_but_no_unsaved_edit(cli):
    old, newer, newest = (scripted("Prose.")[0].trace for _ in range(3))
    edit = Edit("add", "guard", "m0", "enter", "grd1", "n < cap")
    done, unsaved = ChatRecord("p"), ChatRecord("p", edits=(edit,))
    write_record(done)
    write_record(unsaved)
    for path, days in ((old, 40), (newer, 1), (done.path, 40), (unsaved.path, 40)):
        os.utime(path, (time.time() - days * 86400,) * 2)
    assert cli("trace", "prune", "--dry-run").out == "Would remove 1 trace and 1 conversation.\n"
    assert old.exists()
    cli("trace", "prune")
    assert [path.exists() for path in (old, newer, done.path, unsaved.path)] == [0, 1, 0, 1]
    cli("trace", "prune", "--keep", 1)
    assert [path.exists() for path in (newer, newest)] == [0, 1]


def test_export_overwrites_only_a_page_of_ours(cli, tmp_path):
    path, theirs = scripted(MEND)[0].trace, tmp_path / "index.html"
    before = path.read_bytes()
    theirs.write_text("<!doctype html><p>Mine")
    for target in (path, tmp_path / "m0.bum", theirs):
        assert cli("trace", "export", "--html", target).code == 2
    assert (path.read_bytes(), theirs.read_text()) == (before, "<!doctype html><p>Mine")
    assert [cli("trace", "export", "--html", tmp_path / "t.html").code for _ in "12"] == [0, 0]


@needs_chromium
def test_the_page_folds_filters_and_keeps_markup_as_text(cli, tmp_path):
    markup = "<img src=x onerror=alert(1)></pre><script>alert(2)</script>"
    text = FAULTY.replace("event enter", f"event enter // {markup}")
    scripted(Say(f"{markup}\x1b[2J\ue103", [guard(markup)]), MEND, text=text)
    assert cli("trace", "export", "--html", tmp_path / "trace.html").code == 0
    with opened(tmp_path / "trace.html") as page:
        assert page.inner_text("h1") == "garage: solved"
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
        assert f"{markup}\\x1b[2J <+" in page.inner_text("#step-5 summary")
        diff = page.locator("#step-8 .diff")
        assert not diff.is_visible()
        page.click("#step-8 summary")
        assert markup in diff.inner_text() and "@grd1 n < cap" in diff.inner_text()
        page.click("text=Unfold all")
        assert page.locator("details[open]").count() == 12
        page.fill("input", "Prover runs left")
        assert page.locator("details:visible").count() == 1
