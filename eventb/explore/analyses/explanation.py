"""Why a PO is open: does the machine really get there, or are its invariants too weak?"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import islice

from eventb.explore.analyses.climbing import Climb, gauges
from eventb.explore.analyses.houdini import inductive, never
from eventb.explore.engine.checks import FailureTest, StepFilter
from eventb.explore.engine.choosing import Valuation
from eventb.explore.engine.findings import Finding, Reach, Tally
from eventb.explore.engine.frontiers import ByDistance, Frontier
from eventb.explore.engine.goal_distance import towards
from eventb.explore.engine.instances import (
    Instance,
    instance_for,
    instance_starting_with,
    instances_of,
)
from eventb.explore.engine.rules import Row
from eventb.explore.engine.search import Bounds, Search
from eventb.explore.engine.system import system_of
from eventb.explore.engine.traces import Step, Trace, equations
from eventb.formula import Formula, conj, free_names
from eventb.model import INITIALISATION
from eventb.pog import Obligation, obligations
from eventb.prover import Prover
from eventb.refuter import MEDIUM, SMALL, SMALLEST
from eventb.static import CheckedMachine, CheckedProject

_BY_DISTANCE = Bounds(1500)
_BY_NEARNESS = Bounds(1500)
_ONE_CLIMB = Bounds(4000)
_ALL_CLIMBS = Bounds(10_000)


class Blame(StrEnum):
    EVENT = "event"
    INVARIANTS = "invariants"
    """They allow a failure that a proof or a search to the end rules out."""
    CLAUSE = "clause"
    """An invariant, theorem or variant is itself false or ill-defined in a reachable state."""
    CONTEXT = "context"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Explanation:
    obligation: Obligation
    blame: Blame
    finding: Finding | None = None
    """Of a failure of this PO. None for a context's."""
    shortest: bool = False
    """No shorter trace exists on its instance."""
    sibling: Explanation | None = None
    """If this failure was not found: another PO that the same event does break."""
    refuted: bool = True
    cause: str = ""
    """The place of a root cause that accounts for it. The verdict then blames nothing else."""

    @property
    def trace(self) -> Trace | None:
        return self.finding.trace if self.finding else None

    @property
    def verdict(self) -> str:
        """Whether the failure can be reached, and what follows from that."""
        event = self.obligation.event
        if self.cause:
            reached = "The failure can be reached. " if self.trace else ""
            return f"{reached}Its cause is in {self.cause}."
        if self.finding is None:
            if not self.refuted:
                return "It is about the constants alone, so no event bears on it."
            return "It is about the constants alone: an axiom is missing, or this one is wrong."
        if self.trace:
            steps = len(self.trace.steps) - 1
            way = "at the initialisation" if not steps else f"in {steps} step" + "s" * (steps > 1)
            culprit = f"The event {event}" if event else f"The clause {self.obligation.label}"
            if not event:
                culprit = culprit.replace(" None", "") + ", or an event that leads there,"
            return f"The failure can be reached, {way}. {culprit} is at fault."
        start = f"A way to the failure was {self.finding.evidence}."
        if self.sibling:
            other = self.sibling.obligation.name
            return f"{start} But {event} does break {other}, so the event is at fault."
        if event == INITIALISATION and self.refuted:
            return "The counterexample is an initial state, so the initialisation is at fault."
        if not self.refuted:
            return f"{start} The PO may well be true."
        if self.blame is Blame.UNKNOWN:
            return f"{start} So it is not known whether an event or the invariants are at fault."
        proved = self.finding.reach is Reach.IMPOSSIBLE
        surely, where = ("", "") if proved else (" probably", " on those instances")
        return (
            f"{start} The invariants are{surely} too weak: "
            f"they allow the counterexample, which the machine does not reach{where}."
        )

    def lines(self) -> list[str]:
        """Plain text: the verdict, then the steps with what changes at each."""
        trace = self.trace or (self.sibling.trace if self.sibling else None)
        if trace is None:
            return [self.verdict]
        lines = [self.verdict]
        if trace.setting:
            lines.append(f"with {equations(trace.setting)}")
        for number, text in trace.abridged():
            changes = f": {equations(text.changes)}" if text.changes else ""
            lines.append(f"{number}. {text.call}{changes}")
        return lines


def explain(
    checked: CheckedProject, obligation: Obligation, prover: Prover, *, refuted: bool = True
) -> Explanation:
    """The explanation of an open PO. One that is not `refuted` may be true, and blames nothing."""
    machine = checked.machines.get(obligation.component)
    if machine is None:
        return Explanation(obligation, Blame.CONTEXT if refuted else Blame.UNKNOWN, refuted=refuted)
    return machine.memo.get(
        lambda: _explain(checked, machine, obligation, prover, refuted), obligation.name, refuted
    )


def _explain(
    checked: CheckedProject,
    machine: CheckedMachine,
    obligation: Obligation,
    prover: Prover,
    refuted: bool,
) -> Explanation:
    own = replace(_reach(machine, obligation), refuted=refuted)
    assert own.finding is not None
    if own.trace or not refuted:
        return own
    if obligation.event == INITIALISATION:
        return replace(own, blame=Blame.EVENT)
    if obligation.event is not None:
        family = [
            each
            for each in obligations(checked, machine.name)
            if each.event == obligation.event and each.name != obligation.name
        ]
        verdicts = prover.prove_all([each.sequent for each in family], quick=True)
        for other, verdict in zip(family, verdicts, strict=True):
            if not verdict.proved and (sibling := _reach(machine, other)).trace:
                return replace(own, blame=Blame.EVENT, sibling=sibling)
    if own.finding.reach is not Reach.IMPOSSIBLE and _never_fails(machine, obligation, prover):
        proof = "the initialisation avoids it, and so does every step that keeps the invariants"
        own = replace(own, finding=replace(own.finding, reach=Reach.IMPOSSIBLE, proof=proof))
    assert own.finding is not None
    return replace(own, blame=Blame.INVARIANTS) if own.finding.ruled_out else own


def _never_fails(machine: CheckedMachine, obligation: Obligation, prover: Prover) -> bool:
    if obligation.event is None:
        return False  # The proof would assume the very clause that is in doubt.
    failure = conj(obligation.sequent.failure)
    chosen = [name for key, name in free_names(failure).items() if key not in machine.types]
    return bool(inductive(machine, [never(chosen, failure)], prover))


def _reach(machine: CheckedMachine, obligation: Obligation) -> Explanation:
    return machine.memo.get(lambda: _search(machine, obligation), obligation.name)


def _search(machine: CheckedMachine, obligation: Obligation) -> Explanation:
    """What searches find: breadth first, for a shortest trace, then towards the failure."""
    system, tally = system_of(machine, joint=True), Tally()
    failure = obligation.sequent.failure
    initial = obligation.event == INITIALISATION

    def run(
        instance: Instance, order: Frontier, bounds: Bounds
    ) -> tuple[Trace | None, Search, bool]:
        """The trace if there is one, the search, and whether the PO could be tested throughout."""
        test, law = FailureTest(system, instance, obligation), StepFilter(system, instance, ())
        search = Search(system, instance, bounds, order=order, admits=law.admit)
        for visit in islice(search, *((0, 1) if initial else (1, None))):
            if (choice := test.at(search, visit.state)) is not None:
                return failing_trace(search, visit.state, obligation, choice), search, True
        return None, search, test.complete

    def attempt(instance: Instance, order: Frontier, bounds: Bounds) -> Trace | None:
        trace, search, settled = run(instance, order, bounds)
        tally.add(search, settled=settled)
        return trace

    def climb(instances: Iterable[Instance]) -> Trace | None:
        """A trace that a climb finds. A climb gives up at will, so it is not tallied."""
        states, work = _ALL_CLIMBS.states, _ALL_CLIMBS.work
        for instance in instances:
            marked = instance.with_landmarks(machine)
            for gauge in gauges(system, marked, failure[:-1], failure[-1]):
                trace, search, _ = run(marked, Climb(gauge), _ONE_CLIMB)
                states, work = states - search.visited, work - search.work
                if trace or states <= 0 or work <= 0:
                    return trace
        return None

    blame = Blame.EVENT if obligation.event else Blame.CLAUSE
    tried: list[Instance] = []
    for instance in _instances(machine, obligation, failure):
        if instance in tried:
            continue
        tried.append(instance)
        if trace := attempt(instance, ByDistance(), _BY_DISTANCE):
            return Explanation(obligation, blame, Finding(Reach.FOUND, trace), shortest=True)
    for instance in tried:
        if not tally.exhausted(instance):
            marked = instance.with_landmarks(machine)
            if trace := attempt(marked, towards(system, marked, failure), _BY_NEARNESS):
                return Explanation(obligation, blame, Finding(Reach.FOUND, trace))
    instances, suited = instances_of(machine), _suited(machine, obligation, failure)
    # Where the failure is known to have room comes first.
    unsettled = [i for i in dict.fromkeys([suited, *tried]) if i and not tally.exhausted(i)]
    if not initial and (
        trace := climb(unsettled) or climb(filter(None, [instances.roomy(failure)]))
    ):
        return Explanation(obligation, blame, Finding(Reach.FOUND, trace))
    finding = tally.finding(only_instance=instances.is_trivial)
    if finding.reach is Reach.EXHAUSTED and (suited is None or instances.lack_room(failure)):
        # These instances may all be too small to hold the counterexample, or the way to it.
        finding = replace(finding, reach=Reach.BOUNDED)
    return Explanation(obligation, Blame.UNKNOWN, finding)


def _suited(
    machine: CheckedMachine, obligation: Obligation, failure: Sequence[Formula]
) -> Instance | None:
    """An instance that has a counterexample."""
    if obligation.event == INITIALISATION:
        return instances_of(machine).where(failure)
    return instance_for(machine, failure)


def _instances(
    machine: CheckedMachine, obligation: Obligation, failure: Sequence[Formula]
) -> Iterator[Instance]:
    """The instances to search: the smallest, those with a counterexample, then a larger one."""
    instances = instances_of(machine)
    yield from instances.usual([SMALLEST, SMALL, MEDIUM])
    if suited := _suited(machine, obligation, failure):
        yield suited
    if obligation.event != INITIALISATION and (early := instance_starting_with(machine, failure)):
        yield early
    yield from instances.further(machine, many=False)


def failing_trace(
    search: Search, state: Row | None, obligation: Obligation, choice: Valuation
) -> Trace:
    """The way to the state, then the step that fails, with its effect if it has one."""
    trace = search.trace(state)
    if obligation.event is None:
        return trace
    variables = search.system.variables
    for edge in search.visit(state).edges:
        if edge.rule.label == obligation.event:
            step = search.step(edge)
            values = {**step.parameters, **{n + "'": v for n, v in step.state.items()}}
            if all(values.get(name, value) == value for name, value in choice.items()):
                return replace(trace, steps=(*trace.steps, step))
    event = search.system.machine.events[obligation.event]
    arguments = {name: choice[name] for name in event.parameters if name in choice}
    after = dict(zip(variables, state, strict=True)) if state is not None else {}
    after.update((name, choice[name + "'"]) for name in variables if name + "'" in choice)
    return replace(trace, steps=(*trace.steps, Step(obligation.event, arguments, after)))
