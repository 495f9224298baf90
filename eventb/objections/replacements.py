"""A replacement that says nothing, or that takes from the event what made it one of its own."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, permutations

from eventb.explore import guards_of, stated_axioms, stated_invariants
from eventb.formula import Formula, Name, Op, before_after, canonical, conj, make, substitute
from eventb.model import Edit
from eventb.objections.objection import Objection, ObjectionKind
from eventb.objections.revision import Remark, Revision
from eventb.pog import Sequent
from eventb.static import CheckedEvent, CheckedMachine

_MOST_PAIRINGS = 24
"""Of the ways to match the parameters of two events, how many are tried."""


def pointless_replacements(change: Revision) -> Iterator[Remark]:
    removed = [*change.edited("remove", "guard"), *change.edited("remove", "action")]
    for label in dict.fromkeys(edit.event or "" for edit in removed):
        event, old = change.after.events.get(label), change.intact_before(label)
        if event is None or (old is None and _only_mends(change, label)):
            continue
        if any(edit.event == label for edit in change.edited("remove", "guard")):
            for edit in change.edited("add", "guard"):
                if edit.event == label:
                    yield from _pointless_guard(change, edit, event, old)
        if event.is_initialisation:
            continue
        place = f"{change.name}/{label}"
        twins = _twins(change, change.after, event)
        if twins and not (old and _twins(change, change.before, old)):
            message = f"with the replacement, {place} does just what {twins[0]} does (proved)"
            yield Objection(ObjectionKind.COPIED_EVENT, message)
        if event.actions and _is_idle(change, event) and not (old and _is_idle(change, old)):
            message = f"with the replacement, {place} never changes anything (proved)"
            yield Objection(ObjectionKind.IDLE_EVENT, message)


def _only_mends(change: Revision, label: str) -> bool:
    """Whether the new clauses keep each name and number of the ill-formed ones, and add no name.

    What is pointless in them was then the author's.
    """
    known = {*change.after.types, *change.after.events[label].parameters}
    operands: dict[str, set[str]] = {"add": set(), "remove": set()}
    for edit in (each for each in change.edits if each.event == label):
        words = re.findall(r"\w+", edit.text)
        operands[edit.op].update(word for word in words if word in known or word.isdigit())
    return operands["add"] == operands["remove"]


def _pointless_guard(
    change: Revision, edit: Edit, event: CheckedEvent, old: CheckedEvent | None
) -> Iterator[Objection]:
    """A guard that had an error may have been no more than a typing, so `old` must be intact."""
    new = next((guard for guard in event.guards if guard.label == edit.label), None)
    if new is None:
        return
    what = f"{edit.quoted} in {change.name}/{event.label}"
    for other in event.guards:
        if other is not new and canonical(other.formula) == canonical(new.formula):
            yield Objection(ObjectionKind.REPEATED_CLAUSE, f"{what} repeats @{other.label}")
    gone = [guard.formula for guard in old.guards if guard not in event.guards] if old else []
    if gone and is_tautology(change, new.formula) and not is_tautology(change, conj(gone)):
        yield Objection(ObjectionKind.TAUTOLOGY, f"{what} is always true (proved)")


def is_tautology(change: Revision, predicate: Formula) -> bool:
    sequent = Sequent(stated_axioms(change.after.contexts), (), predicate)
    return change.prover.prove(sequent, quick=True).proved


def _twins(change: Revision, machine: CheckedMachine, event: CheckedEvent) -> list[str]:
    """The other events that are proved to have the same guards and the same effect."""
    return [
        other.label
        for other in machine.events.values()
        if other is not event and not other.is_initialisation
        if _assigned(other) == _assigned(event) and other.abstract == event.abstract
        if any(_agree(change, event, other, names) for names in _pairings(other, event))
    ]


def _pairings(other: CheckedEvent, event: CheckedEvent) -> Iterator[dict[str, Formula]]:
    """The ways to give the parameters of `other` the names of those of `event`."""
    if len(other.parameters) == len(event.parameters):
        ours = [Name(name, type_) for name, type_ in event.parameters.items()]
        for order in islice(permutations(ours), _MOST_PAIRINGS):
            if [name.type for name in order] == list(other.parameters.values()):
                yield dict(zip(other.parameters, order, strict=True))


def _agree(
    change: Revision, event: CheckedEvent, other: CheckedEvent, names: dict[str, Formula]
) -> bool:
    same = make(Op.IFF, _step(event), substitute(_step(other), names))
    sequent = Sequent(stated_invariants(change.after.state), (), same)
    return change.prover.prove(sequent, quick=True).proved


def _is_idle(change: Revision, event: CheckedEvent) -> bool:
    unchanged = conj(make(Op.EQ, name.primed(), name) for name in _assigned(event).values())
    sequent = Sequent(stated_invariants(change.after.state), (_step(event),), unchanged)
    return change.prover.prove(sequent, quick=True).proved


def _step(event: CheckedEvent) -> Formula:
    return conj([*guards_of(event), *(before_after(each.assignment) for each in event.actions)])


def _assigned(event: CheckedEvent) -> dict[str, Name]:
    return {name.name: name for action in event.actions for name in action.assignment.targets}
