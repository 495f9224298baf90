"""Splitting a goal into simpler ones, which together imply it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from eventb.formula import (
    Apply,
    Binder,
    Formula,
    Name,
    Op,
    ProductType,
    Type,
    conjuncts,
    free_names,
    holds_sets,
    make,
    neg,
    substitute,
)
from eventb.prover.encoding.binders import bound_claimed, type_of

_MOST_CASES = 32


class Subgoal(NamedTuple):
    """A part of a goal. It is well defined if the goal is: all to its left is assumed."""

    earlier: tuple[Formula, ...]
    """Conjuncts that other subgoals prove."""
    premises: tuple[Formula, ...]
    conclusion: Formula


class Splitter:
    """Splits goals and hypotheses. Its fresh names hold a `#`, which no name in a model can."""

    def __init__(self) -> None:
        self._numbers = count()

    def split(self, part: Subgoal) -> Iterator[Subgoal]:
        earlier, premises, goal = part
        match goal:
            case Apply(Op.AND, args):
                for index, arg in enumerate(args):
                    yield from self.split(Subgoal(earlier + args[:index], premises, arg))
            case Apply(Op.IMPLIES, (premise, conclusion)):
                for case in _cases(Subgoal(earlier, premises + self.assume(premise), conclusion)):
                    yield from self.split(case)
            case Apply(Op.OR, (*others, last)):
                denied = tuple(each for other in others for each in self.assume(neg(other)))
                yield from self.split(Subgoal(earlier, premises + denied, last))
            case Apply(Op.IFF, (left, right)):
                for sides in (left, right), (right, left):
                    yield from self.split(Subgoal(earlier, premises, Apply(Op.IMPLIES, sides)))
            case Binder(Op.FORALL):
                yield from self.split(Subgoal(earlier, premises, self._opened(goal)))
            case Apply(Op.NOT, (Binder(Op.EXISTS) as binder,)):
                yield Subgoal(earlier, premises, neg(self._opened(binder)))
            case _:
                yield part

    def assume(self, predicate: Formula) -> tuple[Formula, ...]:
        """A hypothesis as conjuncts, with names for what it says exists."""
        match predicate:
            case Apply(Op.AND):
                return tuple(each for part in conjuncts(predicate) for each in self.assume(part))
            case Binder(Op.EXISTS) if not bound_claimed(predicate):
                return self.assume(self._opened(predicate))
            case Apply(Op.NOT, (Binder(Op.FORALL) as binder,)):
                return self.assume(neg(self._opened(binder)))
            case Apply(Op.NOT, (Apply(Op.IMPLIES, (premise, conclusion)),)):
                return self.assume(premise) + self.assume(neg(conclusion))
            case Apply(Op.NOT, (Apply(Op.NOT, (inner,)),)):
                return self.assume(inner)
        return (predicate,)

    def fresh(self, like: Name) -> Name:
        return Name(f"{like.name}#{next(self._numbers)}", like.type)

    def member(self, type_: Type) -> Formula:
        """An arbitrary value of the type: a fresh name, or maplets of them."""
        if isinstance(type_, ProductType):
            return make(Op.MAPLET, self.member(type_.left), self.member(type_.right))
        return self.fresh(Name("x", type_))

    def _opened(self, binder: Binder) -> Formula:
        number = next(self._numbers)
        names = {each.name: Name(f"{each.name}#{number}", each.type) for each in binder.names}
        return substitute(binder.predicate, names)


def _cases(part: Subgoal, room: int = _MOST_CASES) -> Iterator[Subgoal]:
    """A subgoal for each value that a premise lists for a quantified set."""
    for index, premise in enumerate(part.premises):
        match premise:
            case Apply(Op.IN, (Name() as name, Apply(Op.SET, values))):
                pass
            case Apply(Op.EQ, (Name() as name, value)):
                values = (value,)
            case _:
                continue
        is_free = all(name.name not in free_names(value) for value in values)
        if "#" in name.name and holds_sets(type_of(name)) and is_free and len(values) <= room:
            others = part.premises[:index] + part.premises[index + 1 :]
            for value in values:
                earlier, premises, [conclusion] = (
                    tuple(substitute(each, {name.name: value}) for each in group)
                    for group in (part.earlier, others, [part.conclusion])
                )
                yield from _cases(Subgoal(earlier, premises, conclusion), room // len(values))
            return
    yield part
