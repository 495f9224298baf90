import shutil

import pytest

from eval.mutants.operators import OPERATORS
from eventb_repair.api import experiments
from tests.eval.pond import SAMPLES, InProcess, lines, write_pond
from tests.scripted_server import ScriptedServer, failure

DATASET = SAMPLES / "dataset-1"


@pytest.fixture(autouse=True)
def no_worker(monkeypatch):
    monkeypatch.setattr(experiments, "LocalRunner", InProcess)


def test_mutate_counts_its_mutants(cli, tmp_path):
    project = write_pond(tmp_path) / "boats.eventb"
    ran = cli("mutate", project, "--out", tmp_path / "a")
    assert ran.code == 0
    assert ["all", "all", "5", "3", "0", "2", "3"] in [row.split() for row in ran.out.splitlines()]
    ran = cli("mutate", project, "--out", tmp_path / "b", "--operators", "weaken-guard", "--json")
    assert [mutant["operator"] for mutant in ran.json["mutants"]] == ["weaken-guard"] * 2


def test_the_help_names_every_operator(cli):
    text = "".join(cli("mutate", "--help").out.split())
    assert [name for name in OPERATORS if name not in text] == []


def test_with_no_dataset_eval_runs_on_the_examples(cli, tmp_path, monkeypatch):
    smallest = [path for path in experiments.example_folders() if path.name == "box-office"]
    monkeypatch.setattr(experiments, "example_folders", lambda: smallest)
    first = cli("eval", "--out", tmp_path, "--limit", "1")
    assert (first.code, first.err) == (0, "")
    assert "Solved without" in first.out
    again = cli("eval", "--out", tmp_path, "--limit", "2", "--json")
    assert again.json["runs"][0]["results"] == 2
    assert [line["project"] for line in lines(tmp_path / "results.jsonl")] == ["box-office"] * 2


def test_evals_exit_status_tells_failures_from_a_spent_budget(cli, tmp_path):
    with ScriptedServer(failure(401, "expired"), "prose", "prose") as server:
        command = ["eval", DATASET, "--out", tmp_path, "--strategy", "paper", "--rechecks", "0"]
        command += ["--model", "scripted", "--base-url", server.url]
        failed = cli(*command, "--limit", "1")
        stopped = cli(*command, "--token-budget", "1")
        finished = cli(*command)
    assert (failed.code, stopped.code, finished.code) == (2, 1, 0)
    assert "expired" in failed.err
    assert "the token budget is spent" in stopped.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["eval", SAMPLES, "--out", "run"], "holds no manifest.json"),
        (["eval", DATASET, "--out", "run", "--strategy", "paper"], "no LLM is configured"),
        (["eval", DATASET, "--out", "run", "--grid", "--strategy", "symbolic"], "--grid varies"),
        (["eval", DATASET, "--out", DATASET / "manifest.json"], "is not a folder"),
        (["mutate", "nowhere", "--out", "run"], "nowhere"),
        (["report", DATASET], "holds no run.json"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    ran = cli(*arguments)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err
    assert not list(tmp_path.iterdir())


def test_report_writes_its_files_and_over_nothing_else(cli, tmp_path):
    run = shutil.copytree(SAMPLES / "run-1", tmp_path / "run")
    ran = cli("report", run, "--html", tmp_path / "r.html", "--csv", tmp_path / "r.csv", "--list")
    assert ran.code == 0
    for title in ("Summary", "By machine", "Table I:", "Table V:", "another prover"):
        assert title in ran.out
    assert "<svg" in (tmp_path / "r.html").read_text("utf-8")
    assert len((tmp_path / "r.csv").read_bytes().splitlines()) == 2
    assert cli("report", run, "--json").json["tables"]["outcomes"]["rows"][0]["Solved"] == 1
    assert cli("report", run, "--csv", run / "results.jsonl").code == 2
    assert len(lines(run / "results.jsonl")) == 1
    for flag, name in (("--csv", "r.csv"), ("--html", "r.html")):
        assert cli("report", run, flag, tmp_path / name).code == 0
        (tmp_path / name).write_text("mine")
        assert cli("report", run, flag, tmp_path / name).code == 2
        assert (tmp_path / name).read_text() == "mine"
