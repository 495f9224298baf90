"""Runs the trials that a folder still lacks, and stores each as it ends."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from eval.mutants.dataset import Dataset, Mutant
from eval.runs.folder import Run
from eval.runs.plan import Configuration
from eval.runs.records import Mishap, Record
from eval.runs.trial import Trial, TrialResult
from eval.runs.workers import Runner
from eventb.errors import EventBError

ENDPOINT_PATIENCE = 10
"""After this many endpoint failures in a row, no more trials are started."""


@dataclass(frozen=True)
class Wanted:
    run: Run
    configuration: Configuration
    mutant: Mutant
    repeat: int


def missing_trials(
    runs: Sequence[tuple[Run, Configuration]], mutants: Sequence[Mutant], repeats: int
) -> list[Wanted]:
    """The cells of a grid advance together, so that they can be compared at any time."""
    done = {(run.folder, r.mutant, r.repeat) for run, _ in runs for r in run.records}
    failed = {(run.folder, m.mutant, m.repeat) for run, _ in runs for m in run.mishaps}
    wanted = [
        Wanted(run, configuration, mutant, repeat)
        for repeat in range(1, repeats + 1)
        for mutant in mutants
        for run, configuration in runs
        if (run.folder, mutant.id, repeat) not in done
    ]
    # What failed before goes last, or it could use up our patience on every resume.
    return sorted(wanted, key=lambda w: (w.run.folder, w.mutant.id, w.repeat) in failed)


def run_trials(
    wanted: Sequence[Wanted],
    dataset: Dataset,
    runner: Runner,
    on_result: Callable[[Record | Mishap], None],
    *,
    tokens_left: int | None,
    timeout: float,
) -> str | None:
    """Returns why it stopped early, if it did. Trials under way are always finished and kept."""
    waiting = deque(wanted)
    running: dict[Future[TrialResult], Wanted] = {}
    spent = endpoint_failures = 0

    def reason_to_stop() -> str | None:
        if tokens_left is not None and spent >= tokens_left:
            return "the token budget is spent"
        if endpoint_failures >= ENDPOINT_PATIENCE:
            return f"the LLM's endpoint failed {ENDPOINT_PATIENCE} times in a row"
        return None

    while True:
        while waiting and not reason_to_stop() and len(running) < runner.capacity():
            each = waiting.popleft()
            running[_submit(each, dataset, runner, timeout)] = each
        if not running:
            return reason_to_stop() if waiting else None
        # With a time limit, workers that join a cluster get work, and Ctrl-C works on Windows.
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            attempt = future.result()
            result = attempt.result
            running.pop(future).run.add(result, attempt.trace)
            spent += result.tokens
            unreachable = isinstance(result, Mishap) and result.cause == "endpoint"
            endpoint_failures = endpoint_failures + 1 if unreachable else 0
            on_result(result)


def _submit(
    wanted: Wanted, dataset: Dataset, runner: Runner, timeout: float
) -> Future[TrialResult]:
    try:
        case = dataset.case(wanted.mutant)
    except EventBError as error:
        unreadable: Future[TrialResult] = Future()
        mutant, repeat = wanted.mutant.id, wanted.repeat
        mishap = Mishap(mutant=mutant, repeat=repeat, cause="crash", message=str(error))
        unreadable.set_result(TrialResult(mishap))
        return unreadable
    cell = wanted.configuration
    return runner.submit(Trial(case, wanted.repeat, cell.options, cell.prover, timeout))
