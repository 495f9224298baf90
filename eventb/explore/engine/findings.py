"""What a search for a state or a step established."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from eventb.explore.engine.instances import Instance
from eventb.explore.engine.search import Search
from eventb.explore.engine.traces import Trace


class Reach(StrEnum):
    FOUND = "found"
    IMPOSSIBLE = "impossible"
    """Proved, for every instance."""
    EXHAUSTED = "exhausted"
    """It is in no reachable state of any instance that was tried."""
    BOUNDED = "not-found"
    """The search ended at a bound, or could not start."""


@dataclass(frozen=True, slots=True)
class Finding:
    reach: Reach
    trace: Trace | None = None
    states: int = 0
    instances: int = 0
    proof: str | None = None
    """Why it is impossible."""

    @property
    def ruled_out(self) -> bool:
        return self.reach in (Reach.IMPOSSIBLE, Reach.EXHAUSTED)

    @property
    def absence(self) -> str:
        """What is known of an event whose steps are ruled out. Only a proof is certain."""
        claim = "can never occur" if self.reach is Reach.IMPOSSIBLE else "seems never to occur"
        return f"{claim} ({self.evidence})"

    @property
    def evidence(self) -> str:
        """A phrase that says which of the four it is."""
        if self.trace:
            return f"found: {self.trace.summary()}"
        if self.reach is Reach.IMPOSSIBLE:
            return f"proved impossible: {self.proof}"
        if not self.instances:
            return "not searched: no small instance of the sets and constants was found"
        states = f"{self.states} state" + "s" * (self.states != 1)
        instances = f"{self.instances} small instance" + "s" * (self.instances != 1)
        if self.reach is Reach.EXHAUSTED:
            return f"not found on {instances}, each searched to the end: {states} in all"
        return f"not found within the bounds: {states} on {instances}"


class Tally:
    """Adds up the searches that did not find something. The last on each instance counts."""

    def __init__(self) -> None:
        self._searches: dict[Instance, tuple[int, bool]] = {}

    def add(self, search: Search, *, settled: bool = True) -> None:
        self._searches[search.instance.plain] = search.visited, search.exhausted and settled

    def exhausted(self, instance: Instance) -> bool:
        return self._searches.get(instance.plain, (0, False))[1]

    def finding(self, *, only_instance: bool = False) -> Finding:
        states = sum(count for count, _ in self._searches.values())
        if not self._searches or not all(whole for _, whole in self._searches.values()):
            return Finding(Reach.BOUNDED, None, states, len(self._searches))
        if only_instance:
            proof = f"the machine has no constants, and its reachable states number {states}"
            return Finding(Reach.IMPOSSIBLE, None, states, 1, proof)
        return Finding(Reach.EXHAUSTED, None, states, len(self._searches))
