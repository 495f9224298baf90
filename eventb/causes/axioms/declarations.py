"""The ways that people declare a constant, the likeliest first, given how the model uses it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator
from functools import cached_property
from itertools import product

from eventb.formula import (
    ARROWS,
    INT,
    Apply,
    Formula,
    Name,
    Number,
    Op,
    PowerType,
    ProductType,
    Type,
    free_names,
    is_type_set,
    make,
    maplet_leaves,
    type_set,
    walk,
)
from eventb.static import CheckedProject

_MOST_SETS = 4
_MOST_RELATIONS = 16
_NUMBERS = (Op.NATURAL, Op.NATURAL1)


class ConstantUsage:
    """What the project's formulas do with the constants that are in `scope`."""

    def __init__(self, checked: CheckedProject, scope: dict[str, Type]) -> None:
        self._checked = checked
        self._scope = scope

    def declarations(self, name: Name) -> list[Formula]:
        assert name.type is not None
        match name.type:
            case PowerType(ProductType(left, right)):
                return [make(Op.IN, name, each) for each in self._relations(name, left, right)]
            case PowerType(element):
                return [make(Op.SUBSET_EQ, name, each) for each in self._ranges(name, element)]
        ranges = [*self._ranges(name, name.type), *self._ends(name.type)[:_MOST_SETS]]
        return [make(Op.IN, name, each) for each in ranges]

    def _ends(self, type_: Type) -> list[Formula]:
        """The ranges and domains of constant relations that hold values of the type."""
        return [
            end
            for key, each in self._scope.items()
            if isinstance(each, PowerType) and isinstance(each.element, ProductType)
            for op in (Op.RAN, Op.DOM)
            if (end := make(op, Name(key, each))).type == PowerType(type_)
        ]

    def arguments(self, function: Formula) -> list[Formula]:
        """What it is applied to."""
        return [n.args[1] for n in self._nodes if n.op is Op.CALL and n.args[0] == function]

    def tests_domain(self, function: Name) -> bool:
        """Whether a guard asks where it is defined, which shows that it need not be everywhere."""
        domain = make(Op.DOM, function)
        events = (e for machine in self._checked.machines.values() for e in machine.events.values())
        return any(domain in walk(guard.formula) for event in events for guard in event.guards)

    def _relations(self, name: Name, left: Type, right: Type) -> list[Formula]:
        arguments = self.arguments(name)
        arrows = [Op.RELATIONS, Op.TOTAL_FUNCTIONS, Op.TOTAL_INJECTIONS, Op.BIJECTIONS]
        if arguments and self.tests_domain(name):
            arrows = [Op.PARTIAL_FUNCTIONS, Op.PARTIAL_INJECTIONS, *arrows[1:]]
        elif arguments or self.arguments(make(Op.CONVERSE, name)):
            arrows = arrows[1:]
        ranges = self._ranges(name, right)
        match right:
            case PowerType(ProductType(a, b)) if any(
                self.arguments(make(Op.CALL, name, each)) for each in arguments
            ):
                inner = (Op.TOTAL_FUNCTIONS, Op.PARTIAL_FUNCTIONS)
                ends = type_set(a), self._ranges(name, b)[0]
                ranges = [make(arrow, *ends) for arrow in inner]
        domains = self._domains(name, left, arguments)
        choices = product(enumerate(domains), enumerate(ranges), enumerate(arrows))
        ranked = sorted(choices, key=lambda each: each[0][0] + each[1][0] + 1.5 * each[2][0])
        return [make(op, a, b) for (_, a), (_, b), (_, op) in ranked[:_MOST_RELATIONS]]

    def _domains(self, name: Name, type_: Type, arguments: list[Formula]) -> list[Formula]:
        """First the set that most of the arguments are declared in."""
        if isinstance(type_, ProductType):
            pairs = [each for each in map(maplet_leaves, arguments) if len(each) == 2]
            left = self._domains(name, type_.left, [a for a, _ in pairs if a.type == type_.left])
            right = self._domains(name, type_.right, [b for _, b in pairs if b.type == type_.right])
            return [make(Op.CARTESIAN, a, b) for a, b in product(left[:2], right[:2])]
        declared = Counter(
            members
            for element, members in self._memberships
            if element in arguments and name.name not in free_names(members)
        )
        narrow = [each for each, _ in declared.most_common() if not is_type_set(each)]
        if type_ == INT:
            narrow += [each for each in self._intervals if name.name not in free_names(each)]
        narrow.sort(key=lambda each: isinstance(each, Apply) and each.op in _NUMBERS)
        usual = self._ranges(name, type_)
        is_wide = type_ != INT and type_set(type_) in declared
        return list(
            dict.fromkeys([*usual[: int(is_wide)], *list(dict.fromkeys(narrow))[:2], *usual])
        )[:_MOST_SETS]

    def _ranges(self, name: Name, type_: Type) -> list[Formula]:
        """The sets that a value of this type may be meant to lie in."""
        wide: list[Formula] = [make(op) for op in _NUMBERS] if type_ == INT else [type_set(type_)]
        named = [Name(key, t) for key, t in self._scope.items() if t == PowerType(type_)]
        used = Counter(members for _, members in self._memberships)
        others = [each for each, _ in used.most_common() if each.type == PowerType(type_)]
        fitting = (s for s in (*others, *named) if name.name not in free_names(s))
        sets = list(dict.fromkeys([*wide, *(s for s in fitting if not is_type_set(s))]))
        return sets[:_MOST_SETS]

    @cached_property
    def _memberships(self) -> list[tuple[Formula, Formula]]:
        """Each `x ∈ S` whose set is made of constants, and the ends of each declared relation."""
        found: list[tuple[Formula, Formula]] = []
        for node in self._nodes:
            if node.op is Op.IN:
                element, members = node.args
                found.append((element, members))
                if isinstance(members, Apply) and members.op in ARROWS:
                    found += [(element, end) for end in members.args]
        return [
            (element, members)
            for element, members in found
            if is_about(members, self._scope) and not _is_arrow(members)
        ]

    @cached_property
    def _intervals(self) -> list[Formula]:
        used = Counter(n for n in self._nodes if n.op is Op.UPTO and is_about(n, self._scope))
        # An index that runs over 0‥n mostly counts the cells 1‥n that are done.
        cells = [
            (make(Op.UPTO, Number(1), each.args[1]), each)
            if each.args[0] == Number(0) and isinstance(each.args[1], Name)
            else (each,)
            for each, _ in used.most_common()
        ]
        return [each for group in cells for each in group]

    @cached_property
    def _nodes(self) -> list[Apply]:
        formulas = dict.fromkeys(formulas_of(self._checked))
        return [node for each in formulas for node in walk(each) if isinstance(node, Apply)]


def _is_arrow(members: Formula) -> bool:
    return isinstance(members, Apply) and members.op in ARROWS


def is_about(formula: Formula, names: Container[str]) -> bool:
    """Whether it has no free name but these."""
    return all(name in names for name in free_names(formula))


def formulas_of(checked: CheckedProject) -> Iterator[Formula]:
    for context in checked.contexts.values():
        yield from (axiom.formula for axiom in context.axioms)
    for machine in checked.machines.values():
        yield from (each.formula for each in (*machine.invariants, *machine.variants))
        for event in machine.events.values():
            yield from (guard.formula for guard in event.guards)
            yield from (value for action in event.actions for value in action.assignment.values)


def enumerating(whole: Formula, parts: list[Name]) -> Formula:
    """`partition(whole, …)`, in which a part is a set, or a member on its own."""
    sets = (each if each.type == whole.type else make(Op.SET, each) for each in parts)
    return make(Op.PARTITION, whole, *sets)
