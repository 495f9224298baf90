"""Scripted replies test the scoring. They measure no LLM."""

import json
import pickle

import pytest

import eventb_repair
from agent.strategies import RepairOptions
from eval.runs import trial
from eval.runs.patterns import Pattern
from eval.runs.records import Mishap
from tests.eval.pond import PROVER, find, paper, reply, tried, write_pond
from tests.eventb.search.test_questions import CANCELS
from tests.scripted_server import ScriptedServer, failure

HIRE = "boats", "hire", "grd1"
FLAG_GUARD = "flags", "hire", "grd1"
INVITE = "flags", "invite", "grd2"


@pytest.mark.parametrize(
    ("place", "answer", "verdict", "pattern"),
    [
        (HIRE, reply("grd1: out + 1 <= fleet"), "restored", None),
        (HIRE, reply("grd1: out = 0"), "solved", None),
        (HIRE, reply("grd1: out < 0"), "objection", None),
        (HIRE, "Add the guard out < fleet to hire.", "invalid", Pattern.WRONG_FORMAT),
        (HIRE, reply("o grd1 : out < fleet"), "invalid", Pattern.WRONG_FORMAT),
        (HIRE, reply(remove=["VARIANT fleet − out"]), "invalid", Pattern.UNSUPPORTED_OPERATION),
        (HIRE, reply("grd1: out ≤ fleet"), "indifferent", Pattern.WEAK_GUARD),
        (HIRE, reply("inv3: out < fleet"), "indifferent", Pattern.INVARIANT_ADDED),
        (HIRE, reply("grd1: out < Fleet"), "error", Pattern.WRONG_CAPITALISATION),
        (HIRE, reply("grd1: out < measure"), "error", Pattern.OTHER),
        (HIRE, reply("inv3: {out, fleet}"), "error", Pattern.OTHER),
        (HIRE, reply("grd1: if out < fleet then ⊤ else ⊥"), "error", Pattern.OTHER),
        (INVITE, reply("act2: RED ≔ FALSE"), "indifferent", Pattern.ACTION_FOR_GUARD),
        # Both `red` and `RED` are declared, as in the paper's example.
        (FLAG_GUARD, reply("grd1: flag ≠ RED"), "error", Pattern.WRONG_CAPITALISATION),
        (FLAG_GUARD, reply("grd1: flag ≠ red ∧ oops = 1"), "error", Pattern.OTHER),
        (FLAG_GUARD, reply("grd1: flag ≠ red"), "restored", None),
    ],
)
def test_each_reply_gets_its_class_and_pattern(dataset, place, answer, verdict, pattern):
    with ScriptedServer(answer) as server:
        record = tried(dataset, find(dataset, *place), paper(server, rechecks=0))
    assert (record.verdict, record.pattern) == (verdict, pattern)
    assert record.clean is (verdict in ("restored", "solved"))
    assert (record.llm_calls, record.tokens) == (1, 110)


def test_closing_some_targets_is_partial(dataset):
    with ScriptedServer(reply("act1: out ≔ fleet + 1")) as server:
        mutant = find(dataset, "boats", "INITIALISATION", "act1")
        record = tried(dataset, mutant, paper(server, rechecks=0))
    assert (record.outcome, record.open) == ("partial", ("INITIALISATION/inv2/INV",))


@pytest.mark.parametrize("strategy", ["paper", "agent"])
def test_the_llm_never_sees_the_deleted_clause(dataset, strategy):
    """The refinement's `inv4` and the clause's comment would give it away."""
    mutant = find(dataset, *HIRE)
    with ScriptedServer("I don't know.", repeat=True) as server:
        tried(dataset, mutant, RepairOptions(strategy, "scripted", server.url))
    sent = json.dumps(server.requests, ensure_ascii=False).replace(" ", "")
    assert "out≤fleet" in sent
    for secret in ("out<fleet", "oneisleft", mutant.id, mutant.operator):
        assert secret not in sent


def test_nothing_that_a_strategy_is_handed_leads_to_the_deleted_clause(dataset, monkeypatch):
    handed = []

    def spy(task, options, on_event, ask):
        kept = {name: value for name, value in vars(task).items() if name != "checker"}
        handed.append(pickle.dumps((kept, options, ask)))
        raise RuntimeError("seen enough")

    monkeypatch.setattr(trial, "run_repair", spy)
    mishap = tried(dataset, find(dataset, *HIRE), RepairOptions("symbolic"))
    assert "out ≤ fleet".encode() in handed[0]
    for secret in ("out < fleet", "one is left", str(dataset.folder)):
        assert secret.encode() not in handed[0]
    assert (mishap.cause, mishap.message) == ("crash", "RuntimeError: seen enough")


def test_the_original_answers_the_questions(tmp_path):
    dataset = eventb_repair.mutate(write_pond(tmp_path, CANCELS), tmp_path / "set", prover=PROVER)
    mutant = find(dataset, "rental", "resign", "b")
    alone, asking = (tried(dataset, mutant, RepairOptions("symbolic", questions=n)) for n in (0, 3))
    assert (alone.restored, alone.questions, asking.restored) == (False, 0, True)
    assert 1 <= asking.questions <= 3


def test_an_endpoint_failure_is_no_outcome_but_its_tokens_count(dataset):
    with ScriptedServer("prose", failure(401, "wrong key")) as server:
        result = tried(dataset, find(dataset, *HIRE), paper(server))
    assert isinstance(result, Mishap)
    assert (result.cause, result.tokens) == ("endpoint", 110)


def test_a_too_strong_invariant_is_scored_by_its_right_weakening(tmp_path):
    options = {"operators": "strengthen-invariant", "prover": PROVER}
    dataset = eventb_repair.mutate(write_pond(tmp_path), tmp_path / "out", **options)
    mutant = find(dataset, "boats", None, "inv2", "strengthen")
    assert mutant.changes[0].mutated == "out < fleet"
    with ScriptedServer(reply("inv2: out ≤ fleet", remove=["inv2"])) as server:
        record = tried(dataset, mutant, paper(server, rechecks=0))
    assert record.suggested
    assert [objection.kind for objection in record.objections] == ["weakened-invariant"]
