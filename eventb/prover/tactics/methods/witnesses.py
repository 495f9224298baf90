"""Plans that state a law which the solver lacks, and name what that law says exists."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, permutations

from eventb.evaluator import EvaluationError, evaluate, ordered, with_steps
from eventb.formula import (
    ARROWS,
    INT,
    MIRRORED,
    Apply,
    Binder,
    Form,
    Formula,
    Name,
    Number,
    Op,
    PowerType,
    ProductType,
    Type,
    bounds_in,
    conj,
    conjuncts,
    empty_set,
    free_names,
    holds_sets,
    make,
    neg,
    relation_type,
    replaced,
    walk,
    well_definedness,
)
from eventb.prover.encoding.binders import type_of
from eventb.prover.tactics import portfolio
from eventb.prover.tactics.goals import Subgoal
from eventb.prover.tactics.laws import Law
from eventb.prover.tactics.methods.plans import (
    ProofPlan,
    ProofSituation,
    instance,
    is_second_order,
    mentions,
)
from eventb.prover.tactics.terms import operators

_FEW = 3
_MOST_LISTED = 130
_MOST_STEPS = 50_000


def by_laws(at: ProofSituation) -> Iterator[ProofPlan]:
    """A plan for each family of laws whose operators the goal has."""
    for source in _remainders, _powers, _sizes, _pigeonholes:
        if facts := list(dict.fromkeys(source(at))):
            yield ProofPlan([at.assuming(facts)])
    if facts := list(_distinct_members(at)):
        yield ProofPlan([at.assuming(facts)], portfolio.PLANNED + portfolio.BY_REGIONS)


def _applied(terms: Sequence[Formula], *ops: Op) -> list[Apply]:
    return [term for term in terms if isinstance(term, Apply) and term.op in ops]


def _halves(chain: Apply) -> tuple[Formula, Formula]:
    *rest, last = chain.args
    return make(chain.op, *rest) if len(rest) > 1 else rest[0], last


def _remainders(at: ProofSituation) -> Iterator[Formula]:
    def of(dividend: Formula, divisor: Formula) -> Iterator[Formula]:
        if isinstance(dividend, Apply) and dividend.op in (Op.PLUS, Op.MINUS, Op.TIMES):
            left, right = _halves(dividend)
            law = Law.PRODUCT_MODULO if dividend.op is Op.TIMES else Law.SUM_MODULO
            first = dividend if dividend.op is Op.MINUS else left
            yield at.law(law, a=first, m=right, b=divisor)
            yield from of(left, divisor)
            yield from of(right, divisor)

    for term in _applied(at.goal_terms, Op.MOD, Op.DIV)[:_FEW]:
        yield from of(*term.args)
    for node in walk(at.goal):
        match node:
            case Apply(Op.MOD, (_, divisor)) if node not in at.terms and divisor in at.terms:
                yield at.law(Law.ANY_MODULO, b=divisor)


def _powers(at: ProofSituation) -> Iterator[Formula]:
    for term in _applied(at.goal_terms, Op.EXP)[:_FEW]:
        base, exponent = term.args
        if isinstance(exponent, Apply) and exponent.op in (Op.PLUS, Op.MINUS, Op.TIMES):
            left, right = _halves(exponent)
            law = Law.POWER_OF_POWER if exponent.op is Op.TIMES else Law.POWER_OF_SUM
            yield at.law(law, a=base, n=exponent if exponent.op is Op.MINUS else left, m=right)
        if isinstance(base, Apply) and base.op is Op.TIMES and not isinstance(exponent, Number):
            left, right = _halves(base)
            yield at.law(Law.POWER_OF_PRODUCT, a=left, b=right, n=exponent)


def _sizes(at: ProofSituation) -> Iterator[Formula]:
    for term in _applied(at.goal_terms, Op.CARD, Op.FINITE):
        match term.args[0]:
            case Apply(Op.TOTAL_FUNCTIONS | Op.PARTIAL_FUNCTIONS | Op.RELATIONS, (a, b)):
                yield at.law(Law.FUNCTIONS, A=a, B=b)
            case Apply(Op.IMAGE, (relation, source)):
                yield at.law(Law.FINITE_IMAGE, r=relation, A=source)
            case Binder(Op.COMPREHENSION, (name,), test, image) as whole if image and image != name:
                source = _those(name, test)
                yield at.law(Law.PIGEONHOLE, r=_lambda(name, test, image), A=source, B=whole)
                yield at.law(Law.MAPPING, r=_lambda(name, test, image), A=source, B=whole)


def _those(name: Name, test: Formula) -> Formula:
    match test:
        case Apply(Op.IN, (member, source)) if member == name and not mentions(source, [name]):
            return source
    return Binder(Op.COMPREHENSION, (name,), test, name, PowerType(type_of(name)))


def _lambda(name: Name, test: Formula, image: Formula) -> Formula:
    type_ = relation_type(type_of(name), type_of(image))
    pair = make(Op.MAPLET, name, image)
    return Binder(Op.COMPREHENSION, (name,), test, pair, type_, Form.LAMBDA)


def _pigeonholes(at: ProofSituation) -> Iterator[Formula]:
    """For a goal that a function is one to one or onto, or that it is not."""
    for fact in islice(_function_facts(at), _FEW):
        function, arrow = fact.args
        assert isinstance(arrow, Apply)
        yield at.law(Law.PIGEONHOLE, r=function, A=arrow.args[0], B=arrow.args[1])
        yield from _remainders(at)


def _function_facts(at: ProofSituation) -> Iterator[Apply]:
    is_counted = any(Op.FINITE in operators(h) or Op.UPTO in operators(h) for h in at.hypotheses)
    asks = operators(at.goal) & {Op.EXISTS, Op.RAN, Op.CARD, *ARROWS}
    if asks and (is_counted or Op.UPTO in operators(at.goal)):
        for fact in _applied([at.goal, *at.hypotheses], Op.IN):
            function, arrow = fact.args
            kind = ARROWS.get(arrow.op) if isinstance(arrow, Apply) else None
            if kind and kind.total and kind.functional and function in at.goal_terms:
                yield fact


def _distinct_members(at: ProofSituation) -> Iterator[Formula]:
    """For a goal that several members exist, where sets are counted."""
    counted = [term.args[0] for term in _applied(at.terms, Op.CARD)]
    if counted and isinstance(at.goal, Binder) and at.goal.op is Op.EXISTS:
        types: list[Type] = [PowerType(type_of(name)) for name in at.goal.names]
        own = [each.args[1] for each in _applied(conjuncts(at.goal.predicate), Op.IN)]
        sets = (
            s for s in dict.fromkeys(own + counted) if s in at.terms and types.count(type_of(s)) > 1
        )
        yield from (at.law(Law.DISTINCT, A=each) for each in islice(sets, _FEW))


def by_single_updates(at: ProofSituation) -> Iterator[ProofPlan]:
    """A plan that makes several updates one after the other, as axioms about sums take them."""
    chains: dict[Formula, Formula] = {}
    for call in _applied(at.goal_terms, Op.CALL):
        match call.args[1]:
            case Apply(Op.OVERRIDE, (chain, Apply(Op.SET, pairs))) if len(pairs) > 1:
                for pair in pairs:
                    chain = make(Op.OVERRIDE, chain, make(Op.SET, pair))
                chains[call.args[1]] = chain
    if chains and any(map(is_second_order, at.hypotheses)):
        yield ProofPlan(_rewriting(at, chains), portfolio.WITH_SETS, first_order=False)


def _rewriting(at: ProofSituation, terms: Mapping[Formula, Formula]) -> list[Subgoal]:
    """Two cases: that each term is defined and equals its replacement, and the goal with those."""
    equal = conj(
        conj((well_definedness(old), well_definedness(new), make(Op.EQ, old, new)))
        for old, new in terms.items()
    )
    rewritten = [new for old in at.hypotheses if (new := replaced(old, terms)) != old]
    return [at.assuming((), equal), at.assuming(rewritten, replaced(at.goal, terms))]


def by_extremes(at: ProofSituation) -> Iterator[ProofPlan]:
    """Plans that name the member of a set at which an integer is least, or greatest."""
    for members, measure in islice(dict.fromkeys(_measures(at)), _FEW):
        for law in Law.ARG_MIN, Law.ARG_MAX:
            yield ProofPlan([at.assuming([at.law(law, A=members, r=measure)])])


def _measures(at: ProofSituation) -> Iterator[tuple[Formula, Formula]]:
    """Sets, each with a function to the integers that the goal or a hypothesis compares."""
    if isinstance(at.goal, Binder) and at.goal.op is Op.EXISTS:
        for part in conjuncts(at.goal.predicate):
            match part:
                case Binder(Op.FORALL, (rival,), Apply(Op.IMPLIES, (test, Apply(op, sides)))):
                    own = [c for c in conjuncts(test) if not mentions(c, at.goal.names)]
                    for side in sides if op in MIRRORED else ():
                        alone = mentions(side, [rival]) and not mentions(side, at.goal.names)
                        if own and alone and side.type == INT:
                            yield _those(rival, conj(own)), _lambda(rival, conj(own), side)
        yield from _own_measures(at.goal)
    # A set that has no end, as in `p ⊆ r∼[p]`, has none where a rank is least.
    for premise in _applied(at.near, Op.SUBSET_EQ):
        members, image = premise.args
        type_ = type_of(members)
        if isinstance(type_, PowerType) and members in walk(image) and members in at.goal_terms:
            ranks = [t for t in at.terms if t.type == relation_type(type_.element, INT)]
            yield from ((members, rank) for rank in ranks if isinstance(rank, Name))
            if type_.element == INT:
                each = at.splitter.fresh(Name("n", INT))
                yield members, _lambda(each, make(Op.IN, each, members), each)


def _own_measures(goal: Binder) -> Iterator[tuple[Formula, Formula]]:
    """For `∃x·P ∧ Q`, where `Q` sets `x` against others: the members of `P`, by that measure."""
    *own, last = conjuncts(goal.predicate)
    if own and len(goal.names) == 1:
        (name,), test = goal.names, conj(own)
        if isinstance(last, Binder) and last.op is Op.FORALL and name.type == INT:
            yield _those(name, test), _lambda(name, test, name)
        elif isinstance(last, Apply) and last.op in (Op.LE, Op.GE):
            calls = _applied(last.args, Op.CALL)
            if len(calls) == len(last.args):
                own_values = (call for call in calls if call.args[1] == name)
                yield from ((_those(name, test), _lambda(name, test, each)) for each in own_values)


def by_witnesses(at: ProofSituation) -> Iterator[ProofPlan]:
    """For a goal that some set exists: plans that each deny that one likely set will do."""
    goal = at.goal
    match goal:
        case Apply(Op.NE, (Apply(op) as space, Apply(Op.EMPTY))) if op in ARROWS:
            type_ = type_of(space)
            assert isinstance(type_, PowerType)
            name = at.splitter.fresh(Name("f", type_.element))
            body: Formula = make(Op.IN, name, space)
        case Binder(Op.EXISTS, (name,), body) if holds_sets(name.type):
            pass
        case _:
            return
    for facts, witness in islice(_witnesses(at, name, body), 2 * _FEW):
        if witness.type == name.type:
            denial = instance(neg(body), {name.name: witness})
            yield ProofPlan([at.assuming([*facts, denial], Apply(Op.BOTTOM))])


def _witnesses(
    at: ProofSituation, name: Name, body: Formula
) -> Iterator[tuple[list[Formula], Formula]]:
    """Likely values for the name, each with the laws that say what it is."""

    def named(law: Law, **values: Formula) -> tuple[Formula, Name]:
        fact = at.law(law, **values)
        given = {key for value in values.values() for key in free_names(value)}
        return fact, next(x for k, x in free_names(fact).items() if k not in given and "#" in k)

    ground = (t for t in at.terms if isinstance(t, Name) or t in at.goal_terms)
    sets = [term for term in ground if isinstance(term.type, PowerType)]
    for op, subject, bound in (each for c in conjuncts(body) for each in bounds_in(c)):
        if mentions(bound, [name]):
            continue
        if subject == make(Op.CARD, name) and op is Op.EQ:
            for members in [each for each in sets if each.type == name.type][:_FEW]:
                fact, subset = named(Law.SUBSET_OF_SIZE, A=members, n=bound)
                yield [fact], subset
        elif subject == name and isinstance(bound, Apply) and bound.op in ARROWS:
            (one, source), (other, target) = (named(Law.ENUMERATION, A=e) for e in bound.args)
            for facts, witness in ([other], target), ([one], make(Op.CONVERSE, source)):
                if witness.type == name.type:
                    yield facts, witness
    relations = [t for t in sets if isinstance(getattr(t.type, "element", None), ProductType)]
    turned = [make(Op.CONVERSE, each) for each in relations]
    yield from (([], each) for each in (*turned, *sets) if each.type == name.type)


def by_listing(at: ProofSituation) -> Iterator[ProofPlan]:
    """A plan that lists a comprehension. The evaluator proposes the members; z3 proves them."""
    numbers = {
        name.name: value.value
        for fact in _applied(at.hypotheses, Op.EQ)
        for name, value in permutations(fact.args)
        if isinstance(name, Name) and isinstance(value, Number)
    }
    lists: dict[Formula, Formula] = {}
    for term in at.terms:
        if isinstance(term, Binder) and term.type == PowerType(INT) and len(lists) < _FEW:
            with suppress(EvaluationError):
                if free_names(term).keys() <= numbers.keys():
                    value = evaluate(term, with_steps(numbers, _MOST_STEPS))
                    if isinstance(value, frozenset) and len(value) <= _MOST_LISTED:
                        members = map(Number, ordered(value))
                        lists[term] = make(Op.SET, *members) if value else empty_set(term.type)
    if lists:
        yield ProofPlan(_rewriting(at, lists), portfolio.SPELT_OUT)
