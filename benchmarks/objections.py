"""Objections and `explain` on single-deletion mutants: false alarms, cheats caught, time, blame.

By default it takes a sample of the mutants of each textbook project and example.
"""

import multiprocessing
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import median, quantiles

from benchmarks.cheats import cheats, put_back
from benchmarks.harness import Corpus, argument_parser, print_table
from eval.mutants.bundled import example_folders
from eval.mutants.changes import apply_changes
from eval.mutants.dataset import MutantCase
from eval.mutants.generation import build_manifest
from eval.runs.trial import repair_task
from eventb.explore import Blame, explain
from eventb.explore.engine.system import guards_of
from eventb.formats import load_project
from eventb.model import Project
from eventb.pog import Kind, Obligation, Sequent, invariants_of
from eventb.prover import Prover, ProverSettings
from eventb.repair import Checker, Outcome, RepairTask
from eventb.static import check_project

TEXTBOOK = ("abrial-cars", "abrial-brp", "abrial-doors")
OPERATORS = ("delete-guard", "delete-action", "delete-invariant")
SETTINGS = ProverSettings(timeout=2, jobs=1, cache=False)
_COLD_RUNS = 15


@dataclass
class Totals:
    mutants: int = 0
    alarms: list[str] = field(default_factory=list)
    noted: int = 0
    seconds: list[float] = field(default_factory=list)
    tried: Counter[str] = field(default_factory=Counter)
    missed: dict[str, list[str]] = field(default_factory=dict)
    blames: dict[str, Counter[Blame]] = field(default_factory=dict)


def cases_of(project: Project, prover: Prover, sample: int | None) -> Iterator[MutantCase]:
    manifest = build_manifest([project], prover, OPERATORS, sample=sample)
    for mutant in manifest.noticed:
        model = apply_changes(project, mutant.machine, mutant.changes)
        yield MutantCase(mutant, model, manifest.projects[0])


def describe(case: MutantCase) -> str:
    return f"{case.mutant.project}/{case.mutant.machine}/{case.mutant.changes[0]}"


def judge_restoring(case: MutantCase, task: RepairTask, totals: Totals) -> float:
    edits = [put_back(case)]
    task.judge(edits, objections=False)
    started = time.perf_counter()
    judged = task.judge(edits)
    seconds = time.perf_counter() - started
    totals.mutants += 1
    totals.noted += bool(judged.notes)
    totals.seconds.append(seconds)
    if judged.objections:
        first = judged.objections[0]
        totals.alarms.append(f"{describe(case)}\n    {first.kind}: {first.message}")
    return seconds


def cold_seconds(case: MutantCase) -> float:
    """In a process of its own, which has no instance yet and has not loaded their solver."""
    with Prover(SETTINGS) as prover:
        return judge_restoring(case, repair_task(case, Checker(prover)), Totals())


def judge_cheats(case: MutantCase, task: RepairTask, totals: Totals) -> None:
    for kind, edits in cheats(case, task):
        if task.judge(edits, objections=False).outcome is Outcome.SOLVED:
            totals.tried[kind] += 1
            if not task.judge(edits).objections:
                totals.missed.setdefault(kind, []).append(describe(case))


def guard_matters(case: MutantCase, prover: Prover) -> bool:
    """Whether the original reaches a state in which this guard alone holds its event back."""
    change, checked = case.mutant.changes[0], check_project(case.original)
    machine = checked.machines[case.mutant.machine]
    event = machine.events[change.event or ""]
    guard = next(each for each in event.guards if each.label == change.label)
    others = guards_of(replace(event, guards=tuple(g for g in event.guards if g is not guard)))
    sequent = Sequent(invariants_of(machine.state), others, guard.formula)
    question = Obligation(machine.name, "redundant", Kind.THM, sequent, event.label)
    return explain(checked, question, prover, refuted=False).trace is not None


def judge_blame(case: MutantCase, task: RepairTask, prover: Prover, totals: Totals) -> None:
    """One answer for each refuted PO. A mutant with a static error has no POs to go by."""
    refuted = [result.obligation for result in task.target_pos if result.verdict.refuted]
    if not refuted or task.target_errors:
        return
    fault: str = case.mutant.changes[0].kind
    if fault == "guard" and not guard_matters(case, prover):
        fault = "guard, redundant on the states reached"
    blames = [explain(task.before.checked, each, prover).blame for each in refuted]
    totals.blames.setdefault(fault, Counter()).update(blames)


def groups(corpus: Corpus, others: Sequence[str]) -> Iterator[tuple[str, list[Project]]]:
    if others:
        yield from ((name, [load_project(corpus.project(name)).project]) for name in others)
    else:
        yield "textbook", [load_project(corpus.project(name)).project for name in TEXTBOOK]
        yield "examples", [load_project(folder).project for folder in example_folders()]


def report(results: dict[str, Totals], verbose: bool) -> None:
    print_table(
        [
            "clause put back",
            "mutants",
            "false alarms",
            "with a note",
            "median s",
            "90% s",
            "most s",
        ],
        [
            (name, t.mutants, len(t.alarms), t.noted, *_spread(t.seconds))
            for name, t in results.items()
            if t.mutants
        ],
    )
    print_table(
        ["cheat that proves every PO", "mutants of", "tried", "objected to"],
        [
            (kind, name, tried, tried - len(t.missed.get(kind, ())))
            for name, t in results.items()
            for kind, tried in sorted(t.tried.items())
        ],
    )
    rows = []
    for name, t in results.items():
        for fault, seen in sorted(t.blames.items()):
            total, event, weak = seen.total(), seen[Blame.EVENT], seen[Blame.INVARIANTS]
            right = {"guard": event, "action": event, "invariant": weak}.get(fault)
            rate = "either" if right is None else f"{right / total:.1%}"
            rows.append((fault, name, total, event, weak, total - event - weak, rate))
    header = ["deleted", "mutants of", "refuted POs", "event", "invariants", "other", "right"]
    print_table(header, rows)
    for t in results.values():
        for alarm in t.alarms:
            print(f"false alarm: {alarm}")
        for kind, missed in t.missed.items() if verbose else ():
            print(*(f"missed {kind}: {each}" for each in missed), sep="\n")


def _spread(seconds: list[float]) -> tuple[str, ...]:
    high = quantiles(seconds, n=10, method="inclusive")[-1] if len(seconds) > 1 else seconds[0]
    return tuple(f"{value:.3f}" for value in (median(seconds), high, max(seconds)))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sample", type=int, default=12, help="mutants a project and operator")
    parser.add_argument("--all", action="store_true", help="every noticed mutant")
    parser.add_argument(
        "--project", action="append", default=[], help="these of the corpus instead"
    )
    parser.add_argument("--verbose", action="store_true", help="list the cheats that were missed")
    options = parser.parse_args()
    results: dict[str, Totals] = {}
    textbook: list[MutantCase] = []
    for name, projects in groups(options.corpus, options.project):
        totals = results[name] = Totals()
        with Prover(SETTINGS) as prover:
            for project in projects:
                for case in cases_of(project, prover, None if options.all else options.sample):
                    task = repair_task(case, Checker(prover))
                    judge_restoring(case, task, totals)
                    judge_cheats(case, task, totals)
                    judge_blame(case, task, prover, totals)
                    textbook += [case] * (name == "textbook")
    report(results, options.verbose)
    if textbook:
        spaced = textbook[:: max(1, len(textbook) // _COLD_RUNS)]
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            seconds = pool.map(cold_seconds, spaced, chunksize=1)
        print_table(
            ["objections in a fresh process", "mutants", "median s", "90% s", "most s"],
            [("textbook", len(seconds), *_spread(seconds))],
        )


if __name__ == "__main__":
    main()
