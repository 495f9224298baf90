"""Our errors and obligations for a corpus project, beside Rodin's."""

import zipfile
from dataclasses import dataclass, field
from functools import cache

from benchmarks.harness import Corpus
from eventb.formats import load_project
from eventb.formula import Formula
from eventb.model import Severity
from eventb.pog import all_obligations
from eventb.static import check_project
from eventb.static.formulas import FormulaCache
from eventb.stored.files import read_obligations
from eventb.stored.sequents import Layer, SequentReader, normal_form

Key = tuple[str, str]


@dataclass
class Comparison:
    obligations: int
    """How many Rodin has."""
    errors: list[str]
    missing: list[Key]
    extra: list[Key]
    other_goal: list[Key] = field(default_factory=list)
    other_hypotheses: list[Key] = field(default_factory=list)


def compare(corpus: Corpus, name: str) -> Comparison:
    """Formulas are compared with their types, up to bound names and the nesting of chains."""
    files = load_project(corpus.project(name))
    checked = check_project(files.project)
    ours = {po.key: po.sequent for po in all_obligations(checked) if po.in_rodin}
    theirs = {(po["component"], po["name"]) for po in corpus.answers(name)["obligations"]}
    problems = (*files.problems, *checked.problems)
    comparison = Comparison(
        obligations=len(theirs),
        errors=[f"{p.component}/{p.element}" for p in problems if p.severity is Severity.ERROR],
        missing=sorted(theirs - ours.keys()),
        extra=sorted(ours.keys() - theirs),
    )
    formulas, normal = FormulaCache(), cache(normal_form)
    with zipfile.ZipFile(corpus.root / "answers" / f"{name}.zip") as archive:
        readers = {
            component: SequentReader(read_obligations(archive.read(f"{component}.bpo")), formulas)
            for component in {component for component, _ in theirs}
        }

    @cache
    def hypotheses(reader: SequentReader, layer: Layer | None) -> list[Formula]:
        if layer is None:
            return []
        own = [normal(reader.predicate(text, layer)) for text in layer.predicates]
        return hypotheses(reader, layer.parent) + own

    for key in sorted(theirs & ours.keys()):
        reader, sequent = readers[key[0]], ours[key]
        if normal(reader.goal(key[1])) != normal(sequent.goal):
            comparison.other_goal.append(key)
        if hypotheses(reader, reader.layer(key[1])) != list(map(normal, sequent.hypotheses)):
            comparison.other_hypotheses.append(key)
    return comparison
