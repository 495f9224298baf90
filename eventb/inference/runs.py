"""The states that a machine reaches on instances of several sizes, or a run to a failure."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from random import Random

from eventb.evaluator import EvaluationError, State, Value, value_text
from eventb.explore import (
    SMALL,
    Bounds,
    Instance,
    RandomWalk,
    Row,
    Search,
    StepFilter,
    Trace,
    guards_of,
    instance_for,
    instances_of,
    is_lemma,
    ordinary_events,
    stated_axioms,
    stated_invariants,
    system_of,
)
from eventb.explore.analyses.climbing import Climb
from eventb.explore.analyses.explanation import failing_trace
from eventb.explore.engine.checks import FailureTest
from eventb.explore.engine.choosing import LANDMARKS
from eventb.explore.engine.frontiers import ByNovelty, Frontier
from eventb.explore.engine.instances import instance_starting_with
from eventb.explore.engine.search import Edge
from eventb.formula import INT, Formula, Name, Number, Op, free_names, make
from eventb.inference.language.signature import MachineSignature
from eventb.inference.language.tables import StateTable
from eventb.pog import Obligation
from eventb.refuter import enumerated_constants
from eventb.static import CheckedEvent, CheckedMachine

_BY_NOVELTY = Bounds(150)
_AT_RANDOM = Bounds(250)
_BRIEFLY = Bounds(100)
_IN_PURSUIT = Bounds(25_000)
_MOST_KEPT = 500
"""States of one instance."""
_MOST_AWAITED = 3
"""Events that have not occurred, for which an instance is sought."""
_MOST_VARIED = 10
_MOST_LATER = 16
"""Instances that counterexamples bring."""
_LONGEST_RUN = 40
_SIZES = (3, 4), (4, 6)
"""Beyond the usual instances: the members of each carrier set, and the least of each number."""
_NOISE = 48
_LARGEST_INDEX = 9
_SMALL_NUMBER = 3


class Reached(Exception):
    """A run breaks a PO, so no invariant can prove it."""

    def __init__(self, obligation: Obligation, trace: Trace) -> None:
        self.obligation, self.trace = obligation, trace


class _AtRandom:
    """A frontier: random runs, in which each kind of step is as likely as another."""

    def __init__(self) -> None:
        self._random = Random(0)
        self._latest: dict[Sequence[int], list[Row]] = {}
        self._earlier: list[Row] = []

    def push(self, source: Row | None, state: Row, written: Sequence[int]) -> None:
        self._latest.setdefault(written, []).append(state)

    def pop(self) -> Row | None:
        kinds, self._latest = list(self._latest.values()), {}
        chosen = None
        if kinds and self._random.randrange(_LONGEST_RUN):
            kind = self._random.choice(kinds)
            chosen = kind.pop(self._random.randrange(len(kind)))
        self._earlier += [state for kind in kinds for state in kind]
        if chosen is None and self._earlier:
            # Early states are favoured: they leave more of a run to be decided.
            chosen = self._earlier.pop(int(len(self._earlier) * self._random.random() ** 2))
        return chosen


class Runs:
    """The vanished variables move beside the concrete ones, so the states show the gluing too."""

    def __init__(self, signature: MachineSignature, failing: Sequence[Obligation]) -> None:
        self.signature, self._failing = signature, failing
        self._machine = machine = signature.machine
        self._system = system_of(machine, joint=True)
        self._axioms = [a for a in stated_axioms(machine.contexts).predicates if not is_lemma(a)]
        self._constants = [n for n in signature.names.values() if n.name not in signature.variables]
        self._seen: dict[tuple[str, ...], list[State]] = {}
        self._later = 0
        self._extra: list[State] = []
        self.roomy: list[State] = []
        """The values of instances with room in their sets and numbers, if there is a choice."""
        self.occurred: set[str] = set()
        self.changed: set[str] = set()
        """With `occurred`, the variables and the events that some step has stirred."""
        self.tables: list[StateTable] = []
        """The first is of the runs at the start. A second has the states that were added later."""

    def start(self) -> None:
        """Samples the states. It raises `Reached` if a run fails."""
        instances = list(dict.fromkeys(self._instances()))
        states = [state for each in instances for state in self._run(each.values, _AT_RANDOM)]
        idle = [each for each in ordinary_events(self._machine) if each.label not in self.occurred]
        for event in idle[:_MOST_AWAITED]:
            if event.label not in self.occurred and (found := self._suited_to(event)):
                instances.append(found)
                states += self._run(found.values, _AT_RANDOM)
        for values in islice(self._varied(instances), _MOST_VARIED):
            states += self._run(values, _BRIEFLY)
        Random(0).shuffle(states)
        self.tables = [StateTable(states)] if states else []

    @cached_property
    def noise(self) -> StateTable:
        """States that the author's invariants allow, drawn at random. Most can't be reached."""
        names = self.signature.names
        stated = stated_invariants(self._machine.state).predicates
        movable = {name: names[name] for name in self.signature.variables}
        walk = RandomWalk([f for f in stated if free_names(f).keys() <= names.keys()], movable)
        states = []
        for state in self.tables[0].states[:_NOISE] if movable else ():
            with suppress(EvaluationError):
                for _ in range(min(2 * len(movable), 24)):
                    state = walk.step(state, list(movable)) or state
                states.append(state)
        return StateTable(states)

    def hold(self, predicate: Formula) -> bool:
        return all(table.always(predicate) for table in self.tables)

    def beside(self, state: State) -> list[State]:
        """The reachable states that were met on the same instance."""
        return self._seen.get(self._key(state), [])

    def visit(self, state: State) -> bool:
        """Whether running the machine on a state's instance gave new states."""
        known = all(name.name in state for name in self._constants)
        if not known or self._key(state) in self._seen or self._later >= _MOST_LATER:
            return False
        self._later += 1
        return self._add(self._run(state, _BRIEFLY))

    def concede(self, state: State) -> None:
        """Counts a state's successors as reachable, since no candidate tells it from those."""
        if all(name in state for name in self.signature.names):
            instance, variables = self._instance(state), self._system.variables
            search = Search(self._system, instance, _BRIEFLY)
            edges = search.visit(tuple(state[name] for name in variables)).edges
            law = StepFilter(self._system, instance, self._failing)
            with suppress(EvaluationError):
                lawful = [edge.target for edge in edges if law.admit(search, edge)]
                self._add([instance.scope(variables, row) for row in lawful])

    def pursue(self, state: State) -> None:
        """Runs towards a state while that gets nearer. It raises `Reached` on a failure."""
        if all(name.name in state for name in self._constants):
            places = [(i, state[n]) for i, n in enumerate(self._system.variables) if n in state]
            climb = Climb(lambda row: sum(_gap(row[place], value) for place, value in places))
            instance = self._marked(state)
            self._search(instance, climb, _IN_PURSUIT, {}, {})

    def _add(self, states: Sequence[State]) -> bool:
        if states:
            self._extra += states
            self.tables[1:] = [StateTable(list(self._extra))]
        return bool(states)

    def _key(self, state: State) -> tuple[str, ...]:
        return tuple(value_text(state[n.name]) for n in self._constants if n.name in state)

    def _instance(self, state: State) -> Instance:
        values = {name.name: state[name.name] for name in self._constants}
        return Instance(values, enumerated_constants(self._axioms))

    def _marked(self, state: State) -> Instance:
        """Its instance, on which a sampled number may be any index up to the small constants."""
        plain = self._instance(state)
        tested = plain.with_landmarks(self._machine).values.get(LANDMARKS, ())
        small = [n for n in plain.values.values() if type(n) is int and n <= _LARGEST_INDEX]
        marks = frozenset([*tested, *range(max(small, default=0))])
        marked = Instance(plain.values | {LANDMARKS: marks}, enumerated_constants(self._axioms))
        marked.plain = plain
        return marked if marks else plain

    def _instances(self) -> Iterator[Instance]:
        instances = instances_of(self._machine)
        yield from instances.usual()
        yield from instances.further(self._machine, many=False)
        free = [n for n in self._constants if n.is_carrier and n.type and not self._is_listed(n)]
        for size, least in _SIZES:
            sizes = [make(Op.EQ, make(Op.CARD, name), Number(size)) for name in free]
            numbers = [make(Op.GE, n, Number(least)) for n in self._constants if n.type == INT]
            for wanted in dict.fromkeys(map(tuple, (sizes + numbers, sizes, numbers))):
                if wanted and (instance := instances.where(wanted, SMALL + size)):
                    self.roomy.append(instance.values)
                    yield instance
                    break

    def _suited_to(self, event: CheckedEvent) -> Instance | None:
        guards = guards_of(event)
        early = instance_starting_with(self._machine, guards)
        return early or instance_for(self._machine, guards)

    def _is_listed(self, carrier: Name) -> bool:
        return any(str(type_) == carrier.name for type_ in self.signature.members)

    def _varied(self, instances: Sequence[Instance]) -> Iterator[State]:
        """Other values of the constants, so that no coincidence among them looks like a law."""
        listed = {member for members in self.signature.members.values() for member in members}
        movable = {n.name: n for n in self._constants if not n.is_carrier and n not in listed}
        walk = RandomWalk(self._axioms, movable)
        states: list[dict[str, Value]] = [each.values for each in instances[::-1][:4]]
        for turn in range(3 * _MOST_VARIED if movable and states else 0):
            state = states[turn % len(states)]
            for _ in range(12):
                with suppress(EvaluationError):
                    state = walk.step(state, list(movable)) or state
            states[turn % len(states)] = state
            if self._key(state) not in self._seen:
                yield state

    def _run(self, values: State, bounds: Bounds) -> list[State]:
        if self._key(values) in self._seen:
            return []
        instance = self._marked(values)
        visited: dict[Row, None] = {}
        met: dict[Row, None] = {}
        if not self._search(instance, _AtRandom(), bounds, visited, met) and bounds is _AT_RANDOM:
            self._search(instance, ByNovelty(), _BY_NOVELTY, visited, met)
        others = [row for row in met if row not in visited]
        Random(0).shuffle(others)
        rows = [*visited, *others][: min(_MOST_KEPT, 2 * bounds.states)]
        states: list[State] = [instance.plain.scope(self._system.variables, row) for row in rows]
        self._seen[self._key(values)] = states
        return states

    def _search(
        self,
        instance: Instance,
        order: Frontier,
        bounds: Bounds,
        visited: dict[Row, None],
        met: dict[Row, None],
    ) -> bool:
        """Whether the search met every state."""
        system = self._system
        law = StepFilter(system, instance, ())
        tests = [FailureTest(system, instance, po) for po in self._failing]

        # Steps that must agree on a number seldom do, unless the numbers are few.
        numbers = [abs(value) for value in instance.values.values() if type(value) is int]
        largest = max(_SMALL_NUMBER, *numbers, *map(abs, self.signature.numbers))
        is_narrow = isinstance(order, _AtRandom) and bounds is _AT_RANDOM
        skipped = False

        def admits(search: Search, edge: Edge) -> bool:
            nonlocal skipped
            if is_narrow and any(type(a) is int and abs(a) > largest for a in edge.arguments):
                skipped = True
                return False
            if lawful := law.admit(search, edge):
                met[edge.target] = None
                if edge.source is not None:
                    moved = (i for i in edge.rule.places if edge.source[i] != edge.target[i])
                    self.changed.update(system.variables[i] for i in moved)
            return lawful

        search = Search(system, instance, _with_more_work(bounds), order=order, admits=admits)
        for visit in search:
            if search.visited > bounds.states:
                break
            self.occurred.update(edge.rule.label for edge in visit.edges)
            if visit.state is not None:
                visited[visit.state] = None
                work = search.work
                for test in tests:
                    if (choice := test.at(search, visit.state)) is not None:
                        trace = failing_trace(search, visit.state, test.obligation, choice)
                        raise Reached(test.obligation, trace)
                search.work = (work + search.work) // 2
        return search.exhausted and not skipped


def runs_of(machine: CheckedMachine) -> Runs:
    """Runs that keep the invariants and watch no PO. They are kept on the machine."""

    def started() -> Runs:
        runs = Runs(MachineSignature(machine, ()), ())
        runs.start()
        return runs

    return machine.memo.get(started)


def _with_more_work(bounds: Bounds) -> Bounds:
    """The larger instances cost the most for each state, and refute the most."""
    return Bounds(3 * bounds.states)


def _gap(one: Value, other: Value) -> int:
    if type(one) is int:
        return abs(one - int(other))
    if isinstance(one, frozenset) and isinstance(other, frozenset):
        return len(one ^ other)
    return int(isinstance(one, int | tuple) and one != other)
