"""Repairs of small models by a scripted endpoint, on one prover that the tests share."""

import atexit
from functools import cache

from agent.strategies import RepairOptions, run_repair
from agent.trace.reader import read_trace
from eventb.formats import parse_project_text
from eventb.prover import Prover, ProverSettings
from eventb.repair import Checker, RepairTask
from tests.eventb_repair.garage import FAULTY
from tests.scripted_server import ScriptedServer, call, calls

PROVE = call("run_prover")


@cache
def prover():
    shared = Prover(ProverSettings(jobs=1, cache=False))
    atexit.register(shared.__exit__)
    return shared


def task_for(text=FAULTY, **targets):
    return RepairTask(Checker(prover()), parse_project_text(text, "garage"), **targets)


def guard(predicate, event="enter"):
    return call("add_guard", event=event, predicate=predicate)


def removal(label, event="enter"):
    return call("remove_clause", event=event, label=label)


MEND = calls(guard("n < cap"), PROVE)


def scripted(*script, text=FAULTY, strategy="agent", repeat=False, provider=None, **options):
    """The result, and the server with the requests that it got."""
    with ScriptedServer(*script, repeat=repeat, provider=provider) as server:
        chosen = RepairOptions(strategy, model="scripted", base_url=server.url, **options)
        return run_repair(task_for(text), chosen), server


def clauses(result):
    return [(e.op, e.machine, e.event, e.text.replace(" ", "")) for e in result.assessment.edits]


def events_of(result, kind):
    return [step.event for step in read_trace(result.trace).steps if step.event.event == kind]
