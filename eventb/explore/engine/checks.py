"""Tests on concrete states and steps: do the invariants hold, and does a PO fail?"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping

from eventb.evaluator import EvaluationError, Value
from eventb.explore.engine.choosing import BoundedChooser, Definite, Valuation, truth
from eventb.explore.engine.instances import Instance
from eventb.explore.engine.rules import Row, projection
from eventb.explore.engine.search import Edge, Search
from eventb.explore.engine.system import System, ancestry
from eventb.formula import Name, free_names
from eventb.pog import Obligation
from eventb.static import Role


class InvariantTest:
    """Tests the invariants, abstract ones too, that mention only the system's variables.

    One that can't be evaluated is taken to hold.
    """

    def __init__(self, system: System, instance: Instance) -> None:
        self._instance, self._variables = instance, system.variables
        known = {*system.variables, *instance.values}
        self._tests: list[tuple[set[int], Callable[[Row], Value], Definite]] = []
        self.partial = False
        """Some mention a variable that the system lacks."""
        for machine in reversed(list(ancestry(system.machine))):
            for clause in machine.invariants:
                names = free_names(clause.formula)
                if not known.issuperset(names):
                    self.partial = True
                elif not clause.theorem:
                    places = {place for place, name in enumerate(system.variables) if name in names}
                    key = projection(system.variables, names)
                    self._tests.append((places, key, truth(clause.formula)))
        self._results: list[dict[Value, bool]] = [{} for _ in self._tests]
        self._touched: dict[tuple[int, ...] | None, list[int]] = {}

    def admit(self, search: Search, edge: Edge) -> bool:
        """Whether they hold after a step from a state in which they hold."""
        return self._hold(search, edge.target, None if edge.source is None else edge.rule.places)

    def hold(self, search: Search, state: Row) -> bool:
        return self._hold(search, state, None)

    def surely_hold(self, state: Row) -> bool:
        """Whether each invariant could be evaluated, and is true."""
        scope = self._instance.scope(self._variables, state)
        return all(test(scope).values == ((True,),) for _, _, test in self._tests)

    def _hold(self, search: Search, state: Row, changed: tuple[int, ...] | None) -> bool:
        if changed not in self._touched:
            self._touched[changed] = [
                index
                for index, (places, _, _) in enumerate(self._tests)
                if changed is None or not places.isdisjoint(changed)
            ]
        scope = None
        for index in self._touched[changed]:
            _, key, test = self._tests[index]
            result = self._results[index].get(values := key(state))
            if result is None:
                scope = scope or self._instance.scope(self._variables, state)
                found = test(scope)
                result = self._results[index][values] = found.values != ((False,),)
                search.work += found.cost
            if not result:
                return False
        return True


class FailureTest:
    """Finds how a PO fails in a state: values for its parameters and after-values."""

    def __init__(self, system: System, instance: Instance, obligation: Obligation) -> None:
        self.obligation = obligation
        self.complete = True
        """False once a state could not be settled."""
        self._instance, self._variables = instance, system.variables
        self._predicates = obligation.sequent.failure
        names = {key: name for p in self._predicates for key, name in free_names(p).items()}
        fixed = {*system.variables, *instance.values}
        self._open = [name for key, name in names.items() if key not in fixed]
        # Exploring gives no value to a variable that vanished further up.
        roles = system.machine.state.roles
        self._testable = not any(roles.get(name.name) is Role.GONE for name in self._open)
        self._key = projection(system.variables, names)
        self._choosers: dict[tuple[Name, ...], BoundedChooser] = {}
        self._found: dict[Value, Valuation | None] = {}

    def at(
        self, search: Search, state: Row | None, step: Mapping[str, Value] = {}
    ) -> Valuation | None:
        """Values with which the PO fails in the state, or None. `step` settles some of them."""
        if not self._testable:
            self.complete = False
            return None
        row = (None,) * len(self._variables) if state is None else state
        given = {name.name: step[name.name] for name in self._open if name.name in step}
        key = self._key(row), *given.items()
        try:
            if key not in self._found:
                self._found[key] = self._solve(search, row, given)
            return self._found[key]
        except EvaluationError:
            self.complete = False
            return None

    def _solve(self, search: Search, state: Row, given: Valuation) -> Valuation | None:
        unknown = tuple(name for name in self._open if name.name not in given)
        if unknown not in self._choosers:
            self._choosers[unknown] = BoundedChooser(unknown, self._predicates)
        chooser = self._choosers[unknown]
        chosen = chooser(self._instance.scope(self._variables, state) | given, most=1)
        search.work += chosen.cost
        if not chosen.values:
            self.complete &= chosen.complete
            return None
        return given | dict(zip(chooser.names, chosen.values[0], strict=True))


class StepFilter:
    """Admits the steps that break no invariant and none of the given POs. Needs a joint system."""

    def __init__(self, system: System, instance: Instance, watched: Iterable[Obligation]) -> None:
        self.invariants = InvariantTest(system, instance)
        self._variables = system.variables
        self._concrete = system.machine.variables
        self._failures: dict[str | None, list[FailureTest]] = {}
        for obligation in watched:
            failure = FailureTest(system, instance, obligation)
            self._failures.setdefault(obligation.event, []).append(failure)

    def admit(self, search: Search, edge: Edge) -> bool:
        return self.invariants.admit(search, edge) and not any(self.broken_by(search, edge))

    def broken_by(self, search: Search, edge: Edge) -> Iterator[Obligation]:
        failures = self._failures.get(edge.rule.label)
        if failures:
            step = dict(zip(edge.rule.parameters, edge.arguments, strict=True))
            after = zip(self._variables, edge.target, strict=True)
            step.update((name + "'", value) for name, value in after if name in self._concrete)
            yield from (
                f.obligation for f in failures if f.at(search, edge.source, step) is not None
            )

    def is_sure(self, event: str) -> bool:
        """Whether every PO of the event could be evaluated on every step so far."""
        return all(failure.complete for failure in self._failures.get(event, ()))
