"""How far a state is from satisfying some predicates: a guide for the search, never evidence."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from eventb.evaluator import Value
from eventb.explore.engine.choosing import Definite
from eventb.explore.engine.frontiers import ByNearness
from eventb.explore.engine.instances import Instance
from eventb.explore.engine.rules import Row, projection
from eventb.explore.engine.system import System
from eventb.formula import INT, Apply, Formula, Op, conj, free_names

Measure = Callable[[Row], float]

_ORDERINGS = (Op.EQ, Op.LT, Op.LE, Op.GT, Op.GE)


def towards(system: System, instance: Instance, predicates: Sequence[Formula]) -> ByNearness:
    return ByNearness(_measure(system, instance, conj(predicates), True))


def _measure(system: System, instance: Instance, predicate: Formula, holds: bool) -> Measure:
    """About the number of atoms that are not yet as wanted."""
    part = partial(_measure, system, instance)
    match predicate:
        case Apply(Op.NOT, (inner,)):
            return part(inner, not holds)
        case Apply(Op.AND | Op.OR as op, args):
            parts, every = [part(arg, holds) for arg in args], (op is Op.AND) == holds
        case Apply(Op.IMPLIES, (premise, conclusion)):
            parts, every = [part(premise, not holds), part(conclusion, holds)], not holds
        case _:
            return _atom(system, instance, predicate, holds)
    if every:
        return lambda state: sum([each(state) for each in parts])
    return lambda state: min([each(state) for each in parts])


def _atom(system: System, instance: Instance, atom: Formula, holds: bool) -> Measure:
    names = free_names(atom)
    if not all(name in system.variables or name in instance.values for name in names):
        return lambda _: 0  # A parameter may yet make it so.
    sides: Sequence[Formula] = ()
    if isinstance(atom, Apply) and atom.op in _ORDERINGS and atom.args[0].type == INT:
        sides = atom.args
    evaluate, key = Definite([atom, *sides]), projection(system.variables, names)
    known: dict[Value, float] = {}

    def shortfall(state: Row) -> float:
        found = known.get(values := key(state))
        if found is None:
            found = 1.0
            for truth, *numbers in evaluate(instance.scope(system.variables, state)).values:
                gap = min(abs(numbers[0] - numbers[1]), 10**9) if numbers else 0
                found = 0.0 if truth == holds else 1 + gap / (gap + 1) / 8
            known[values] = found
        return found

    return shortfall
