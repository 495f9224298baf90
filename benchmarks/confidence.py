"""How often `repair --write` writes unasked, and how often wrongly, on deleted guards and actions.

Each project is searched with weights, and judged with a margin, that were fitted without it.
"""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from benchmarks.harness import argument_parser, print_table
from benchmarks.ranking.fitting import fit
from benchmarks.ranking.projects import fitted_projects, folds, held_out_projects, kept_lessons
from eval.mutants.changes import apply_changes
from eval.mutants.dataset import MutantCase
from eval.mutants.generation import build_manifest
from eval.mutants.operators import PAPER_OPERATORS
from eval.runs.trial import is_restored, repair_task
from eventb.errors import EventBError
from eventb.formats import load_project
from eventb.model import Project
from eventb.prover import Prover, ProverSettings
from eventb.repair import Checker
from eventb.search import search_repair
from eventb.search.plans import Fix
from eventb.search.ranking.weights import WEIGHTS

_MARGINS = [step / 4 for step in range(13)]
_AIM = 0.025
"""The share of wrongly written mutants that a margin is fitted to; the promise is 3%."""
_SECONDS_A_PO = 2.0


@dataclass(frozen=True)
class Score:
    project: str
    mutant: str
    repair: str
    solved: bool
    restored: bool
    flaws: list[str]
    chosen: list[dict[str, float]]
    """The traits of each chosen candidate. With the rivals' they let a new rule be tried."""
    rivals: list[tuple[float, dict[str, float]]]
    """The extra cost and the traits of each rival, nearest first."""

    def written(self, margin: float) -> bool:
        return self.solved and not self.flaws and all(gap > margin for gap, _ in self.rivals)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--lessons", type=Path, required=True, help="as benchmarks.ranking keeps")
    parser.add_argument("--keep", type=Path, required=True, help="a folder for the scores")
    parser.add_argument("--each", type=int, default=6, help="guards, and actions, per project")
    parser.add_argument("--most-pos", type=int, default=400, help="larger projects are left out")
    arguments = parser.parse_args()
    sys.setrecursionlimit(10_000)
    arguments.keep.mkdir(parents=True, exist_ok=True)
    lessons = kept_lessons(arguments.lessons)
    # A project that gave no lesson is mathematics, with next to no states to sample.
    fitted = {each.project for each in lessons}
    folders = [each for each in fitted_projects(arguments.corpus) if each.name in fitted]
    folders += held_out_projects(arguments.corpus)
    projects = {each.name: each for each in _loaded(folders, arguments.most_pos)}
    groups = folds(lessons)
    groups.append([name for name in projects if all(name not in group for group in groups)])
    for unseen in groups:
        files = {name: arguments.keep / f"{name}.json" for name in unseen if name in projects}
        if waiting := [name for name, file in files.items() if not file.exists()]:
            with patch.dict(WEIGHTS, fit([e for e in lessons if e.project not in unseen])):
                for name in waiting:
                    scores = [asdict(each) for each in _scores(projects[name], arguments.each)]
                    files[name].write_text(json.dumps(scores), encoding="utf-8")
    kept = sorted(arguments.keep.glob("*.json"))
    _report([Score(**each) for file in kept for each in json.loads(file.read_bytes())])


def _loaded(folders: Sequence[Path], most_pos: int) -> Iterator[Project]:
    for folder in folders:
        try:
            project = load_project(folder).project
        except EventBError as error:
            print(f"skipped: {error}", file=sys.stderr)
            continue
        if len(Checker(None).diagnose(project).results) <= most_pos:
            yield project


def _scores(project: Project, each: int) -> Iterator[Score]:
    print(project.name, file=sys.stderr)
    with Prover(ProverSettings(jobs=1, timeout=_SECONDS_A_PO)) as prover:
        manifest = build_manifest([project], prover, PAPER_OPERATORS, sample=each)
        for mutant in manifest.noticed:
            model = apply_changes(project.up_to(mutant.machine), mutant.machine, mutant.changes)
            case = MutantCase(mutant, model, manifest.projects[0])
            task = repair_task(case, Checker(prover))
            found = search_repair(task, margin=_MARGINS[-1])
            best = found.best
            same = best.clean and is_restored(case, best.project, prover)
            edits = "; ".join(map(str, best.edits))
            chosen = list(map(_traits, found.fixes))
            rivals = [(rival.gap, _traits(rival.fix)) for rival in found.rivals]
            title = f"{mutant.machine}/{mutant.changes[0]}"
            yield Score(project.name, title, edits, best.clean, same, found.flaws, chosen, rivals)


def _traits(fix: Fix) -> dict[str, float]:
    traits = fix.candidate.traits if fix.candidate else {}
    return {"cost": fix.cost} | {name: float(value) for name, value in traits.items() if value}


def _rates(scores: Sequence[Score], counts: Callable[[Score], bool]) -> tuple[float, float]:
    """The share of all mutants, and the mean of the projects' shares."""
    projects = {each.project for each in scores}
    shares = (mean(counts(s) for s in scores if s.project == project) for project in projects)
    return mean(map(counts, scores)), mean(shares)


def _margin(scores: Sequence[Score]) -> float:
    """The least margin that keeps both rates of wrongly written mutants within the aim."""

    def suffices(margin: float) -> bool:
        return max(_rates(scores, lambda s: s.written(margin) and not s.restored)) <= _AIM

    return next(filter(suffices, _MARGINS), _MARGINS[-1])


def _report(scores: Sequence[Score]) -> None:
    projects = sorted({each.project for each in scores})
    margins = {name: _margin([s for s in scores if s.project != name]) for name in projects}
    measures: dict[str, Callable[[Score], bool]] = {
        "solved": lambda s: s.solved,
        "restored": lambda s: s.restored,
        "written": lambda s: s.written(margins[s.project]),
        "wrongly written": lambda s: s.written(margins[s.project]) and not s.restored,
    }
    rows: list[tuple[object, ...]] = []
    for name in projects:
        own = [each for each in scores if each.project == name]
        rows.append((name, len(own), *(sum(map(counts, own)) for counts in measures.values())))
    rates = [_rates(scores, counts) for counts in measures.values()]
    rows.append(("all mutants", len(scores), *(f"{pooled:.1%}" for pooled, _ in rates)))
    rows.append(("mean over projects", len(projects), *(f"{each:.1%}" for _, each in rates)))
    print_table(("project", "mutants", *measures), rows)
    print(f"The margin fitted on all of them is {_margin(scores)}.")


if __name__ == "__main__":
    main()
