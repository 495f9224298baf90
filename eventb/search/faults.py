"""What is wrong with one machine, once the slips that hide its meaning are mended."""

from __future__ import annotations

from dataclasses import dataclass

from eventb.model import Edit
from eventb.pog import Obligation
from eventb.repair import Assessment, RepairTask
from eventb.search.generators.static_fixes import mend_errors, mend_primes
from eventb.search.site import MachineSite
from eventb.search.verifying import Verifier
from eventb.static import check_project


@dataclass(frozen=True)
class Faults:
    site: MachineSite
    base: Assessment
    """The edits to earlier machines and the mended slips, on which every plan builds."""
    failing: list[Obligation]
    placeholders: dict[str, str]
    """For an event, the label of a new guard that only types its parameters."""
    typings: list[Edit]
    """The new invariants that only type a variable."""
    verifier: Verifier

    @property
    def events(self) -> list[str]:
        """The labels of the events that need a fix."""
        failing = (po.event for po in self.failing if po.event)
        return list(dict.fromkeys([*self.placeholders, *failing]))


def find_faults(task: RepairTask, start: Assessment, name: str) -> Faults:
    """The faults of the named machine after the edits of `start`. It runs the prover."""
    errors = [error for error in start.remaining_errors if error.component == name]
    mended = mend_errors(start.diagnosis.checked, name, errors)
    base = task.judge([*start.edits, *mended.edits], objections=False)
    refuted = [r.obligation for r in base.remaining if r.key[0] == name and r.verdict.refuted]
    if primed := mend_primes(base.diagnosis.checked.machines[name], refuted):
        base = task.judge([*base.edits, *primed], objections=False)
    whole = base.diagnosis.checked
    failing = [result.obligation for result in base.remaining if result.key[0] == name]
    # An ignored PO may not exist yet: a new action brings in those of its variable.
    still_open = [*(result.key for result in base.diagnosis.open), *task.ignore]
    tolerated = {po for component, po in still_open if component == name}
    tolerated -= {po.name for po in failing}
    checked = check_project(whole.project.up_to(name), whole)
    site = MachineSite(checked, whole, name, "", frozenset(tolerated))
    verifier = Verifier(task.checker, base.diagnosis)
    return Faults(site, base, failing, mended.placeholders, mended.typings, verifier)
