"""`contradiction`: the axioms, invariants or initialisation can no longer be satisfied."""

from __future__ import annotations

from collections.abc import Iterator

from eventb.explore import (
    conflicting_axioms,
    contradictory_invariants,
    infeasible_initialisation,
    listed,
)
from eventb.model import INITIALISATION
from eventb.objections.objection import Objection, ObjectionKind
from eventb.objections.revision import Remark, Revision


def contradictions(change: Revision) -> Iterator[Remark]:
    before, after, prover = change.before, change.after, change.prover
    if change.has_new_axioms:
        labels = [label for _, label in conflicting_axioms(after.contexts, prover)]
        if labels and not conflicting_axioms(before.contexts, prover):
            message = f"no constants satisfy {listed(labels)} (proved)"
            yield Objection(ObjectionKind.CONTRADICTION, message)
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
