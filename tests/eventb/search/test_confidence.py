"""The plain repairs of real projects, which must be written unasked after any refit."""

import pytest

from eventb.formats import load_project, parse_project_text
from eventb.model import apply_edits, removal
from eventb.repair import Checker, RepairTask
from eventb.search import search_repair
from tests.shared_data import ROOT, SHARED, needs_shared


def sure_repair(prover, project):
    found = search_repair(RepairTask(Checker(prover), project), budget=600)
    assert found.best.clean
    assert found.doubts == []
    return sorted(f"{edit.event}: {edit.text.replace(' ', '')}" for edit in found.best.edits)


def test_the_demo(prover):
    project = load_project(ROOT / "examples" / "faulty" / "box-office").project
    assert sure_repair(prover, project) == ["book: sold+held+k≤seats"]


def test_an_action_that_leaves_a_choice_is_a_guess(prover):
    text = """machine m variables x invariants @i x ∈ 1‥9
    events event INITIALISATION then @a x :∈ 3‥5 end end
    machine n refines m variables x events event INITIALISATION end end"""
    found = search_repair(RepairTask(Checker(prover), parse_project_text(text)), budget=600)
    assert any("leaves a choice in" in doubt for doubt in found.doubts)


@needs_shared
@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("drafts/real-no-guards/draft", ["ML_in: n<d", "ML_out: n>0"]),
        ("corpus/traffic-eecs", ["EXIT_SOUTH: NS>0", "EXIT_WEST: EW>0"]),
    ],
)
def test_guards_that_their_authors_forgot(prover, folder, expected):
    assert sure_repair(prover, load_project(SHARED / folder).project) == expected


@needs_shared
@pytest.mark.parametrize(
    ("machine", "event", "label"),
    [
        ("m0", "ML_out", "grd1"),
        ("m1", "ML_out", "grd1"),
        ("m1", "ML_out", "grd2"),
        ("m1", "IL_in", "act1"),
        ("m1", "IL_in", "act2"),
        ("m3", "IL_IN_DEP", "act2"),
    ],
)
def test_a_clause_lost_from_the_bridge(prover, machine, event, label):
    project = load_project(SHARED / "corpus" / "abrial-cars").project
    lost = removal(project, machine, event, label)
    [repair] = sure_repair(prover, apply_edits(project, [lost]))
    # The event's other guard makes `c` zero.
    assert repair.replace("+c<", "<") == f"{event}: {lost.text.replace(' ', '')}"
