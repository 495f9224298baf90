"""Runs a refinement on a small instance, to see whether it does what its POs are meant to ensure.

Only the evaluator is used, on formulas as they were written: nothing is substituted or generated.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from eventb.evaluator import IllDefined, State, Value, evaluate, ordered, settled
from eventb.formula import INT, Assignment, Becomes, Type
from eventb.model import INITIALISATION
from eventb.static import CheckedClause, CheckedEvent, CheckedMachine

INTEGERS = range(-1, 4)
"""The values that are tried. A model must keep each integer variable and parameter within them."""

Values = dict[str, Value]


class Misbehaviour(Exception):
    """Something that no fully proved model does."""


def misbehaviour(machine: CheckedMachine, constants: State) -> str | None:
    """The first thing that goes wrong in a run of this machine or its abstraction, if any."""
    axioms = [axiom for context in machine.contexts for axiom in context.axioms]
    if not _hold(axioms, constants):
        raise ValueError("the instance does not satisfy the axioms")
    for each in filter(None, (machine.abstract, machine)):
        try:
            _explore(each, constants)
        except Misbehaviour as fault:
            return f"{each.name}: {fault}"
    return None


def _explore(machine: CheckedMachine, constants: State) -> None:
    """A state holds the abstract variables too."""
    events = [event for event in machine.events.values() if not event.is_initialisation]
    seen: set[frozenset[tuple[str, Value]]] = set()
    waiting: list[tuple[CheckedEvent, Values]] = [(machine.events[INITIALISATION], {})]
    while waiting:
        event, before = waiting.pop()
        try:
            for change in _steps(machine, event, {**constants, **before}):
                after = before | change
                if (key := frozenset(after.items())) not in seen:
                    seen.add(key)
                    if not _hold(machine.invariants, {**constants, **after}):
                        raise Misbehaviour("breaks an invariant")
                    waiting += [(following, after) for following in events]
        except IllDefined:
            raise Misbehaviour(f"{event.label} meets an ill-defined term, from {before}") from None
        except Misbehaviour as fault:
            raise Misbehaviour(f"{event.label} {fault}, from {before}") from None


def _steps(machine: CheckedMachine, event: CheckedEvent, state: Values) -> Iterator[Values]:
    for parameters in _valuations(event.parameters):
        scope = state | parameters
        if not _hold(event.guards, scope):
            continue
        for change in _outcomes(event, scope):
            if machine.abstract is None:
                yield change
            else:
                yield from _matched(machine, event, scope, change)


def _matched(
    machine: CheckedMachine, event: CheckedEvent, scope: Values, change: Values
) -> Iterator[Values]:
    """The change together with each abstract one that the witnesses allow. All must fit."""
    assert machine.abstract is not None
    after = scope | change
    kept = [name for name in machine.variables if name in machine.abstract.variables]
    if not event.abstract:
        if any(after[name] != scope[name] for name in kept):
            raise Misbehaviour("is new, and changes an abstract variable")
        yield change
        return
    (abstract,) = event.abstract
    types = abstract.parameters | {f"{v}'": t for v, t in machine.state.vanished.items()}
    both = scope | {f"{name}'": after[name] for name in machine.variables}
    allowed = [
        [one for one in _valuations({w.label: types[w.label]}) if evaluate(w.formula, both | one)]
        for w in event.witnesses
    ]
    if not all(allowed):
        raise Misbehaviour("has a witness with no value")
    for witnessed in map(_merged, product(*allowed)):
        if not _hold(abstract.guards, scope | witnessed):
            raise Misbehaviour("happens where the abstract event can't")
        wanted = {name: after[name] for name in kept}
        wanted |= {name[:-1]: value for name, value in witnessed.items() if name.endswith("'")}
        outcomes = _outcomes(abstract, scope | witnessed)
        fitting = [one for one in outcomes if wanted.items() <= (scope | one).items()]
        if not fitting:
            raise Misbehaviour("does what the abstract event can't")
        yield from (one | change for one in fitting)


def _hold(clauses: Iterable[CheckedClause], state: State) -> bool:
    """In their order, since each may rely on those before it to be well defined."""
    for clause in clauses:
        if not evaluate(clause.formula, state):
            if clause.theorem:
                raise Misbehaviour(f"breaks the theorem {clause.label}")
            return False
    return True


def _outcomes(event: CheckedEvent, scope: Values) -> list[Values]:
    choices = [_after_values(action.assignment, scope) for action in event.actions]
    if not all(choices):
        raise Misbehaviour("is enabled, and has no outcome")
    return list(map(_merged, product(*choices)))


def _after_values(action: Assignment, scope: Values) -> list[Values]:
    names, first = [target.name for target in action.targets], action.values[0]
    if action.kind is Becomes.EQUAL:
        values = [settled(evaluate(value, scope)) for value in action.values]
        return [dict(zip(names, values, strict=True))]
    if action.kind is Becomes.MEMBER:
        return [{names[0]: settled(value)} for value in ordered(evaluate(first, scope))]
    return [
        one
        for one in _valuations({target.name: target.type for target in action.targets})
        if evaluate(first, scope | {f"{name}'": value for name, value in one.items()})
    ]


def _valuations(types: Mapping[str, Type | None]) -> Iterator[Values]:
    if any(type_ != INT for type_ in types.values()):
        raise ValueError("only integers are chosen by a predicate")
    for values in product(INTEGERS, repeat=len(types)):
        yield dict(zip(types, values, strict=True))


def _merged(parts: Sequence[Values]) -> Values:
    return {name: value for part in parts for name, value in part.items()}
