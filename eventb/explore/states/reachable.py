"""Reachable states and transitions as plain values, to test guessed clauses on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from eventb.evaluator import State
from eventb.explore.engine.checks import StepFilter
from eventb.explore.engine.instances import Instance, instances_of
from eventb.explore.engine.rules import Row
from eventb.explore.engine.search import Bounds, Search
from eventb.explore.engine.system import system_of
from eventb.pog import Obligation
from eventb.static import CheckedMachine


class SampledStep(NamedTuple):
    event: str
    before: State
    """Sets, constants and variables; before the initialisation, no variables."""
    parameters: State
    after: State
    lawful: bool
    """It broke no invariant and no watched PO. The search did not go on from any other."""


@dataclass(frozen=True)
class ReachableSample:
    states: list[State]
    """Each has the sets, the constants, the variables and the vanished variables."""
    transitions: list[SampledStep]
    """Steps from those states, and the initialisations."""
    exhausted: bool
    """These are all the states of each instance."""


def sample(
    machine: CheckedMachine,
    *,
    states: int = 150,
    watched: Sequence[Obligation] = (),
    lawful: bool = True,
    instances: Sequence[Instance] | None = None,
) -> ReachableSample:
    """Up to `states` varied states on each instance. The answer is kept on the machine.

    With `lawful`, no state breaks an invariant or follows a step that breaks a `watched` PO.
    """
    chosen = tuple(instances_of(machine).usual() if instances is None else instances)

    def found() -> ReachableSample:
        parts = [_on(machine, each, Bounds(states), watched, lawful) for each in chosen]
        return ReachableSample(
            [state for part in parts for state in part.states],
            [transition for part in parts for transition in part.transitions],
            bool(parts) and all(part.exhausted for part in parts),
        )

    return machine.memo.get(found, states, tuple(watched), lawful, chosen)


def _on(
    machine: CheckedMachine,
    instance: Instance,
    bounds: Bounds,
    watched: Sequence[Obligation],
    lawful: bool,
) -> ReachableSample:
    system = system_of(machine, joint=True)
    law = StepFilter(system, instance, watched)
    search = Search(system, instance, bounds, admits=law.admit if lawful else None)
    scopes: dict[Row, State] = {}

    def scope(row: Row) -> State:
        if row not in scopes:
            scopes[row] = instance.scope(system.variables, row)
        return scopes[row]

    states, transitions = [], []
    for visit in search:
        before = instance.values if visit.state is None else scope(visit.state)
        if visit.state is not None:
            states.append(before)
        for edge in visit.edges:
            arguments = dict(zip(edge.rule.parameters, edge.arguments, strict=True))
            allowed = not lawful or law.admit(search, edge)
            step = SampledStep(edge.rule.label, before, arguments, scope(edge.target), allowed)
            transitions.append(step)
    return ReachableSample(states, transitions, search.exhausted)
