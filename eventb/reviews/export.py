"""What becomes of each PO in an export, and the files that change."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from eventb.errors import EventBError
from eventb.formats import ProjectFiles
from eventb.formula import flatten
from eventb.model import Problem, Severity
from eventb.pog import Kind, Obligation, obligations
from eventb.pog.components import po_name
from eventb.prover import Prover
from eventb.reviews.proof_file import ProofFile
from eventb.reviews.review import Review
from eventb.reviews.support import find_supports
from eventb.sequents import Sequent
from eventb.static import CheckedProject, check_project, errors_of
from eventb.stored.files import DamagedError, read_proofs
from eventb.theories import uses_theories
from eventb.vacuity import CONTRADICTION, vacuity_problems


class Fate(StrEnum):
    EXPORTED = "exported"
    CURRENT = "current"
    """An earlier export still stands."""
    KEPT = "kept"
    """It has a proof that is not ours, finished or not."""
    WITHDRAWN = "withdrawn"
    """It is false, and had a review of ours."""
    SKIPPED = "skipped"


@dataclass(frozen=True, slots=True)
class ProofExport:
    obligation: Obligation
    fate: Fate
    review: Review | None = None
    reason: str | None = None
    """Why it gets no review."""


@dataclass
class Export:
    proofs: list[ProofExport] = field(default_factory=list)
    old: dict[Path, bytes | None] = field(default_factory=dict)
    new: dict[Path, bytes | None] = field(default_factory=dict)
    """The files that change, before and after. None is no file."""
    notes: list[str] = field(default_factory=list)


def plan_export(
    files: ProjectFiles,
    components: Sequence[str],
    prover: Prover,
    progress: Callable[[int, int], None] | None = None,
) -> Export:
    """The reviews for these components, and the files that would hold them. Nothing is written."""
    homes = {name: ProofFile(*files.beside_rodin_file(name, ".bpr")) for name in components}
    checked = check_project(files.project)
    pos = [po for name in components for po in obligations(checked, name) if po.in_rodin]
    errors = [p for p in (*files.problems, *errors_of(checked)) if p.severity is Severity.ERROR]
    flaws = _flaws(checked, components, errors, "an error")
    done = {po.key: out for po in pos if (out := _unproved(po, homes[po.component], flaws))}
    wanted = [po for po in pos if po.key not in done]
    steps = iter(range(1, 2 * len(wanted) + 1))

    def step(*_: object) -> None:
        if progress:
            progress(next(steps), 2 * len(wanted))

    names = ["/".join(po.key) for po in wanted]
    verdicts = prover.prove_all([po.sequent for po in wanted], step, names=names)
    proved = {po.key for po, verdict in zip(wanted, verdicts, strict=True) if verdict.proved}
    void = [
        p for p in vacuity_problems(checked, prover, components, proved) if p.code == CONTRADICTION
    ]
    flaws = _flaws(checked, components, void, "a contradiction")
    for po, verdict in zip(wanted, verdicts, strict=True):
        ours = homes[po.component].review(po.name)
        if ours and verdict.refuted:
            done[po.key] = ProofExport(po, Fate.WITHDRAWN, reason="it is refuted")
        elif ours and ours.fits(as_in_rodin(po)):
            done[po.key] = ProofExport(po, Fate.CURRENT, ours)
        elif po.component in flaws or not verdict.proved:
            reason = flaws.get(po.component, f"it is {verdict.status}")
            done[po.key] = ProofExport(po, Fate.SKIPPED, reason=reason)
        else:
            continue
        step()
    done |= {each.obligation.key: each for each in _reviewed(prover, wanted, done, step)}
    export = Export([done[po.key] for po in pos])
    for name, home in homes.items():
        _merge(export, files, name, home)
    return export


def _flaws(
    checked: CheckedProject, components: Sequence[str], problems: Sequence[Problem], what: str
) -> dict[str, str]:
    """For each component that has one of the problems or builds on one, a remark that says so."""
    return {
        name: f"{above.name} has {what}"
        for name in (components if problems else ())
        for above in reversed(checked.project.up_to(name).components)
        if any(problem.component == above.name for problem in problems)
    }


def _unproved(po: Obligation, home: ProofFile, flaws: dict[str, str]) -> ProofExport | None:
    """The fate of a PO that needs no attempt at a proof."""
    if home.is_theirs(po.name):
        return ProofExport(po, Fate.KEPT, reason="it has a proof in Rodin, finished or not")
    if po.component in flaws:
        return ProofExport(po, Fate.SKIPPED, reason=flaws[po.component])
    if po.name != po_name(po.event, po.label, po.kind):
        return ProofExport(po, Fate.SKIPPED, reason="Rodin gives another PO the same name")
    if uses_theories(po.sequent.predicates()):
        return ProofExport(po, Fate.SKIPPED, reason="it uses a theory")
    if po.strengthened:
        return ProofExport(po, Fate.SKIPPED, reason="Rodin's goal is weaker than ours")
    return None


def as_in_rodin(po: Obligation) -> Sequent:
    """The sequent as Rodin nests it, which merges the quantifiers of a FIS goal."""
    return replace(po.sequent, goal=flatten(po.sequent.goal)) if po.kind is Kind.FIS else po.sequent


def _reviewed(
    prover: Prover,
    wanted: Sequence[Obligation],
    done: dict[tuple[str, str], ProofExport],
    step: Callable[[], None],
) -> Iterator[ProofExport]:
    pos = [po for po in wanted if po.key not in done]
    sequents = list(map(as_in_rodin, pos))
    supports = find_supports(prover, sequents, step)
    for po, sequent, support in zip(pos, sequents, supports, strict=True):
        if support is None:
            yield ProofExport(po, Fate.SKIPPED, reason="it is not shown to be well defined")
        elif (review := Review.of(support, sequent.goal)).fits(sequent):
            yield ProofExport(po, Fate.EXPORTED, review)
        else:
            raise EventBError(f"{'/'.join(po.key)}: its formulas would not read back")


def _merge(export: Export, files: ProjectFiles, component: str, home: ProofFile) -> None:
    reviews = {
        each.obligation.name: each.review
        for each in export.proofs
        if each.obligation.component == component and each.fate in (Fate.EXPORTED, Fate.WITHDRAWN)
    }
    if not reviews:
        return
    # Rodin looks at a proof again only if it has no status.
    path, statuses = files.beside_rodin_file(component, ".bps")
    if statuses is not None:
        live = {
            each.obligation.name for each in export.proofs if each.obligation.component == component
        }
        lost = [
            n for n in _discharged(statuses) & live if n not in reviews and not home.has_proof(n)
        ]
        if lost:
            export.notes.append(
                f"{path.name} stays, as the only record of the proof of {min(lost)}"
                f"{f' and {len(lost) - 1} more' if lost[1:] else ''}; "
                f"Rodin shows the reviews of {component} once you delete that file"
            )
        else:
            export.old[path], export.new[path] = statuses, None
    export.old[home.path], export.new[home.path] = home.content, home.merged(reviews)


def _discharged(statuses: bytes) -> set[str]:
    try:
        return set(read_proofs(statuses))
    except DamagedError:
        return set()
