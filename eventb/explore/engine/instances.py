"""Small instances of the carrier sets and constants that a machine sees."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from eventb.evaluator import Element, ElementNames, State, Value, element_names, value_text
from eventb.explore.assumptions import stated_axioms, stated_invariants
from eventb.explore.engine.choosing import LANDMARKS, Valuation
from eventb.formula import (
    INT,
    Apply,
    Binder,
    Formula,
    Name,
    Number,
    Op,
    PowerType,
    ProductType,
    before_after,
    conj,
    free_names,
    make,
    substitute,
    walk,
)
from eventb.model import INITIALISATION
from eventb.refuter import MEDIUM, SMALL, SMALLEST, enumerated_constants, find_states
from eventb.static import CheckedEvent, CheckedMachine, Role

_MIXED = (2, 3, 4)
_MOST_LANDMARKS = 12
_MODEST = 64
_SECONDS = 5.0
"""A safety net: the solver's own bound counts steps."""


class Instance:
    """A value for each carrier set and constant, in which the axioms hold."""

    def __init__(self, values: State, enumerated: Collection[str] = ()) -> None:
        self.values = dict(values)
        self.plain = self
        """The same instance without landmarks."""
        self._enumerated = enumerated
        self._marked: dict[frozenset[int], Instance] = {}

    def with_landmarks(self, machine: CheckedMachine) -> Instance:
        """This instance, on which a sampled number also takes values near those that are tested."""
        tested = (
            self.values.get(n.name) if isinstance(n, Name) else n.value for n in _numbers(machine)
        )
        marks = list(dict.fromkeys(n for n in tested if n is not None and abs(n) > 1))
        if not marks:
            return self
        landmarks = frozenset([0, 1, *(n + d for n in marks[:_MOST_LANDMARKS] for d in (-1, 0, 1))])
        if landmarks not in self._marked:
            self._marked[landmarks] = Instance(
                {**self.values, LANDMARKS: landmarks}, self._enumerated
            )
            self._marked[landmarks].plain = self
        return self._marked[landmarks]

    def scope(self, variables: Sequence[str], state: Sequence[Value]) -> Valuation:
        scope = self.values.copy()
        scope.update(zip(variables, state, strict=True))
        return scope

    @cached_property
    def _elements(self) -> ElementNames:
        return element_names(self.values, self._enumerated)

    def texts(self, state: State) -> dict[str, str]:
        return {name: value_text(value, self._elements) for name, value in state.items()}

    def setting(self, used: Collection[str]) -> dict[str, str]:
        """The text of the `used` names, less enumerated sets and their members."""
        values = {name: value for name, value in self.values.items() if name in used}
        texts = self.texts(values)
        return {n: t for n, t in texts.items() if n != t and not self._enumerates(n, values[n])}

    def _enumerates(self, name: str, value: Value) -> bool:
        return (
            isinstance(value, frozenset)
            and bool(value)
            and all(
                isinstance(member, Element)
                and member.carrier == name
                and self._elements.get((name, member.index)) in self.values
                for member in value
            )
        )


class Instances:
    """The instances of some axioms. Each is made when first asked for, and once."""

    def __init__(self, names: tuple[Name, ...], axioms: tuple[Formula, ...]) -> None:
        self._names = names
        self._axioms = [axiom for axiom in axioms if not is_lemma(axiom)]
        self._solved: dict[tuple[tuple[Formula, ...], int | None], Instance | None] = {}
        self._distinct: dict[tuple[str, ...], Instance] = {}

    def usual(self, seeds: Sequence[int | None] = (SMALL, MEDIUM, SMALLEST)) -> Iterator[Instance]:
        given = set()
        for seed in seeds:
            instance = self.where((), seed)
            if instance and instance not in given:
                given.add(instance)
                yield instance

    def where(self, wanted: Sequence[Formula], seed: int | None = SMALLEST) -> Instance | None:
        """An instance in which some values of the other names satisfy the predicates."""
        key = tuple(wanted), seed
        if key not in self._solved:
            self._solved[key] = self._solve(*key)
        return self._solved[key]

    def further(self, machine: CheckedMachine, *, many: bool) -> Iterator[Instance]:
        """Instances beyond the usual ones: larger, and drawn at random."""
        given: set[Instance] = set(self.usual())
        for seed in (SMALL, *_MIXED) if many else (SMALL,):
            for instance in (self._larger(machine, seed), self.where((), seed)):
                if instance and instance not in given:
                    given.add(instance)
                    yield instance

    def _larger(self, machine: CheckedMachine, seed: int) -> Instance | None:
        """An instance whose numbers exceed the usual ones, and the machine's modest literals."""
        usual = list(self.usual())
        literals = [n.value for n in _numbers(machine) if isinstance(n, Number)]
        beyond = max([0, *(n for n in literals if n <= _MODEST)]) + 1
        defined = [a.args for a in self._axioms if isinstance(a, Apply) and a.op is Op.EQ]
        seen = {
            name: {instance.values[name.name] for instance in usual}
            for name in (self._names if usual else ())
            if name.type == INT and not any(name in sides for sides in defined)
        }
        bounds = {n: make(Op.GE, n, Number(max(beyond, max(seen[n]) + 2))) for n in seen}
        for wanted in ([*bounds.values()], [bounds[name] for name in seen if len(seen[name]) > 1]):
            if wanted and (instance := self.where(wanted, seed)):
                return instance
        return None

    def roomy(self, predicates: Sequence[Formula]) -> Instance | None:
        """An instance whose open carrier sets are larger than the predicates' modest numbers."""
        members = max([0, *(n for n in self._numbers(predicates) if n <= _MODEST)]) + 2
        bounds = [
            make(Op.EQ, make(Op.CARD, name), Number(members))
            for name, size in self._open_carriers().items()
            if members > size
        ]
        return self.where(bounds) if bounds else None

    def lack_room(self, predicates: Sequence[Formula]) -> bool:
        """Whether the predicates may wait for a count that only a larger set would allow."""
        return max(self._numbers(predicates), default=0) > _MODEST and bool(self._open_carriers())

    def _numbers(self, predicates: Sequence[Formula]) -> list[int]:
        """The predicates' literals, and the usual values of their constants."""
        nodes = [node for each in predicates for node in walk(each) if node.type == INT]
        names = [node.name for node in nodes if isinstance(node, Name)]
        numbers = [node.value for node in nodes if isinstance(node, Number)]
        return numbers + [each.values.get(name, 0) for each in self.usual() for name in names]

    def _open_carriers(self) -> dict[Name, int]:
        """The carrier sets whose size the axioms leave open, each with its largest usual one."""
        return {
            name: max(sizes)
            for name in self._names
            if name.is_carrier
            and len(sizes := {len(each.values[name.name]) for each in self.usual()}) > 1
        }

    def _solve(self, wanted: tuple[Formula, ...], seed: int | None) -> Instance | None:
        states: Sequence[State] = [{}]
        if self._names:
            predicates = [*self._axioms, *wanted]
            states = find_states(
                predicates, limit=1, seconds=_SECONDS, names=self._names, seed=seed
            )
        if not states:
            return None
        values = {name.name: states[0][name.name] for name in self._names}
        instance = Instance(values, enumerated_constants(self._axioms))
        return self._distinct.setdefault(tuple(map(value_text, instance.values.values())), instance)

    @property
    def is_trivial(self) -> bool:
        """Whether there is no set or constant, so that one instance is all there is."""
        return not self._names


def _numbers(machine: CheckedMachine) -> list[Name | Number]:
    """The literals and integer names in its clauses and in the abstract guards."""

    def found() -> list[Name | Number]:
        events = [each for event in machine.events.values() for each in (event, *event.abstract)]
        clauses = [*machine.invariants, *(guard for event in events for guard in event.guards)]
        formulas = [clause.formula for clause in clauses]
        formulas += [
            v for e in machine.events.values() for a in e.actions for v in a.assignment.values
        ]
        nodes = (node for formula in formulas for node in walk(formula))
        numbers = (n for n in nodes if isinstance(n, Name | Number) and n.type == INT)
        return list(dict.fromkeys(numbers))

    return machine.memo.get(found)


def is_lemma(axiom: Formula) -> bool:
    """Whether an axiom is a law of arithmetic, stated for the provers, that names no constant."""
    bound = (name for node in walk(axiom) if isinstance(node, Binder) for name in node.names)
    about_numbers = any(name.type == INT for name in bound)
    return about_numbers and all(name.is_carrier for name in free_names(axiom).values())


def instances_of(machine: CheckedMachine) -> Instances:
    """The instances of what the machine sees. Kept on a context, they outlast edits to machines."""
    contexts = machine.contexts
    names = (Name(n, c.types[n]) for c in contexts for n in (*c.sets, *c.constants))
    memo = (contexts[-1] if contexts else machine.state).memo
    return memo.get(lambda: Instances(tuple(names), stated_axioms(contexts).predicates), contexts)


def instance_for(machine: CheckedMachine, predicates: Sequence[Formula]) -> Instance | None:
    """An instance in which some state satisfies the invariants and the predicates."""
    return instances_of(machine).where([*stated_invariants(machine.state).predicates, *predicates])


def instances_for_all(
    machine: CheckedMachine, groups: Sequence[Sequence[Formula]]
) -> Iterator[Instance]:
    """Instances in which each group of predicates holds in some state of its own."""
    invariants = stated_invariants(machine.state).predicates
    constants = {name for context in machine.contexts for name in context.types}
    wanted = []
    for number, group in enumerate(groups):
        whole = conj([*invariants, *group])
        own = (node for name, node in free_names(whole).items() if name not in constants)
        wanted.append(substitute(whole, {n.name: Name(f"{n.name}#{number}", n.type) for n in own}))
    found = (instances_of(machine).where(wanted, seed) for seed in (SMALL, MEDIUM))
    return filter(None, found)


def reads_tables(machine: CheckedMachine, event: CheckedEvent) -> bool:
    """Whether its guards look into a constant relation that no axiom spells out."""
    axioms = stated_axioms(machine.contexts).predicates
    defined = {a.args[0] for a in axioms if isinstance(a, Apply) and a.op is Op.EQ}
    return any(
        machine.state.roles.get(name) is Role.CONSTANT and node not in defined
        for guard in event.guards
        for name, node in free_names(guard.formula).items()
        if isinstance(node.type, PowerType) and isinstance(node.type.element, ProductType)
    )


def instance_starting_with(
    machine: CheckedMachine, predicates: Sequence[Formula]
) -> Instance | None:
    """An instance in which an initial state satisfies the predicates."""
    start = machine.events.get(INITIALISATION)
    if start is None:
        return None
    unprimed = {name + "'": Name(name, type_) for name, type_ in machine.variables.items()}
    initial = [substitute(before_after(a.assignment), unprimed) for a in start.actions]
    return instances_of(machine).where([*initial, *predicates])
