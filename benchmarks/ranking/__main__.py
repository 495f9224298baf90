"""Fits the search's weights to the clauses that real authors wrote.

Each project is also scored by weights that were fitted without it.
"""

import pickle
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from benchmarks.harness import argument_parser, print_table
from benchmarks.ranking.fitting import Weights, chosen, fit
from benchmarks.ranking.lessons import Lesson, lessons
from benchmarks.ranking.projects import fitted_projects, folds, kept_lessons
from eventb.errors import EventBError
from eventb.formats import load_project
from eventb.prover import Prover, ProverSettings
from eventb.repair.budget import Budget
from eventb.search.ranking import TRAITS
from eventb.search.ranking import weights as weights_module

_MOST_EACH = 90
_SECONDS_EACH = 90.0
_NEXT_TO_NOTHING = 0.05
_HEAD = '''"""What each trait costs, in nats. `python -m benchmarks.ranking` writes this.

A kind of element adds its own part to the weight under `any`.
"""
'''


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--keep", type=Path, required=True, help="a folder for the lessons")
    parser.add_argument("--only", nargs="*", help="gather lessons from these projects alone")
    parser.add_argument("--write", action="store_true", help="rewrite the search's weights.py")
    arguments = parser.parse_args()
    sys.setrecursionlimit(10_000)
    folders = fitted_projects(arguments.corpus)
    arguments.keep.mkdir(parents=True, exist_ok=True)
    for folder in folders:
        if arguments.only is None or folder.name in arguments.only:
            _gather(folder, arguments.keep / f"{folder.name}.pickle")
    found = kept_lessons(arguments.keep)
    _cross_validate(found)
    weights = fit(found)
    parts = ((name, weight) for each in weights.values() for name, weight in each.items())
    earning = {name for name, weight in parts if abs(weight) >= _NEXT_TO_NOTHING}
    if idle := [name for name, each in TRAITS.items() if name not in earning and not each.prior]:
        print(f"These traits earn next to nothing: {', '.join(idle)}.")
    if arguments.write:
        Path(weights_module.__file__).write_text(_source(weights), encoding="utf-8")


def _gather(folder: Path, file: Path) -> None:
    if file.exists():
        return
    try:
        project = load_project(folder).project
    except EventBError as error:
        print(f"skipped: {error}", file=sys.stderr)
        return
    with Prover(ProverSettings(jobs=1)) as prover:
        found = list(lessons(project, prover, _MOST_EACH, Budget(_SECONDS_EACH)))
    print(f"{folder.name}: {len(found)} lessons", file=sys.stderr)
    file.write_bytes(pickle.dumps(found))


def _cross_validate(found: Sequence[Lesson]) -> None:
    scores = {}
    for unseen in folds(found):
        weights = fit([each for each in found if each.project not in unseen])
        for project in unseen:
            own = [each for each in found if each.project == project and each.is_deletion]
            offered = sum(any(option.right for option in each.options) for each in own)
            scores[project] = len(own), offered, sum(chosen(e, weights).right for e in own)
    rows: list[tuple[object, ...]] = [(project, *scores[project]) for project in sorted(scores)]
    rows.append(("all", *map(sum, zip(*scores.values(), strict=True))))
    shares = [first / count for count, _, first in scores.values() if count]
    rows.append(("mean over projects", "", "", f"{mean(shares):.1%}"))
    print_table(("project", "deletions", "among the candidates", "ranked first"), rows)


def _source(weights: Weights) -> str:
    lines = [_HEAD, "WEIGHTS = {"]
    for kind in sorted(weights, key=lambda kind: (kind != "any", kind)):
        kept = (each for each in sorted(weights[kind].items()) if each[1] or kind == "any")
        lines += [f'    "{kind}": {{', *(f'        "{k}": {v},' for k, v in kept), "    },"]
    return "\n".join([*lines, "}\n"])


if __name__ == "__main__":
    main()
