"""The tools for every kind of element, and the causes that lead the findings."""

import json

import pytest

from agent.trace.reader import read_trace
from agent.trace.replay import replay
from eventb.formats import parse_project_text
from tests.agent.rig import PROVE, prover, scripted, task_for
from tests.eval.test_ordinary_faults import KILN
from tests.scripted_server import call, calls
from tools.carrying import carry_over
from tools.tool import ToolContext
from tools.toolbox import Toolbox
from tools.workspace import Workspace

SLIP = KILN.replace("then @act1 d ≔ d + 1", "then @act1 d = d + 1")


class Rig:
    def __init__(self, text=KILN, guided=True, **targets):
        self.workspace = Workspace(task_for(text, **targets))
        self.workspace.machine = "dial"
        self.toolbox = Toolbox(ToolContext(self.workspace, suggest=str if guided else None))

    def __call__(self, name, **arguments):
        return self.toolbox.call(name, json.dumps(arguments))


def add(kind, place=None, label=None, formula=None):
    return "add_element", {"kind": kind, "place": place, "label": label, "formula": formula}


def remove(kind, place, label):
    return "remove_element", {"kind": kind, "place": place, "label": label}


def replace(place, label, formula=None, new_label=None):
    arguments = {"place": place, "label": label, "formula": formula, "new_label": new_label}
    return "replace_clause", arguments


@pytest.mark.parametrize(
    ("old", "new", "tool"),
    [
        ("@axm2 top ≥ 5", "", add("axiom", formula="top >= 5")),
        ("@axm1 top ∈ ℤ", "theorem @axm1 top ∈ ℤ", remove("theorem", None, "axm1")),
        ("theorem @thm1", "@thm1", add("theorem", label="thm1")),
        ("with @v v = d + 1", "", add("witness", "set", "v", "v = d + 1")),
        ("variant t − d", "", add("variant", formula="t - d")),
        ("variables t d", "variables t", add("variable", label="d")),
        ("constants top", "", add("constant", "limits", "top")),
        ("any v ", "", add("parameter", "heat/set", "v")),
        ("event set refines set", "event set", add("refines", "set", "set")),
        (" extends INITIALISATION", "", add("extends", "INITIALISATION", "INITIALISATION")),
        ("@act1 d ≔ d + 1", "@act1 d = d + 1", replace("turn", "act1", "d := d + 1")),
        ("@inv2 t ≤ top", "@inv2 t ≤ (top", replace("heat", "inv2", "t <= top")),
        ("@inv4 d", "@inv3 d", replace(None, "inv3", new_label="inv4")),
        ("@v v =", "@wit1 v =", replace("set", "wit1", new_label="v")),
        ("variables t d", "variables t d spare", remove("variable", None, "spare")),
    ],
)
def test_one_call_mends_each_kind_of_fault_and_outlives_a_reload(old, new, tool):
    assert old in KILN
    rig, meant = Rig(KILN.replace(old, new)), parse_project_text(KILN, "garage")
    result = rig(tool[0], **tool[1])
    assert result.ok, result.text
    assert rig.workspace.project == meant
    again = Workspace(rig.workspace.task)
    assert carry_over(again, rig.workspace.edits) == [] and again.project == meant
    assert rig.workspace.undo() and rig.workspace.edits == ()


@pytest.mark.parametrize(
    ("tool", "cause"),
    [
        (add("axiom", formula="t > 0"), "'t'"),
        (add("axiom"), "needs a formula"),
        (add("variable", label="x", formula="x ∈ ℕ"), "has no formula"),
        (add("variable"), "needs a name"),
        (add("variable", label="d"), "already"),
        (add("variable", label="top"), "top"),
        (add("variable", label="a b"), "a b"),
        (add("witness", None, "v", "v = 0"), "Name the event"),
        (add("witness", "turn", "v", "v = 0"), "neither an abstract parameter"),
        (add("refines", "trun", "set"), "Did you mean turn?"),
        (add("refines", "turn", "sett"), "did you mean 'set'"),
        (add("theorem", "turn", "act1"), "There are: grd1"),
        (add("theorem", None, "thm1"), "already"),
        (add("event", None, "x"), "kind"),
        (remove("variable", None, "d"), "'d'"),
        (remove("axiom", "turn", "axm1"), "has no axiom"),
        (replace("turn", "grd1", "d <"), "turn/grd1"),
        (replace("turn", "grd1", "d < t"), "already"),
        (replace("turn", "grd1", new_label="act1"), "already labels"),
        (replace(None, "inv9", "d < t"), "There are: inv3"),
    ],
)
def test_a_refused_edit_changes_nothing_and_says_why(tool, cause):
    rig = Rig()
    result = rig(tool[0], **tool[1])
    assert not result.ok and cause in result.text
    assert rig.workspace.edits == ()


def test_a_faulty_clause_is_not_replaced_by_another():
    assert not Rig(SLIP)("replace_clause", place="turn", label="act1", formula="d == 1").ok


def test_a_name_may_wait_for_its_type():
    rig = Rig()
    assert "To mend next: dial/fan" in rig("add_element", kind="variable", label="fan").text
    assert rig("add_invariant", predicate="fan : BOOL").ok
    assert not rig.workspace.check().remaining_errors


def test_a_task_for_one_machine_leaves_its_contexts_alone():
    result = Rig(machine="dial")("add_element", kind="axiom", formula="top < 99")
    assert not result.ok and "only dial may be edited" in result.text


def test_a_replacement_that_no_longer_fits_keeps_the_authors_clause():
    rig = Rig()
    rig("replace_clause", place="turn", label="grd1", formula="d < t ∧ top > 0")
    changed = Rig(KILN.replace("top", "peak")).workspace
    assert len(carry_over(changed, rig.workspace.edits)) == 2 and changed.edits == ()


def test_the_agent_keeps_its_six_tools_and_the_list_stays_short():
    assert len(Rig(guided=False).toolbox.specs()) == 6
    specs = Rig().toolbox.specs()
    assert len(specs) == 11
    for spec in specs:
        assert all(each["description"] for each in spec.schema["properties"].values())
        assert "$ref" not in json.dumps(spec.schema)


@pytest.mark.parametrize("strategy", ["hybrid", "agent", "paper"])
def test_every_briefing_names_the_cause_and_only_hybrids_its_remedy(strategy):
    _, server = scripted("No idea.", text=SLIP, strategy=strategy, repeat=True, rechecks=0)
    briefing = server.said("user")[0]
    assert briefing.index("Cause (syntax) in dial/turn/act1") < briefing.index("Error")
    assert ("d ≔ d + 1" in briefing) == (strategy == "hybrid")


def test_hybrid_mends_a_context_and_its_trace_replays():
    text = KILN.replace("@axm2 top ≥ 5", "@axm2 top ≥ 5\n  @axm3 top => 0")
    mend = call("replace_clause", place="limits", label="axm3", formula="top > 1", new_label=None)
    result, _ = scripted(calls(mend, PROVE), text=text, strategy="hybrid", intent="It is above 1.")
    assert result.clean and result.assessment.edits[-1].text == "top > 1"
    assert replay(read_trace(result.trace), prover()).same


def test_the_llm_is_told_that_a_proved_model_is_not_verified():
    rig = Rig(KILN.replace("@axm2 top ≥ 5", "@axm2 top ≥ 5\n  @axm3 top < 0"))
    for tool in ("list_pos", "run_prover"):
        assert "The model is not verified: limits/axm3" in rig(tool).text
