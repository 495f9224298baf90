"""One strategy on one mutant, and the score."""

import os
import time
import traceback
from dataclasses import dataclass, replace
from typing import Literal

from agent.strategies import EndpointError, RepairOptions, RepairResult, SettingsError, run_repair
from agent.trace.events import Reply, TraceEvent
from eval.mutants.dataset import MutantCase
from eval.mutants.operators import LOST_FACTS, SLIP, TOO_STRONG
from eval.runs.patterns import failure_pattern
from eval.runs.records import Mishap, Record
from eval.runs.restored import axioms_follow, only_adds, place_of, restored
from eventb.model import SLOTS, Machine, Project, all_clauses, apply_edits
from eventb.prover import Prover, ProverSettings
from eventb.questions import Ask
from eventb.repair import Assessment, Checker, Outcome, RepairTask
from eventb.static import check_project

TRIAL_SECONDS = 3600.0
SUGGESTIONS = 3
"""How many alternatives are asked for where the right repair is bound to draw an objection."""


@dataclass(frozen=True)
class Trial:
    case: MutantCase
    repeat: int
    options: RepairOptions
    prover: ProverSettings
    timeout: float = TRIAL_SECONDS
    """After this, a worker gives it up as crashed."""

    def mishap(
        self, cause: Literal["endpoint", "crash"], message: str, details: str = ""
    ) -> Mishap:
        mutant = self.case.mutant.id
        return Mishap(
            mutant=mutant, repeat=self.repeat, cause=cause, message=message, details=details
        )


@dataclass(frozen=True)
class TrialResult:
    result: Record | Mishap
    trace: bytes = b""


def repair_task(case: MutantCase, checker: Checker) -> RepairTask:
    """All that a strategy is given. Its targets are what the mutation opened.

    A context's mutant is not confined, so that nothing tells where the fault is.
    """
    mutated = case.model.component(case.mutant.machine)
    return RepairTask(
        checker,
        case.model,
        machine=mutated.name if isinstance(mutated, Machine) else None,
        unknown=True,
        ignore=case.origin.open,
        known_errors=case.origin.errors,
    )


def oracle(case: MutantCase) -> Ask:
    """Answers as the original model would. The choice is all that leaves it."""
    original = check_project(case.original)
    return lambda question: question.choice_in(original)


def is_restored(case: MutantCase, repaired: Project, prover: Prover) -> bool:
    mutant, original = case.mutant, case.original
    places = {
        place_of(mutant.machine, change.event, change.kind)
        for change in mutant.changes
        if SLOTS[change.kind].has_formula and not change.marked
    }
    if mutant.operator == SLIP and _clause_counts(repaired) != _clause_counts(original):
        return False  # the clause was dropped or copied, not mended
    return restored(original, repaired, prover, places)


def _clause_counts(project: Project) -> list[int]:
    return [len(all_clauses(component)) for component in project.components]


def _has_right_cause(case: MutantCase, repaired: Assessment, prover: Prover) -> bool:
    """For a solved mutant that lost axioms or invariants: whether only such were added."""
    if case.mutant.operator not in LOST_FACTS:
        return False
    kind = case.mutant.changes[0].kind
    return only_adds(repaired.edits, kind) and (
        kind != "axiom" or axioms_follow(case.original, repaired.project, prover)
    )


def run_trial(trial: Trial) -> Record | Mishap:
    """A failure is returned, not raised."""
    tokens = 0

    def count_tokens(event: TraceEvent) -> None:
        nonlocal tokens
        if isinstance(event, Reply):
            tokens += event.input_tokens + event.output_tokens

    options = trial.options
    if trial.case.mutant.operator == TOO_STRONG:
        options = replace(options, alternatives=max(options.alternatives, SUGGESTIONS))
    try:
        ask = oracle(trial.case) if options.questions else None
        started, cpu_started = time.perf_counter(), _cpu_time()
        with Prover(trial.prover) as prover:
            task = repair_task(trial.case, Checker(prover))
            repair = run_repair(task, options, count_tokens, ask)
        seconds, cpu_seconds = time.perf_counter() - started, _cpu_time() - cpu_started
        with Prover(trial.prover) as prover:
            record = _scored(trial, task, repair, prover)
    except (EndpointError, SettingsError) as error:
        return replace(trial.mishap("endpoint", str(error)), tokens=tokens)
    except Exception as error:
        message = f"{type(error).__name__}: {error}"
        return replace(trial.mishap("crash", message, traceback.format_exc()), tokens=tokens)
    return replace(record, seconds=round(seconds, 3), cpu_seconds=round(cpu_seconds, 3))


def _cpu_time() -> float:
    """With that of the prover's processes, once they have ended."""
    return sum(os.times()[:4])


def _scored(trial: Trial, task: RepairTask, repair: RepairResult, prover: Prover) -> Record:
    case, mutant, assessment = trial.case, trial.case.mutant, repair.assessment
    solved = repair.outcome is Outcome.SOLVED
    same = solved and is_restored(case, assessment.project, prover)
    others = (apply_edits(case.model, other.edits) for other in repair.alternatives)
    left = [f"{error.element}: {error.message}" for error in assessment.remaining_errors]
    return Record(
        mutant=mutant.id,
        repeat=trial.repeat,
        project=mutant.project,
        machine=mutant.machine,
        operator=mutant.operator,
        changes=mutant.changes,
        strategy=repair.strategy,
        outcome=repair.outcome,
        objections=assessment.objections,
        doubts=repair.doubts,
        questions=len(repair.answers),
        restored=same,
        right_cause=same or (solved and _has_right_cause(case, assessment, prover)),
        causes=tuple(cause.kind.value for cause in repair.causes),
        suggested=same or any(is_restored(case, other, prover) for other in others),
        pattern=failure_pattern(task, repair, mutant.changes),
        edits=assessment.edits,
        open=(*left, *(result.obligation.name for result in assessment.remaining)),
        prover_runs=repair.prover_runs,
        llm_calls=repair.llm_calls,
        tokens=repair.tokens,
        search_seconds=round(repair.search_seconds, 3),
        notes=tuple(dict.fromkeys((*repair.notes, *assessment.notes))),
    )
