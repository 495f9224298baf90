"""Fits the search's weights to the clauses that real authors wrote.

Each project is also scored by weights that were fitted without it.
"""

import pickle
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.harness import argument_parser, print_table
from benchmarks.ranking.fitting import chosen, fit, of_kind
from benchmarks.ranking.lessons import Lesson, lessons
from benchmarks.ranking.projects import fitted_projects, folds, kept_lessons
from eventb.errors import EventBError
from eventb.formats import load_project
from eventb.prover import Prover, ProverSettings
from eventb.repair.budget import Budget
from eventb.search.ranking import weights as weights_module
from eventb.search.ranking.candidates import Features

_MOST_EACH = 90
_SECONDS_EACH = 90.0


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
    if arguments.write:
        Path(weights_module.__file__).write_text(_source(*fit(found)), encoding="utf-8")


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
            scores[project] = len(own), offered, sum(chosen(e, *weights).right for e in own)
    rows = [(project, *scores[project]) for project in sorted(scores)]
    rows.append(("all", *map(sum, zip(*scores.values(), strict=True))))
    print_table(("project", "deletions", "among the candidates", "ranked first"), rows)


def _source(weights: Features, liveliness: Features) -> str:
    def table(name: str, entries: Features) -> str:
        kept = {key: round(value, 1) for key, value in sorted(entries.items()) if abs(value) > 0.05}
        return f"{name} = {{\n" + "".join(f'    "{k}": {v},\n' for k, v in kept.items()) + "}\n"

    head = '"""What each trait of a repair costs. `python -m benchmarks.ranking` writes this."""\n'
    tables = [
        table(f"{kind.upper()}_WEIGHTS", of_kind(weights, kind)) for kind in ("guard", "action")
    ]
    return "\n".join([head, *tables, table("LIVELINESS_WEIGHTS", liveliness)])


if __name__ == "__main__":
    main()
