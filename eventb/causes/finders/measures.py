"""The quantities that a variant is made of: what the converging events use up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce

from eventb.explore import ancestry, guards_of
from eventb.formula import (
    BOOL,
    INT,
    Apply,
    Becomes,
    Formula,
    GivenType,
    Name,
    Number,
    Op,
    PowerType,
    ProductType,
    conjuncts,
    enumeration,
    free_names,
    make,
    size,
    type_set,
    walk,
)
from eventb.formula.linear import ONE, as_sum, as_term
from eventb.static import CheckedEvent, CheckedMachine, Role

_MOST = 40
_READABLE = (Role.SET, Role.CONSTANT, Role.VARIABLE)


def measures(machine: CheckedMachine, events: Sequence[CheckedEvent]) -> list[Formula]:
    """Numbers and sets that depend on what the events assign, the likeliest first."""
    changed = {t.name: t for e in events for a in e.actions for t in a.assignment.targets}
    guards = [p for event in events for guard in guards_of(event) for p in conjuncts(guard)]
    invariants = [p for m in ancestry(machine) for i in m.invariants for p in conjuncts(i.formula)]
    terms = [term for guard in guards for term in _room(guard)]
    terms += (term for name in changed.values() for term in _itself(name))
    terms += (term for invariant in invariants for term in _room(invariant))
    terms += (term for name in changed.values() for term in _unused(name, guards))
    for name in changed.values():
        terms += _stages(machine, name, events)
    roles = machine.state.roles
    usable = (
        term
        for term in dict.fromkeys(terms)
        if not changed.keys().isdisjoint(free_names(term))
        and all(roles.get(name) in _READABLE for name in free_names(term))
    )
    tested = {name for guard in guards for name in free_names(guard)} & changed.keys()
    return sorted(usable, key=lambda t: (tested.isdisjoint(free_names(t)), size(t)))[:_MOST]


def _room(fact: Formula) -> Iterator[Formula]:
    """What the fact keeps from running out: `n − i` for `i < n`."""
    if not isinstance(fact, Apply):
        return
    match fact.op, fact.args:
        case (Op.LT | Op.LE, (low, high)) | (Op.GT | Op.GE, (high, low)):
            yield _gap(high, low)
        case Op.NE, (left, right) if left.type == INT:
            yield from (_gap(left, right), _gap(right, left))
        case Op.NE, (left, Apply(Op.EMPTY)):
            yield left
        case Op.NE, (left, right) if isinstance(left.type, PowerType):
            yield from (make(Op.SET_MINUS, *pair) for pair in ((left, right), (right, left)))
        case Op.IN, (member, Apply(Op.UPTO, (low, high))):
            yield from (_gap(high, member), _gap(member, low))
        case Op.IN, (member, Apply(Op.POW, (whole,))):
            yield make(Op.SET_MINUS, whole, member)
        case Op.IN, (member, Apply(Op.PARTIAL_FUNCTIONS | Op.PARTIAL_INJECTIONS, (whole, _))):
            yield make(Op.SET_MINUS, whole, make(Op.DOM, member))
        case Op.IN, (_, members):
            yield members
        case Op.SUBSET_EQ | Op.SUBSET, (part, whole):
            yield from (make(Op.SET_MINUS, whole, part), whole)
        case Op.EQ, (Apply(Op.CALL, (function, _)), value):
            yield make(Op.IMAGE, make(Op.CONVERSE, function), make(Op.SET, value))
        case Op.OR, parts:
            yield from (term for part in parts for p in conjuncts(part) for term in _room(p))
        case Op.NOT, (Apply(Op.EQ, sides),):
            yield from _room(make(Op.NE, *sides))


def _gap(high: Formula, low: Formula) -> Formula:
    total = as_sum(low, -1, as_sum(high))
    if all(factor >= 0 for term, factor in total.items() if term != ONE):
        total[ONE] = max(total.get(ONE, 0), 0)
    return as_term(total)


def _itself(name: Name) -> Iterator[Formula]:
    if name.type == INT or isinstance(name.type, PowerType):
        yield name


def _unused(name: Name, guards: Sequence[Formula]) -> Iterator[Formula]:
    """What a set that grows has yet to take in."""
    if not isinstance(name.type, PowerType):
        return
    views: list[Formula] = [name]
    if isinstance(name.type.element, ProductType):
        views += (make(Op.DOM, name), make(Op.RAN, name))
    for view in views:
        assert isinstance(view.type, PowerType)
        for guard in guards:
            match guard:
                case Apply(Op.IN, (_, whole)) if whole.type == view.type:
                    if name.name not in free_names(whole):
                        yield make(Op.SET_MINUS, whole, view)
        whole = type_set(view.type.element)
        if make(Op.INTEGER) not in walk(whole):
            yield make(Op.SET_MINUS, whole, view)


def _stages(
    machine: CheckedMachine, name: Name, events: Sequence[CheckedEvent]
) -> Iterator[Formula]:
    """For a flag or an enumerated state: the values it has yet to leave, and their number."""
    values = _values_of(machine, name)
    moves = [move for event in events for move in _moves(event, name, values)]
    for value in dict.fromkeys(old for old, _ in moves):
        yield make(Op.INTER, make(Op.SET, value), make(Op.SET, name))
    ends = list(dict.fromkeys(new for _, new in moves))
    if len(ends) > 1:
        yield make(Op.SET, *ends, name)
    rank = dict.fromkeys(values, 0)
    for _ in values:
        for old, new in moves:
            rank[old] = max(rank[old], rank[new] + 1)
    if moves and max(rank.values()) < len(values):
        pairs = (make(Op.MAPLET, value, Number(steps)) for value, steps in rank.items())
        yield make(Op.CALL, make(Op.SET, *pairs), name)


def _values_of(machine: CheckedMachine, name: Name) -> list[Formula]:
    if name.type == BOOL:
        return [make(Op.TRUE), make(Op.FALSE)]
    axioms = (a.formula for context in machine.contexts for a in context.axioms)
    for found in filter(None, (enumeration(p) for axiom in axioms for p in conjuncts(axiom))):
        if isinstance(name.type, GivenType) and found[0].name == name.type.name:
            return list(found[1])
    return []


def _moves(
    event: CheckedEvent, name: Name, values: Sequence[Formula]
) -> Iterator[tuple[Formula, Formula]]:
    """The pairs of an old and another new value that the event's text allows."""
    allowed = (_allowed(part, name, values) for g in guards_of(event) for part in conjuncts(g))
    before = reduce(set.intersection, allowed, set(values))
    for assignment in (action.assignment for action in event.actions):
        if name in assignment.targets and assignment.kind is not Becomes.SUCH_THAT:
            given = assignment.values[assignment.targets.index(name)]
            after = [value for value in values if value in walk(given)]
            yield from ((a, b) for a in values for b in after if a in before and a != b)


def _allowed(guard: Formula, name: Name, values: Sequence[Formula]) -> set[Formula]:
    match guard:
        case Apply(Op.EQ, (left, value)) if left == name and value in values:
            return {value}
        case Apply(Op.NE, (left, value)) if left == name:
            return set(values) - {value}
        case Apply(Op.IN, (left, Apply(Op.SET, members))) if left == name:
            return set(members)
    return set(values)
