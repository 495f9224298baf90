"""`mutate` and `evaluate`: make faulty models from correct ones, and score a strategy on them."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

from agent.strategies import RepairOptions
from eval.documents import EvalError
from eval.mutants.bundled import example_folders
from eval.mutants.dataset import MANIFEST, Dataset, load_dataset, require_empty, save_dataset
from eval.mutants.generation import build_manifest
from eval.mutants.operators import PAPER_OPERATORS, chosen_operators
from eval.runs.batch import missing_trials, run_trials
from eval.runs.folder import EXAMPLE_MUTANTS, Run, locked, open_run, refuse_other_files
from eval.runs.plan import chosen_mutants, configurations, run_info
from eval.runs.records import Mishap, Record
from eval.runs.trial import TRIAL_SECONDS
from eval.runs.workers import LocalRunner, Runner
from eventb.prover import Prover, ProverSettings
from eventb_repair.api.loading import Folders, ProjectSource, load
from eventb_repair.api.recursion import deep_recursion

Stages = Callable[[str, int, int], None]
"""Told what is going on, how many are done, and of how many."""


@dataclass(frozen=True)
class Evaluation:
    runs: tuple[Run, ...]
    """One, or the eight of the grid. They hold what earlier commands left in the folder too."""
    new_results: int
    failures: tuple[Mishap, ...]
    """The attempts of this call that gave no outcome."""
    stopped: str | None
    """Why some trials were not started."""

    @property
    def records(self) -> list[Record]:
        return [record for run in self.runs for record in run.records]


@deep_recursion()
def mutate(
    projects: ProjectSource | Sequence[ProjectSource],
    out: str | PathLike[str],
    *,
    operators: str | Sequence[str] = PAPER_OPERATORS,
    seed: int = 0,
    sample: int | None = None,
    theories: Folders = (),
    prover: ProverSettings | None = None,
    progress: Stages | None = None,
) -> Dataset:
    """Write a dataset of mutants into `out`, which must be new or empty.

    With `sample`, each operator gives at most that many noticed mutants, drawn by `seed`. A project
    that is given by one machine's file has only that machine mutated.
    """
    names = chosen_operators([operators] if isinstance(operators, str) else operators)
    _require_positive(sample=sample)
    if isinstance(projects, str) or not isinstance(projects, Sequence):
        projects = [projects]
    loaded = [load(each, theories=theories) for each in projects]
    models = [files.project for files in loaded]
    focus = {
        files.project.name: machine.name
        for files in loaded
        for machine in files.project.machines
        if machine.name == files.focus
    }
    require_empty(Path(out))
    checking = partial(progress, "Checking mutants") if progress else None
    with Prover(prover or ProverSettings()) as started:
        manifest = build_manifest(
            models, started, names, seed=seed, sample=sample, focus=focus, progress=checking
        )
    writing = partial(progress, "Writing mutants") if progress else None
    return save_dataset(Path(out), manifest, {model.name: model for model in models}, writing)


@deep_recursion()
def evaluate(
    dataset: Dataset | str | PathLike[str] | None,
    out: str | PathLike[str],
    options: RepairOptions | None = None,
    *,
    repeats: int = 1,
    limit: int | None = None,
    jobs: int | None = None,
    grid: bool = False,
    token_budget: int | None = None,
    trial_timeout: float = TRIAL_SECONDS,
    scheduler: str | None = None,
    prover: ProverSettings | None = None,
    progress: Stages | None = None,
) -> Evaluation:
    """Run a strategy on each noticed mutant, or with no dataset on those of the examples.

    Results that `out` already holds are kept, and not computed again. `grid` runs the paper's
    eight configurations, and `scheduler` is the address of a Dask cluster. By default no repair
    profits from the verdicts cached by another.
    """
    _require_positive(repeats=repeats, limit=limit, jobs=jobs, token_budget=token_budget)
    folder = Path(out)
    prover = replace(prover or ProverSettings(cache=False), jobs=1)
    cells = configurations(options or RepairOptions(), prover, grid=grid, remote=bool(scheduler))
    if dataset is not None and not isinstance(dataset, Dataset):
        dataset = load_dataset(dataset)
    refuse_other_files(folder, [cell.subfolder for cell in cells])
    with closing(_runner(jobs, scheduler, progress)) as runner, locked(folder):
        if dataset is None:
            dataset = _examples(
                folder / EXAMPLE_MUTANTS, replace(prover, jobs=jobs, cache=True), progress
            )
        mutants = chosen_mutants(dataset, limit)
        if not mutants:
            raise EvalError(f"{dataset.folder}: has no noticed mutant, so nothing to repair")
        planned = len(mutants) * repeats
        runs = [open_run(folder / c.subfolder, run_info(c, dataset, planned)) for c in cells]
        wanted = missing_trials(list(zip(runs, cells, strict=True)), mutants, repeats)
        total, results = planned * len(runs), list[Record | Mishap]()

        def on_result(*ended: Record | Mishap) -> None:
            results.extend(ended)
            if progress:
                progress("Repairing", total - len(wanted) + len(results), total)

        on_result()
        tokens_left = None if token_budget is None else token_budget - sum(r.tokens for r in runs)
        stopped = run_trials(
            wanted, dataset, runner, on_result, tokens_left=tokens_left, timeout=trial_timeout
        )
    failures = tuple(result for result in results if isinstance(result, Mishap))
    return Evaluation(tuple(runs), len(results) - len(failures), failures, stopped)


def _examples(folder: Path, prover: ProverSettings, progress: Stages | None) -> Dataset:
    if (folder / MANIFEST).exists():
        return load_dataset(folder)
    return mutate(example_folders(), folder, prover=prover, progress=progress)


def _runner(jobs: int | None, scheduler: str | None, progress: Stages | None) -> Runner:
    if not scheduler:
        return LocalRunner(jobs)
    from eval.runs.cluster import ClusterRunner

    def on_no_worker() -> None:
        if progress:
            progress("Waiting for a Dask worker", 0, 1)

    return ClusterRunner(scheduler, jobs, on_no_worker)


def _require_positive(**numbers: int | None) -> None:
    for name, number in numbers.items():
        if number is not None and number < 1:
            raise EvalError(f"{name} must be 1 or more")
