"""Reachable states in which no event can occur."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from eventb.explore.engine.checks import InvariantTest
from eventb.explore.engine.rules import Row
from eventb.explore.engine.search import Search, Visit
from eventb.explore.engine.system import guards_of, ordinary_events, system_of
from eventb.static import CheckedMachine


def can_get_stuck(machine: CheckedMachine) -> bool:
    """Whether a deadlock is worth a search: each event has a guard, and no error hides one."""
    always = any(not guards_of(event) for event in ordinary_events(machine))
    return not always and system_of(machine).faithful


def stuck_states(search: Search, visits: Iterable[Visit] | None = None) -> Iterator[Row]:
    """The deadlocked states that satisfy the invariants. Any other is the business of a PO."""
    invariants = None
    for visit in search if visits is None else visits:
        if visit.state is not None and visit.complete and not visit.edges:
            invariants = invariants or InvariantTest(search.system, search.instance)
            if invariants.hold(search, visit.state):
                yield visit.state
