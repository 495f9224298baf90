"""The axioms that people commonly write about the constants of a failing PO."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations, product

from eventb.causes.axioms.declarations import ConstantUsage, enumerating, is_about
from eventb.formula import (
    ARROWS,
    INT,
    Apply,
    Formula,
    GivenType,
    Name,
    Number,
    Op,
    PowerType,
    ProductType,
    conj,
    conjuncts,
    empty_set,
    enumeration,
    forall,
    free_names,
    fresh_name,
    implies,
    is_type_set,
    make,
    type_set,
    walk,
)
from eventb.pog import Obligation
from eventb.static import CheckedContext, CheckedProject

_MOST_CONSTANTS = 10
_NARROWER = {Op.INTEGER: (Op.NATURAL, Op.NATURAL1), Op.NATURAL: (Op.NATURAL1,)}
_USUAL_ARROWS = (
    Op.TOTAL_FUNCTIONS,
    Op.PARTIAL_FUNCTIONS,
    Op.TOTAL_INJECTIONS,
    Op.PARTIAL_INJECTIONS,
    Op.TOTAL_SURJECTIONS,
    Op.BIJECTIONS,
)


@dataclass(frozen=True, slots=True)
class Guess:
    formula: Formula
    telling: bool = True
    """Nobody would write a guard in its stead, so that one failing event is evidence enough."""
    replaces: tuple[str, str] | None = None
    """The context and label of the weaker axiom whose place it takes."""


class Constants:
    """The constants that bear on a PO, and what its hypotheses say of them."""

    def __init__(self, checked: CheckedProject, po: Obligation) -> None:
        self.contexts = contexts_seen(checked, po.component)
        self.types = {name: t for each in self.contexts for name, t in each.types.items()}
        sequent = po.sequent
        self._goal = sequent.goal
        self._in_goal = free_names(sequent.goal)
        given = set(sequent.hypotheses)
        self._axioms = {
            axiom.formula: (context.name, axiom.label)
            for context in self.contexts
            for axiom in context.axioms
            if axiom.formula in given and not axiom.theorem
        }
        self._facts = [part for axiom in self._axioms for part in conjuncts(axiom)]
        near = {**self._in_goal, **free_names(conj(sequent.local))}
        linked = {key for key, name in near.items() if not name.is_carrier}
        for hypothesis in reversed(sequent.shared.all()):
            if not linked.isdisjoint(names := free_names(hypothesis)):
                near |= names
        own = [name for key, name in near.items() if self.types.get(key) == name.type]
        self._near = own[:_MOST_CONSTANTS]
        self._usage = ConstantUsage(checked, self.types)

    def guesses(self) -> Iterator[Guess]:
        """Those about one constant, then those that relate two."""
        constants = [name for name in self._near if not name.is_carrier]
        for carrier in dict.fromkeys(n.type for n in constants if isinstance(n.type, GivenType)):
            yield from self._of_members(carrier)
        for name in self._near:
            if name.type == INT:
                yield from self._of_number(name)
            elif isinstance(name.type, PowerType):
                if isinstance(name.type.element, ProductType):
                    yield from self._of_relation(name, name.type.element)
                yield from self._of_set(name)
        for first, second in permutations(constants, 2):
            yield from self._of_pair(first, second)
        ranges = (
            node.args[1] if node.op in (Op.IN, Op.SUBSET_EQ, *ARROWS) else node
            for node in walk(self._goal)
            if isinstance(node, Apply)
        )
        for members, name in product(dict.fromkeys(ranges), constants):
            fits = name.type and members.type == PowerType(name.type) and not is_type_set(members)
            if fits and is_about(members, self.types.keys() - {name.name}):
                yield Guess(make(Op.IN, name, members), name.name in self._in_goal)

    def _declared(self, name: Name) -> tuple[Formula, tuple[str, str] | None] | None:
        """The set that it is declared in, and that axiom if it says nothing else."""
        for fact in self._facts:
            if isinstance(fact, Apply) and fact.op is Op.IN and fact.args[0] == name:
                return fact.args[1], self._axioms.get(fact)
        return None

    def _of_number(self, name: Name) -> Iterator[Guess]:
        members, place = self._declared(name) or (make(Op.INTEGER), None)
        for narrower in _narrower(members):
            yield Guess(make(Op.IN, name, narrower), replaces=place)
        yield Guess(make(Op.GT, name, Number(0)))
        yield Guess(make(Op.GT, name, Number(1)), telling=False)

    def _of_members(self, carrier: GivenType) -> Iterator[Guess]:
        """That names differ, and that they are all there is."""
        whole = type_set(carrier)
        members = [Name(key, t) for key, t in self.types.items() if t == carrier]
        near = [name for name in members if name in self._near]
        pairs = [Guess(make(Op.NE, a, b)) for a, b in combinations(near, 2)]
        parted = any(_parts(fact, members) for fact in self._facts)
        listings = [
            (fact, found)
            for fact in self._facts
            if (found := enumeration(fact)) and found[0].type == whole.type
        ]
        if parted or (len(members) == 2 and not listings):
            yield from pairs
        for fact, (listed, names) in listings:
            if names[1:] and isinstance(fact, Apply) and fact.op is Op.EQ:
                yield Guess(enumerating(listed, list(names)), replaces=self._axioms.get(fact))
        if members[1:] and all(listed != whole for _, (listed, _) in listings):
            if parted:
                yield Guess(make(Op.EQ, whole, make(Op.SET, *members)))
            yield Guess(enumerating(whole, members))
        yield from pairs

    def _of_set(self, name: Name) -> Iterator[Guess]:
        assert isinstance(name.type, PowerType)
        yield Guess(make(Op.FINITE, name))
        if not name.is_carrier:
            yield Guess(make(Op.NE, name, empty_set(name.type)))
            if name.type.element == INT:
                yield from (Guess(make(Op.SUBSET_EQ, name, s)) for s in _narrower(make(Op.INTEGER)))
        subsets = [Name(k, t) for k, t in self.types.items() if t == name.type and k != name.name]
        if name.is_carrier and subsets[1:]:
            yield Guess(enumerating(name, subsets), telling=False)

    def _of_relation(self, name: Name, pair: ProductType) -> Iterator[Guess]:
        members, place = self._declared(name) or (None, None)
        if isinstance(members, Apply) and members.op in ARROWS:
            was, (source, target) = ARROWS[members.op], members.args
            for narrower in _narrower(target):
                yield Guess(make(Op.IN, name, make(members.op, source, narrower)), replaces=place)
            is_applied = bool(self._usage.arguments(name))
            for arrow in _USUAL_ARROWS if was.functional or is_applied else ():
                kind = ARROWS[arrow]
                if all(new >= old for new, old in zip(kind, was, strict=True)) and (
                    kind.total <= was.total or not self._usage.tests_domain(name)
                ):
                    stronger = make(Op.IN, name, make(arrow, source, target))
                    # A guard may do instead of totality, but makes no relation a function.
                    yield Guess(stronger, not was.functional, place)
        elif not any(
            isinstance(f, Apply) and f.op is Op.EQ and name in f.args for f in self._facts
        ):
            yield from map(Guess, self._usage.declarations(name))
        if pair.left == pair.right == INT and self._usage.arguments(name):
            yield from _monotonic(name, self.types.keys())
        elif pair.left == pair.right:
            same, converse = Apply(Op.ID, (), name.type), make(Op.CONVERSE, name)
            yield Guess(make(Op.EQ, make(Op.INTER, name, same), empty_set(name.type)))
            yield Guess(make(Op.EQ, name, converse))
            yield Guess(make(Op.SUBSET_EQ, same, name), telling=False)
            if not self._usage.arguments(name):
                yield Guess(make(Op.SUBSET_EQ, make(Op.FORWARD, name, name), name))
            yield Guess(make(Op.EQ, make(Op.INTER, name, converse), empty_set(name.type)))

    def _of_pair(self, first: Name, second: Name) -> Iterator[Guess]:
        assert first.type is not None
        both = first.name in self._in_goal and second.name in self._in_goal
        if first.type == second.type == INT:
            yield from (Guess(make(op, first, second), both) for op in (Op.LE, Op.LT))
        elif first.type == second.type and isinstance(first.type, PowerType):
            yield Guess(make(Op.SUBSET_EQ, first, second), both)
            if first.name < second.name:
                yield Guess(make(Op.EQ, make(Op.INTER, first, second), empty_set(first.type)), both)
        elif second.type == PowerType(first.type):
            telling = first.name in self._in_goal
            yield from (Guess(make(op, first, second), telling) for op in (Op.IN, Op.NOT_IN))
        elif isinstance(second.type, PowerType) and isinstance(second.type.element, ProductType):
            pair = second.type.element
            for op, end in (Op.DOM, pair.left), (Op.RAN, pair.right):
                if end == first.type:
                    yield Guess(make(Op.IN, first, make(op, second)), both)


def contexts_seen(checked: CheckedProject, component: str) -> tuple[CheckedContext, ...]:
    if context := checked.contexts.get(component):
        return *context.ancestors, context
    return checked.machines[component].contexts


def _narrower(members: Formula) -> list[Formula]:
    return [make(op) for op in _NARROWER.get(members.op, ())] if isinstance(members, Apply) else []


def _parts(fact: Formula, members: Sequence[Name]) -> bool:
    """Whether it says that two of them differ."""
    match fact:
        case Apply(Op.NE, pair) | Apply(Op.NOT, (Apply(Op.EQ, pair),)):
            return all(each in members for each in pair)
    return False


def _monotonic(table: Name, taken: Container[str]) -> Iterator[Guess]:
    i, j = (Name(fresh_name(stem, taken), INT) for stem in "ij")
    indices = [make(Op.IN, each, make(Op.DOM, table)) for each in (i, j)]
    for op in Op.LE, Op.LT:
        ordered = make(op, make(Op.CALL, table, i), make(Op.CALL, table, j))
        yield Guess(forall((i, j), implies(conj([*indices, make(op, i, j)]), ordered)))
