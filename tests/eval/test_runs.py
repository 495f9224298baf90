"""A run's folder under every fault that we know of."""

import errno
import shutil
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest

import eventb_repair
from agent.strategies import RepairOptions
from agent.trace.reader import read_trace
from eval.documents import EvalError
from eval.mutants.dataset import load_dataset
from eval.runs import batch
from eval.runs import folder as run_folder
from eval.runs.folder import find_runs, locked
from eventb_repair.api import experiments
from tests.eval.pond import WEAK, InProcess, lines, paper
from tests.scripted_server import ScriptedServer, Stall, failure


@pytest.fixture
def evaluate(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(experiments, "LocalRunner", InProcess)

    def run(server, *, limit=3, rechecks=0, **others):
        options = paper(server, rechecks=rechecks)
        return eventb_repair.evaluate(dataset, tmp_path, options, limit=limit, **others)

    return run


def trials_in(folder):
    return [(line["mutant"], line["repeat"]) for line in lines(folder / "results.jsonl")]


def test_the_search_is_scored_on_each_noticed_mutant_with_its_trace(dataset, tmp_path):
    evaluation = eventb_repair.evaluate(dataset.folder, tmp_path, jobs=2)
    assert sorted(trials_in(tmp_path)) == sorted((mutant.id, 1) for mutant in dataset.noticed)
    assert any(record.restored for record in evaluation.records)
    for record in evaluation.records:
        assert record.strategy == "symbolic"
        assert read_trace(tmp_path / record.trace).outcome == record.outcome


def test_more_mutants_and_repeats_add_to_a_run(evaluate, tmp_path):
    with ScriptedServer(WEAK, repeat=True) as server:
        assert evaluate(server, limit=2).new_results == 2
        assert evaluate(server, limit=2).new_results == 0
        assert evaluate(server, limit=3, repeats=2).new_results == 4
    assert len(server.requests) == len(set(trials_in(tmp_path))) == 6


def test_other_settings_are_refused(evaluate, dataset, tmp_path):
    with ScriptedServer(WEAK, repeat=True) as server:
        evaluate(server, limit=1)
        with pytest.raises(EvalError, match="rechecks was 0, not 1"):
            evaluate(server, rechecks=1)
        with pytest.raises(EvalError, match="strategy was paper, not symbolic"):
            eventb_repair.evaluate(dataset, tmp_path, RepairOptions("symbolic"))
        with pytest.raises(EvalError, match="not from this kind of run"):
            evaluate(server, rechecks=1, grid=True)
        fewer = replace(dataset, manifest=replace(dataset.manifest, mutants=dataset.noticed[1:]))
        with pytest.raises(EvalError, match="dataset was"):
            eventb_repair.evaluate(fewer, tmp_path, paper(server, rechecks=0))
    assert len(trials_in(tmp_path)) == 1


@pytest.mark.parametrize("name", ["results.jsonl", "grid/run.json"])
def test_somebody_elses_results_are_left_alone(dataset, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(EvalError, match="not from this kind of run"):
        eventb_repair.evaluate(dataset, tmp_path)
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_an_endpoint_failure_is_kept_apart_and_tried_again(evaluate, tmp_path):
    with ScriptedServer(WEAK, failure(401, "expired"), WEAK, WEAK) as server:
        [mishap] = evaluate(server).failures
        assert "expired" in mishap.message
        assert len(trials_in(tmp_path)) == 2
        assert [line["cause"] for line in lines(tmp_path / "failures.jsonl")] == ["endpoint"]
        again = evaluate(server)
    assert [record.mutant for record in again.records][2:] == [mishap.mutant]
    assert not again.runs[0].failed


def test_a_dead_endpoint_ends_the_run_and_what_failed_goes_last(evaluate, monkeypatch):
    monkeypatch.setattr(batch, "ENDPOINT_PATIENCE", 2)
    with ScriptedServer(failure(401, "expired"), repeat=True) as server:
        first, second = evaluate(server, limit=4), evaluate(server, limit=4)
    assert "2 times in a row" in first.stopped
    assert len({mishap.mutant for mishap in first.failures + second.failures}) == 4


def test_the_token_budget_covers_the_whole_folder(evaluate):
    with ScriptedServer(WEAK, repeat=True) as server:
        stopped = evaluate(server, token_budget=200)
        assert (stopped.new_results, stopped.stopped) == (2, "the token budget is spent")
        assert evaluate(server, token_budget=200).new_results == 0
        assert evaluate(server, token_budget=300).stopped is None


@pytest.mark.usefixtures("evaluate")
def test_the_grid_runs_four_prompt_sets_with_and_without_retries(dataset, tmp_path):
    with ScriptedServer("prose", repeat=True) as server:
        options = RepairOptions(model="scripted", base_url=server.url, reasoning_effort="high")
        for new in (8, 0):
            evaluation = eventb_repair.evaluate(dataset, tmp_path, options, limit=1, grid=True)
            assert evaluation.new_results == new
    assert {request["reasoning_effort"] for request in server.requests} == {"high"}
    calls = {run.folder.name: run.records[0].llm_calls for run in find_runs(tmp_path)}
    sets = ["C1-C2-C3", "C2-C3", "C1-C3", "C1-C2"]
    assert calls == dict.fromkeys(sets, 1) | {f"{name}-R": 3 for name in sets}
    assert len({request["messages"][0]["content"] for request in server.requests}) == 4


def test_a_full_disk_loses_nothing(evaluate, tmp_path, monkeypatch):
    def fill_up(file, line):
        if trials_in(tmp_path):
            file.write(line[:20])
            raise OSError(errno.ENOSPC, "No space left on device")
        file.write(line)

    with ScriptedServer(WEAK, repeat=True) as server:
        with monkeypatch.context() as full:
            full.setattr(run_folder, "write_all", fill_up)
            with pytest.raises(EvalError, match=r"No space left on device\. Any results so far"):
                evaluate(server)
        assert len(trials_in(tmp_path)) == 1
        assert evaluate(server).new_results == 2


def test_a_line_cut_off_by_a_kill_is_done_again(evaluate, tmp_path):
    results = tmp_path / "results.jsonl"
    with ScriptedServer(WEAK, repeat=True) as server:
        evaluate(server)
        whole = trials_in(tmp_path)
        results.write_bytes(results.read_bytes()[:-30])
        assert len(find_runs(tmp_path)[0].records) == 2
        assert evaluate(server).new_results == 1
    assert trials_in(tmp_path) == whole


def test_a_damaged_line_is_named_and_kept(evaluate, tmp_path):
    results = tmp_path / "results.jsonl"
    with ScriptedServer(WEAK, repeat=True) as server:
        evaluate(server, limit=1)
        results.write_bytes(damaged := results.read_bytes() + b"<<<<<<<\n")
        with pytest.raises(EvalError, match=r"results\.jsonl:2: is not a result"):
            evaluate(server)
    assert results.read_bytes() == damaged


def test_two_runs_cannot_share_a_folder(evaluate, tmp_path):
    with ScriptedServer(WEAK, repeat=True) as server:
        with locked(tmp_path), pytest.raises(EvalError, match="another eval is running"):
            evaluate(server)
        assert evaluate(server, limit=1).new_results == 1


def test_an_unreadable_mutant_does_not_stop_the_rest(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(experiments, "LocalRunner", InProcess)
    copy = load_dataset(shutil.copytree(dataset.folder, tmp_path / "copy"))
    shutil.rmtree(copy.path_of(copy.noticed[0]))
    with ScriptedServer(WEAK, repeat=True) as server:
        evaluation = eventb_repair.evaluate(copy, tmp_path / "run", paper(server, rechecks=0))
    assert [mishap.mutant for mishap in evaluation.failures] == [copy.noticed[0].id]
    assert evaluation.new_results == len(copy.noticed) - 1


def test_a_worker_that_dies_takes_only_its_trial_along(dataset, tmp_path):
    earlier = set(psutil.Process().children())

    def kill_the_caller(request):
        [worker] = set(psutil.Process().children()) - earlier
        worker.kill()
        return Stall()

    with ScriptedServer(kill_the_caller, WEAK) as server:
        options = paper(server, rechecks=0)
        evaluation = eventb_repair.evaluate(dataset, tmp_path, options, limit=2, jobs=1)
    [mishap] = evaluation.failures
    assert (mishap.cause, evaluation.new_results) == ("crash", 1)
    assert read_trace(tmp_path / "traces" / f"{mishap.mutant}-1.jsonl").outcome == "unfinished"


def test_a_trial_that_hangs_is_given_up(dataset, tmp_path):
    with ScriptedServer(Stall()) as server:
        evaluation = eventb_repair.evaluate(
            dataset, tmp_path, paper(server), limit=1, trial_timeout=0.2
        )
    assert [mishap.message for mishap in evaluation.failures] == [
        "it was stopped after 0.2 seconds"
    ]


def test_a_killed_run_leaves_no_process_and_resumes(evaluate, dataset, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with ScriptedServer(WEAK, Stall(), WEAK, WEAK) as server:
        flags = f"--strategy paper --rechecks 0 --limit 3 --jobs 1 --base-url {server.url}".split()
        command = ["eval", dataset.folder, "--out", tmp_path, "--model", "scripted", *flags]
        with subprocess.Popen([sys.executable, "-m", "eventb_repair", *command]) as process:
            assert server.stalled.wait(120)
            family = psutil.Process(process.pid).children(recursive=True)
            with pytest.raises(EvalError, match="another eval is running"):
                evaluate(server)
            process.kill()
        assert family
        assert not still_running(family)
        assert not list(scratch.iterdir())
        [kept] = trials_in(tmp_path)
        assert evaluate(server).new_results == 2
    assert len(server.requests) == 4
    assert len(set(trials_in(tmp_path))) == 3
    assert trials_in(tmp_path)[0] == kept


def still_running(processes):
    """An orphan that nobody reaps stays a zombie, which `wait_procs` would wait for."""
    for _ in range(600):
        _, processes = psutil.wait_procs(processes, timeout=0.1)
        processes = [each for each in processes if each.status() != psutil.STATUS_ZOMBIE]
        if not processes:
            break
    return processes
