"""From a typed predicate to an SMT-LIB formula that has the same truth wherever it is defined."""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import reduce
from itertools import combinations
from typing import assert_never

from eventb.formula import (
    ARROWS,
    NEGATED,
    Apply,
    Binder,
    Formula,
    Name,
    Number,
    Op,
    ScalarType,
    conjuncts,
    well_definedness,
)
from eventb.formula.types import GivenType, ProductType, Type, core_type
from eventb.prover.encoding import numbers, smt
from eventb.prover.encoding.algebra import (
    Converse,
    Gathered,
    Interval,
    Overlap,
    Override,
    Product,
    Restricted,
    Union,
    image,
    members,
    projection,
)
from eventb.prover.encoding.binders import (
    Bindings,
    Comprehension,
    bound_claimed,
    quantified,
    type_of,
)
from eventb.prover.encoding.relations import (
    Composition,
    Graph,
    InhabitedSubsets,
    Named,
    NamedFunction,
    Paired,
    RelationSpace,
    Subsets,
    common,
    whole,
)
from eventb.prover.encoding.sets import (
    LEFT,
    RIGHT,
    Guarded,
    Listed,
    Maybe,
    Set,
    Value,
    as_set,
    as_term,
    assemble,
    equal,
    listed,
    part,
)
from eventb.prover.encoding.smt import FALSE, TRUE
from eventb.prover.encoding.vocabulary import Signature, escape


class Translator:
    """Translates formulas. `functions` are the names that the hypotheses say are functions."""

    def __init__(self, words: Signature, functions: Container[str]) -> None:
        self.words = words
        self._functions = functions
        self._conditions: dict[Binder, list[Formula]] = {}

    def truth(self, predicate: Formula, scope: Bindings) -> str:
        """The predicate as a formula. Operands after one that decides it are not translated."""
        if bound := bound_claimed(predicate):
            return numbers.bounded(as_set(self.value(bound[0], scope)), below=bound[1])
        if isinstance(predicate, Binder):
            return quantified(self, predicate, scope)
        assert isinstance(predicate, Apply)
        match predicate.op, predicate.args:
            case Op.NOT, (inner,):
                return smt.negate(self.truth(inner, scope))
            case Op.AND, parts:
                return smt.all_of(self.truth(each, scope) for each in parts)
            case Op.OR, parts:
                return smt.any_of(self.truth(each, scope) for each in parts)
            case Op.IMPLIES, (left, right):
                premise = self.truth(left, scope)
                return TRUE if premise == FALSE else smt.implies(premise, self.truth(right, scope))
            case Op.IFF, (left, right):
                return smt.same(self.truth(left, scope), self.truth(right, scope))
        values = [self.value(each, scope) for each in predicate.args]
        return as_term(_operation(self.words, predicate.op, None, values))

    def value(self, expression: Formula, scope: Bindings) -> Value:
        self.words.spend("")
        if isinstance(expression, Name):
            return scope[expression.name] if expression.name in scope else self._free(expression)
        if isinstance(expression, Number):
            return smt.number(expression.value)
        if isinstance(expression, Binder):
            return self._gather(expression, scope)
        if expression.op is Op.BOOL_OF:
            return self.truth(expression.args[0], scope)
        values = [self.value(each, scope) for each in expression.args]
        return _operation(self.words, expression.op, expression.type, values)

    def _free(self, name: Name) -> Value:
        words, type_ = self.words, core_type(type_of(name))
        if isinstance(type_, GivenType) and (element := words.element(name.name, type_)):
            return element
        symbol = f"{escape(name.name)}@{words.tag(type_)}"
        if isinstance(type_, ScalarType | ProductType):
            return assemble(words, type_, iter(words.declare_each(symbol, [], type_)))
        if name.is_carrier:
            return whole(words, type_.element)
        kind = NamedFunction if name.name in self._functions else Named
        return kind(words, type_.element, symbol)

    def _gather(self, binder: Binder, scope: Bindings) -> Value:
        assert binder.expression is not None
        if binder not in self._conditions:
            # The body is translated anew for each use. Leaving out the values for which it is
            # undefined makes all those uses agree, even where the whole is not well defined.
            parts = well_definedness(binder.predicate), binder.predicate
            parts_in_order = (*parts, well_definedness(binder.expression))
            self._conditions[binder] = [c for each in parts_in_order for c in conjuncts(each)]
        values = Comprehension(self, binder, self._conditions[binder], scope)
        return _operation(self.words, binder.op, binder.type, [values])


def _operation(words: Signature, op: Op, result: Type | None, values: Sequence[Value]) -> Value:
    """An operator on translated operands. That of a set binder is the set of its instances."""
    terms = [value for value in values if isinstance(value, str)]
    sets = [value for value in values if isinstance(value, Set)]
    match op:
        case Op.IN:
            return as_set(values[1]).has(values[0])
        case Op.EQ:
            return equal(*values)
        case Op.MAPLET:
            return values[LEFT], values[RIGHT]
        case Op.CALL:
            return as_set(values[0]).related(LEFT, values[1]).pick()
        case Op.EMPTY | Op.SET:
            return listed(words, members(result), [Guarded((), TRUE, value) for value in values])
        case Op.NE | Op.NOT_IN | Op.NOT_SUBSET | Op.NOT_SUBSET_EQ | Op.GT | Op.GE:
            return smt.negate(as_term(_operation(words, NEGATED[op], None, values)))
        case Op.TOP | Op.TRUE:
            return TRUE
        case Op.BOTTOM | Op.FALSE:
            return FALSE
        case Op.LE:
            return smt.at_most(*terms)
        case Op.LT:
            return smt.less(*terms)
        case Op.SUBSET_EQ:
            return sets[0].within(sets[1])
        case Op.SUBSET:
            return smt.both(sets[0].within(sets[1]), smt.negate(sets[1].within(sets[0])))
        case Op.FINITE:
            return numbers.finite(*sets)
        case Op.PARTITION:
            return _partition(*sets)
        case Op.PLUS:
            return smt.total(terms)
        case Op.TIMES:
            return smt.product(terms)
        case Op.NEG:
            return smt.opposite(*terms)
        case Op.MINUS:
            return smt.minus(*terms)
        case Op.DIV:
            return words.spend(numbers.quotient(*terms))
        case Op.MOD:
            return numbers.remainder(*terms)
        case Op.EXP:
            return words.spend(numbers.power(words, *terms))
        case Op.CARD:
            return numbers.card(*sets)
        case Op.MIN | Op.MAX:
            return numbers.extreme(*sets, least=op is Op.MIN)
        case Op.INTEGER | Op.BOOL:
            return whole(words, members(result))
        case Op.NATURAL | Op.NATURAL1:
            return Interval(words, "0" if op is Op.NATURAL else "1", None)
        case Op.UPTO:
            return Interval(words, *terms)
        case Op.ID | Op.PRJ1 | Op.PRJ2 | Op.SUCC | Op.PRED:
            return _built_in(words, op, members(result))
        case Op.COMPREHENSION:
            return sets[0]
        case Op.POW:
            return Subsets(*sets)
        case Op.POW1:
            return InhabitedSubsets(*sets)
        case Op.UNION_ALL | Op.UNION_OF:
            return Gathered(sets[0], members(result), as_set)
        case Op.INTER_ALL | Op.INTER_OF:
            return common(sets[0], members(result))
        case Op.DOM | Op.RAN:
            return projection(sets[0], LEFT if op is Op.DOM else RIGHT)
        case Op.CONVERSE:
            return Converse(*sets)
        case Op.IMAGE:
            return image(sets[0], LEFT, sets[1])
        case Op.UNION:
            return reduce(Union, sets)
        case Op.INTER | Op.SET_MINUS:
            return reduce(lambda a, b: Overlap(a, b, keep=op is Op.INTER), sets)
        case Op.CARTESIAN:
            return Product(*sets)
        case Op.DIRECT_PRODUCT | Op.PARALLEL_PRODUCT:
            return Paired(sets[0], sets[1], members(result), parallel=op is Op.PARALLEL_PRODUCT)
        case Op.FORWARD | Op.BACKWARD:
            return reduce(Composition, sets if op is Op.FORWARD else sets[::-1])
        case Op.OVERRIDE:
            return reduce(Override, sets)
        case Op.DOM_RESTRICT | Op.DOM_SUBTRACT:
            return Restricted(sets[1], LEFT, sets[0], keep=op is Op.DOM_RESTRICT)
        case Op.RAN_RESTRICT | Op.RAN_SUBTRACT:
            return Restricted(sets[0], RIGHT, sets[1], keep=op is Op.RAN_RESTRICT)
        case (
            Op.RELATIONS | Op.TOTAL_RELATIONS | Op.SURJECTIVE_RELATIONS | Op.BIJECTIONS
            | Op.TOTAL_SURJECTIVE_RELATIONS | Op.PARTIAL_FUNCTIONS | Op.TOTAL_FUNCTIONS
            | Op.PARTIAL_INJECTIONS | Op.TOTAL_INJECTIONS | Op.PARTIAL_SURJECTIONS
            | Op.TOTAL_SURJECTIONS
        ):  # fmt: skip
            return RelationSpace(ARROWS[op], *sets)
        case Op.NOT | Op.AND | Op.OR | Op.IMPLIES | Op.IFF | Op.FORALL | Op.EXISTS | Op.BOOL_OF:
            raise AssertionError(f"the operands of {op} are predicates")
    assert_never(op)


def _partition(total: Set, *parts: Set) -> str:
    """The claim that the parts partition the set. Singletons share one `distinct`."""
    singles: list[str] = []
    others: list[Set] = []
    for each in parts:
        if isinstance(each, Maybe) and each.condition == TRUE and isinstance(each.value, str):
            singles.append(each.value)
        else:
            others.append(each)
    listing = Listed(total.words, total.element, [Guarded((), TRUE, value) for value in singles])
    groups = [listing, *others]
    covered = total.every(lambda x: smt.any_of(each.has(x) for each in groups))
    apart = (smt.negate(a.some(b.has)) for a, b in combinations(groups, 2))
    inside = (each.within(total) for each in groups)
    return smt.all_of((covered, *inside, smt.distinct(singles), *apart))


def _built_in(words: Signature, op: Op, element: Type) -> Set:
    assert isinstance(element, ProductType)
    if op is Op.ID:
        return Graph(words, element, lambda x: x, lambda x: x)
    if op in (Op.PRJ1, Op.PRJ2):
        return Graph(words, element, lambda p: part(p, LEFT if op is Op.PRJ1 else RIGHT))
    step = smt.number({Op.SUCC: 1, Op.PRED: -1}[op])
    return Graph(
        words,
        element,
        lambda n: smt.total((as_term(n), step)),
        lambda n: smt.minus(as_term(n), step),
    )
