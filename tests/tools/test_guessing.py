"""An LLM's guesses at invariants are reviewed, and completed."""

import json

from tests.agent.rig import PROVE, clauses, scripted, task_for
from tests.eventb.formats.samples import EXAMPLES
from tests.scripted_server import call, calls
from tools.tool import ToolContext
from tools.toolbox import Toolbox
from tools.workspace import Workspace

FILES = sorted((EXAMPLES / "faulty" / "shared-cache").iterdir(), reverse=True)
CACHE = "\n".join(path.read_text(encoding="utf-8") for path in FILES)
CLEAN = "dirty = FALSE => memory = latest"
LISTED = "!c. state(c) /= invalid => c : sharers"


def tried(*predicates, text=CACHE, suggest=str):
    workspace = Workspace(task_for(text), runs=1)
    toolbox = Toolbox(ToolContext(workspace, suggest=suggest))
    result = toolbox.call("try_invariants", json.dumps({"predicates": predicates}))
    assert (workspace.runs_left, workspace.edits) == (1, ())
    return result


def test_guesses_are_sorted_and_completed_at_no_prover_run():
    lines = tried("memory = latest", CLEAN, LISTED).text.splitlines()
    assert lines[0] == "False: 1. Not inductive: 1. Inductive together: 1. POs left open: 2."
    assert lines[1].startswith("False: `memory = latest`, as a run reaches memory = ")
    assert lines[2].startswith(f"Not inductive: `{CLEAN}`: its step in write fails where ")
    assert lines[3] == f"Inductive: `{LISTED}`"
    assert any(line.startswith("Still missing: fetch/fresh/INV") for line in lines)
    assert "- `dirty = FALSE ⇒ memory = latest`" in lines


def test_no_guess_helps_where_a_run_fails():
    text = CACHE.replace("@grd2 sharers = {c}", "")
    assert "since a run breaks it: INITIALISATION" in tried(CLEAN, text=text).text


def test_a_guess_that_does_not_read_is_named():
    result = tried(CLEAN, "dirty = memory")
    assert not result.ok and result.text.startswith("dirty = memory: ")


def test_the_agent_strategy_lacks_the_tool():
    assert "There is no tool try_invariants" in tried(CLEAN, suggest=None).text


def test_the_search_completes_the_invariants_that_the_llm_began():
    begun = calls(call("add_invariant", predicate=CLEAN), PROVE)
    result, _ = scripted(begun, "No idea.", text=CACHE, strategy="hybrid", rechecks=0)
    assert result.clean and clauses(result)[0][3] == "dirty=FALSE⇒memory=latest"
    assert "the search completed the LLM's repair" in result.notes
