"""A new invariant that says nothing, or that leaves one of the author's with nothing to say."""

from __future__ import annotations

from collections.abc import Iterator

from eventb.explore import stated_invariants
from eventb.formula import (
    Apply,
    Binder,
    Formula,
    Op,
    canonical,
    forall,
    free_names,
    is_trivial,
    neg,
)
from eventb.model import lemmas_in
from eventb.objections.objection import Objection, ObjectionKind
from eventb.objections.replacements import is_tautology
from eventb.objections.revision import Remark, Revision
from eventb.pog import Sequent
from eventb.static import CheckedMachine


def pointless_invariants(change: Revision) -> Iterator[Remark]:
    lemmas = lemmas_in(change.edits)  # A lemma is meant to say nothing new.
    added = {e.label: e for e in change.edited("add", "invariant") if e not in lemmas}
    if not added:
        return
    old = [each for each in change.after.invariants if each.label not in added]
    untyped = {name for name, _ in change.after.variables.items() - change.before.variables.items()}
    intact = {each.label for each in change.before.invariants}
    # A name may also get its type too late for an invariant that needs it.
    untyped.update(
        name for each in old if each.label not in intact for name in free_names(each.formula)
    )
    mended = {edit.label for edit in change.edited("remove", "invariant")} - intact
    for new in change.after.invariants:
        if new.label not in added:
            continue
        what = f"{added[new.label].quoted} in {change.name}"
        twin = next((o for o in old if canonical(o.formula) == canonical(new.formula)), None)
        if twin and not twin.theorem:
            yield Objection(ObjectionKind.REPEATED_CLAUSE, f"{what} repeats @{twin.label}")
        elif new.label in mended and is_trivial(new.formula):
            continue  # The author's own typing, such as `b ∈ BOOL`.
        elif untyped.isdisjoint(free_names(new.formula)) and is_tautology(change, new.formula):
            yield Objection(ObjectionKind.TAUTOLOGY, f"{what} is always true (proved)")
    # An invariant whose POs all held gains nothing by it: then the idle case is the author's own.
    failing = {po.label for po in change.suspects}
    for each in (each for each in old if each.label in failing):
        never = _never_applies(each.formula)
        if (
            never
            and _holds(change, change.after, never)
            and not _holds(change, change.before, never)
        ):
            message = (
                f"with the new invariants, the premise of @{each.label} in {change.name} "
                "never holds (proved), so it says nothing"
            )
            yield Objection(ObjectionKind.VACUOUS_INVARIANT, message)


def _never_applies(invariant: Formula) -> Formula | None:
    """That the premise of an implication is false; None for any other formula."""
    match invariant:
        case Apply(Op.IMPLIES, (premise, _)):
            return neg(premise)
        case Binder(Op.FORALL, names, body) if never := _never_applies(body):
            return forall(names, never)
    return None


def _holds(change: Revision, machine: CheckedMachine, predicate: Formula) -> bool:
    sequent = Sequent(stated_invariants(machine.state), (), predicate)
    return change.prover.prove(sequent, quick=True).proved
