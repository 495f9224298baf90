"""Which events can occur."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from eventb.explore.analyses.houdini import disablings, inductive, never_enabled, obstacles
from eventb.explore.engine.findings import Finding, Reach, Tally
from eventb.explore.engine.goal_distance import towards
from eventb.explore.engine.instances import (
    Instance,
    instance_for,
    instance_starting_with,
    instances_for_all,
    instances_of,
    reads_tables,
)
from eventb.explore.engine.search import Bounds, Search
from eventb.explore.engine.system import guards_of, slice_for, system_of
from eventb.explore.engine.traces import Trace
from eventb.prover import Prover
from eventb.refuter import MEDIUM, SMALL
from eventb.static import CheckedEvent, CheckedMachine

GLANCE = Bounds(400)
THOROUGH = Bounds(5000)
_FEW_STATES = 100
_MOST_SUITED = 2
_MOST_PURSUED = 4
_MOST_INDUCED = 6
_MOST_TOGETHER = 8
_CONTRADICTORY = "its guards hold in no state that the invariants allow"


def first_steps(search: Search, labels: Sequence[str]) -> dict[str, Finding]:
    """A trace to each of these events that the search meets. It ends once it has met them all."""
    wanted, found = set(labels), {}
    for visit in search:
        for edge in visit.edges:
            if edge.rule.label in wanted:
                wanted.remove(edge.rule.label)
                found[edge.rule.label] = Finding(Reach.FOUND, search.trace(visit.state, edge))
        if not wanted:
            break
    return found


class Occurrences:
    """Looks for events with growing effort. One may stand in for the machine's own."""

    def __init__(self, machine: CheckedMachine, events: Sequence[CheckedEvent]) -> None:
        self._machine = machine
        self._events = list(events)
        self._instances = instances_of(machine)
        self._tallies = {event.label: Tally() for event in events}
        self._settled: dict[str, Finding] = {}

    def glance(self) -> list[str]:
        """The events that a short search does not meet."""
        self._search_all(self._events, self._instances.usual(), GLANCE)
        return [event.label for event in self._open(self._events)]

    def retrace(self, trace: Trace) -> None:
        """Try steps that led to an event in another version of the machine."""
        search = Search(system_of(self._machine), trace.instance, GLANCE)
        if search.follow(trace, exactly=False):
            self._settled[trace.steps[-1].event] = Finding(Reach.FOUND)

    def settle(
        self, labels: Sequence[str], prover: Prover, bounds: Bounds = THOROUGH
    ) -> dict[str, Finding]:
        """The best that can be said of each of these events."""
        events = [event for event in self._events if event.label in labels]
        for label in never_enabled(self._machine, self._open(events), prover):
            self._proved(label, _CONTRADICTORY)
        self._search_all(events, self._instances.usual(), bounds)
        self._pursue(events, Bounds(bounds.states // 2))
        unsuited = self._search_suited(events, bounds)
        self._search_all(events, self._further(events), bounds)
        self._pursue_with_room(events, Bounds(bounds.states // 2))
        findings = {}
        for event in self._open(events):
            finding = self._tallies[event.label].finding(only_instance=self._instances.is_trivial)
            if event.label in unsuited and finding.reach is Reach.EXHAUSTED:
                finding = Finding(Reach.BOUNDED, None, finding.states, finding.instances)
            findings[event.label] = finding
        doubtful = [event for event in self._open(events) if not findings[event.label].ruled_out]
        self._contradict(doubtful, prover)
        self._induce(self._open(doubtful), prover)
        findings.update(self._settled)
        return {event.label: findings[event.label] for event in events}

    def _contradict(self, doubtful: list[CheckedEvent], prover: Prover) -> None:
        """A contradiction that is too hard for a quick proof can still close the event's POs."""
        for event in doubtful[:_MOST_INDUCED]:
            claims = disablings(self._machine, event)[:1]
            if any(prover.prove_briefly(claim).proved for claim in claims):
                self._proved(event.label, _CONTRADICTORY)

    def _induce(self, doubtful: list[CheckedEvent], prover: Prover) -> None:
        """Events that wait for each other are dead together, so the other unseen ones join in."""
        if doubtful:
            events = list(dict.fromkeys([*doubtful, *self._open(self._events)]))[:_MOST_INDUCED]
            claims = {event.label: obstacles(self._machine, event) for event in events}
            kept = inductive(self._machine, [c for own in claims.values() for c in own], prover)
            for label, own in claims.items():
                if any(claim in kept for claim in own):
                    self._proved(label, "it is disabled at first, and no step enables it")

    def _pursue(self, events: list[CheckedEvent], bounds: Bounds) -> None:
        """A search for one event alone, towards the states that satisfy most of its guards."""
        for event in self._open(events)[:_MOST_PURSUED]:
            system = slice_for(self._machine, [event])
            for plain in self._instances.usual([SMALL, MEDIUM]):
                tally = self._tallies[event.label]
                if event.label not in self._settled and not tally.exhausted(plain):
                    instance = plain.with_landmarks(self._machine)
                    order = towards(system, instance, guards_of(event))
                    search = Search(system, instance, bounds, order=order)
                    self._settled.update(first_steps(search, [event.label]))
                    tally.add(search)

    def _pursue_with_room(self, events: list[CheckedEvent], bounds: Bounds) -> None:
        """An event that no small instance shows may wait for a count that needs a large set."""
        for event in self._open(events)[:_MOST_PURSUED]:
            guards = guards_of(event)
            unseen = self._tallies[event.label].finding().ruled_out
            if unseen and (instance := self._instances.roomy(guards)):
                system = slice_for(self._machine, [event])
                search = Search(system, instance, bounds, order=towards(system, instance, guards))
                self._settled.update(first_steps(search, [event.label]))

    def _open(self, events: Sequence[CheckedEvent]) -> list[CheckedEvent]:
        return [event for event in events if event.label not in self._settled]

    def _proved(self, label: str, proof: str) -> None:
        self._settled[label] = Finding(Reach.IMPOSSIBLE, proof=proof)

    def _search_suited(self, events: list[CheckedEvent], bounds: Bounds) -> set[str]:
        """The events whose guards fit no instance. Each other is sought on one that they fit."""
        unsuited, tried = set(), set(self._instances.usual()) if self._open(events) else set()
        spare = _MOST_SUITED
        for event in self._open(events):
            if event.label in self._settled or self._instances.is_trivial:
                continue
            if self._tallies[event.label].finding().reach is Reach.BOUNDED:
                spare -= 1  # It can't be ruled out this way, so it is worth less effort.
                if spare < 0:
                    continue
            instance = instance_for(self._machine, guards_of(event))
            if instance is None:
                unsuited.add(event.label)
            elif instance not in tried:
                tried.add(instance)
                self._search(self._open(events), instance, bounds)
        return unsuited

    def _further(self, events: list[CheckedEvent]) -> Iterator[Instance]:
        """More instances to search: many, if they have few states and so the constants decide."""
        tallies = [self._tallies[event.label].finding() for event in self._open(events)]
        tiny = any(each.ruled_out and each.states < _FEW_STATES for each in tallies)
        for event in self._open(events)[: _MOST_PURSUED * tiny]:
            if instance := instance_starting_with(self._machine, guards_of(event)):
                yield instance
        # The events that lead to one must find what they need in the tables too.
        readers = [e for e in self._machine.events.values() if reads_tables(self._machine, e)]
        if 0 < len(readers) <= _MOST_TOGETHER:
            yield from instances_for_all(self._machine, [guards_of(e) for e in readers])
        yield from self._instances.further(self._machine, many=tiny)

    def _search_all(
        self, events: list[CheckedEvent], instances: Iterator[Instance], bounds: Bounds
    ) -> None:
        """Makes no instance that is not needed."""
        while self._open(events) and (instance := next(instances, None)):
            self._search(self._open(events), instance, bounds)

    def _search(self, events: list[CheckedEvent], instance: Instance, bounds: Bounds) -> None:
        events = [e for e in events if not self._tallies[e.label].exhausted(instance)]
        if not events:
            return
        system = slice_for(self._machine, events)
        if bounds is not GLANCE:
            instance = instance.with_landmarks(self._machine)
        search = Search(system, instance, bounds)
        self._settled.update(first_steps(search, [event.label for event in events]))
        for event in events:
            self._tallies[event.label].add(search)
