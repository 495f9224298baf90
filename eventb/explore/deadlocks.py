"""Reachable states in which no event can occur."""

from __future__ import annotations

from collections.abc import Iterator

from eventb.explore.checks import Invariants
from eventb.explore.rules import Row
from eventb.explore.search import Search
from eventb.explore.system import system_of
from eventb.formula import Becomes
from eventb.static import CheckedMachine


def can_get_stuck(machine: CheckedMachine) -> bool:
    """False if some event plainly can always occur, or if errors hide what the events do."""
    always = any(
        not event.is_initialisation
        and all(guard.theorem for guard in event.guards)
        and all(action.assignment.kind is Becomes.EQUAL for action in event.actions)
        for event in machine.events.values()
    )
    return not always and system_of(machine).faithful


def stuck_states(search: Search) -> Iterator[Row]:
    """Those that satisfy the invariants: any other is the business of a PO."""
    invariants = None
    for visit in search:
        if visit.state is not None and visit.complete and not visit.edges:
            invariants = invariants or Invariants(search.system, search.instance)
            if invariants.hold(search, visit.state):
                yield visit.state
