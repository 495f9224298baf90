"""Well-definedness conditions, read from left to right as Rodin does."""

from collections.abc import Iterable

from eventb.formula.binding import canonical, free_names, fresh_name, rename_bound, walk
from eventb.formula.build import (
    TOP,
    conj,
    conjuncts,
    empty_set,
    exists,
    flatten,
    forall,
    implies,
    make,
    type_set,
)
from eventb.formula.nodes import Apply, Assignment, Becomes, Binder, Formula, Name, Number
from eventb.formula.operators import Op
from eventb.formula.types import INT, PowerType, ProductType, carriers_in

_TOTAL_FUNCTIONS = (Op.PRED, Op.SUCC, Op.ID, Op.PRJ1, Op.PRJ2)
_ZERO = Number(0)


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
    return flatten(_Pruner(condition).prune(condition, frozenset()))


def _condition(formula: Formula) -> Formula:
    if isinstance(formula, Name | Number):
        return TOP
    if isinstance(formula, Binder):
        inside = _condition(formula.predicate)
        if formula.expression is not None:
            inside = conj((inside, _given(formula.predicate, _condition(formula.expression))))
        inside = forall(formula.names, inside)
        if formula.op is Op.INTER_OF:
            return conj((inside, exists(formula.names, formula.predicate)))
        return inside
    if formula.op in (Op.AND, Op.IMPLIES, Op.OR):
        rest: Formula = TOP
        for arg in reversed(formula.args):
            if rest != TOP:
                rest = Apply(Op.OR, (arg, rest)) if formula.op is Op.OR else _given(arg, rest)
            rest = conj((_condition(arg), rest))
        return rest
    return conj([*[_condition(arg) for arg in formula.args], *_own_conditions(formula)])


def _given(premise: Formula, condition: Formula) -> Formula:
    if isinstance(condition, Apply) and condition.op is Op.IMPLIES:
        return _given(conj((premise, condition.args[0])), condition.args[1])
    return TOP if premise == condition else implies(premise, condition)


def _own_conditions(node: Apply) -> Iterable[Formula]:
    match node.op, node.args:
        case Op.CALL, (function, argument):
            if isinstance(function, Apply) and function.op in _TOTAL_FUNCTIONS:
                return ()
            assert isinstance(function.type, PowerType)
            pair = function.type.element
            assert isinstance(pair, ProductType)
            functions = make(Op.PARTIAL_FUNCTIONS, type_set(pair.left), type_set(pair.right))
            return make(Op.IN, argument, make(Op.DOM, function)), make(Op.IN, function, functions)
        case Op.DIV, (_, divisor):
            return (make(Op.NE, divisor, _ZERO),)
        case Op.MOD, (dividend, divisor):
            return make(Op.LE, _ZERO, dividend), make(Op.LT, _ZERO, divisor)
        case Op.EXP, (base, exponent):
            return make(Op.LE, _ZERO, base), make(Op.LE, _ZERO, exponent)
        case Op.CARD, (members,):
            return (make(Op.FINITE, members),)
        case Op.INTER_ALL, (members,):
            return (make(Op.NE, members, empty_set(members.type)),)
        case Op.MIN | Op.MAX, (members,):
            return make(Op.NE, members, empty_set(members.type)), _bounded(members, node.op)
    return ()


def _bounded(members: Formula, op: Op) -> Formula:
    taken = {*free_names(members)}
    taken.update(c for part in walk(members) if part.type for c in carriers_in(part.type))
    bound, member = (Name(fresh_name(base, taken), INT) for base in "bx")
    beyond = make(Op.LE if op is Op.MIN else Op.GE, bound, member)
    return exists([bound], forall([member], implies(make(Op.IN, member, members), beyond)))


class _Pruner:
    """Drops each conjunct that an earlier one, or its own premises, already state."""

    def __init__(self, condition: Formula) -> None:
        self._names = set(free_names(condition))
        self._known: dict[Formula, list[frozenset[Formula]]] = {}

    def prune(self, condition: Formula, premises: frozenset[Formula]) -> Formula:
        match condition:
            case Apply(Op.AND, parts):
                return conj([self.prune(part, premises) for part in parts])
            case Apply(Op.IMPLIES, (premise, conclusion)):
                assumed = premises.union(map(canonical, conjuncts(premise)))
                return implies(premise, self.prune(conclusion, assumed))
            case Binder(Op.FORALL):
                # Unique bound names keep a fact about one from passing for a fact about another.
                binder = rename_bound(condition, self._names)
                self._names.update(name.name for name in binder.names)
                return forall(binder.names, self.prune(binder.predicate, premises))
        fact = canonical(condition)
        earlier = self._known.setdefault(fact, [])
        if fact in premises or any(needed <= premises for needed in earlier):
            return TOP
        earlier.append(premises)
        return condition
