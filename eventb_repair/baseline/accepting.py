"""A check's open POs, held against a baseline or made into one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from eventb.formula import displayable, to_text
from eventb.model import Severity
from eventb.repair import Key, Result
from eventb_repair.api.documents import Staleness
from eventb_repair.baseline.file import Baseline, Entry, baseline_to_replace, save_baseline
from eventb_repair.baseline.fingerprints import Fingerprints

if TYPE_CHECKING:
    from eventb_repair.api.checking import CheckReport

_MESSAGES: dict[Staleness, str] = {
    "changed": "its sequent has changed since it was accepted",
    "refuted": "it was accepted as unknown, and is now refuted",
    "proved": "it is now proved",
    "gone": "the model no longer has this PO",
}


@dataclass(frozen=True, slots=True)
class Stale:
    """An entry that accepts nothing."""

    key: Key
    why: Staleness
    reason: str

    @property
    def message(self) -> str:
        return _MESSAGES[self.why]


def accept(report: "CheckReport", baseline: Baseline) -> "CheckReport":
    """The report with its `accepted` POs and the `stale` entries."""
    results, fingerprints = {result.key: result for result in report.results}, Fingerprints()
    accepted, stale = {}, []
    for entry in baseline.accepted:
        if not _is_judged(entry, report, results):
            continue
        if why := _staleness(entry, results.get(entry.key), fingerprints):
            stale.append(Stale(entry.key, why, entry.reason))
        else:
            accepted[entry.key] = entry.reason
    return replace(report, accepted=accepted, stale=tuple(stale))


def write_baseline(report: "CheckReport", path: Path) -> "CheckReport":
    """The report under a baseline of its open POs, which is written to the path."""
    old = baseline_to_replace(path)
    results, fingerprints = {result.key: result for result in report.results}, Fingerprints()
    earlier = {entry.key: entry for entry in (*old.retired, *old.accepted)}
    open_keys = {result.key for result in report.open}
    entries = [entry for entry in old.accepted if not _is_judged(entry, report, results)]
    taken = open_keys.union(entry.key for entry in entries)
    left = [entry for entry in earlier.values() if entry.key not in taken]
    renamed = {(each.component, each.sequent): each for each in left if each.key not in results}
    # A report may have been held against another file, whose reasons are as good.
    given = {each.key: each.reason for each in report.stale} | dict(report.accepted)
    notes = []
    for result in report.open:
        po, sequent = result.obligation, fingerprints.of(result.obligation.sequent)
        was = earlier.get(result.key) or renamed.get((po.component, sequent))
        # A slower machine may not find the counterexample again.
        was_false = was is not None and (was.sequent, was.status) == (sequent, "refuted")
        entry = Entry(
            component=po.component,
            name=po.name,
            reason=(was and was.reason) or given.get(result.key, ""),
            status="refuted" if result.verdict.refuted or was_false else "unknown",
            goal=displayable(to_text(po.sequent.goal, spaced=True)),
            sequent=sequent,
        )
        entries.append(entry)
        if was and was.reason and (why := _staleness(was, result, fingerprints)):
            notes.append(
                f"{'/'.join(po.key)} keeps its reason, but {_MESSAGES[why]}: read it again"
            )
    new = Baseline(accepted=_in_order(entries), retired=_in_order(_left_behind(old, entries)))
    save_baseline(path, new)
    notes += [
        f'{"/".join(entry.key)} is no longer open; its reason is kept under "retired"'
        for entry in new.retired
        if entry not in old.retired
    ]
    return accept(replace(report, notes=(*report.notes, *notes)), new)


def _left_behind(old: Baseline, entries: Sequence[Entry]) -> list[Entry]:
    """The old entries whose reasons the new ones don't carry on, under their name or another."""
    carried = {(mark, each.reason) for each in entries for mark in (each.key, each.sequent)}
    return [
        each
        for each in dict.fromkeys((*old.retired, *old.accepted))
        if each.reason
        and carried.isdisjoint({(each.key, each.reason), (each.sequent, each.reason)})
    ]


def _is_judged(entry: Entry, report: "CheckReport", results: dict[Key, Result]) -> bool:
    """Whether the check says anything of the entry's PO."""
    if not report.was_proving:
        return False
    if entry.key in results:
        return True
    if any(problem.severity is Severity.ERROR for problem in report.problems):
        return False  # an error hides POs, also in the refinements
    if entry.component in report.components:
        return True
    names = {component.name for component in report.files.project.components}
    return set(report.components) == names and not report.files.is_partial


def _staleness(entry: Entry, result: Result | None, fingerprints: Fingerprints) -> Staleness | None:
    if result is None:
        return "gone"
    if result.verdict.proved:
        return "proved"
    if fingerprints.of(result.obligation.sequent) != entry.sequent:
        return "changed"
    return "refuted" if result.verdict.refuted and entry.status == "unknown" else None


def _in_order(entries: Iterable[Entry]) -> list[Entry]:
    """By name, so that moving an event about leaves the file as it is."""
    return sorted(entries, key=lambda entry: entry.key)
