"""What a failing goal itself asks of the constants."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from itertools import combinations

from eventb.causes.axioms.declarations import is_about
from eventb.causes.axioms.guesses import Guess
from eventb.drafting.simplification import simplified
from eventb.formula import (
    BOTTOM,
    TOP,
    Apply,
    Becomes,
    Binder,
    Formula,
    Name,
    Op,
    conj,
    conjuncts,
    forall,
    free_names,
    fresh_name,
    holds_sets,
    implies,
    is_trivial,
    rename_bound,
    replaced,
    size,
    substitute,
    transformed,
    walk,
)
from eventb.model import INITIALISATION
from eventb.pog import Kind, Obligation
from eventb.static import CheckedProject

_MOST_PREMISES = 6
_LARGEST = 45
"""Nobody writes a longer axiom for the sake of one PO."""


def conditions(
    checked: CheckedProject, po: Obligation, constants: Container[str]
) -> Iterator[Guess]:
    """Conditions on the constants alone under which the goal, or a part of it, may hold."""
    goal = po.sequent.goal
    if po.kind is Kind.THM and is_about(goal, constants):
        return  # To assume a theorem is to take its mark off.
    if po.event is None and po.component in checked.machines:
        initially = _plain(substitute(goal, _initial_values(checked, po.component)))
        yield from _ground(conjuncts(initially), constants)
    cases = list(_cases(_plain(goal), ()))
    yield from _ground([*conjuncts(_plain(goal)), *(each for _, each in cases)], constants)
    for premises, conclusion in cases:
        given = [part for each in (*premises, *po.sequent.local) for part in conjuncts(each)]
        for closed in _closures(conclusion, given, po.sequent.shared.all(), constants):
            yield Guess(closed, telling=False)


def _ground(parts: Sequence[Formula], constants: Container[str]) -> Iterator[Guess]:
    fit = [part for part in dict.fromkeys(parts) if _is_axiom(part, constants)]
    yield from map(Guess, fit)
    if fit[1:] and _is_axiom(conj(fit), constants):
        yield Guess(conj(fit))


def _is_axiom(predicate: Formula, constants: Container[str]) -> bool:
    return (
        predicate not in (TOP, BOTTOM)
        and bool(free_names(predicate))
        and is_about(predicate, constants)
        and size(predicate) <= _LARGEST
    )


def _initial_values(checked: CheckedProject, name: str) -> dict[str, Formula]:
    values: dict[str, Formula] = {}
    machine = checked.machines.get(name)
    while machine is not None:
        start = machine.events.get(INITIALISATION)
        for each in (action.assignment for action in (start.actions if start else ())):
            if each.kind is Becomes.EQUAL:
                values |= {n.name: v for n, v in zip(each.targets, each.values, strict=True)}
        machine = machine.abstract
    return values


def _plain(predicate: Formula) -> Formula:
    def rule(node: Formula) -> Formula:
        match node:
            case Apply(Op.CALL, (Apply(Op.CARTESIAN, (_, Apply(Op.SET, (value,)))), _)):
                return value
            case Apply(Op.SUBSET_EQ, (Apply(Op.OVERRIDE, (*_, last)), whole)):
                return Apply(Op.SUBSET_EQ, (last, whole))
        return node

    return simplified(transformed(predicate, rule))


def _cases(
    goal: Formula, premises: tuple[Formula, ...]
) -> Iterator[tuple[tuple[Formula, ...], Formula]]:
    """Each conclusion in the goal with its premises. Universal names become free."""
    for part in conjuncts(goal):
        match part:
            case Binder(Op.FORALL):
                yield from _cases(
                    rename_bound(part, free_names(conj(premises))).predicate, premises
                )
            case Apply(Op.IMPLIES, (premise, conclusion)):
                yield from _cases(conclusion, (*premises, premise))
            case _:
                yield premises, part


def _closures(
    conclusion: Formula,
    given: Sequence[Formula],
    invariants: Sequence[Formula],
    constants: Container[str],
) -> Iterator[Formula]:
    """`∀…· premises ⇒ conclusion`, with few premises first. What a variable holds is any value."""
    lookups = {
        node: None
        for node in walk(conclusion)
        if isinstance(node, Apply) and node.op is Op.CALL
        if isinstance(node.args[0], Name) and node.args[0].name not in constants
    }
    taken = set(free_names(conj([conclusion, *given, *invariants])))
    values: dict[Formula, Formula] = {}
    for lookup in lookups:
        taken.add(name := fresh_name("x", taken))
        values[lookup] = Name(name, lookup.type)

    def loose(predicate: Formula) -> list[Name]:
        return [node for key, node in free_names(predicate).items() if key not in constants]

    def is_usable(predicate: Formula) -> bool:
        return bool(names := loose(predicate)) and not any(holds_sets(n.type) for n in names)

    conclusion = replaced(conclusion, values)
    if not is_usable(conclusion):
        return
    own = set(loose(conclusion))
    stated = (part for each in invariants if own & set(loose(each)) for part in conjuncts(each))
    parts = dict.fromkeys(replaced(each, values) for each in (*given, *stated))
    usable = [p for p in parts if is_usable(p) and not is_trivial(p) and own & set(loose(p))]
    for count in range(1, 4):
        for premises in combinations(usable[:_MOST_PREMISES], count):
            body = implies(conj(premises), conclusion)
            # Without a constant on either side it says that all values are alike.
            if all(_has_constant(each, constants) for each in (conj(premises), conclusion)):
                names = loose(body)
                if not any(name.name.endswith("'") for name in names):
                    closed = simplified(forall(names, body))
                    yield from [closed] if _is_axiom(closed, constants) else []


def _has_constant(predicate: Formula, constants: Container[str]) -> bool:
    return any(k in constants and not node.is_carrier for k, node in free_names(predicate).items())
