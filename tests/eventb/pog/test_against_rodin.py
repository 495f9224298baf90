"""Real projects, trap cases and mutants, against what Rodin makes of them."""

import json

import pytest

from benchmarks.harness import Corpus
from benchmarks.rodin_comparison import compare
from eventb.formats import load_project
from eventb.model import apply_edits, removal
from eventb.pog import all_obligations, obligations
from eventb.repair import Checker
from eventb.static import check_project
from tests.shared_data import SHARED, needs_shared

pytestmark = needs_shared

CORPUS = Corpus(SHARED)
MUTANTS = sorted(SHARED.glob("mutants/*.json"))
STRONGER_GOALS = {
    # Rodin's simplifier loses a conjunct of these: see docs/obligations.md.
    "tokeneer": [
        ("ref4_entry_L2", "EntryNotAllowed_2/grd4_5/WD"),
        ("ref4_entry_L2", "EntryOK_2/grd4_5/WD"),
    ]
}


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", [n for n in CORPUS.names() if not CORPUS.answers(n)["errors"]])
def test_a_project_has_rodins_sequents(name):
    found = compare(CORPUS, name)
    assert (found.errors, found.missing, found.extra, found.other_hypotheses) == ([], [], [], [])
    assert found.other_goal == STRONGER_GOALS.get(name, [])


@pytest.mark.parametrize("case", sorted(SHARED.glob("cases/*/")), ids=lambda case: case.name)
def test_a_trap_has_rodins_errors_or_obligations(case):
    expected, files = read(case / "expected.json"), load_project(case)
    project = check_project(files.project)
    ours = {
        (p.component, p.element.split("/")[0])
        for p in (*files.problems, *project.problems)
        if p.severity == "error"
    }
    assert ours == {
        (p["component"], p["element"].split("/")[0])
        for p in expected["problems"]
        if p["severity"] == "error"
    }
    if not ours:
        theirs = sorted((po["component"], po["name"]) for po in expected["obligations"])
        assert sorted(po.key for po in all_obligations(project) if po.in_rodin) == theirs


def deletions(path, original, step=1):
    """Rodin's answer for each deletion, with the project that it makes."""
    for mutant in read(path)[::step]:
        edit = removal(original, mutant["machine"], mutant["event"], mutant["label"])
        yield mutant, apply_edits(original, [edit])


@pytest.mark.parametrize("path", MUTANTS, ids=lambda path: path.stem)
def test_a_deletion_has_rodins_errors_and_generates_its_open_obligations(path):
    original = check_project(load_project(CORPUS.project(path.stem)).project)
    for mutant, edited in deletions(path, original.project):
        name, project = mutant["machine"], check_project(edited, original)
        errors = [p for p in project.machines[name].problems if p.severity == "error"]
        assert bool(errors) == mutant["error"], mutant
        assert set(mutant["open"] or ()) <= {po.name for po in obligations(project, name)}, mutant


@pytest.mark.parametrize("path", MUTANTS, ids=lambda path: path.stem)
def test_a_deletion_leaves_open_just_the_obligations_that_it_does_in_rodin(path, prover):
    checker, original = Checker(prover), load_project(CORPUS.project(path.stem)).project
    before = checker.diagnose(original)
    for mutant, edited in deletions(path, original, step=5):
        if not mutant["error"]:
            found = checker.diagnose(edited, [mutant["machine"]], before).open
            ours = {each.obligation.name for each in found if each.obligation.in_rodin}
            assert ours == set(mutant["open"]), mutant
