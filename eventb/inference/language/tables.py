"""The truth of a formula in many states at once, as the bits of an integer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from eventb.evaluator import (
    EvaluationError,
    State,
    Value,
    compile_formula,
    samples,
    settled,
    with_steps,
)
from eventb.formula import (
    ARROWS,
    MIRRORED,
    NEGATED,
    TOP,
    Apply,
    Binder,
    Formula,
    Name,
    Op,
    carriers_in,
    conjuncts,
    free_names,
    is_type_set,
    neg,
    size,
    substitute,
    type_set,
    walk,
)

BOUND = "#"
"""Starts the name of a variable that a candidate will bind. No model has such a name."""
_QUANTIFIER_STEPS = 3000
_MOST_DRAWN = 8
_DENIALS = (Op.NE, Op.GE, Op.NOT_IN)
_VAST = frozenset({*ARROWS, Op.POW, Op.POW1, Op.COMPREHENSION})

Binding = Mapping[str, Value]
Column = dict[Value, int]
"""Each value of a formula, with the states in which it has that value."""
_Members = tuple[Column, list[tuple[Value, int]]]
"""The members of a set's listed values, each with its states; and its other values."""


class StateTable:
    """Some states. A formula is evaluated once for all that agree on the names that it reads."""

    def __init__(self, states: Sequence[State]) -> None:
        self.states = states
        self.all = (1 << len(states)) - 1
        self._codes: dict[str, list[int]] = {}
        self._groups: dict[tuple[str, ...], list[tuple[dict[str, Value], int]]] = {}
        self._indices: dict[int, _Members] = {}
        self._columns: dict[Formula, tuple[tuple[str, ...], dict[Value, Column]]] = {}

    def always(self, predicate: Formula) -> bool:
        return self.where(predicate) == self.all

    def where(self, predicate: Formula, value: bool = True) -> int:
        return self.column(predicate, {}).get(value, 0)

    def column(self, formula: Formula, binding: Binding) -> Column:
        """The formula's values. A state in which it has none is in no mask."""
        entry = self._columns.get(formula)
        if entry is None:
            entry = self._columns[formula] = _reads(formula)[0], {}
        bound, known = entry
        key = tuple([binding[name] for name in bound])
        column = known.get(key)
        if column is None:
            column = known[key] = self._compute(formula, binding)
        return column

    def having(self, members: Formula, value: Value, binding: Binding) -> int:
        """The states in which the set has the value."""
        listed, others = self._members(members, binding)
        mask = listed.get(value, 0)
        for each, states in others:
            with suppress(EvaluationError):
                mask |= states if value in each else 0
        return mask

    def _members(self, members: Formula, binding: Binding) -> _Members:
        column = self.column(members, binding)
        if id(column) not in self._indices:
            listed, others = Column(), []
            for each, states in column.items():
                if isinstance(each, frozenset):
                    listed.update({member: listed.get(member, 0) | states for member in each})
                else:
                    others.append((each, states))
            self._indices[id(column)] = listed, others
        return self._indices[id(column)]

    def _compute(self, formula: Formula, binding: Binding) -> Column:
        # The parts of a formula take far fewer values than the whole reads.
        match formula:
            case Apply(op, (left, right)) if _has_small_sides(formula):
                one, other = self.column(left, binding), self.column(right, binding)
                if op is Op.IN:
                    true = sum(at & self.having(right, v, binding) for v, at in one.items())
                else:
                    true = sum(_compared(op, one, other))
                return {True: true, False: sum(one.values()) & sum(other.values()) & ~true}
            case Apply(Op.LE | Op.GT as op, (left, right)):
                return self.column(Apply(MIRRORED[op], (right, left)), binding)
            case Apply(Op.NOT, (inner,)):
                return {not truth: at for truth, at in self.column(inner, binding).items()}
            case Apply(op, args) if op in _DENIALS:
                return self.column(neg(Apply(NEGATED[op], args)), binding)
            case Apply(Op.IMPLIES, (left, right)):
                return self._junction([neg(left), right], True, binding)
            case Apply(Op.AND | Op.OR as op, parts):
                return self._junction(parts, op is Op.OR, binding)
            case Binder(Op.FORALL | Op.EXISTS) if _reads(formula)[0]:
                return self._quantified(formula, binding)
        return self._evaluate(formula, binding)

    def _junction(self, parts: Sequence[Formula], decisive: bool, binding: Binding) -> Column:
        settled_at, going = 0, self.all
        for part in parts:
            column = self.column(part, binding)
            settled_at |= going & column.get(decisive, 0)
            if not (going := going & column.get(not decisive, 0)):
                break
        return {decisive: settled_at, not decisive: going}

    def _quantified(self, formula: Binder, binding: Binding) -> Column:
        """Its truth, where an infinite range counts as its first few members: a mere guide."""
        name, values, body = _opened(formula)
        decisive, found = formula.op is Op.EXISTS, 0
        listed, others = self._members(values, binding)
        drawn = [each for members, _ in others for each in samples(members, _MOST_DRAWN)]
        for value in dict.fromkeys([*listed, *drawn]):
            column = self.column(body, {**binding, name: value})
            found |= column.get(decisive, 0) & self.having(values, value, binding)
        return {decisive: found, not decisive: self.all & ~found}

    def _evaluate(self, formula: Formula, binding: Binding) -> Column:
        compiled, column = compile_formula(formula), Column()
        _, names, quantified = _reads(formula)
        for scope, states in self._grouped(names):
            scope.update(binding)
            try:
                value = compiled(with_steps(scope, _QUANTIFIER_STEPS) if quantified else scope)
                value = settled(value)
                column[value] = column.get(value, 0) | states
            except (EvaluationError, KeyError):  # A counterexample may lack a name.
                continue
        return column

    def _grouped(self, names: tuple[str, ...]) -> list[tuple[dict[str, Value], int]]:
        if names not in self._groups:
            masks: dict[tuple[int, ...], int] = {}
            codes = zip(*map(self._coded, names), strict=True) if names else [()] * len(self.states)
            for index, key in enumerate(codes):
                masks[key] = masks.get(key, 0) | 1 << index
            firsts = ((self.states[mask.bit_length() - 1], mask) for mask in masks.values())
            self._groups[names] = [({n: s[n] for n in names if n in s}, m) for s, m in firsts]
        return self._groups[names]

    def _coded(self, name: str) -> list[int]:
        if name not in self._codes:
            seen: dict[Value, int] = {}
            codes = []
            for index, state in enumerate(self.states):
                try:
                    codes.append(seen.setdefault(state.get(name), index))
                except EvaluationError:  # It is a set that can't be compared with others.
                    codes.append(index)
            self._codes[name] = codes
        return self._codes[name]


@lru_cache(maxsize=16384)
def _has_small_sides(atom: Apply) -> bool:
    sides = (node for side in atom.args for node in walk(side) if isinstance(node, Apply | Binder))
    if atom.op is Op.IN and is_type_set(atom.args[1]):
        return False
    return atom.op in (Op.EQ, Op.LT, Op.IN) and not any(node.op in _VAST for node in sides)


def _compared(op: Op, left: Column, right: Column) -> Iterator[int]:
    """Masks that share no state, and together have those in which the sides are so related."""
    if op is Op.EQ:
        yield from (states & right.get(value, 0) for value, states in left.items())
        return
    less = 0
    for value in sorted(left.keys() | right.keys()):
        yield less & right.get(value, 0)
        less |= left.get(value, 0)


@lru_cache(maxsize=1024)
def _opened(formula: Binder) -> tuple[str, Formula, Formula]:
    """A new name for its first variable, a set that has the values which matter, and the rest."""
    first, *rest = formula.names
    assert first.type is not None
    values, guard = type_set(first.type), formula.predicate
    if formula.op is Op.FORALL:
        guard = guard.args[0] if isinstance(guard, Apply) and guard.op is Op.IMPLIES else TOP
    for part in reversed(conjuncts(guard)):
        match part:
            case Apply(Op.IN, (element, members)) if element == first:
                if all(name.name not in free_names(members) for name in formula.names):
                    values = members
    name = Name(f"{BOUND}{first.name}{size(formula)}", first.type)
    body = replace(formula, names=tuple(rest)) if rest else formula.predicate
    return name.name, values, substitute(body, {first.name: name})


@lru_cache(maxsize=16384)
def _reads(formula: Formula) -> tuple[tuple[str, ...], tuple[str, ...], bool]:
    """Its bound variables, the names that decide its value, and whether it has a binder."""
    names = set(free_names(formula))
    quantified = False
    for node in walk(formula):
        if isinstance(node, Binder):
            quantified = True
            names.update(c for name in node.names if name.type for c in carriers_in(name.type))
        elif isinstance(node, Apply) and node.op in (Op.ID, Op.PRJ1, Op.PRJ2) and node.type:
            names.update(carriers_in(node.type))
    bound = sorted(name for name in names if name.startswith(BOUND))
    return tuple(bound), tuple(sorted(names.difference(bound))), quantified
