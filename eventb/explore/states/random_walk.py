"""From one state that satisfies some predicates to others nearby, far faster than a solver."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from random import Random
from typing import assert_never

from eventb.evaluator import (
    EvaluationError,
    State,
    Value,
    compile_formula,
    evaluate,
    holds,
    samples,
    settled,
)
from eventb.formula import (
    Apply,
    BoolType,
    Formula,
    GivenType,
    IntType,
    Name,
    Op,
    PowerType,
    ProductType,
    TheoryType,
    Type,
    conjuncts,
    free_names,
    type_set,
    walk,
)

_MOST_REPAIRS = 5
_WIDEST_CARRIER = 40


class RandomWalk:
    """Changes one name, then mends the predicates that this broke, in the manner of WalkSAT."""

    def __init__(self, predicates: Sequence[Formula], movable: Mapping[str, Name], seed: int = 0):
        self._movable = movable
        self._random = Random(seed)
        self._members: dict[tuple[str, Value], list[Value]] = {}
        parts = [part for predicate in predicates for part in conjuncts(predicate)]
        self._tests = [holds(part) for part in parts]
        self._names = [[n for n in free_names(part) if n in movable] for part in parts]
        self._definitions = [_definitions(part, movable) for part in parts]
        self._users: dict[str, list[int]] = {name: [] for name in movable}
        for index, names in enumerate(self._names):
            for name in names:
                self._users[name].append(index)

    def step(self, start: State, favoured: Sequence[str]) -> dict[str, Value] | None:
        """A nearby state that satisfies the predicates, or None if none was found."""
        state = dict(start)
        changed = [self._random.choice(favoured)]
        self._change(state, changed[0])
        broken = self._broken(state, self._users[changed[0]])
        while broken:
            if len(changed) > _MOST_REPAIRS:
                return None
            name = self._mend(state, self._random.choice(broken), changed)
            if name is None:
                return None
            changed.append(name)
            broken = self._broken(state, dict.fromkeys(broken + self._users[name]))
        return state

    def _broken(self, state: State, indices: Collection[int]) -> list[int]:
        return [index for index in indices if not self._tests[index](state)]

    def _mend(self, state: dict[str, Value], index: int, changed: list[str]) -> str | None:
        """A name, as yet unchanged, that was changed so that this predicate holds; or None."""
        test = self._tests[index]
        defined = [each for each in self._definitions[index] if each[0] not in changed]
        self._random.shuffle(defined)
        for name, formula in defined:
            old = state[name]
            try:
                state[name] = settled(compile_formula(formula)(state))
            except EvaluationError:
                continue
            if test(state):
                return name
            state[name] = old
        free = [name for name in self._names[index] if name not in changed]
        for _ in range(2 * len(free) + 2 if free else 0):
            name = self._random.choice(free)
            old = state[name]
            self._change(state, name)
            if test(state):
                return name
            state[name] = old
        return None

    def _change(self, state: dict[str, Value], name: str) -> None:
        type_ = self._movable[name].type
        assert type_ is not None
        state[name] = self._near(state[name], type_, state)

    def _near(self, value: Value, type_: Type, state: State) -> Value:
        random = self._random
        match type_:
            case BoolType():
                return not value
            case IntType():
                if random.random() < 0.7:
                    return value + random.choice((-1, 1, -1, 1, -2, 2))
                return self._any(type_, state)
            case ProductType(left, right):
                if random.random() < 0.5:
                    return self._near(value[0], left, state), value[1]
                return value[0], self._near(value[1], right, state)
            case PowerType(element) if isinstance(value, frozenset):
                return self._near_set(value, element, state)
            case PowerType():
                return value
            case GivenType() | TheoryType():
                return self._any(type_, state)
        assert_never(type_)

    def _near_set(self, members: frozenset[Value], element: Type, state: State) -> Value:
        roll = self._random.random()
        if not members or roll < 0.4:
            return members | {self._any(element, state)}
        if roll > 0.95:
            return frozenset()
        old = self._random.choice(samples(members, len(members)))
        rest = members - {old}
        return rest if roll < 0.7 else rest | {self._near(old, element, state)}

    def _any(self, type_: Type, state: State) -> Value:
        random = self._random
        match type_:
            case BoolType():
                return random.random() < 0.5
            case IntType():
                held = [value for value in state.values() if type(value) is int]
                return random.choice(held if held and random.random() < 0.5 else (0, 1, 2, 3))
            case GivenType(name):
                key = name, state[name]  # Carrier sets of one size compare as equal.
                if key not in self._members:
                    self._members[key] = samples(state[name], _WIDEST_CARRIER)
                return random.choice(self._members[key])
            case ProductType(left, right):
                return self._any(left, state), self._any(right, state)
            case PowerType(element):
                return frozenset(self._any(element, state) for _ in range(random.randrange(3)))
            case TheoryType():
                values = samples(evaluate(type_set(type_), state), _WIDEST_CARRIER)
                return random.choice(values)
        assert_never(type_)


def _definitions(predicate: Formula, movable: Collection[str]) -> list[tuple[str, Formula]]:
    """The equations in a predicate that could give a name its value."""
    free = free_names(predicate)
    return [
        (name.name, value)
        for node in walk(predicate)
        if isinstance(node, Apply) and node.op in (Op.EQ, Op.LE, Op.GE)
        for name, value in (node.args, node.args[::-1])
        if isinstance(name, Name)
        and name.name in movable
        and free_names(node).keys() <= free.keys()
        and name.name not in free_names(value)
    ]
