"""The faults beyond guards and actions: how they are put in, noticed and scored."""

import json
from dataclasses import replace

import pytest

import eventb_repair
from agent.strategies import RepairOptions, RepairResult
from benchmarks import drafts
from eval.mutants.operators import mutations
from eval.runs import trial
from eval.runs.restored import restored
from eventb.formats import save_as_text
from eventb.model import Edit
from eventb.repair import Checker
from eventb.static import check_project
from tests.eval.pond import POND, PROVER, find, pond, tried, write_pond

KILN = """\
context limits
constants top
axioms
  @axm1 top ∈ ℤ
  @axm2 top ≥ 5
end

context unrelated
constants other
axioms
  @axm1 other ∈ ℕ
end

machine heat sees limits
variables t
invariants
  @inv1 t ∈ ℕ
  @inv2 t ≤ top
events
  event INITIALISATION then @act1 t ≔ 0 end
  event set any v where @grd1 v ∈ 0 ‥ top then @act1 t ≔ v end
end

machine dial refines heat sees limits
variables t d
invariants
  @inv3 d ∈ ℕ
  @inv4 d ≤ t
  @inv5 d ≤ top
  theorem @thm1 d ≤ top + 1
variant t − d
events
  event INITIALISATION extends INITIALISATION then @act2 d ≔ 0 end
  event set refines set
    where @grd1 d < top
    with @v v = d + 1
    then @act1 t ≔ d + 1
  end
  convergent event turn where @grd1 d < t then @act1 d ≔ d + 1 end
end
"""
NEW = (
    "invert-guard,delete-axiom,mark-theorem,delete-variant,delete-witness,delete-refines,"
    "delete-declaration,syntax-slip,delete-helper-invariants"
)


@pytest.fixture(scope="module")
def kiln(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kiln")
    project = write_pond(folder, KILN)
    return eventb_repair.mutate(project, folder / "mutants", operators=NEW, prover=PROVER)


def described(operator, name, text=KILN, seed=0):
    checked = check_project(pond(text))
    component = (checked.contexts | checked.machines)[name]
    return ["; ".join(map(str, each)) for each in mutations(component, operator, seed)]


def scored(monkeypatch, dataset, mutant, *edits):
    def strategy(task, options, on_event, ask):
        assessment = task.judge(edits)
        return RepairResult(assessment.outcome, assessment)

    monkeypatch.setattr(trial, "run_repair", strategy)
    return tried(dataset, mutant, RepairOptions("symbolic"))


def test_each_operator_has_noticed_mutants_whose_files_give_back_the_original(kiln, prover):
    assert {mutant.operator for mutant in kiln.noticed} == set(NEW.split(","))
    assert len({mutant.id for mutant in kiln.manifest.mutants}) == len(kiln.manifest.mutants)
    for mutant in kiln.noticed:
        case = kiln.case(mutant)
        assert trial.is_restored(case, case.original, prover)
        assert not trial.is_restored(case, case.model, prover), str(mutant)


def test_links_and_helper_invariants_go_as_described():
    assert described("delete-refines", "dial") == [
        "INITIALISATION/INITIALISATION: deleted extends",
        "set/set: deleted refines",
    ]
    assert described("delete-refines", "flags", POND)[-2:] == [
        "moor/moor: deleted extends",
        "moor/moor: deleted refines; moor/moor: deleted extends",
    ]
    assert described("delete-helper-invariants", "dial") == [
        "inv5: deleted d ≤ top; thm1: deleted d ≤ top + 1",
        "inv4: deleted d ≤ t; thm1: deleted d ≤ top + 1",
        "inv4: deleted d ≤ t; inv5: deleted d ≤ top",
    ]
    assert described("delete-helper-invariants", "heat") == []


def test_a_guard_is_inverted_but_not_a_parameters_type():
    found = {each for seed in range(9) for each in described("invert-guard", "flags", POND, seed)}
    assert {each.partition(" became ")[2] for each in found} == {
        "flag ≠ green",
        "out + k > fleet",
        "out + k ≥ fleet",
    }


def test_slips_are_varied():
    text = KILN.replace("d < t then", "d < t ∧ (d ≠ top ∨ d = 0) then")
    found = " ".join(e for seed in range(150) for e in described("syntax-slip", "dial", text, seed))
    for typed in ("&&", "!=", "==", "d = d + 1", "d += 1", "Top", "@inv3 d ≤ t", "@wit1", "0))"):
        assert typed in found


def test_a_context_is_judged_with_the_machines_that_see_it(kiln, prover):
    mutant = find(kiln, "limits", None, "axm2", "delete-axiom")
    assert mutant.opens[0] == "heat/INITIALISATION/inv2/INV"
    task = trial.repair_task(kiln.case(mutant), Checker(prover))
    assert [each.name for each in task.project.components] == ["limits", "heat", "dial"]
    assert task.machine is None


def test_a_lost_variant_is_noticed_by_its_warning(kiln):
    [error] = find(kiln, "dial", None, "vrn", "delete-variant").errors
    assert error.startswith("turn: ") and "no variant" in error


@pytest.mark.parametrize(
    ("axiom", "expected"),
    [("top > 4", (True, True)), ("top ≥ 0", (False, True)), ("top ≥ 6", (False, False))],
)
def test_a_weaker_axiom_has_the_right_cause(kiln, monkeypatch, axiom, expected):
    mutant = find(kiln, "limits", None, "axm2", "delete-axiom")
    record = scored(monkeypatch, kiln, mutant, Edit("add", "axiom", "limits", None, "a", axiom))
    assert record.outcome == "solved"
    assert (record.restored, record.right_cause) == expected


def test_lost_helpers_are_mended_by_any_invariants_but_by_no_guard(kiln, monkeypatch):
    helpers = (m for m in kiln.noticed if m.operator == "delete-helper-invariants")
    mutant = next(m for m in helpers if [c.label for c in m.changes] == ["inv4", "inv5"])
    helper = Edit("add", "invariant", "dial", None, "inv9", "d ≤ top", before="thm1")
    record = scored(monkeypatch, kiln, mutant, helper)
    assert (record.restored, record.right_cause, record.wrongly_written) == (False, True, False)
    guard = Edit("add", "guard", "dial", "turn", "grd9", "d < top")
    record = scored(monkeypatch, kiln, mutant, helper, guard)
    assert (record.outcome, record.right_cause, record.wrongly_written) == ("solved", False, True)


def test_a_slip_must_be_mended_and_not_dropped(kiln, prover):
    case = kiln.case(find(kiln, "dial", None, "inv5", "syntax-slip"))
    dial = case.original.machine("dial")
    without = tuple(each for each in dial.invariants if each.label != "inv5")
    dropped = case.original.with_component(replace(dial, invariants=without))
    assert restored(case.original, dropped, prover)  # the others imply it
    assert not trial.is_restored(case, dropped, prover)


def test_the_causes_that_were_named_are_recorded(kiln):
    mutant = find(kiln, "dial", "turn", "grd1", "invert-guard")
    assert tried(kiln, mutant, RepairOptions("symbolic")).causes


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("top ≥ 5", "4 < top", True),
        ("top ≥ 5", "top ≥ 4", False),
        ("@axm2 top", "theorem @axm2 top", False),
        ("v = d + 1", "v = t'", True),
        ("v = d + 1", "v − 1 = d ∧ v ≤ top", True),
        ("v = d + 1", "v > d", False),
        ("with @v v = d + 1", "", False),
        ("variant t − d", "variant top − d", True),
        ("variant t − d", "variant d ‥ t", True),
        ("variant t − d", "variant d", False),
        ("variant t − d", "", False),
        ("convergent event turn", "event turn", False),
        ("variables t d", "variables d t", True),
        ("variables t d", "variables t", False),
        ("event set refines set", "event set", False),
        ("extends INITIALISATION then", "then @act1 t ≔ 0", False),
        ("theorem @thm1 d ≤ top + 1", "", False),
        ("theorem @thm1", "@thm1", False),
    ],
)
def test_whole_projects_are_compared_by_meaning(old, new, expected, prover):
    assert old in KILN
    assert restored(pond(KILN), pond(KILN.replace(old, new)), prover) is expected


def test_a_draft_is_scored_against_what_was_meant(tmp_path, prover):
    (tmp_path / "about.json").write_text(json.dumps({"kind": "guard"}))
    save_as_text(pond(POND.replace("@grd1 out > 0", "@grd1 out ≥ 0")), tmp_path / "draft")
    save_as_text(pond(), tmp_path / "meant")
    score = drafts.score(tmp_path, prover, ["--strategy", "symbolic", "--jobs", "1"])
    assert (score.causes, score.outcome, score.right) == ("event", "solved", True)
