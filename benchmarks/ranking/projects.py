"""Which projects the ranking is fitted on, and which are kept out of the fit."""

import pickle
from collections.abc import Sequence
from pathlib import Path

from benchmarks.harness import Corpus
from benchmarks.ranking.lessons import Lesson

_HELD_OUT = ("abrial-modes", "ebike-umlb", "ispras-traffic-light", "to-txt-sample")
_NEAR_COPIES = ("abrial-brp-f01",)
_EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
_FOLDS = 5


def fitted_projects(corpus: Corpus) -> list[Path]:
    names = [name for name in corpus.names() if name not in (*_HELD_OUT, *_NEAR_COPIES)]
    examples = [each for each in sorted(_EXAMPLES.glob("*/")) if each.name != "faulty"]
    return [*map(corpus.project, names), *corpus.texts(), *examples]


def held_out_projects(corpus: Corpus) -> list[Path]:
    return [*map(corpus.project, _HELD_OUT), *corpus.more()]


def kept_lessons(folder: Path) -> list[Lesson]:
    kept = sorted(folder.glob("*.pickle"))
    return [lesson for path in kept for lesson in pickle.loads(path.read_bytes())]


def folds(lessons: Sequence[Lesson]) -> list[list[str]]:
    """The projects' names, in groups that are each left out of one fit."""
    projects = sorted({each.project for each in lessons})
    return [projects[fold::_FOLDS] for fold in range(_FOLDS)]
