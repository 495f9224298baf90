"""Where an event might take a step: a state, values for its parameters, and the way there."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from eventb.evaluator import EvaluationError, State, Value
from eventb.explore import (
    MEDIUM,
    SMALL,
    SMALLEST,
    BoundedChooser,
    Bounds,
    ByDistance,
    Instance,
    Row,
    Search,
    StepFilter,
    StepText,
    Trace,
    instances_of,
    stated_axioms,
    system_of,
)
from eventb.formula import Formula, Name
from eventb.refuter import enumerated_constants
from eventb.static import CheckedEvent, CheckedMachine, Role

_BOUNDS = Bounds(200)
_MOST_IN_SEARCH = 50
_MOST_IN_STATE = 12


@dataclass(frozen=True, eq=False)
class Occasion:
    machine: CheckedMachine
    event: CheckedEvent
    instance: Instance
    state: State
    """The sets, the constants, the variables and the event's parameters."""
    way: Trace | None = None
    """None for the initialisation, and for a state that is only known to keep the invariants."""

    @staticmethod
    def at(machine: CheckedMachine, event: CheckedEvent, state: State) -> Occasion:
        fixed = {name for context in machine.contexts for name in context.types}
        enumerated = enumerated_constants(stated_axioms(machine.contexts).predicates)
        instance = Instance({n: value for n, value in state.items() if n in fixed}, enumerated)
        return Occasion(machine, event, instance, state)

    @property
    def is_reached(self) -> bool:
        return self.way is not None or self.event.is_initialisation

    @property
    def call(self) -> str:
        arguments = {name: self.state[name] for name in self.event.parameters}
        return StepText(self.event.label, self.instance.texts(arguments), {}).call

    def values(self, names: Collection[str]) -> dict[str, str]:
        """The text of these variables, then of these constants."""
        constants = [n for n in names if self.machine.state.roles.get(n) is Role.CONSTANT]
        hidden = self.event.parameters.keys() | self.instance.values.keys()
        shown = {n: value for n, value in self.state.items() if n in names and n not in hidden}
        return self.instance.texts(shown) | self.instance.setting(constants)


def reached(
    machine: CheckedMachine,
    event: CheckedEvent,
    guardings: Sequence[Sequence[Formula]],
    names: Collection[str],
) -> Iterator[Occasion]:
    """The nearest occasions that one of the `guardings` allows, and that differ in `names`."""
    parameters = [Name(name, type_) for name, type_ in event.parameters.items()]
    choosers = [BoundedChooser(parameters, guards) for guards in guardings]
    for instance in instances_of(machine).usual([SMALLEST, SMALL, MEDIUM]):
        if event.is_initialisation:
            yield Occasion(machine, event, instance, instance.values)
            continue
        seen: set[tuple[Value, ...]] = set()
        # Breadth first gives the shortest ways, and the search by novelty goes deeper.
        for order in (ByDistance(), None):
            room = _MOST_IN_SEARCH
            for search, row in _visited(machine, instance, order):
                state = instance.scope(search.system.variables, row)
                key = tuple(state[name] for name in search.system.variables if name in names)
                if key not in seen and (arguments := _arguments(choosers, state)):
                    before = Occasion(machine, event, instance, state, search.trace(row))
                    for values in arguments:
                        chosen = dict(zip(event.parameters, values, strict=True))
                        yield replace(before, state=state | chosen)
                    room -= len(arguments)
                seen.add(key)
                if room <= 0:
                    break


def _visited(
    machine: CheckedMachine, instance: Instance, order: ByDistance | None
) -> Iterator[tuple[Search, Row]]:
    system = system_of(machine, joint=True)
    law = StepFilter(system, instance, ())
    search = Search(system, instance, _BOUNDS, order=order, admits=law.admit)
    return ((search, visit.state) for visit in search if visit.state is not None)


def _arguments(choosers: Sequence[BoundedChooser], state: State) -> list[tuple[Value, ...]]:
    """Some values of the parameters from each chooser in turn, spread over all that it has."""
    spread = []
    for chooser in choosers:
        values = chooser(dict(state)).values
        spread.append(values[:: 1 + len(values) // _MOST_IN_STATE])
    with suppress(EvaluationError):
        found = dict.fromkeys(chain.from_iterable(zip_longest(*spread)))
        return [each for each in found if each is not None][:_MOST_IN_STATE]
    return []
