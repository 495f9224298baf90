"""Why a PO is open: does the machine really get there, or are its invariants too weak?"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import islice

from eventb.explore.checks import Failure, Law
from eventb.explore.choosing import Scope
from eventb.explore.findings import Finding, Reach, Tally
from eventb.explore.frontiers import ByDistance, Frontier
from eventb.explore.induction import inductive, never
from eventb.explore.instances import (
    MEDIUM,
    SMALL,
    SMALLEST,
    Instance,
    instance_for,
    instance_starting_with,
    instances_of,
)
from eventb.explore.nearness import towards
from eventb.explore.rules import Row
from eventb.explore.search import Bounds, Search
from eventb.explore.system import system_of
from eventb.explore.traces import Step, Trace, equations
from eventb.formula import Formula, conj, free_names, neg
from eventb.model import INITIALISATION
from eventb.pog import Obligation, obligations
from eventb.prover import Prover
from eventb.static import CheckedMachine, CheckedProject

_BY_DISTANCE = Bounds(1500)
_BY_NEARNESS = Bounds(1500)


class Blame(StrEnum):
    EVENT = "event"
    INVARIANTS = "invariants"
    """They allow states that the machine does not reach."""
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

    @property
    def trace(self) -> Trace | None:
        return self.finding.trace if self.finding else None

    @property
    def verdict(self) -> str:
        """Whether the failure can be reached, and what follows from that."""
        event = self.obligation.event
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
        if self.blame is Blame.UNKNOWN:
            return start if self.refuted else f"{start} The PO may well be true."
        surely = "" if self.finding.reach is Reach.IMPOSSIBLE else " probably"
        return (
            f"{start} The invariants are{surely} too weak: "
            "they allow the counterexample, which the machine does not reach."
        )

    def lines(self) -> list[str]:
        """Plain text: the verdict, then the steps with what changes at each."""
        trace = self.trace or (self.sibling.trace if self.sibling else None)
        if trace is None:
            return [self.verdict]
        lines = [self.verdict]
        if trace.setting:
            lines.append(f"with {equations(trace.setting)}")
        for number, text in enumerate(trace.texts()):
            changes = f": {equations(text.changes)}" if text.changes else ""
            lines.append(f"{number}. {text.call}{changes}")
        return lines


def explain(
    checked: CheckedProject, obligation: Obligation, prover: Prover, *, refuted: bool = True
) -> Explanation:
    """Explains an open PO. One that is not `refuted` may be true, and then nothing is blamed."""
    machine = checked.machines.get(obligation.component)
    if machine is None:
        return Explanation(obligation, Blame.CONTEXT if refuted else Blame.UNKNOWN, refuted=refuted)
    key = Explanation, obligation.name, refuted
    if key not in machine.memo:
        machine.memo[key] = _explain(checked, machine, obligation, prover, refuted)
    found: Explanation = machine.memo[key]
    return found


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
    searched = own.finding.states > 0 or own.finding.reach is Reach.IMPOSSIBLE
    return replace(own, blame=Blame.INVARIANTS) if searched else own


def _never_fails(machine: CheckedMachine, obligation: Obligation, prover: Prover) -> bool:
    if obligation.event is None:
        return False  # The proof would assume the very clause that is in doubt.
    failure = conj([*obligation.sequent.local, neg(obligation.sequent.goal)])
    chosen = [name for key, name in free_names(failure).items() if key not in machine.types]
    return bool(inductive(machine, [never(chosen, failure)], prover))


def _reach(machine: CheckedMachine, obligation: Obligation) -> Explanation:
    key = Failure, obligation.name
    if key not in machine.memo:
        machine.memo[key] = _search(machine, obligation)
    found: Explanation = machine.memo[key]
    return found


def _search(machine: CheckedMachine, obligation: Obligation) -> Explanation:
    """Breadth first on every instance, for a shortest story. Only then towards the failure."""
    system, tally = system_of(machine, joint=True), Tally()
    failure = [*obligation.sequent.local, neg(obligation.sequent.goal)]

    def attempt(instance: Instance, order: Frontier, bounds: Bounds) -> Trace | None:
        test, law = Failure(system, instance, obligation), Law(system, instance, ())
        search = Search(system, instance, bounds, order=order, admits=law.admit)
        initial = obligation.event == INITIALISATION
        for visit in islice(search, *((0, 1) if initial else (1, None))):
            if (choice := test.at(search, visit.state)) is not None:
                return _failing_trace(search, visit.state, obligation, choice)
        tally.add(search, settled=test.complete)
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
    finding = tally.finding(only_instance=instances_of(machine).is_trivial)
    return Explanation(obligation, Blame.UNKNOWN, finding)


def _instances(
    machine: CheckedMachine, obligation: Obligation, failure: list[Formula]
) -> Iterator[Instance]:
    """The smallest first. Then those that have a counterexample, and a larger one."""
    instances = instances_of(machine)
    yield from instances.usual([SMALLEST, SMALL, MEDIUM])
    if obligation.event == INITIALISATION:
        suited = instances.where(failure)
    else:
        suited = instance_for(machine, failure)
    if suited:
        yield suited
    if obligation.event != INITIALISATION and (early := instance_starting_with(machine, failure)):
        yield early
    yield from instances.further(machine, many=False)


def _failing_trace(
    search: Search, state: Row | None, obligation: Obligation, choice: Scope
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
