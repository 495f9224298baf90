"""Asking the prover whether an edited event has the POs that it should."""

from __future__ import annotations

from collections.abc import Sequence

from eventb.formula import Formula
from eventb.pog import Obligation, Sequent, axioms_of, invariants_of
from eventb.repair import Checker, Diagnosis, Result
from eventb.repair.budget import Budget
from eventb.repair.diagnosis import Lender
from eventb.repair.equivalence import same_transition
from eventb.search.site import Site

_MOST_HARD = 8


class Verifier:
    def __init__(self, checker: Checker, diagnosis: Diagnosis) -> None:
        self._checker = checker
        self.prover = checker.prover
        self._lender = Lender(diagnosis)
        self._hard_failures = 0

    def follows(self, predicate: Formula, site: Site) -> bool:
        """From the invariants and the event's guards."""
        sequent = Sequent(invariants_of(site.machine.state), site.guards, predicate)
        return self.prover.prove(sequent, quick=True).proved

    def is_tautology(self, predicate: Formula, site: Site) -> bool:
        sequent = Sequent(axioms_of(site.machine.contexts), (), predicate)
        return self.prover.prove(sequent, quick=True).proved

    def alike(self, one: Site, other: Site | None) -> bool:
        """Whether two versions of an event are proved to be the same transition."""
        if other is None:
            return False
        sequents = same_transition(one.machine, one.event, other.event)
        return all(self.prover.prove(each, quick=True).proved for each in sequents)

    def open_among(
        self, obligations: Sequence[Obligation], budget: Budget, *, brief: bool = False
    ) -> list[Result]:
        """Some of those that can't be proved; none only if all are proved."""
        pending = [
            po
            for po in obligations
            if (known := self._lender.verdict_for(po)) is None or not known.proved
        ]
        verdicts = self.prover.prove_all([po.sequent for po in pending], quick=True)
        left = [Result(po, v) for po, v in zip(pending, verdicts, strict=True) if not v.proved]
        if any(result.verdict.refuted for result in left):
            return [result for result in left if result.verdict.refuted]
        # The author's own clause may bring back a PO that only a manual proof closes.
        for result in (each for each in left if not self._checker.vouches_for(each.obligation)):
            if self._hard_failures >= _MOST_HARD or budget.spent:
                return [result]
            # A PO that stays undecided costs the full timeout, which must leave time for others.
            short_of_time = budget.left < 2 * self.prover.settings.timeout
            hurried = brief or short_of_time or self._hard_failures > 0
            prove = self.prover.prove_briefly if hurried else self.prover.prove
            verdict = prove(result.obligation.sequent)
            if not verdict.proved:
                self._hard_failures += not verdict.refuted
                return [Result(result.obligation, verdict)]
        return []
