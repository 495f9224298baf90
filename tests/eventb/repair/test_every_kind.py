"""Each kind of edit mends the fault of its kind, and is judged, minimised and stored."""

import json

import pytest
from pydantic import TypeAdapter

from eventb.causes import doubts_about
from eventb.formats import parse_project_text
from eventb.model import Edit, EditError, apply_edits, free_label, net_edits, removal, replacement
from eventb.objections import ObjectionKind
from eventb.repair import Checker, Outcome, RepairTask, addition, minimise
from eventb_repair.api.documents import edit_json
from tests.eventb.repair.models import changed
from tools.carrying import carry_over
from tools.workspace import Workspace

TANK = """\
context size
constants cap
axioms @axm1 cap ∈ ℤ @axm2 cap > 0
end
machine tank sees size
variables n
invariants @inv1 n ∈ ℕ @inv2 n ≤ cap
variant n
events
  event INITIALISATION then @act1 n ≔ 1 end
  event fill any d where @grd1 d ∈ ℕ @grd2 n + d ≤ cap then @act1 n ≔ n + d end
  convergent event drain where @grd1 n > 0 then @act1 n ≔ n − 1 end
end
machine pump refines tank sees size
variables n runs
invariants @inv3 runs ∈ ℕ
events
  event INITIALISATION extends INITIALISATION then @act2 runs ≔ 0 end
  event top refines fill where @grd1 n < cap with @d d = 1 then @act1 n ≔ n + 1 end
  event drain extends drain then @act2 runs ≔ runs + 1 end
end
"""
SURE = {"witness", "constant", "variable", "parameter", "refines", "extends"}
FAULTS = [
    ("@axm2 cap > 0", "", Edit("add", "axiom", "size", None, "axm2", "cap > 0")),
    ("@axm2", "theorem @axm2", Edit("remove", "theorem", "size", None, "axm2", "cap > 0")),
    ("constants cap", "", Edit("add", "constant", "size", None, "cap", "")),
    ("variables n runs", "variables n", Edit("add", "variable", "pump", None, "runs", "")),
    ("any d", "", Edit("add", "parameter", "tank", "fill", "d", "")),
    ("variant n", "variant cap − n", None),
    ("with @d d = 1", "", Edit("add", "witness", "pump", "top", "d", "d = 1")),
    ("top refines fill", "top", Edit("add", "refines", "pump", "top", "fill", "")),
    ("extends drain", "refines drain", Edit("add", "extends", "pump", "drain", "drain", "")),
]


def task_for(prover, old, new):
    return RepairTask(Checker(prover), parse_project_text(changed(TANK, old, new)))


@pytest.mark.parametrize(("old", "new", "edit"), FAULTS)
def test_the_edit_that_was_meant_solves_the_task(old, new, edit, prover):
    task = task_for(prover, old, new)
    project = task.project
    edits = (edit,)
    if edit is None:
        edits = replacement(project, removal(project, "tank", None, "vrn"), text="n")
    assert apply_edits(project, edits) == parse_project_text(TANK)
    needless = Edit("add", "invariant", "tank", None, "extra", "n ≠ −1")
    best, dropped = minimise(task, task.judge((*edits, needless)))
    assert best.clean and dropped[0] == str(needless)
    assert edit is None or best.edits == edits
    assert bool(doubts_about(task, best)) == (edits[0].kind not in SURE)

    workspace = Workspace(task)
    assert carry_over(workspace, edits) == []
    assert workspace.project == parse_project_text(TANK)
    stored = TypeAdapter(tuple[Edit, ...])
    assert stored.validate_json(stored.dump_json(edits)) == edits
    assert json.loads(json.dumps(edit_json(edits[0])))["kind"] == edits[0].kind


@pytest.mark.parametrize(
    ("axiom", "kind"),
    [("cap > 0 ∧ cap < 0", ObjectionKind.CONTRADICTION), ("cap = 1 − 0", None)],
)
def test_an_axiom_is_judged_in_the_machines_that_see_it(axiom, kind, prover):
    task = task_for(prover, "@axm2 cap > 0", "")
    after = task.judge([addition(task.project, "axiom", "size", None, axiom)])
    assert after.outcome is Outcome.SOLVED
    assert (kind in {each.kind for each in after.objections}) == (kind is not None)


def test_a_clause_that_does_not_parse_is_replaced_and_stays_a_theorem(prover):
    task = task_for(prover, "@inv2 n ≤ cap", "@inv2 n ≤ cap theorem @thm (cap > 0 // so\n")
    edits = replacement(task.project, removal(task.project, "tank", None, "thm"), text="cap > 0")
    after = task.judge(edits, objections=False)
    mended = after.project.machine("tank").invariants[-1]
    assert (after.outcome, mended.theorem, mended.comment) == (Outcome.SOLVED, True, "so")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (Edit("add", "axiom", "tank", None, "a", "⊤"), "tank is no context"),
        (Edit("add", "witness", "tank", None, "d", "⊤"), "tank is no event"),
        (Edit("add", "invariant", "size", None, "i", "⊤"), "size is no machine"),
        (Edit("add", "variable", "tank", None, "x", "x ∈ ℕ"), "no variable has that form"),
        (Edit("add", "extends", "tank", "fill", "fill", ""), "must refine fill first"),
        (Edit("remove", "theorem", "tank", None, "inv1", ""), "it is none"),
        (Edit("add", "theorem", "tank", "fill", "act1", ""), "no such element"),
    ],
)
def test_an_edit_in_the_wrong_place_is_refused(edit, message):
    with pytest.raises(EditError, match=message):
        apply_edits(parse_project_text(TANK), [edit])


def test_labels_follow_the_rule_of_their_kind():
    project = parse_project_text(TANK)
    assert free_label(project, "axiom", "size", None) == "axm3"
    assert [free_label(project, "variant", m, None) for m in ("tank", "pump")] == ["vrn1", "vrn"]
    assert free_label(project, "witness", "pump", "top", "d") == "d"
    with pytest.raises(EditError, match="needs a name"):
        free_label(project, "witness", "pump", "top")


def test_removing_what_was_added_cancels_both_and_the_mark_between():
    added, marked, removed = (
        Edit(op, kind, "tank", None, "i", "⊤")
        for op, kind in (("add", "invariant"), ("add", "theorem"), ("remove", "invariant"))
    )
    assert net_edits([added, marked, removed]) == ()
    assert net_edits([removed, added]) == (removed, added)
