"""What a machine's text says of its names: their domains, and the phrases that it uses."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from eventb.explore import guards_of, stated_invariants
from eventb.formula import (
    ARROWS,
    BOOL,
    INT,
    NEGATED,
    Apply,
    Binder,
    Formula,
    Name,
    Number,
    Op,
    PowerType,
    ProductType,
    Type,
    assignment_names,
    canonical,
    conj,
    conjuncts,
    enumeration,
    exists,
    free_names,
    holds_sets,
    is_predicate,
    is_relation,
    is_type_set,
    make,
    size,
    substitute,
    type_set,
    walk,
)
from eventb.pog import Obligation
from eventb.static import CheckedEvent, CheckedMachine, Role

_LARGEST_PHRASE = 30
_MOST_HOLES = 3
_CONNECTIVES = (Op.AND, Op.OR, Op.NOT, Op.IMPLIES, Op.IFF, Op.TOP, Op.BOTTOM)
_NO_TERMS = (*ARROWS, Op.POW, Op.POW1, Op.MAPLET, Op.CARTESIAN)
_UPDATES = (Op.UNION, Op.SET_MINUS, Op.DOM_SUBTRACT, Op.RAN_SUBTRACT)
_DENIALS = (Op.NE, Op.NOT_IN, Op.NOT_SUBSET, Op.NOT_SUBSET_EQ)


class Phrase(NamedTuple):
    """An atom or a term of the model. Its parameters and bound names are holes to fill."""

    formula: Formula
    holes: tuple[Name, ...]
    names: frozenset[str]


class MachineSignature:
    def __init__(self, machine: CheckedMachine, failing: Sequence[Obligation]) -> None:
        self.machine = machine
        roles = machine.state.roles
        self.names = {
            name: Name(name, type_)
            for name, type_ in machine.types.items()
            if roles.get(name) is not Role.GONE
        }
        self.variables = [n for n in self.names if roles.get(n) in (Role.VARIABLE, Role.VANISHED)]
        self.members: dict[Type, tuple[Formula, ...]] = {BOOL: (make(Op.TRUE), make(Op.FALSE))}
        """The values of each enumerated type."""
        self._declared: dict[str, Formula] = {}
        for fact in stated_invariants(machine.state).all():
            for part in conjuncts(fact):
                self._learn(part)
        events = [each for event in machine.events.values() for each in (event, *event.abstract)]
        stated = [each.formula for each in machine.invariants]
        stated += [each.formula for each in machine.abstract.invariants] if machine.abstract else []
        written = [*stated, *(guard for event in events for guard in guards_of(event))]
        written += [v for e in events for action in e.actions for v in action.assignment.values]
        written += [each.formula for each in machine.variants]
        self.phrases = self._phrases([*written, *(po.sequent.goal for po in failing)], events)
        literals = (n.value for each in written for n in walk(each) if isinstance(n, Number))
        self.numbers = list(dict.fromkeys([0, 1, *literals]))
        self._groups = [set(free_names(each)) for each in stated] + [*map(_names_in, events)]

    def _learn(self, fact: Formula) -> None:
        if (listed := enumeration(fact)) and listed[0].is_carrier and listed[1][0].type:
            self.members.setdefault(listed[1][0].type, listed[1])
        match fact:
            case Apply(Op.IN, (Name(name), values)):
                if name not in self._declared or _is_function_set(values):
                    self._declared[name] = values
            case Apply(Op.SUBSET_EQ, (Name(name), values)):
                self._declared.setdefault(name, make(Op.POW, values))

    def _phrases(self, written: Sequence[Formula], events: Sequence[CheckedEvent]) -> list[Phrase]:
        nodes = [node for each in written for node in walk(each)]
        nodes += [each for event in events for each in _enablings(event)]
        found: dict[Formula, Phrase] = {}
        for node in dict.fromkeys(nodes):
            if isinstance(node, Name | Number) or node.op in _CONNECTIVES:
                continue
            if isinstance(node, Apply) and node.op in _DENIALS:
                node = Apply(NEGATED[node.op], node.args)
            free = free_names(node)
            holes = [name for key, name in free.items() if self.names.get(key) != name]
            fillable = len(holes) <= _MOST_HOLES and not any(holds_sets(h.type) for h in holes)
            if fillable and free and size(node) <= _LARGEST_PHRASE and not _is_idle(node):
                blanks = {hole.name: Name(f"?{i}", hole.type) for i, hole in enumerate(holes)}
                blank = substitute(node, blanks)
                phrase = Phrase(blank, tuple(blanks.values()), frozenset(free.keys() - blanks))
                found.setdefault(canonical(blank), phrase)
        return list(found.values())

    def values_of(self, term: Formula) -> Formula:
        """The set in which the model says that a term lies, or else its type."""
        assert term.type is not None
        match term:
            case Name(name) if name in self._declared:
                return self._declared[name]
            case Apply(Op.CALL, (function, _)):
                return self.sides(function)[1]
        return type_set(term.type)

    def elements_of(self, term: Formula) -> Formula:
        """The set in which the members of a set lie."""
        assert isinstance(term.type, PowerType)
        match self.values_of(term):
            case Apply(Op.POW | Op.POW1, (base,)):
                return base
            case Apply(op, (source, target)) if op in ARROWS:
                return make(Op.CARTESIAN, source, target)
        return type_set(term.type.element)

    def sides(self, relation: Formula) -> tuple[Formula, Formula]:
        return halves(self.elements_of(relation))

    def is_function(self, term: Formula) -> bool:
        return _is_function_set(self.values_of(term))

    def is_total(self, term: Formula) -> bool:
        values = self.values_of(term)
        return isinstance(values, Apply) and values.op in ARROWS and ARROWS[values.op].total

    def nearest(self, focus: Collection[str], among: Collection[str], most: int) -> list[str]:
        """The names that most often share an event or an invariant with those in focus."""
        ties = dict.fromkeys(among, 0.0)
        for group in self._groups:
            for name in group & ties.keys():
                ties[name] += (len(group.intersection(focus)) + 0.01) / len(group)
        used = [name for name in ties if ties[name] or name in focus]
        chosen = sorted(used, key=lambda name: (name not in focus, -ties[name]))[:most]
        return [name for name in among if name in chosen]


def element_type(members: Formula) -> Type:
    assert isinstance(members.type, PowerType)
    return members.type.element


def halves(pairs: Formula) -> tuple[Formula, Formula]:
    """The sets in which the left and the right parts of some pairs lie."""
    if isinstance(pairs, Apply) and pairs.op is Op.CARTESIAN:
        return pairs.args[0], pairs.args[1]
    type_ = element_type(pairs)
    assert isinstance(type_, ProductType)
    return type_set(type_.left), type_set(type_.right)


def columns(members: Formula) -> list[Formula]:
    """The sets in which the parts of a set's members lie, from the left."""
    return (
        [c for half in halves(members) for c in columns(half)]
        if is_relation(members)
        else [members]
    )


def _is_function_set(values: Formula) -> bool:
    return isinstance(values, Apply) and values.op in ARROWS and ARROWS[values.op].functional


def _is_idle(node: Apply | Binder) -> bool:
    """Whether it only types a name, or only builds a new value."""
    if node.op in (Op.IN, Op.SUBSET_EQ) and isinstance(node, Apply):
        values = node.args[1]
        return is_type_set(values) or (isinstance(values, Apply) and values.op in ARROWS)
    if _is_single(node) or any(map(_is_update, walk(node))):
        return True
    useful = is_predicate(node) or node.type == INT or node.op not in _NO_TERMS
    return not useful or is_type_set(node)


def _is_update(term: Formula) -> bool:
    if not isinstance(term, Apply):
        return False
    first, *_ = term.args or (term,)
    adds_one = term.op in _UPDATES and any(map(_is_single, term.args)) and not is_type_set(first)
    return adds_one or term.op is Op.OVERRIDE


def _is_single(term: Formula) -> bool:
    return isinstance(term, Apply) and term.op is Op.SET and len(term.args) == 1


def _names_in(event: CheckedEvent) -> set[str]:
    names = {name for guard in guards_of(event) for name in free_names(guard)}
    for action in event.actions:
        names.update(assignment_names(action.assignment))
        names.update(target.name for target in action.assignment.targets)
    return names


def _enablings(event: CheckedEvent) -> Iterator[Formula]:
    """That some value of a parameter or two passes its guards. What was once so often stays so."""
    guards = [part for guard in guards_of(event) for part in conjuncts(guard)]
    guards = [
        g for g in guards if not (isinstance(g, Apply) and g.op is Op.IN and is_type_set(g.args[1]))
    ]
    parameters = [Name(name, type_) for name, type_ in event.parameters.items()][:5]
    for chosen in (*combinations(parameters, 1), *combinations(parameters, 2)):
        own = [guard for guard in guards if any(p.name in free_names(guard) for p in chosen)]
        if len(own) > 1 or any(isinstance(each, Binder) for each in own):
            yield exists(chosen, conj(own))
