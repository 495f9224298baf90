"""`gutted-event`: an action is removed, and its variable is assigned no other way."""

from __future__ import annotations

import re
from collections.abc import Iterator

from eventb.drafting.clauses import renamed
from eventb.explore import guards_of
from eventb.formula import (
    Assignment,
    FormulaError,
    Name,
    Op,
    before_after,
    conj,
    feasibility,
    free_names,
    make,
    parse_assignment,
)
from eventb.objections.objection import Objection, ObjectionKind
from eventb.objections.revision import Remark, Revision
from eventb.pog import Sequent, invariants_of
from eventb.static import CheckedEvent


def gutted_events(change: Revision) -> Iterator[Remark]:
    for edit in change.edited("remove", "action"):
        event = change.after.events.get(edit.event or "")
        written = change.before.source.event(edit.event or "")
        if not event or not written or all(a.label != edit.label for a in written.actions):
            continue
        what = f"{edit.quoted} is removed from {change.name}/{event.label}"
        for variable in _targets(change, edit.text):
            old = change.before.events.get(event.label)
            if old and (_had_no_effect(change, old, variable) or _is_moved(change, old, variable)):
                continue
            if assignment_to(event, variable) is None:
                message = f"{what}, which no longer assigns {variable.name}"
                yield Objection(ObjectionKind.GUTTED_EVENT, message)
            elif _leaves_alone(change, event, variable):
                message = f"{what}, and what replaces it never changes {variable.name} (proved)"
                yield Objection(ObjectionKind.GUTTED_EVENT, message)


def assignment_to(event: CheckedEvent, variable: Name) -> Assignment | None:
    for action in event.actions:
        if not action.default and variable in action.assignment.targets:
            return action.assignment
    return None


def _targets(change: Revision, text: str) -> list[Name]:
    """From the text, since an action with an error is not in the checked model."""
    variables = change.after.variables
    try:
        names = [t.name for t in parse_assignment(text, change.after.language).targets]
    except FormulaError:
        names = [first[0]] if (first := re.match(r"\w+", text.strip())) else []
    return [Name(name, variables[name]) for name in names if name in variables]


def _had_no_effect(change: Revision, old: CheckedEvent, variable: Name) -> bool:
    """An action with no outcome changes nothing either, but only because it is faulty."""
    assignment = assignment_to(old, variable)
    if assignment is None or not _leaves_alone(change, old, variable):
        return False
    sequent = Sequent(invariants_of(change.after.state), guards_of(old), feasibility(assignment))
    return change.prover.prove(sequent, quick=True).proved


def _is_moved(change: Revision, old: CheckedEvent, variable: Name) -> bool:
    """Whether the very action now goes to a sibling variable, of which a failing PO spoke."""
    assignment, event = assignment_to(old, variable), change.after.events[old.label]
    others = (each for each in change.after.events.values() if each is not event)
    if assignment is None or not any(
        assignment_to(each, variable) for each in others if not each.is_initialisation
    ):
        return False
    wanted = free_names(conj(po.sequent.goal for po in change.suspects if po.event == old.label))
    return any(
        assignment_to(event, other) == renamed(assignment, {variable.name: other})
        and not _leaves_alone(change, event, other)
        for other in wanted.values()
        if other.type == variable.type and not assignment_to(old, other)
    )


def _leaves_alone(change: Revision, event: CheckedEvent, variable: Name) -> bool:
    assignment = assignment_to(event, variable)
    if assignment is None or event.is_initialisation:
        return False
    given = (*guards_of(event), before_after(assignment))
    unchanged = make(Op.EQ, variable.primed(), variable)
    sequent = Sequent(invariants_of(change.after.state), given, unchanged)
    return change.prover.prove(sequent, quick=True).proved
