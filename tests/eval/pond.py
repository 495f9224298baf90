"""A small project for the evaluation's tests, and ways to run trials on its mutants."""

import json
from concurrent.futures import Future
from pathlib import Path

from agent.strategies import RepairOptions
from eval.mutants.bundled import example_folders
from eval.runs.trial import Trial, TrialResult, run_trial
from eventb.formats import load_project, parse_project_text, save_as_text
from eventb.prover import ProverSettings

PROVER = ProverSettings(jobs=1, cache=False)
SAMPLES = Path(__file__).with_name("samples")
WEAK = '{"add": ["inv9: 1 = 1"], "remove": []}'
"""A reply that applies to any mutant, and mends none."""

POND = """\
context shore
sets FLAG
constants fleet red green
axioms
  @axm1 fleet ∈ ℕ1
  @axm2 partition(FLAG, {red}, {green})
end

machine boats sees shore
variables out
invariants
  @inv1 out ∈ ℕ
  @inv2 out ≤ fleet
events
  event INITIALISATION then @act1 out ≔ 0 end
  event hire
    where
      @grd1 out < fleet // only while one is left
    then
      @act1 out ≔ out + 1
  end
  event moor
    where
      @grd1 out > 0
    then
      @act1 out ≔ out − 1
  end
end

machine flags refines boats sees shore
variables out flag RED
invariants
  @inv3 flag ∈ FLAG
  @inv4 flag = green ⇒ out < fleet
  @inv5 RED ∈ BOOL
events
  event INITIALISATION extends INITIALISATION
    then
      @act2 flag ≔ red
      @act3 RED ≔ TRUE
  end
  event hire refines hire
    where
      @grd1 flag = green
    then
      @act1 out ≔ out + 1
      @act2 flag ≔ red
  end
  event moor extends moor end
  event invite
    any k
    where
      @grd1 k ∈ ℕ1
      @grd2 out + k ≤ fleet
    then
      @act1 flag ≔ green
  end
end
"""


class InProcess:
    """Spares a test the start of a worker."""

    def __init__(self, jobs):
        pass

    def capacity(self):
        return 1

    def submit(self, trial):
        future = Future()
        future.set_result(TrialResult(run_trial(trial), b"{}\n"))
        return future

    def close(self):
        pass


def pond(text=POND):
    return parse_project_text(text, "pond")


def write_pond(folder, text=POND):
    save_as_text(pond(text), folder / "pond")
    return folder / "pond"


def example_projects():
    return [load_project(folder).project for folder in example_folders()]


def find(dataset, machine, event, label, operator="delete"):
    [found] = [
        mutant
        for mutant in dataset.manifest.mutants
        if mutant.operator.startswith(operator)
        and (mutant.machine, mutant.changes[0].event, mutant.changes[0].label)
        == (machine, event, label)
    ]
    return found


def reply(*added, remove=()):
    return json.dumps({"add": added, "remove": remove})


def paper(server, **others):
    return RepairOptions(strategy="paper", model="scripted", base_url=server.url, **others)


def tried(dataset, mutant, options):
    return run_trial(Trial(dataset.case(mutant), 1, options, PROVER))


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]
