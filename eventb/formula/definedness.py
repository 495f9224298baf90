"""Well-definedness conditions, read from left to right as Rodin does."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

from eventb.formula.binding import canonical, fresh_name, names_needed, substitute
from eventb.formula.build import (
    TOP,
    at_use,
    conj,
    empty_set,
    exists,
    flatten,
    forall,
    implies,
    make,
    neg,
    type_set,
)
from eventb.formula.extensions import COND, extension
from eventb.formula.nodes import Apply, Assignment, Becomes, Binder, Formula, Name, Number
from eventb.formula.operators import ARROWS, PREDICATES, Op
from eventb.formula.types import INT, PowerType, ProductType, Type

_TOTAL_FUNCTIONS = (Op.PRED, Op.SUCC, Op.ID, Op.PRJ1, Op.PRJ2)
_ZERO = Number(0)
_LONGEST_CHAIN = 64
"""Each partial operand nests a condition deeper, so a chain with more is taken in halves."""


def well_definedness(formula: Formula | Assignment) -> Formula:
    """The condition under which a typed formula has a meaning; `TOP` if it always has."""
    if isinstance(formula, Assignment):
        condition = conj(map(_condition, formula.values))
        if formula.kind is Becomes.SUCH_THAT:
            condition = forall((target.primed() for target in formula.targets), condition)
    else:
        condition = _condition(formula)
    if condition == TOP:
        return TOP
    return flatten(_Pruner({}).prune(flatten(condition), frozenset(), {}, 0))


def _condition(formula: Formula) -> Formula:
    if isinstance(formula, Name | Number):
        return TOP
    if isinstance(formula, Binder):
        inside = _condition(formula.predicate)
        if formula.expression is not None:
            inside = conj((inside, _given(formula.predicate, _condition(formula.expression))))
        inside = forall(formula.names, inside)
        if formula.op in _TOTAL:
            return inside
        return conj((inside, *_DEMANDS[formula.op](formula)))
    if formula.op in (Op.AND, Op.IMPLIES, Op.OR):
        return _in_turn(formula.op, formula.args, [_condition(arg) for arg in formula.args])
    parts = [part for part in map(_condition, formula.args) if part is not TOP]
    if formula.op not in _TOTAL:
        defined = extension(formula.op)
        if defined is COND:
            test, then, otherwise = formula.args
            branches = _given(test, _condition(then)), _given(neg(test), _condition(otherwise))
            return conj((_condition(test), *branches))
        if defined is None:
            parts += _DEMANDS[formula.op](*formula.args)
        elif defined.condition is not None:
            parts.append(at_use(defined.condition, formula))
    return conj(parts) if parts else TOP


def _in_turn(op: Op, args: Sequence[Formula], conditions: Sequence[Formula]) -> Formula:
    """The condition of a connective, whose operands are read only until one decides it."""
    if sum(condition != TOP for condition in conditions) > _LONGEST_CHAIN:
        halves = slice(len(args) // 2), slice(len(args) // 2, None)
        conditions = [_in_turn(op, args[half], conditions[half]) for half in halves]
        args = [Apply(op, tuple(args[half])) for half in halves]
    rest: Formula = TOP
    for arg, condition in zip(reversed(args), reversed(conditions), strict=True):
        if rest != TOP:
            rest = _unless(arg, rest) if op is Op.OR else _given(arg, rest)
        rest = conj((condition, rest))
    return rest


def _given(premise: Formula, condition: Formula) -> Formula:
    if premise != TOP and isinstance(condition, Apply) and condition.op is Op.IMPLIES:
        return _given(conj((premise, condition.args[0])), condition.args[1])
    return TOP if premise == condition else implies(premise, condition)


def _unless(alternative: Formula, condition: Formula) -> Formula:
    return TOP if alternative == TOP else Apply(Op.OR, (alternative, condition))


def _of_call(function: Formula, argument: Formula) -> tuple[Formula, ...]:
    if isinstance(function, Apply) and function.op in _TOTAL_FUNCTIONS:
        return ()
    functions = _all_functions(function.type)
    return make(Op.IN, argument, make(Op.DOM, function)), make(Op.IN, function, functions)


def _inhabited(members: Formula) -> Formula:
    return make(Op.NE, members, empty_set(members.type))


_DEMANDS: dict[Op, Callable[..., tuple[Formula, ...]]] = {
    Op.CALL: _of_call,
    Op.DIV: lambda _, divisor: (make(Op.NE, divisor, _ZERO),),
    Op.MOD: lambda dividend, divisor: (make(Op.LE, _ZERO, dividend), make(Op.LT, _ZERO, divisor)),
    Op.EXP: lambda base, exponent: (make(Op.LE, _ZERO, base), make(Op.LE, _ZERO, exponent)),
    Op.CARD: lambda members: (make(Op.FINITE, members),),
    Op.INTER_ALL: lambda members: (_inhabited(members),),
    Op.INTER_OF: lambda binder: (exists(binder.names, binder.predicate),),
    Op.MIN: lambda members: (_inhabited(members), _bounded(members, Op.MIN)),
    Op.MAX: lambda members: (_inhabited(members), _bounded(members, Op.MAX)),
}
"""What each partial operator asks of its operands; a binder is given whole."""
_TOTAL = frozenset({
    *PREDICATES, *ARROWS, *_TOTAL_FUNCTIONS, Op.INTEGER, Op.NATURAL, Op.NATURAL1, Op.BOOL, Op.TRUE,
    Op.FALSE, Op.BOOL_OF, Op.EMPTY, Op.SET, Op.POW, Op.POW1, Op.UNION_ALL, Op.UNION, Op.INTER,
    Op.SET_MINUS, Op.CARTESIAN, Op.MAPLET, Op.DOM, Op.RAN, Op.CONVERSE, Op.IMAGE, Op.OVERRIDE,
    Op.FORWARD, Op.BACKWARD, Op.DIRECT_PRODUCT, Op.PARALLEL_PRODUCT, Op.DOM_RESTRICT,
    Op.DOM_SUBTRACT, Op.RAN_RESTRICT, Op.RAN_SUBTRACT, Op.UPTO, Op.PLUS, Op.MINUS, Op.NEG, Op.TIMES,
    Op.COMPREHENSION, Op.UNION_OF,
})  # fmt: skip
"""Listed, so that an operator that is in neither table is an error, and not taken as defined."""


@lru_cache(maxsize=1024)
def _all_functions(type_: Type | None) -> Formula:
    assert isinstance(type_, PowerType) and isinstance(type_.element, ProductType)
    return make(Op.PARTIAL_FUNCTIONS, type_set(type_.element.left), type_set(type_.element.right))


def _bounded(members: Formula, op: Op) -> Formula:
    taken = names_needed(members)
    bound, member = (Name(fresh_name(base, taken), INT) for base in "bx")
    beyond = make(Op.LE if op is Op.MIN else Op.GE, bound, member)
    return exists([bound], forall([member], implies(make(Op.IN, member, members), beyond)))


_Slots = Mapping[str, Formula]
"""Bound names by their depth, so that facts under different quantifiers can be compared."""
_Premise = tuple[Formula, int | None]
"""A fact, with the first slot that the premise itself quantifies, if any."""


class _Pruner:
    """Drops each conjunct that an earlier one, or its own premises, already state."""

    def __init__(self, known: dict[Formula, tuple[frozenset[_Premise], ...]]) -> None:
        self._known = known
        """For each fact met so far, the sets of premises under which it was stated."""

    def prune(
        self, condition: Formula, premises: frozenset[_Premise], slots: _Slots, depth: int
    ) -> Formula:
        match condition:
            case Apply(Op.AND, parts):
                return conj([self.prune(part, premises, slots, depth) for part in parts])
            case Binder(Op.FORALL, names, body):
                inner = _with_slots(slots, names, depth)
                return forall(names, self.prune(body, premises, inner, depth + len(names)))
            case Apply(Op.IMPLIES, (premise, conclusion)):
                # What a premise states is not known outside it, hence the copy.
                premise = _Pruner(dict(self._known)).prune(premise, frozenset(), slots, depth)
                assumed = dict(premises)
                premise = _assume(premise, assumed, slots, depth, None)
                return _given(
                    premise, self.prune(conclusion, frozenset(assumed.items()), slots, depth)
                )
        fact = _fact(condition, slots)
        earlier = self._known.get(fact, ())
        if any(fact == held for held, _ in premises) or any(e <= premises for e in earlier):
            return TOP
        self._known[fact] = (*earlier, premises)
        return condition


def _assume(
    premise: Formula,
    assumed: dict[Formula, int | None],
    slots: _Slots,
    depth: int,
    quantified_from: int | None,
) -> Formula:
    """The premise without the facts that `assumed` has. It gains the others."""
    match premise:
        case Apply(Op.AND, parts):
            return conj([_assume(part, assumed, slots, depth, quantified_from) for part in parts])
        case Binder(Op.FORALL, names, body):
            first = depth if quantified_from is None else quantified_from
            inner = _with_slots(slots, names, depth)
            return forall(names, _assume(body, assumed, inner, depth + len(names), first))
    fact = _fact(premise, slots)
    if fact in assumed:
        return TOP
    assumed[fact] = quantified_from
    return premise


def _with_slots(slots: _Slots, names: Iterable[Name], depth: int) -> _Slots:
    # No text can spell these names.
    return {**slots, **{n.name: Name(f"@{i}", n.type) for i, n in enumerate(names, depth)}}


def _fact(predicate: Formula, slots: _Slots) -> Formula:
    return canonical(substitute(predicate, slots))
