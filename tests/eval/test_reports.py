import csv
import io
from dataclasses import replace
from pathlib import Path

import pytest

from eval import published
from eval.documents import EvalError
from eval.mutants.dataset import load_dataset
from eval.reports.export import report_csv, report_json
from eval.reports.statistics import compare, rate, wilson_interval
from eval.reports.tables import gaps, named_runs, report_tables
from eval.runs.folder import find_runs
from eval.runs.patterns import Pattern
from eval.runs.records import Mishap
from eventb.objections import Objection, ObjectionKind
from eventb.repair import Outcome
from eventb_repair.render.report_page import report_page
from tests.browser import needs_chromium, opened
from tests.eval.pond import SAMPLES

[SAMPLE] = find_runs(SAMPLES / "run-1")
[RESTORED] = SAMPLE.records
SOLVED = replace(RESTORED, restored=False, suggested=False)
CHEAT = replace(SOLVED, objections=(Objection(ObjectionKind.DEAD_EVENT, "it can never occur"),))
FAILED = replace(SOLVED, outcome=Outcome.INDIFFERENT, pattern=Pattern.WEAK_GUARD)
PAPER = {"strategy": "paper", "model": "m", "constraints": ["C1", "C3"], "rechecks": 2}


def numbered(*records):
    return [replace(record, mutant=f"m-{number}") for number, record in enumerate(records)]


def run_of(*records, folder="run", **settings):
    info = replace(SAMPLE.info, settings=settings or SAMPLE.info.settings, planned=len(records))
    return replace(SAMPLE, folder=Path(folder), info=info, records=numbered(*records), mishaps=[])


def rows(key, *runs, held_out=()):
    named = named_runs(runs)
    return report_json(named, report_tables(named, held_out))["tables"][key]["rows"]


def clean(record):
    return record.clean


def test_the_first_formats_stay_readable():
    dataset = load_dataset(SAMPLES / "dataset-1")
    [mutant] = [each for each in dataset.noticed if each.id == RESTORED.mutant]
    [change] = mutant.changes
    case = dataset.case(mutant)
    assert not case.model.machine("boats").event(change.event).guards
    assert case.original.machine("boats").event(change.event).guards[0].text == change.original
    assert RESTORED.verdict == "restored"
    assert SAMPLE.info.settings["dataset"] == dataset.manifest.digest
    assert [mishap.cause for mishap in SAMPLE.mishaps] == ["crash"]


@pytest.mark.parametrize(
    ("count", "size", "ends"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0.0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_wilson_intervals(count, size, ends):
    assert wilson_interval(count / size, size) == pytest.approx(ends, abs=1e-4)


def test_repeats_do_not_narrow_an_interval():
    once = numbered(SOLVED, FAILED)
    single, tenfold = rate(once, clean), rate(once * 10, clean)
    assert (tenfold.count, tenfold.total) == (10, 20)
    assert (tenfold.low, tenfold.high) == (single.low, single.high)


def test_a_comparison_pairs_the_mutants_that_both_runs_have():
    first = numbered(*[SOLVED] * 9, FAILED, SOLVED, FAILED, SOLVED)
    second = numbered(*[FAILED] * 9, SOLVED, SOLVED, FAILED)
    found = compare(first, second[::-1], clean)
    assert (found.mutants, found.first_better, found.second_better) == (12, 9, 1)
    assert found.p_value == pytest.approx(22 / 1024)
    assert compare(first, first, clean).p_value == 1


def test_a_cheat_is_solved_but_not_in_the_headline():
    run = run_of(RESTORED, SOLVED, CHEAT, FAILED)
    [row] = rows("summary", run)
    counts = [row[name]["count"] for name in ("Solved without objection", "Solved", "Restored")]
    assert counts == [2, 3, 1]
    assert rows("objections", run) == [{"Kind": "dead-event", "Trials": 1}]
    assert rows("patterns", run)[0]["Weak guard"] == 1


def test_easy_mutants_held_out_projects_and_strong_invariants_are_told_apart():
    easy = replace(RESTORED, changes=(replace(RESTORED.changes[0], in_abstract=True),))
    strong = replace(FAILED, operator="strengthen-invariant", suggested=True)
    run = run_of(easy, FAILED, replace(FAILED, project="other"), strong)

    def split(key, heading):
        found = rows(key, run, held_out=["pond"])
        return {row[heading]: (row["Restored"]["count"], row["Trials"]) for row in found}

    assert split("summary", "Run") == {"symbolic": (1, 3)}
    assert split("abstract", "Original clause") == {
        "also in the abstract event": (1, 1),
        "only here": (0, 2),
    }
    assert split("held-out", "Projects") == {"held out": (1, 2), "the others": (0, 1)}
    assert rows("too-strong", run)[0]["Right weakening suggested"]["rate"] == 1
    with pytest.raises(EvalError, match="no project 'lake'"):
        rows("summary", run, held_out=["lake"])


def test_our_rows_stand_beside_the_papers_in_its_layout():
    run = run_of(SOLVED, CHEAT, FAILED, **PAPER)
    assert [list(row.values()) for row in rows("V", run)[3:5]] == [
        ["{C1, C3, R}", "paper m", 2, 0, 0, 1, 0, 3, 1],
        ["{C1, C3, R}", "published", 258, 2, 63, 29, 1, 353, None],
    ]
    assert {row["Run"] for row in rows("II", run)} == {"published"}
    assert {sum(counts) for counts in published.RESULTS.values()} == {
        sum(published.MUTANTS.values())
    }


def test_missing_results_are_never_passed_over_in_silence():
    mishap = Mishap(mutant="m-9", repeat=1, cause="crash", message="")
    run = run_of(SOLVED)
    run = replace(run, info=replace(run.info, planned=3), mishaps=[mishap, mishap])
    [gap] = gaps(named_runs([run]))
    assert "2 of 3 trials have no result" in gap
    assert "crashes: 1" in gap


def test_runs_alike_are_named_by_their_folders():
    runs = [run_of(SOLVED, folder=name) for name in ("old", "new", "new")]
    assert list(named_runs(runs)) == ["symbolic in old", "symbolic in new"]


def test_a_spreadsheet_takes_no_cell_for_a_formula():
    content = report_csv(named_runs([run_of(replace(SOLVED, project="=1+1", machine='a,"b"\n'))]))
    [row] = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    assert (row["project"], row["machine"]) == ("'=1+1", 'a,"b"\n')
    assert (row["solved_without_objection"], row["restored"]) == ("1", "0")


def test_a_run_with_no_result_yet_has_a_report():
    runs = named_runs([run_of()])
    assert "Table I" in report_page(runs, report_tables(runs))


@needs_chromium
def test_each_mutant_opens_to_its_clause_repair_and_trace(tmp_path):
    markup = "</pre><img src=x onerror=alert(1)><script>alert(2)</script>"
    trace = SAMPLE.trace_of(RESTORED).read_text("utf-8")
    trace += f'{{"event": "prompt", "role": "user", "text": "{markup * 20}", "at": 9}}\n'
    hostile = replace(FAILED, project=markup, changes=(replace(FAILED.changes[0], label=markup),))
    run = run_of(RESTORED, CHEAT, hostile, folder=tmp_path)
    (tmp_path / "traces").mkdir()
    for record in run.records[:2]:
        run.trace_of(record).write_text(trace, "utf-8")
    runs = named_runs([run, run_of(FAILED, **PAPER | {"model": markup})])
    (tmp_path / "report.html").write_text(report_page(runs, report_tables(runs)), "utf-8")

    with opened(tmp_path / "report.html") as page:
        assert page.locator("figure > svg").count() == 3
        assert page.locator("img").count() == 0
        page.select_option("#result", label="With an objection")
        trial = page.locator("details.trial:not([hidden])")
        assert trial.count() == 1
        trial.locator("> summary").click()
        shown = trial.inner_text()
        assert f"@grd1 {RESTORED.changes[0].original}" in shown
        assert f"add guard of {RESTORED.edits[0].event}" in shown
        assert "dead-event: it can never occur" in shown
        # Its prompt is stored once, in the first trial's trace.
        trial.locator("details[data-same] summary").click()
        trial.locator("pre", has_text=markup * 20).wait_for()
        page.select_option("#result", label="Any result")
        page.fill("#text", "onerror")
        assert page.inner_text("#shown") == "2"
