import inspect
import sys

import pytest

import eventb_repair
from eventb_repair import EventBError, Outcome, RepairOptions, Status
from tests.eventb_repair.garage import CORRECT, FAULTY, REFINEMENT, as_text


def test_each_export_is_documented_and_typed():
    assert {"load", "check", "repair", "mutate", "evaluate"} <= set(dir(eventb_repair))
    for name in eventb_repair.__all__:
        exported = getattr(eventb_repair, name)
        if inspect.isfunction(exported):
            assert exported.__doc__
            assert set(exported.__annotations__) == {
                *inspect.signature(exported).parameters,
                "return",
            }
    assert not hasattr(eventb_repair, "nothing")


def test_check_reports_its_progress_and_takes_one_name_for_a_list(tmp_path):
    steps = []
    folder = as_text(tmp_path, FAULTY + REFINEMENT)
    report = eventb_repair.check(str(folder), components="m0", progress=lambda *s: steps.append(s))
    assert [(result.key, result.verdict.status) for result in report.open] == [
        (("m0", "enter/inv2/INV"), Status.REFUTED)
    ]
    assert (report.ok, report.components, steps[-1]) == (False, ("m0",), (6, 6))


def test_repair_writes_only_when_asked(tmp_path):
    path, events = as_text(tmp_path) / "garage.eventb", []
    files = eventb_repair.load(path)
    report = eventb_repair.repair(files, RepairOptions("symbolic"), on_event=events.append)
    assert (report.outcome, report.ok, path.read_text("utf-8")) == (Outcome.SOLVED, True, FAULTY)
    assert events[-1].event == "finished"
    assert report.write() == [path]
    assert path.read_text("utf-8") == CORRECT


def test_an_unsolved_repair_is_not_written_without_force(tmp_path):
    hopeless = FAULTY + "context apart axioms theorem @wrong 1 > 2 end"
    report = eventb_repair.repair(as_text(tmp_path, hopeless))
    with pytest.raises(EventBError, match="nothing was written, since the repair is partial"):
        report.write()
    assert report.write(force=True)


def test_the_deepest_formulas_need_no_set_up(tmp_path):
    deep = "(" * 140 + "n" + " + 1)" * 140
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(1000)
    try:
        folder = as_text(tmp_path, CORRECT.replace("n + 1", deep).replace("n ≤ cap", f"{deep} > 0"))
        assert eventb_repair.check(folder, prove=False).to_json()["obligations"]
        assert sys.getrecursionlimit() == 1000
    finally:
        sys.setrecursionlimit(limit)


def test_convert_knows_two_targets(tmp_path):
    with pytest.raises(EventBError, match="not to 'pdf'"):
        eventb_repair.convert(as_text(tmp_path), tmp_path / "out", to="pdf")
