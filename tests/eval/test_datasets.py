import errno
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

import eventb_repair
from eval.documents import EvalError
from eval.mutants.dataset import load_dataset
from eval.mutants.generation import build_manifest
from eval.mutants.operators import PAPER_OPERATORS
from eval.runs.trial import repair_task
from eventb.explore import survey
from eventb.formats import load_project
from eventb.repair import Checker
from tests.eval.pond import POND, PROVER, example_projects, find, pond, write_pond
from tests.shared_data import SHARED, needs_shared


def test_the_manifest_says_what_each_mutant_opens(dataset):
    assert load_dataset(dataset.folder) == dataset
    assert find(dataset, "boats", "hire", "grd1").opens == ("hire/inv2/INV",)
    assert find(dataset, "flags", "hire", "act1").opens == ("hire/act1/SIM",)
    assert not find(dataset, "boats", "hire", "act1").noticed
    assert {path.name for path in (dataset.folder / "mutants").iterdir()} == {
        mutant.id for mutant in dataset.noticed
    }


def test_a_mutant_that_causes_an_error_is_noticed(prover):
    manifest = build_manifest([pond()], prover, ["delete-invariant"])
    [untyped] = [mutant for mutant in manifest.mutants if mutant.changes[0].label == "inv5"]
    assert untyped.noticed
    assert untyped.errors[0].startswith("RED: ")


def test_a_mutants_files_hold_no_trace_of_the_deleted_clause(dataset):
    folder = dataset.path_of(find(dataset, "boats", "hire", "grd1"))
    assert {path.name for path in folder.iterdir()} == {".project", "boats.bum", "shore.buc"}
    content = folder.name + "".join(path.read_text("utf-8") for path in folder.iterdir())
    assert "out ≤ fleet" in content
    for secret in ("&lt; fleet", "< fleet", "one is left"):
        assert secret not in content


def test_a_machines_file_has_only_that_machine_mutated(dataset, tmp_path):
    part = eventb_repair.mutate(write_pond(tmp_path) / "boats.eventb", tmp_path / "out")
    assert part.noticed == [mutant for mutant in dataset.noticed if mutant.machine == "boats"]


def test_the_same_seed_gives_the_same_files(tmp_path):
    def made(name, seed):
        options = {"operators": "all", "sample": 1, "seed": seed, "prover": PROVER}
        dataset = eventb_repair.mutate(project, tmp_path / name, **options)
        assert set(Counter(mutant.operator for mutant in dataset.noticed).values()) == {1}
        files = (path for path in dataset.folder.rglob("*") if path.is_file())
        return {path.relative_to(dataset.folder): path.read_bytes() for path in files}

    project = write_pond(tmp_path)
    assert made("first", 3) == made("second", 3) != made("third", 4)


def test_each_of_two_faults_is_noticed_alone(dataset, prover):
    noticed = {(mutant.machine, *mutant.changes) for mutant in dataset.noticed}
    pairs = [
        mutant
        for seed in range(3)
        for mutant in build_manifest([pond()], prover, ["two-faults"], seed=seed).mutants
    ]
    assert pairs
    assert all((pair.machine, change) in noticed for pair in pairs for change in pair.changes)


def test_what_is_wrong_in_the_original_is_no_target(tmp_path, prover):
    text = POND.replace("@grd1 out > 0", "@grd1 out ≥ 0")
    text = text.replace("@inv2 out ≤ fleet", "@inv2 out ≤ fleet\n  @inv9 out = nothing")
    dataset = eventb_repair.mutate(write_pond(tmp_path, text), tmp_path / "out", prover=PROVER)
    assert not find(dataset, "boats", "moor", "grd1").noticed
    task = repair_task(dataset.case(find(dataset, "boats", "hire", "grd1")), Checker(prover))
    assert [result.key for result in task.target_pos] == [("boats", "hire/inv2/INV")]
    assert task.before.errors
    assert not task.target_errors


def test_a_folder_in_use_is_left_alone(tmp_path):
    project = write_pond(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(EvalError, match="is in use"):
        eventb_repair.mutate(project, project)
    with pytest.raises(EvalError, match="two projects are named pond"):
        eventb_repair.mutate([project, project], tmp_path / "out")
    assert sorted(tmp_path.rglob("*")) == before


def test_a_full_disk_leaves_no_half_of_a_dataset(tmp_path, monkeypatch):
    def full(path, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    project = write_pond(tmp_path)
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(EvalError, match="out: can't write the dataset: No space left"):
        eventb_repair.mutate(project, tmp_path / "out", prover=PROVER)
    assert list(tmp_path.iterdir()) == [project]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda fields: fields | {"format": 2}, "is in format 2, and this release reads format 1"),
        (lambda fields: [], "is not a dataset's manifest"),
        (lambda fields: fields | {"mutants": [fields["mutants"][0] | {"id": "../x"}]}, "0.id"),
    ],
)
def test_a_manifest_that_cannot_be_read_says_why(dataset, tmp_path, damage, message):
    fields = json.loads((dataset.folder / "manifest.json").read_bytes())
    (tmp_path / "manifest.json").write_text(json.dumps(damage(fields)))
    with pytest.raises(EvalError, match=message):
        load_dataset(tmp_path)


def test_the_examples_are_proved_and_alive_and_give_250_noticed_mutants(prover):
    projects = example_projects()
    assert len(projects) >= 4
    for project in projects:
        diagnosis = Checker(prover).diagnose(project)
        assert not diagnosis.problems
        assert [result.key for result in diagnosis.open] == []
        found = survey(diagnosis.checked, prover)
        assert {problem.code for problem in found.problems} <= {"deadlock"}
        assert all("deadlock" in note for note in found.notes)
    assert len(build_manifest(projects, prover, PAPER_OPERATORS).noticed) >= 250


@needs_shared
@pytest.mark.parametrize(
    ("name", "last"), [("abrial-cars", "m1"), ("abrial-brp", "b_3"), ("abrial-doors", "doors_2")]
)
def test_mutants_open_what_they_open_in_rodin(name, last, prover):
    """The first machines only: `python -m benchmarks.mutants` compares them all."""
    project = replace(load_project(SHARED / "corpus" / name).project.up_to(last), name=name)
    ours = {
        (m.machine, m.changes[0].event, m.changes[0].label): (set(m.opens), bool(m.errors))
        for m in build_manifest([project], prover, PAPER_OPERATORS).mutants
    }
    theirs = {
        (each["machine"], each["event"], each["label"]): (set(each["open"]), each["error"])
        for each in json.loads((SHARED / "mutants" / f"{name}.json").read_bytes())
        if each["machine"] in {machine.name for machine in project.machines}
    }
    assert ours == theirs
