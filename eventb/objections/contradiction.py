"""`contradiction`: the invariants or the initialisation can no longer be satisfied."""

from __future__ import annotations

from collections.abc import Iterator

from eventb.explore import (
    contradictory_invariants,
    infeasible_initialisation,
    listed,
)
from eventb.model import INITIALISATION
from eventb.objections.objection import Objection, ObjectionKind
from eventb.objections.revision import Remark, Revision


def contradictions(change: Revision) -> Iterator[Remark]:
    before, after, prover = change.before, change.after, change.prover
    if change.edited("add", "invariant"):
        labels = contradictory_invariants(after, prover)
        if labels and not contradictory_invariants(before, prover):
            message = f"no state of {change.name} satisfies {listed(labels)} (proved)"
            yield Objection(ObjectionKind.CONTRADICTION, message)
    if INITIALISATION in change.touched:
        labels = infeasible_initialisation(after, prover)
        if labels and not infeasible_initialisation(before, prover):
            message = (
                f"{change.name} has no initial state: {labels[0]} has no value to give (proved)"
            )
            yield Objection(ObjectionKind.CONTRADICTION, message)
