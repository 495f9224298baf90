"""States the rest in core Event-B: a type as a carrier set, an operator as a constant.

The facts say less than the theory does, so what follows from them is proved, but a state that
satisfies them is no counterexample.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import combinations

from eventb.formula import (
    BOOL,
    TOP,
    Apply,
    Binder,
    Extension,
    Formula,
    GivenType,
    Name,
    Number,
    Op,
    PowerType,
    TheoryType,
    Type,
    at_use,
    children,
    conj,
    disj,
    extension_of,
    fields_of,
    forall,
    former_of,
    free_names,
    implies,
    is_type_set,
    make,
    parts_of,
    relation_type,
    substitute,
    type_set,
    well_definedness,
    with_children,
    with_parts,
)
from eventb.theories.library import uses_theories
from eventb.theories.unfolding import case_at, fields_within

Unfold = Callable[[Formula], Formula]


def lowered_type(type_: Type) -> Type:
    if isinstance(type_, TheoryType):
        return GivenType(str(type_))  # no model can declare this name
    return with_parts(type_, [lowered_type(part) for part in parts_of(type_)])


@lru_cache(maxsize=8192)
def lowered(formula: Formula) -> Formula:
    """An unfolded formula in core Event-B."""
    if isinstance(formula, Number) or not uses_theories([formula]):
        return formula
    type_ = formula.type and lowered_type(formula.type)
    if isinstance(formula, Name):
        return Name(formula.name, type_)
    if isinstance(formula, Binder):
        names = tuple(Name(n.name, n.type and lowered_type(n.type)) for n in formula.names)
        inside = [lowered(child) for child in children(formula)]
        return with_children(replace(formula, names=names, type=type_), inside)
    args = tuple(map(lowered, formula.args))
    if not extension_of(formula):
        return Apply(formula.op, args, type_)
    if isinstance(type_, PowerType) and is_type_set(formula):
        return type_set(type_.element)
    if not args:
        constant = constant_for(formula)
        return constant if type_ else make(Op.EQ, constant, make(Op.TRUE))
    point, constant = _tuple(args), constant_for(formula)
    return make(Op.CALL, constant, point) if type_ else make(Op.IN, point, constant)


def constant_for(use: Apply) -> Name:
    """The value, function or set that stands for an operator at the types of this use."""
    name = f"{use.op.symbol}⦂{','.join(str(each.type) for each in (*use.args, use))}"
    result = use.type and lowered_type(use.type)
    if not use.args:
        return Name(name, result or BOOL)
    source = _tuple([lowered(arg) for arg in use.args]).type
    assert source is not None
    return Name(name, relation_type(source, result) if result else PowerType(source))


def _tuple(parts: Sequence[Formula]) -> Formula:
    return reduce(lambda left, right: make(Op.MAPLET, left, right), parts)


def general(use: Apply) -> Apply:
    """The same operator at the same types, over names that no text can spell."""
    return Apply(use.op, tuple(Name(f"@{i}", a.type) for i, a in enumerate(use.args)), use.type)


def totality(use: Apply) -> Formula:
    """That an operator's constant is a total function. Outside its condition it may be anything."""
    constant = constant_for(use)
    match constant.type:
        case PowerType(pair) if use.args and use.type:
            ends = map(type_set, parts_of(pair))
            return make(Op.IN, constant, make(Op.TOTAL_FUNCTIONS, *ends))
    return TOP


def is_enumeration(type_: TheoryType) -> bool:
    constructors = former_of(type_).members
    return bool(constructors) and not type_.args and not any(c.parameters for c in constructors)


def built_by(constructor: Extension, type_: TheoryType, stem: str) -> Apply:
    """A constructor's value over new names."""
    fields = fields_of(constructor, type_)
    return Apply(
        constructor.op, tuple(Name(f"{stem}{i}", f.type) for i, f in enumerate(fields)), type_
    )


def closed(over: Sequence[Formula], predicate: Formula) -> Formula:
    names = (name for each in over for name in free_names(each).values())
    return forall([name for name in names if not name.is_carrier], predicate)


def datatype_facts(type_: TheoryType) -> Iterator[Formula]:
    """That each value is built by one constructor, and in one way. Not to be unfolded."""
    constructors = former_of(type_).members
    values = [built_by(each, type_, f"@{i}.") for i, each in enumerate(constructors)]
    if is_enumeration(type_):
        yield make(Op.PARTITION, type_set(type_), *(make(Op.SET, value) for value in values))
        return
    for one, other in combinations(values, 2):
        yield closed((one, other), make(Op.NE, one, other))
    for constructor, value in zip(constructors, values, strict=True):
        for destructor, field in zip(constructor.members, value.args, strict=True):
            yield closed([value], make(Op.EQ, Apply(destructor.op, (value,), field.type), field))
    if constructors:
        subject = Name("@value", type_)
        yield forall([subject], _ways(subject, type_))


def equations(use: Apply) -> Iterator[tuple[Apply, Formula, Formula]]:
    """A definition's left sides, each with its condition and its right side."""
    defined = extension_of(use)
    assert defined is not None
    use = general(use)
    lefts = [use] if defined.body else []
    for constructor in defined.cases:
        args = list(use.args)
        type_ = args[defined.inductive].type
        assert isinstance(type_, TheoryType)
        args[defined.inductive] = built_by(constructor, type_, "@part")
        lefts.append(replace(use, args=tuple(args)))
    for left in lefts:
        right = at_use(defined.body, left) if defined.body else case_at(left)
        assert right is not None
        yield left, at_use(defined.condition or TOP, left), right


def definedness_claim(defined: Extension) -> Formula:
    """That a definition has a meaning wherever its operator may be used."""
    claims = []
    for left, condition, right in equations(Apply(defined.op, defined.parameters, defined.result)):
        needed = conj((well_definedness(condition), implies(condition, well_definedness(right))))
        claims.append(closed([left], needed))
    return conj(claims)


def defining_facts(use: Apply, unfold: Unfold, *, defined: bool) -> Iterator[Formula]:
    """A definition's equations. Unless it is known to be `defined`, they hold only where it is."""
    for left, condition, right in equations(use):
        guard = condition if defined else conj((condition, well_definedness(right)))
        # The left side is kept out of the unfolding, which would make it the right one.
        if use.type:
            same = substitute(unfold(make(Op.EQ, Name("@left", use.type), right)), {"@left": left})
        else:
            same = make(Op.IFF, left, unfold(right))
        yield closed([left], implies(unfold(guard), same))


def defining_fact(use: Apply) -> Formula:
    """That this use of a direct operator equals its body, if both have a meaning."""
    defined = extension_of(use)
    assert defined is not None and defined.body is not None
    body = at_use(defined.body, use)
    guard = conj((well_definedness(use), well_definedness(body)))
    return implies(guard, make(Op.EQ if use.type else Op.IFF, use, body))


def subset_facts(use: Apply, unfold: Unfold) -> Iterator[Formula]:
    """Which values are in a datatype over sets, such as `List(ℕ)`."""
    if isinstance(use.type, PowerType) and isinstance(type_ := use.type.element, TheoryType):
        for constructor in former_of(type_).members:
            value = built_by(constructor, type_, "@part")
            inside = unfold(fields_within(value, use.args))
            yield closed([value], make(Op.IFF, make(Op.IN, value, use), inside))


def case_splits(formulas: Sequence[Formula]) -> Iterator[Formula]:
    """For each free name of a datatype, the ways in which it may be built."""
    names = dict.fromkeys(name for each in formulas for name in free_names(each).values())
    for name in names:
        if isinstance(type_ := name.type, TheoryType) and not is_enumeration(type_):
            yield from [_ways(name, type_)] if former_of(type_).members else ()


def _ways(subject: Name, type_: TheoryType) -> Formula:
    ways = []
    for constructor in former_of(type_).members:
        fields = zip(constructor.members, fields_of(constructor, type_), strict=True)
        taken = tuple(Apply(destructor.op, (subject,), field.type) for destructor, field in fields)
        ways.append(make(Op.EQ, subject, Apply(constructor.op, taken, type_)))
    return disj(ways)
