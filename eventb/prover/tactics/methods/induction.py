"""Induction, as the argument that a claim that fails somewhere has a least counterexample."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from eventb.evaluator import is_total
from eventb.formula import (
    ARROWS,
    COMPARISONS,
    INT,
    Apply,
    Binder,
    Formula,
    Name,
    Number,
    Op,
    PowerType,
    ProductType,
    bounds_in,
    conj,
    disj,
    empty_set,
    forall,
    free_names,
    holds_sets,
    implies,
    make,
    neg,
    replaced,
    substitute,
    walk,
)
from eventb.formula.linear import as_sum, as_term
from eventb.prover.encoding.binders import type_of
from eventb.prover.tactics import portfolio
from eventb.prover.tactics.goals import Subgoal
from eventb.prover.tactics.methods.plans import (
    ProofPlan,
    ProofSituation,
    instance,
    is_second_order,
    mentions,
    partial_instance,
    unless_undefined,
)
from eventb.prover.tactics.terms import operators

_MOST_NAMES = 3
_MOST_RECURRENCES = 6


def over_integers(at: ProofSituation) -> Iterator[ProofPlan]:
    """Plans for a goal about a function or set that a hypothesis gives step by step."""
    for reading in at, *islice(_other_readings(at), _MOST_NAMES):
        yield from _over_names(reading)


def _other_readings(at: ProofSituation) -> Iterator[ProofSituation]:
    """The same subgoal, put so that its goal has a name that induction can vary."""
    goal, part = at.goal, at.part
    if isinstance(goal, Binder) and goal.op is Op.EXISTS:
        # That there is no such step is a recurrence, by which a fact about one end must fail.
        never = forall(goal.names, neg(goal.predicate))
        for fact in at.hypotheses if _stepwise(never) else ():
            if isinstance(fact, Apply) and any(f in _stepwise(never) for f, _ in _reads(fact)):
                yield replace(at, part=Subgoal((*part.earlier, never), part.premises, neg(fact)))
    elif all(name.type != INT for name in at.goal_names):
        for number in dict.fromkeys(p for _, p in _reads(goal) if isinstance(p, Number)):
            name = at.splitter.fresh(Name("n", INT))
            earlier = (*part.earlier, make(Op.EQ, name, number))
            yield replace(at, part=Subgoal(earlier, part.premises, replaced(goal, {number: name})))


def _over_names(at: ProofSituation) -> Iterator[ProofPlan]:
    steps = [
        each
        for each in at.hypotheses
        if isinstance(each, Binder) and any(read in at.goal_names for read in _stepwise(each))
    ]
    if not steps and not _is_arithmetical(at.goal):
        return
    integers = [name for name in at.goal_names if name.type == INT]
    # The last of `∀i,j·i≤j ⇒ …` is the likeliest, and a quantified name before a constant.
    integers = sorted(integers, key=lambda name: "#" in name.name)[::-1][:_MOST_NAMES]
    induction = _IntegerInduction(at, steps[:_MOST_RECURRENCES])
    for name in integers:
        yield induction.plan(name, _bound(at, name, Op.GE) or Number(0), 1, ())
    # Where a fact gives the function's value, as `n ∈ A` does, induction may start in either way.
    facts = (h for h in at.hypotheses if isinstance(h, Apply) and h.op in COMPARISONS)
    known = [p for h in facts for f, p in _reads(h) if f in at.goal_names and p in at.terms]
    starts = [p for p in dict.fromkeys(known) if p.type == INT and is_total(p)][:2]
    for name in integers:
        if top := _bound(at, name, Op.LE):
            yield induction.plan(name, top, -1, ())
        if others := [other for other in integers if other != name]:
            yield induction.plan(name, _bound(at, name, Op.GE) or Number(0), 1, others)
        for start in (each for each in starts if each not in (name, Number(0))):
            yield from (induction.plan(name, start, step, ()) for step in (-1, 1))


def _reads(formula: Formula) -> Iterator[tuple[Name, Formula]]:
    """Each named function with an argument, and each named set with what may be a member."""
    for node in walk(formula):
        match node:
            case Apply(Op.CALL, (Name() as read, place)) | Apply(
                Op.IN | Op.NOT_IN, (place, Name() as read)
            ):
                yield read, place


def _stepwise(hypothesis: Formula) -> list[Name]:
    """The functions and sets that a hypothesis about all integers reads at several places."""
    if not (isinstance(hypothesis, Binder) and hypothesis.op is Op.FORALL):
        return []
    integers = [name for name in hypothesis.names if name.type == INT]
    reads = dict.fromkeys(each for each in _reads(hypothesis) if mentions(each[1], integers))
    return [read for read, count in Counter(read for read, _ in reads).items() if count > 1]


def _is_arithmetical(goal: Formula) -> bool:
    """Whether it has a variable exponent, or claims a root: the solver finds neither."""
    for node in walk(goal):
        match node:
            case Apply(Op.EXP, (_, exponent)) if free_names(exponent):
                return True
            case Binder(Op.EXISTS, (Name(type=type_),)) if type_ == INT:
                products = (x for x in walk(node) if isinstance(x, Apply) and x.op is Op.TIMES)
                if any(all(map(free_names, each.args)) for each in products):
                    return True
    return False


def _bound(at: ProofSituation, name: Name, side: Op) -> Formula | None:
    """A lower (`≥`) or upper (`≤`) bound that a hypothesis gives the name."""
    strict = Op.GT if side is Op.GE else Op.LT
    for hypothesis in at.hypotheses:
        for op, subject, bound in bounds_in(hypothesis):
            if subject == name and op in (side, strict):
                return bound
            if subject == name and isinstance(bound, Apply) and bound.op is Op.UPTO:
                return bound.args[side is Op.LE]
    return None


def _claim(at: ProofSituation, varied: Sequence[Name]) -> tuple[list[Formula], Formula]:
    """The hypotheses that are to vary with the names, and the goal under them."""

    def varies(hypothesis: Formula) -> bool:
        if not mentions(hypothesis, varied) or not operators(hypothesis).isdisjoint(ARROWS):
            return False
        confines = isinstance(hypothesis, Apply) and hypothesis.op in COMPARISONS - {Op.EQ}
        return neg(hypothesis) != at.goal and (confines or hypothesis in at.part.premises)

    carried = list(filter(varies, at.hypotheses))
    return carried, implies(conj(carried), at.goal)


def _plus(term: Formula, amount: int) -> Formula:
    return as_term(as_sum(make(Op.PLUS, term, Number(amount))))


class _IntegerInduction:
    def __init__(self, at: ProofSituation, recurrences: Sequence[Binder]) -> None:
        self._at, self._recurrences = at, recurrences

    def plan(self, name: Name, start: Formula, step: int, others: Sequence[Name]) -> ProofPlan:
        """The two cases for the first counterexample on the way from `start` to the name's value.

        Either it is at `start`, or before it if the name's value is; or the claim holds before it.
        `start` is an operand of a hypothesis, or is total, so it is defined.
        The `others` may differ in each claim.
        """
        at, fresh = self._at, self._at.splitter.fresh
        carried, claim = _claim(at, [name, *others])
        first, last, earlier = fresh(name), fresh(name), fresh(name)
        renamed: dict[str, Formula] = {other.name: fresh(other) for other in others}

        def up_to(a: Formula, b: Formula) -> Formula:
            return make(Op.LE if step > 0 else Op.GE, a, b)

        def held(value: Formula) -> Formula:
            bound = {other.name: fresh(other) for other in others}
            holds = unless_undefined(substitute(claim, {**bound, name.name: value}))
            return implies(up_to(start, value), forall(bound.values(), holds))

        def failing(value: Formula) -> tuple[list[Formula], Formula]:
            values = {**renamed, name.name: value}
            facts = [up_to(value, name), *(substitute(each, values) for each in carried)]
            facts += self._instances([value, _plus(value, -step), _plus(value, -2 * step)])
            return facts, substitute(at.goal, values)

        facts, goal = failing(first)
        place = disj((make(Op.EQ, first, start), make(Op.EQ, first, name)))
        base = at.assuming([*facts, up_to(first, start), place], goal)
        facts, goal = failing(_plus(last, step))
        before = at.witnessed(held(last))
        facts += [up_to(start, last), before, held(_plus(last, -step))]
        facts += _near_misses(goal, before, claim)
        weak = at.assuming(facts, goal)
        strong = forall([earlier], implies(up_to(earlier, last), held(earlier)))
        is_simple = not any(map(_jumps, self._recurrences))
        return ProofPlan([base, weak if is_simple else at.assuming([*facts, strong], goal)])

    def _instances(self, values: Sequence[Formula]) -> Iterator[Formula]:
        """The recurrences at these values, which the solver's patterns miss under `+`."""
        for recurrence in self._recurrences:
            for name in recurrence.names:
                if name.type == INT:
                    yield from (partial_instance(recurrence, {name.name: v}) for v in values)


def _jumps(recurrence: Binder) -> bool:
    """Whether it may go back by more than a step or two."""
    return (
        len(recurrence.names) > 1
        or not operators(recurrence).isdisjoint((Op.DIV, Op.MOD, Op.EXISTS))
        or sum(isinstance(node, Binder) for node in walk(recurrence)) > 1
    )


def _near_misses(goal: Formula, before: Formula, claim: Formula) -> Iterator[Formula]:
    """For a false `∃x·P`: that `P` fails at the witness of the step before, and beside it."""
    if isinstance(goal, Binder) and goal.op is Op.EXISTS and [x.type for x in goal.names] == [INT]:
        old = {*free_names(goal), *free_names(claim)}
        for key, witness in free_names(before).items():
            if key not in old and witness.type == INT:
                for value in witness, _plus(witness, 1), _plus(witness, -1):
                    yield instance(neg(goal.predicate), {goal.names[0].name: value})


def over_finite_sets(at: ProofSituation) -> Iterator[ProofPlan]:
    """Plans for a goal about a function on sets that a hypothesis gives member by member."""
    recursive = {
        read
        for hypothesis in filter(is_second_order, at.hypotheses)
        for read, count in Counter(f for f, p in _reads(hypothesis) if holds_sets(p.type)).items()
        if count > 1
    }
    places = (place for read, place in _reads(at.goal) if read in recursive)
    names = (name for place in places for name in free_names(place).values())
    sets = (n for n in dict.fromkeys(names) if isinstance(n.type, PowerType) and n in at.goal_names)
    for name in islice(sets, _MOST_NAMES):
        yield from _by_subsets(at, name)


def _by_subsets(at: ProofSituation, name: Name) -> Iterator[ProofPlan]:
    """Plans by a least subset where the goal fails: it is empty, or has a member to take out."""
    type_, fresh = type_of(name), at.splitter.fresh
    assert isinstance(type_, PowerType)
    carried, claim = _claim(at, [name])
    some, member = fresh(name), at.splitter.member(type_.element)
    single = make(Op.SET, member)
    rest = make(Op.SET_MINUS, some, single)
    if isinstance(member, Apply) and isinstance(type_.element, ProductType):
        rest = make(Op.DOM_SUBTRACT, make(Op.SET, member.args[0]), some)

    def failing(value: Formula, *facts: Formula) -> list[Formula]:
        known = (make(Op.SUBSET_EQ, value, name), make(Op.FINITE, value))
        return [*facts, *known, *(substitute(each, {name.name: value}) for each in carried)]

    def goal(value: Formula) -> Formula:
        return substitute(at.goal, {name.name: value})

    nothing = empty_set(type_)
    start = [at.assuming((), make(Op.FINITE, name)), at.assuming(failing(nothing), goal(nothing))]
    for least, smaller, place in (
        (make(Op.UNION, some, single), some, make(Op.NOT_IN, member, some)),
        (some, rest, make(Op.IN, member, some)),
    ):
        held = unless_undefined(substitute(claim, {name.name: smaller}))
        facts = failing(least, place, make(Op.FINITE, smaller), held)
        yield ProofPlan([*start, at.assuming(facts, goal(least))], portfolio.WITH_SETS, False)
