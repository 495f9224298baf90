"""What a witness might say, the likeliest first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from eventb.drafting.simplification import simplified, value_of
from eventb.explore import guards_of
from eventb.formula import (
    BOOL,
    INT,
    Apply,
    Becomes,
    Binder,
    Formula,
    FormulaError,
    Name,
    Number,
    Op,
    PowerType,
    ProductType,
    before_after,
    conj,
    conjuncts,
    empty_set,
    fits_pattern,
    free_names,
    is_predicate,
    is_trivial,
    make,
    size,
    substitute,
    walk,
)
from eventb.pog.transition import Transition
from eventb.static import CheckedEvent, CheckedMachine, Role

_MOST_TERMS = 120
_SOLVED = 6
"""What an equation that gives the value counts for, beside the size of a matched pattern."""


@dataclass(frozen=True)
class WantedWitness:
    """A name that needs a witness, in an event that has none for it."""

    machine: CheckedMachine
    event: CheckedEvent
    name: Name
    goals: Sequence[Formula]
    """Those of the event's POs in which the name is free."""

    def suggested(self) -> list[Formula]:
        """The definite witnesses that the abstract event or a gluing invariant points to."""
        votes: Counter[Formula] = Counter()
        for value, weight in (*self._solved(), *self._matched()):
            votes[value] += weight
        values = sorted(filter(self._fits, votes), key=lambda v: (-votes[v], size(v)))
        return [make(Op.EQ, self.name, value) for value in values]

    def guessed(self) -> list[Formula]:
        """The other definite witnesses: terms of the event and its siblings, then small ones."""
        terms = dict.fromkeys(filter(self._fits, self._terms()))
        return [make(Op.EQ, self.name, term) for term in list(terms)[:_MOST_TERMS]]

    def loose(self) -> list[Formula]:
        """The predicates that leave a choice: what the name must satisfy, in part or in all."""
        parts = [p for p in dict.fromkeys(self._demands) if self._is_readable(p)]
        parts = [p for p in parts if not is_trivial(p)]
        return list(dict.fromkeys([*parts, conj(parts)])) if parts else []

    @cached_property
    def _step(self) -> Transition:
        return Transition(self.machine.state, self.event)

    @cached_property
    def _demands(self) -> list[Formula]:
        """What the primed gluing invariants and the abstract event say of the name."""
        changed = {*self._step.assigned, *self._step.abstractly_assigned}
        said = [
            substitute(
                formula, {n: v.primed() for n, v in free_names(formula).items() if n in changed}
            )
            for formula in (each.formula for each in self.machine.invariants if not each.theorem)
        ]
        for above in self.event.abstract:
            said += guards_of(above)
            said += (before_after(action.assignment) for action in above.actions)
        return [p for each in said for p in conjuncts(each) if self.name.name in free_names(p)]

    @cached_property
    def _parts(self) -> list[Formula]:
        goals = (part for goal in self.goals for part in conjuncts(goal))
        return list(dict.fromkeys(p for p in goals if self.name.name in free_names(p)))

    def _solved(self) -> Iterator[tuple[Formula, int]]:
        for parts, weight in ((self._parts, _SOLVED), (self._demands, 1)):
            for part in parts:
                for left, right in _equations(part):
                    if value := value_of(self.name, left, right):
                        yield _plain(value), weight

    def _matched(self) -> Iterator[tuple[Formula, int]]:
        """The values that make a piece of a goal a piece of the concrete event."""
        unknown = {witness.label for witness in self.event.witnesses if witness.default}
        pieces = dict.fromkeys(node for part in self._parts for node in walk(part))
        known = dict.fromkeys([*self._own, *(p for p in pieces if self._is_closed(p))])
        for pattern in pieces:
            if isinstance(pattern, Apply) and self.name.name in free_names(pattern):
                for term in known:
                    values: dict[str, Formula] = {}
                    if fits_pattern(pattern, term, unknown, values) and self.name.name in values:
                        yield values[self.name.name], size(pattern)

    @cached_property
    def _own(self) -> list[Formula]:
        """The pieces of the event's guards and actions."""
        clauses = [v for action in self.event.actions for v in action.assignment.values]
        clauses += (guard.formula for guard in self.event.guards)
        return list(dict.fromkeys(n for c in clauses for n in walk(c) if self._is_closed(n)))

    def _terms(self) -> Iterator[Formula]:
        state, type_ = self.machine.state, self.name.type
        kept = {name for above in self.event.abstract for name in above.parameters}
        parameters = [Name(n, t) for n, t in self.event.parameters.items()]
        parameters.sort(key=lambda each: each.name in kept)
        chosen = [
            target.primed()
            for action in self.event.actions
            if action.assignment.kind is not Becomes.EQUAL
            for target in action.assignment.targets
        ]
        names = [Name(n, t) for n, t in state.types.items() if n in self._scope]
        names.sort(key=lambda each: each.name not in state.variables)
        yield from (*parameters, *chosen)
        yield from sorted(self._own, key=size)
        for sibling in self.machine.events.values():
            for witness in (w for w in sibling.witnesses if w.label == self.name.name):
                yield from (right for _, right in _equations(witness.formula))
        if type_ == BOOL:
            yield from (make(Op.TRUE), make(Op.FALSE))
            yield from (make(Op.BOOL_OF, p) for p in self._own if is_predicate(p))
        elif isinstance(type_, PowerType):
            yield empty_set(type_)
        elif type_ == INT:
            yield from (Number(0), Number(1))
        yield from names
        near = [*parameters, *chosen, *(n for n in self._own if isinstance(n, Name))]
        yield from _built_from(list(dict.fromkeys(near)), names)

    @cached_property
    def _scope(self) -> dict[str, object]:
        """The names that a witness may read, with their types."""
        state = self.machine.state
        roles = [Role.SET, Role.CONSTANT]
        roles += () if self.event.is_initialisation else (Role.VARIABLE, Role.VANISHED)
        readable = {n: t for n, t in state.types.items() if state.roles.get(n) in roles}
        after = {f"{name}'": type_ for name, type_ in state.variables.items()}
        return {**readable, **after, **self.event.parameters}

    def _is_closed(self, formula: Formula) -> bool:
        return all(self._scope.get(n) == node.type for n, node in free_names(formula).items())

    def _is_readable(self, formula: Formula) -> bool:
        return free_names(formula).keys() - self._scope.keys() == {self.name.name}

    def _fits(self, term: Formula) -> bool:
        return term.type == self.name.type and self._is_closed(term)


def _equations(predicate: Formula) -> Iterator[tuple[Formula, Formula]]:
    """The two sides of what it equates, even under a condition, or inside like terms."""
    match predicate:
        case Apply(Op.EQ | Op.IFF, (left, right)):
            yield from _differences(left, right)
        case Apply(Op.IMPLIES, (_, inner)) | Binder(Op.FORALL, _, inner):
            for part in conjuncts(inner):
                yield from _equations(part)


def _differences(left: Formula, right: Formula) -> Iterator[tuple[Formula, Formula]]:
    yield left, right
    if isinstance(left, Apply) and isinstance(right, Apply) and left.op is right.op:
        for one, other in zip(left.args, right.args, strict=False):
            if one != other and one.type == other.type:
                yield from _differences(one, other)


def _plain(value: Formula) -> Formula:
    """`FALSE` for `bool(0 = 5)`."""
    match value:
        case Apply(Op.BOOL_OF, (condition,)):
            match simplified(condition):
                case Apply(Op.TOP):
                    return make(Op.TRUE)
                case Apply(Op.BOTTOM):
                    return make(Op.FALSE)
    return value


def _built_from(near: Sequence[Formula], names: Iterable[Name]) -> Iterator[Formula]:
    """One operator on a name that the event uses."""
    relations = [
        name
        for name in names
        if isinstance(name.type, PowerType) and isinstance(name.type.element, ProductType)
    ]
    for term in near:
        forms: list[tuple[Op, tuple[Formula, ...]]] = []
        for relation in relations:
            forms += [(Op.CALL, (f, term)) for f in (relation, make(Op.CONVERSE, relation))]
            forms.append((Op.IMAGE, (relation, make(Op.SET, term))))
        forms += [(op, (term,)) for op in (Op.SET, Op.DOM, Op.RAN, Op.CARD)]
        forms += [(op, (term, Number(1))) for op in (Op.PLUS, Op.MINUS)]
        forms += [(Op.MAPLET, (term, other)) for other in near if other is not term]
        for op, operands in forms:
            with suppress(FormulaError):
                yield make(op, *operands)
