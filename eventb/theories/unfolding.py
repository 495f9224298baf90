"""Replaces operators by their definitions, and computes with constructors.

The result means the same wherever the formula and the definitions used are well defined.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from eventb.formula import (
    BOTTOM,
    COND,
    TOP,
    Apply,
    Binder,
    Extension,
    Formula,
    Name,
    Number,
    Op,
    PowerType,
    Sort,
    TheoryType,
    at_use,
    canonical,
    children,
    conj,
    conjuncts,
    disj,
    exists,
    extension_of,
    forall,
    former_of,
    free_names,
    fresh_name,
    implies,
    instantiated,
    is_predicate,
    is_type_set,
    make,
    names_needed,
    neg,
    rename_bound,
    replaced,
    substitute,
    type_set,
    well_definedness,
    with_children,
)
from eventb.theories.library import uses_theories

Trusted = Callable[[Extension], bool]
_ONE = Number(1)


def unfolded(formula: Formula, trusted: Trusted = lambda _: True) -> Formula:
    """The formula without the `trusted` direct operators, and in a predicate without `COND`."""
    if not uses_theories([formula]):
        return formula
    node = with_children(formula, [unfolded(child, trusted) for child in children(formula)])
    step = _step(node, trusted)
    if step is not None:
        return unfolded(step, trusted)
    return _simplified(node, trusted)


def _step(node: Formula, trusted: Trusted) -> Formula | None:
    defined = extension_of(node)
    if isinstance(node, Apply) and defined and defined is not COND:
        if defined.body is not None and trusted(defined):
            return with_plain_sequences(at_use(defined.body, node))
        if defined.cases and _constructor(node.args[defined.inductive]) and trusted(defined):
            return case_at(node)
        if defined.sort is Sort.DESTRUCTOR and (built := _constructor(node.args[0])):
            return dict(zip(built.members, children(node.args[0]), strict=True)).get(defined)
    if isinstance(node, Binder) and node.expression and _choice_in(node.expression):
        return with_children(node, [node.predicate, _without_choice(node.expression)])
    if is_predicate(node) and isinstance(node, Apply) and (choice := _choice_in(node)):
        test, then, otherwise = choice.args
        one, other = (_chosen(node, choice, branch) for branch in (then, otherwise))
        return conj((implies(test, one), implies(neg(test), other)))
    return None


def case_at(node: Apply) -> Formula | None:
    """The definition of a recursive operator, at a use whose inductive argument is constructed."""
    defined = extension_of(node)
    assert defined is not None
    subject = node.args[defined.inductive]
    constructor = _constructor(subject)
    if constructor is None or constructor not in defined.cases:
        return None
    names, body = defined.cases[constructor]
    values = (*node.args, *children(subject))
    return instantiated(body, defined.types_at(node), (*defined.parameters, *names), values)


def _constructor(formula: Formula) -> Extension | None:
    defined = extension_of(formula)
    return defined if defined and defined.sort is Sort.CONSTRUCTOR else None


def _choice_in(node: Formula) -> Apply | None:
    """An outermost `COND` that no binder or inner predicate encloses."""
    if not isinstance(node, Apply) or extension_of(node) is COND:
        return node if isinstance(node, Apply) else None
    return next(filter(None, (_choice_in(a) for a in node.args if not is_predicate(a))), None)


def _chosen(node: Formula, choice: Apply, branch: Formula) -> Formula:
    return replaced(node, {choice: branch})


def _without_choice(expression: Formula) -> Formula:
    """The same value, as that of a function whose predicate holds the `COND`."""
    value = Name(fresh_name("z", names_needed(expression)), expression.type)
    pair = make(Op.MAPLET, _ONE, value)
    assert pair.type is not None
    test = make(Op.EQ, value, expression)
    return make(Op.CALL, Binder(Op.COMPREHENSION, (value,), test, pair, PowerType(pair.type)), _ONE)


def _simplified(node: Formula, trusted: Trusted) -> Formula:
    """The node in a plainer form. Its children are unfolded already."""
    match node:
        case Apply(Op.NOT, (inner,)) if inner in (TOP, BOTTOM):
            return BOTTOM if inner == TOP else TOP
        case Apply(Op.AND, parts):
            return BOTTOM if BOTTOM in parts else conj(parts)
        case Apply(Op.OR, parts):
            return TOP if TOP in parts else disj(parts)
        case Apply(Op.IMPLIES, (premise, conclusion)):
            return TOP if premise == BOTTOM else implies(premise, conclusion)
        case Apply(Op.NE, (left, right)) if _constructor(left) and _constructor(right):
            return _simplified(neg(_simplified(make(Op.EQ, left, right), trusted)), trusted)
        case Apply(Op.EQ, (left, right)) if _constructor(left) and _constructor(right):
            if _constructor(left) is not _constructor(right):
                return BOTTOM
            pairs = zip(children(left), children(right), strict=True)
            return unfolded(conj(make(Op.EQ, a, b) for a, b in pairs), trusted)
        case Apply(Op.IN, (member, Apply(Op.SET, listed))) if _constructor(member):
            return unfolded(disj(make(Op.EQ, member, each) for each in listed), trusted)
        case Apply(Op.NOT_IN, (member, members)):
            inside = make(Op.IN, member, members)
            plainer = _simplified(inside, trusted)
            return node if plainer is inside else _simplified(neg(plainer), trusted)
        case Apply(Op.IN, (member, members)):
            return _membership(member, members, trusted) or node
        case Apply(Op.DOM | Op.CARD | Op.FINITE as op, (function,)) if indices := _indices(
            function
        ):
            return indices if op is Op.DOM else make(op, indices)
        case Binder(Op.EXISTS, names, body):
            return _one_point(names, body, trusted)
        case Binder(Op.FORALL, names, body):
            return forall(names, body)
    return node


def _indices(function: Formula) -> Formula | None:
    """The `a‥b` of `λi·i∈a‥b ∣ E`, which is how theories define a sequence."""
    match function:
        case Binder(
            Op.COMPREHENSION,
            (index,),
            Apply(Op.IN, (member, Apply(Op.UPTO) as indices)),
            Apply(Op.MAPLET, (source, _)),
        ) if index == member == source and index.name not in free_names(indices):
            return indices
    return None


def _membership(member: Formula, members: Formula, trusted: Trusted) -> Formula | None:
    former = extension_of(members)
    if former and is_type_set(members):
        return TOP
    if former and former.sort is Sort.TYPE and _constructor(member):
        return unfolded(fields_within(member, children(members)), trusted)
    if isinstance(members, Binder) and members.op is Op.COMPREHENSION:
        if base := sequence_base(members):
            return _is_sequence(member, base)
        members = rename_bound(members, names_needed(member))
        if isinstance(own := members.expression, Name) and own in members.names:
            others = [name for name in members.names if name != own]
            return unfolded(
                exists(others, substitute(members.predicate, {own.name: member})), trusted
            )
    return None


def fields_within(built: Formula, sets: Sequence[Formula]) -> Formula:
    """When a constructor's value is in its datatype over these sets."""
    constructor = extension_of(built)
    assert constructor and isinstance(built, Apply) and isinstance(built.type, TheoryType)
    types, names = constructor.types_at(built), former_of(built.type).parameters
    return conj(
        make(Op.IN, value, instantiated(type_set(field.type), types, names, sets))
        for value, field in zip(built.args, constructor.parameters, strict=True)
        if field.type
    )


def _one_point(names: Sequence[Name], body: Formula, trusted: Trusted) -> Formula:
    """An `∃` without the names that its body equates to a term."""
    parts = conjuncts(body)
    for part in parts:
        if isinstance(part, Apply) and part.op is Op.EQ:
            for name, term in (part.args, part.args[::-1]):
                if (
                    isinstance(name, Name)
                    and name in names
                    and name.name not in free_names(term)
                    and well_definedness(term) == TOP
                ):
                    rest = substitute(conj(p for p in parts if p is not part), {name.name: term})
                    return unfolded(exists([n for n in names if n != name], rest), trusted)
    return exists(names, body)


def with_plain_sequences(body: Formula) -> Formula:
    """`{n,f·n∈ℕ ∧ f∈1‥n→S ∣ f}` with no `n`, which every back end would have to guess."""
    if not isinstance(body, Binder) or body.op is not Op.COMPREHENSION:
        return body
    own = body.expression
    match conjuncts(body.predicate):
        case [
            Apply(Op.IN, (Name() as length, Apply(Op.NATURAL))),
            Apply(Op.IN, (Name() as f, Apply(Op.TOTAL_FUNCTIONS, (Apply(Op.UPTO, ends), base)))),
        ] if (
            f == own
            and ends == (_ONE, length)
            and set(body.names) == {length, f}
            and free_names(base).keys().isdisjoint((length.name, f.name))
        ):
            return Binder(Op.COMPREHENSION, (f,), _has_no_gap(f, base), f, body.type)
    return body


def _has_no_gap(f: Formula, base: Formula) -> Formula:
    """That `f` is a sequence, in total operators only."""
    index = Name(fresh_name("i", names_needed(f)), _ONE.type)
    domain = make(Op.DOM, f)
    before = make(Op.SUBSET_EQ, make(Op.UPTO, _ONE, index), domain)
    closed = forall([index], implies(make(Op.IN, index, domain), before))
    return conj((_is_indexed(f, base), make(Op.FINITE, f), closed))


def _is_indexed(f: Formula, base: Formula) -> Formula:
    return make(Op.IN, f, make(Op.PARTIAL_FUNCTIONS, make(Op.NATURAL1), base))


def sequence_base(members: Binder) -> Formula | None:
    """The set whose sequences these are, if `with_plain_sequences` gave them."""
    match conjuncts(members.predicate):
        case [Apply(Op.IN, (Name() as f, Apply(Op.PARTIAL_FUNCTIONS, (_, base)))), _, _] if (
            members.names == (f,) == (members.expression,)
            and f.name not in free_names(base)
            and canonical(members.predicate) == canonical(_has_no_gap(f, base))
        ):
            return base
    return None


def _is_sequence(f: Formula, base: Formula) -> Formula:
    indices = make(Op.UPTO, _ONE, make(Op.CARD, f))
    return conj((_is_indexed(f, base), make(Op.FINITE, f), make(Op.EQ, make(Op.DOM, f), indices)))
