"""Instances of hypotheses about all sets, such as those that define closures and acyclicity.

Any set gives a true instance, so nothing here but `instance` bears on soundness.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice

from eventb.formula import (
    Apply,
    Binder,
    Formula,
    Name,
    Op,
    PowerType,
    children,
    conj,
    fits_pattern,
    forall,
    free_names,
    holds_sets,
    implies,
    make,
    maplet_leaves,
    neg,
    substitute,
    type_set,
    walk,
    with_children,
)
from eventb.prover.tactics import portfolio
from eventb.prover.tactics.instances import universal_parts
from eventb.prover.tactics.methods.plans import (
    ProofPlan,
    ProofSituation,
    instance,
    mentions,
    unless_undefined,
)
from eventb.prover.tactics.terms import operators

_MOST_AXIOMS = 6
_MOST_SETS = 14
_MOST_MATCHES = 2
_PLAIN_AT_ONCE = 4


def by_instances(at: ProofSituation) -> Iterator[ProofPlan]:
    """A plan for each set that is made from the goal, and each hypothesis that can take it."""
    axioms = [
        (premise, names, body)
        for hypothesis in at.hypotheses
        for premise, names, body in universal_parts(hypothesis)
        if any(isinstance(name.type, PowerType) for name in names)
    ]
    # What an operator's other axioms say of the terms at hand, as `q ⊆ cl(q)` does of `cl(r)`.
    matched = [
        implies(conj(premise), instance(body, values))
        for premise, names, body in axioms
        for values in _matches(at, names, body)
        if len(values) == len(names)
    ]
    for premise, names, body in axioms[:_MOST_AXIOMS]:
        for values in _matches(at, names, body):
            rest = [name for name in names if name.name not in values]
            sets = [name for name in rest if isinstance(name.type, PowerType)]
            if len(sets) != 1:
                continue
            (unknown,) = sets
            rule = forall((name for name in rest if name != unknown), body)
            least = [
                substitute(each, values)
                for each in _bounded_by(unknown, body)
                if not mentions(each, rest)
            ]
            for group in islice(_candidates(at, unknown, least), _MOST_SETS):
                found = (instance(rule, {**values, unknown.name: each}) for each in group)
                facts = [*matched, *(implies(conj(premise), each) for each in found)]
                yield ProofPlan([at.assuming(facts)], portfolio.INSTANTIATED)


def _matches(at: ProofSituation, names: Sequence[Name], body: Formula) -> list[dict[str, Formula]]:
    """Values that make a call in the body one of the sequent; no values, if it has no such call."""
    unknown = {name.name for name in names}
    calls = [
        node
        for node in walk(body)
        if isinstance(node, Apply) and node.op is Op.CALL and holds_sets(node.args[1].type)
        if mentions(node, names)
    ]
    found: list[dict[str, Formula]] = []
    for call in calls:
        for term in at.terms:
            values: dict[str, Formula] = {}
            if fits_pattern(call, term, unknown, values) and values not in found:
                found.append(values)
    return found[:_MOST_MATCHES] if calls else [{}]


def _bounded_by(unknown: Name, body: Formula) -> list[Formula]:
    """The `c` of `… ⇒ c ⊆ t`: the least set that the axiom defines."""
    while isinstance(body, Apply) and body.op is Op.IMPLIES:
        body = body.args[1]
    match body:
        case Apply(Op.SUBSET_EQ | Op.EQ, (least, other)) if other == unknown:
            return [least]
        case Apply(Op.EQ, (other, least)) if other == unknown and free_names(least):
            return [least]
    return []


def _candidates(
    at: ProofSituation, unknown: Name, least: Sequence[Formula]
) -> Iterator[list[Formula]]:
    """Groups of sets to try together, the likeliest first."""
    type_ = unknown.type
    assert isinstance(type_, PowerType)
    scalars = [name for name in at.goal_names if not holds_sets(name.type)]
    premises = [
        each
        for each in at.near
        if mentions(each, scalars) and operators(each).isdisjoint((Op.FORALL, Op.EXISTS))
    ]
    claim = implies(conj(premises), at.goal)
    member = at.splitter.member(type_.element)
    bound = tuple(leaf for leaf in maplet_leaves(member) if isinstance(leaf, Name))

    def those(*conditions: Formula) -> Formula:
        return Binder(Op.COMPREHENSION, bound, conj(conditions), member, type_)

    def by_members() -> Iterator[Formula]:
        """The members of the least set for which, taken alone in its place, the claim holds."""
        for closure in least:
            inside = make(Op.IN, member, closure)
            for changed in _one_replaced(claim, closure, make(Op.SET, member)):
                yield those(inside, forall(scalars, unless_undefined(changed)))

    def by_names() -> Iterator[Formula]:
        """The values of a name for which the claim holds, and those for which it fails."""
        for name in scalars:
            if name.type == type_.element:
                holds = unless_undefined(substitute(claim, {name.name: member}))
                for test in dict.fromkeys((forall(scalars, holds), holds)):
                    yield those(test if least else neg(test))

    def by_steps() -> Iterator[Formula]:
        """What a hypothesis says of every single step, which may hold of the least set too."""
        for hypothesis in at.hypotheses if least else ():
            match hypothesis:
                case Binder(Op.FORALL, names, Apply(Op.IMPLIES, (Apply(Op.IN, (step, _)), test))):
                    if step.type == type_.element and set(maplet_leaves(step)) == set(names):
                        yield Binder(Op.COMPREHENSION, names, unless_undefined(test), step, type_)
                case Apply(Op.SUBSET_EQ, (_, wider)) if wider.type == type_ and wider not in least:
                    yield wider

    plain = list(dict.fromkeys(_plain_sets(at, type_, least)))
    groups = [plain[n : n + _PLAIN_AT_ONCE] for n in range(0, len(plain), _PLAIN_AT_ONCE)]
    made = ([each] for each in chain(by_members(), by_names(), islice(by_steps(), _PLAIN_AT_ONCE)))
    return chain(made, groups) if least else chain(groups[:2], made, groups[2:])


def _one_replaced(formula: Formula, old: Formula, new: Formula) -> Iterator[Formula]:
    """The formula with one free occurrence of a term replaced, for each. `new` has fresh names."""
    if formula == old:
        yield new
    elif not (isinstance(formula, Binder) and mentions(old, formula.names)):
        parts = children(formula)
        for index, part in enumerate(parts):
            for changed in _one_replaced(part, old, new):
                yield with_children(formula, [*parts[:index], changed, *parts[index + 1 :]])


def _plain_sets(
    at: ProofSituation, type_: PowerType, least: Sequence[Formula]
) -> Iterator[Formula]:
    """The sets of the goal, its elements, and each set with and without an element."""
    sets = [t for t in at.goal_terms if t.type == type_ and t not in least and free_names(t)]
    elements = [t for t in at.goal_terms if t.type == type_.element]
    singles = [make(Op.SET, each) for each in elements]
    named = [each for each in sets if isinstance(each, Name)]
    yield from named
    if elements:
        yield make(Op.SET, *elements)
    yield from (make(Op.SET_MINUS, each, single) for each in named for single in singles)
    yield from singles
    yield from sets
    yield from (make(Op.UNION, each, single) for each in named for single in singles)
    yield from (make(Op.SET, *pair) for pair in combinations(elements, 2))
    others = (t for t in at.terms if isinstance(t, Name) and t.type == type_ and t not in least)
    for each in others:
        yield from (each, make(Op.SET_MINUS, type_set(type_.element), each))
