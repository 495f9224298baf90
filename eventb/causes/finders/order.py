"""`order`: a clause is right, but stands before one that it needs."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.situation import Situation
from eventb.causes.slips.readings import is_slip
from eventb.causes.slips.uses import types
from eventb.causes.slips.written import Written, written_at, written_in
from eventb.model import SLOTS, Edit, replacement
from eventb.pog import Kind, Obligation
from eventb.static import CheckedClause, Code, errors_of, try_edits

_MOST_TRIED = 12
_REASON = "a clause may rely only on those before it, and their order means nothing else"


def order_causes(situation: Situation) -> Iterator[Cause]:
    for error in situation.errors:
        if error.code == Code.TYPE and not is_slip(error):
            for written in written_at(situation.checked, error)[:1]:
                yield from _before_its_typing(situation, written)
    for po in _failing(situation, Kind.WD):
        yield from _before_its_hypothesis(situation, po)
    # To take a mark off in a context would add an axiom, so there the move is tried first.
    for po in _failing(situation, Kind.THM):
        early = _clause_of(situation, po) if po.component in situation.checked.contexts else None
        if early and not any(types(early, name) for name in early.names):
            yield from _before_its_hypothesis(situation, po)


def early_theorems(situation: Situation) -> Iterator[Cause]:
    """For those whose mark has been found to be meant."""
    for po in _failing(situation, Kind.THM):
        yield from _before_its_hypothesis(situation, po)


def _failing(situation: Situation, kind: Kind) -> list[Obligation]:
    return [r.obligation for r in situation.failing if r.obligation.kind is kind][:_MOST_TRIED]


def _clause_of(situation: Situation, po: Obligation) -> Written | None:
    clauses = written_in(situation.checked, po.component)
    return next((c for c in clauses if (c.event, c.clause.label) == (po.event, po.label)), None)


def _before_its_typing(situation: Situation, early: Written) -> Iterator[Cause]:
    known = len(errors_of(situation.checked))
    later = _after(early)
    moves = []
    typings = [each for each in later if any(types(each, name) for name in early.names)]
    for needed in typings[:_MOST_TRIED]:
        for edits in _moves(early, needed, later):
            after, brought_in = try_edits(situation.checked, edits)
            if not brought_in and len(errors_of(after)) < known:
                moves.append((len(errors_of(after)), needed, edits))
    fewest = min((errors for errors, _, _ in moves), default=0)
    best = [(needed, edits) for errors, needed, edits in moves if errors == fewest]
    for needed, edits in sorted(best, key=lambda each: len(situation.after(each[1]).remaining)):
        yield _cause(early, needed, edits, "its types")


def _before_its_hypothesis(situation: Situation, po: Obligation) -> Iterator[Cause]:
    early = _clause_of(situation, po)
    if early is None or situation.budget.spent:
        return
    formulas = {each.label: each.formula for each in _facts(situation, po)}
    later = _after(early)
    usable = [each for each in later if each.clause.label in formulas]

    def suffices(last: int) -> bool:
        more = tuple(formulas[each.clause.label] for each in usable[: last + 1])
        sequent = replace(po.sequent, local=po.sequent.local + more)
        return situation.prover.prove(sequent, quick=True).proved

    if not usable or not suffices(len(usable) - 1):
        return
    needed = usable[bisect_left(range(len(usable) - 1), True, key=suffices)]
    left = {result.key for result in situation.failing} - {po.key}
    for edits in _moves(early, needed, later):
        after = situation.after(edits)
        if not after.new_errors and all(result.key in left for result in after.remaining):
            what = "its proof" if po.kind is Kind.THM else "being well defined"
            yield _cause(early, needed, edits, what)


def _facts(situation: Situation, po: Obligation) -> Sequence[CheckedClause]:
    if context := situation.checked.contexts.get(po.component):
        return context.axioms
    machine = situation.checked.machines[po.component]
    return machine.events[po.event].guards if po.event else machine.invariants


def _after(early: Written) -> list[Written]:
    """The later axioms, invariants or guards in the same list."""
    if not SLOTS[early.kind].is_fact or early.clause.generated:
        return []
    clauses = written_in(early.checked, early.component.name)
    own = [each for each in clauses if each.owner is early.owner and each.kind == early.kind]
    index = next(at for at, each in enumerate(own) if each.clause is early.clause)
    return [each for each in own[index + 1 :] if not each.clause.generated]


def _moves(early: Written, needed: Written, later: list[Written]) -> Iterator[tuple[Edit, Edit]]:
    """The early clause put after the needed one, then the needed one put before it."""
    following = [each.clause.label for each in later[later.index(needed) + 1 :]]
    for moved, before in (early, next(iter(following), None)), (needed, early.clause.label):
        gone, added = replacement(early.checked.project, moved.removal)
        yield gone, replace(added, before=before)


def _cause(early: Written, needed: Written, edits: tuple[Edit, Edit], what: str) -> Cause:
    message = f"{early.removal.quoted} needs {needed.removal.quoted} for {what}, but comes first."
    remedy = Remedy(edits, _REASON, is_reading=True)
    return Cause(CauseKind.ORDER, early.component.name, early.element, message, (remedy,))
