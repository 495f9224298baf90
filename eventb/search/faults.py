"""What is wrong with one machine, once the slips that hide its meaning are mended."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from eventb.causes.requirements import WrongInvariant, wrong_invariants
from eventb.pog import Obligation
from eventb.repair import Assessment
from eventb.search.site import MachineSite
from eventb.search.verifying import Verifier


@dataclass(frozen=True)
class Faults:
    site: MachineSite
    base: Assessment
    """The edits to earlier machines and the mended slips, on which every plan builds."""
    failing: list[Obligation]
    placeholders: dict[str, str]
    """For an event, the label of a new guard that only types its parameters."""
    verifier: Verifier

    @cached_property
    def wrong_invariant(self) -> WrongInvariant | None:
        """One that may be the cause of all that fails, and that the user has not ruled out."""
        own = [each for each in self.base.remaining if each.key[0] == self.site.machine_name]
        found = wrong_invariants(self.site.whole, own, self.verifier.prover)
        allowed = (each for each in found if self.site.may_edit("invariant", each.label))
        return next((each for each in allowed if len(each.broken) == len(own)), None)

    @property
    def events(self) -> list[str]:
        """The labels of the events that need a fix, and may get one."""
        failing = (po.event for po in self.failing if po.event)
        sites = map(self.site.at, dict.fromkeys([*self.placeholders, *failing]))
        return [each.label for each in sites if each.may_edit("guard") or each.may_edit("action")]
