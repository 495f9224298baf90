"""Reduces a search for a state with theories to searches in core Event-B.

Definitions are unfolded. Each name of a datatype gets a small shape, such as `cons(a, nil)`, whose
fields are left to the solver, and an enumeration becomes a carrier set.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from eventb.evaluator import (
    Constructed,
    Element,
    EvaluationError,
    State,
    StepBudget,
    Undecided,
    Value,
    carrier_set,
    evaluate,
    settled,
    split,
    with_steps,
)
from eventb.evaluator.compiler import Compiler
from eventb.evaluator.solutions import Solutions
from eventb.formula import (
    BOTTOM,
    TOP,
    Apply,
    Formula,
    Name,
    PowerType,
    ProductType,
    TheoryType,
    Type,
    extension_of,
    fields_of,
    former_of,
    substitute,
    walk,
)
from eventb.refuter.confirmation import Truth, definedness, judge
from eventb.refuter.encoding.unknowns import Known, names_in, typing
from eventb.refuter.solver import Limits
from eventb.theories import uses_theories
from eventb.theories.library import theory_types
from eventb.theories.lowering import datatype_facts, is_enumeration, lowered
from eventb.theories.unfolding import unfolded

_MOST_CONSTRUCTORS = 7
_MOST_TRIED = 120
_SAMPLINGS = ((1, 4), (2, 4), (2, 8), (3, 16))
"""The size of each carrier set, and how many values of a larger set are tried."""
_STEPS = 10_000


@dataclass(frozen=True, slots=True)
class Reduction:
    predicates: tuple[Formula, ...]
    """In core Event-B. The last one stands for the last of those stated."""
    given: State
    shapes: Mapping[str, Formula]
    stated: tuple[Formula, ...]
    leaves: Mapping[str, Name]
    """The names of `stated`, with those of the shapes in place of the shaped ones."""

    def restored(self, core: State, limits: Limits) -> dict[str, Value] | None:
        """The state that a core one stands for. None if the evaluator disagrees with it."""
        try:
            state = {key: _raised(core[key], name.type, core) for key, name in self.leaves.items()}
            state |= {key: evaluate(shape, state) for key, shape in self.shapes.items()}
        except Undecided:
            return None
        names = {key: name for each in self.stated for key, name in names_in(each).items()}
        values = {key: Known(name, state[key]) for key, name in names.items()}
        # What it can't decide here, it has confirmed in the unfolded form.
        truths = (judge(each, values, limits) for each in self.stated if uses_theories([each]))
        agreed = all(truth in (Truth.TRUE, Truth.UNDECIDED) for truth in truths)
        return {key: state[key] for key in names} if agreed else None


def reductions(stated: Sequence[Formula], given: State, limits: Limits) -> Iterator[Reduction]:
    """Small shapes first. A state of a reduction makes all that is stated defined and true."""
    names = {key: name for each in stated for key, name in names_in(each).items()}
    if _has_axiomatic_type(stated):
        return
    shaped = [name for name in names.values() if isinstance(name.type, TheoryType)]
    known = {key: value for key, value in given.items() if key in names}
    fixed = {n.name: _shape_of(known.pop(n.name), n, known) for n in shaped if n.name in given}
    # An enumeration's names are left to the solver, unless an operator takes them apart.
    applied = any((d := extension_of(n)) and d.cases for each in stated for n in walk(each))
    free = [n for n in shaped if n.name not in fixed and (applied or not _is_listed(n.type))]
    conditions = [part for each in stated for part in (definedness(each), each)]
    choices = (each for size in range(_MOST_CONSTRUCTORS) for each in _shapes_for(free, size))
    for choice in islice(choices, _MOST_TRIED):
        limits.seconds_left()
        shapes = fixed | {name.name: shape for name, shape in zip(free, choice, strict=True)}
        *plain, last = (unfolded(substitute(each, shapes)) for each in conditions)
        if BOTTOM in (*plain, last):
            continue
        leaves = {key: name for key, name in names.items() if key not in shapes}
        leaves |= {key: name for each in shapes.values() for key, name in names_in(each).items()}
        parts = [*(each for each in plain if each != TOP), *map(typing, leaves.values()), last]
        left = list(dict.fromkeys(type_ for each in parts for type_ in theory_types(each)))
        operators = {defined for each in parts for n in walk(each) if (defined := extension_of(n))}
        allowed = {each for t in left for each in (former_of(t), *former_of(t).members)}
        if all(map(is_enumeration, left)) and operators <= allowed:
            facts = [fact for type_ in left for fact in datatype_facts(type_)]
            try:
                core = {key: _lowered(value, leaves[key].type) for key, value in known.items()}
            except Undecided:
                return
            for type_ in left if known else ():
                core |= _enumerated(type_)
            yield Reduction(
                tuple(map(lowered, (*facts, *parts))), core, shapes, tuple(stated), leaves
            )


def sampled_states(stated: Sequence[Formula], given: State, limits: Limits) -> Iterator[State]:
    """Confirmed states from a few values for each name, where a set holds a datatype's values.

    No shape stands for such a set, so the evaluator searches alone.
    """
    names = {key: name for each in stated for key, name in names_in(each).items()}
    nested = (name for name in names.values() if not isinstance(name.type, TheoryType))
    types = [type_ for name in nested for type_ in theory_types(name)]
    if all(map(is_enumeration, types)) or _has_axiomatic_type(stated):
        return
    sought = [name for key, name in names.items() if key not in given and not name.is_carrier]
    parts = [
        part for each in stated for whole in (definedness(each), each) for part in split(whole)
    ]
    solutions = Solutions(sought, parts, Compiler(assume_defined=False))
    carriers = [key for key, name in names.items() if name.is_carrier and key not in given]
    for size, count in _SAMPLINGS:
        limits.seconds_left()
        state = with_steps({**given, **{key: carrier_set(key, size) for key in carriers}}, _STEPS)
        with suppress(EvaluationError):
            for _ in solutions.search(state, StepBudget(count, widest=count)):
                values = {key: Known(name, settled(state[key])) for key, name in names.items()}
                if all(judge(each, values, limits) is Truth.TRUE for each in stated):
                    yield {key: known.value for key, known in values.items()}


def _has_axiomatic_type(stated: Sequence[Formula]) -> bool:
    """Only axioms say what such a type is like, and no small set need satisfy them."""
    return not all(former_of(type_).members for each in stated for type_ in theory_types(each))


def _is_listed(type_: Type | None) -> bool:
    return isinstance(type_, TheoryType) and is_enumeration(type_)


def _shapes_for(names: Sequence[Name], size: int) -> Iterator[tuple[Formula, ...]]:
    """A shape for each name, with so many constructors that have fields among them all."""
    if not names:
        yield from [()] if size == 0 else []
        return
    for own in range(size + 1):
        for first in _shapes(names[0], own):
            yield from ((first, *rest) for rest in _shapes_for(names[1:], size - own))


def _shapes(name: Name, size: int) -> Iterator[Formula]:
    if not isinstance(name.type, TheoryType):
        yield from [name] if size == 0 else []
        return
    for constructor in former_of(name.type).members:
        fields = [Name(f"{name.name}.{f.name}", f.type) for f in fields_of(constructor, name.type)]
        # A constructor with no datatype in it costs nothing: there are only so many.
        rest = size - any(isinstance(f.type, TheoryType) and not _is_listed(f.type) for f in fields)
        for args in _shapes_for(fields, rest) if rest >= 0 else ():
            yield Apply(constructor.op, args, name.type)


def _shape_of(value: Value, name: Name, leaves: dict[str, Value]) -> Formula:
    """A value's shape. `leaves` gains the values of its names."""
    if not isinstance(name.type, TheoryType):
        leaves[name.name] = value
        return name
    constructor = former_of(name.type).members[value.index]
    fields = zip(value.fields, fields_of(constructor, name.type), strict=True)
    args = [_shape_of(each, Name(f"{name.name}.{f.name}", f.type), leaves) for each, f in fields]
    return Apply(constructor.op, tuple(args), name.type)


def _constants(type_: TheoryType) -> list[str]:
    constants = (lowered(Apply(each.op, (), type_)) for each in former_of(type_).members)
    return [each.name for each in constants if isinstance(each, Name)]


def _enumerated(type_: TheoryType) -> dict[str, Value]:
    constants = {key: Element(str(type_), i) for i, key in enumerate(_constants(type_))}
    return {str(type_): carrier_set(str(type_), len(constants)), **constants}


def _lowered(value: Value, type_: Type | None) -> Value:
    return _converted(value, type_, lambda each, own: Element(str(own), each.index))


def _raised(value: Value, type_: Type | None, core: State) -> Value:
    def constructed(element: Value, own: TheoryType) -> Value:
        index = [core[key] for key in _constants(own)].index(element)
        return Constructed(former_of(own).members[index].symbol, index)

    return _converted(value, type_, constructed)


def _converted(
    value: Value, type_: Type | None, convert: Callable[[Value, TheoryType], Value]
) -> Value:
    if isinstance(type_, TheoryType):
        return convert(value, type_)
    if not uses_theories([Name("", type_)]):
        return value
    if isinstance(type_, ProductType):
        return _converted(value[0], type_.left, convert), _converted(value[1], type_.right, convert)
    assert isinstance(type_, PowerType)
    return frozenset(_converted(member, type_.element, convert) for member in value)
