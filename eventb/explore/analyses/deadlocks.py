"""Reachable states in which no event can occur."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from eventb.explore.engine.checks import Invariants
from eventb.explore.engine.rules import Row
from eventb.explore.engine.search import Search, Visit
from eventb.explore.engine.system import guards_of, ordinary_events, system_of
from eventb.static import CheckedMachine


def can_get_stuck(machine: CheckedMachine) -> bool:
    """False if some event has no guard, or if errors hide what the events do."""
    always = any(not guards_of(event) for event in ordinary_events(machine))
    return not always and system_of(machine).faithful


def stuck_states(search: Search, visits: Iterable[Visit] | None = None) -> Iterator[Row]:
    """Those that satisfy the invariants: any other is the business of a PO."""
    invariants = None
    for visit in search if visits is None else visits:
        if visit.state is not None and visit.complete and not visit.edges:
            invariants = invariants or Invariants(search.system, search.instance)
            if invariants.hold(search, visit.state):
                yield visit.state
