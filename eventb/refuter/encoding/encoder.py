"""Encodes a formula over one small instance, as a term over integers and booleans.

An ill-defined expression gets an arbitrary value: the caller adds the well-definedness condition.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import combinations, product

from eventb.formula import extension, free_names, is_type_set
from eventb.formula.nodes import Apply, Binder, Formula, Name, Number
from eventb.formula.operators import ARROWS, Op
from eventb.formula.types import PowerType, ProductType, Type
from eventb.refuter.encoding import measures, terms
from eventb.refuter.encoding.meanings import FUNCTIONAL, MEANINGS, OPERANDS, meaning
from eventb.refuter.encoding.symbolic import (
    LARGEST_TABLE,
    ImplicitSet,
    Interval,
    MemberTable,
    Product,
    Space,
    Symbolic,
    SymbolicSet,
    equal,
    filtered,
    intersection,
    pick,
    power_set,
    subset,
    union,
)
from eventb.refuter.encoding.terms import Term, Unencodable, all_of, any_of, both, implies, negate
from eventb.refuter.encoding.unfolding import SymbolicState, Unfolder, Unlisted, conditions

_GIVEN = "#given"


def _proper_subset(a: SymbolicSet, b: SymbolicSet) -> Term:
    return both(subset(a, b), negate(subset(b, a)))


def _partition(whole: SymbolicSet, *parts: SymbolicSet) -> Term:
    apart = (subset(intersection(a, b), MemberTable(())) for a, b in combinations(parts, 2))
    return both(equal(whole, union(*parts)), all_of(apart))


_DIRECT: dict[Op, Callable[..., Symbolic]] = {
    Op.TOP: lambda: True,
    Op.BOTTOM: lambda: False,
    Op.TRUE: lambda: True,
    Op.FALSE: lambda: False,
    Op.EMPTY: lambda: MemberTable(()),
    Op.BOOL: lambda: MemberTable([(False, True), (True, True)]),
    Op.BOOL_OF: lambda p: p,
    Op.NOT: negate,
    Op.IMPLIES: implies,
    Op.IFF: terms.same,
    Op.EQ: equal,
    Op.NE: lambda a, b: negate(equal(a, b)),
    Op.LT: lambda a, b: terms.compare("<", a, b),
    Op.LE: lambda a, b: terms.compare("<=", a, b),
    Op.GT: lambda a, b: terms.compare("<", b, a),
    Op.GE: lambda a, b: terms.compare("<=", b, a),
    Op.IN: lambda x, s: s.contains(x),
    Op.NOT_IN: lambda x, s: negate(s.contains(x)),
    Op.SUBSET_EQ: subset,
    Op.NOT_SUBSET_EQ: lambda a, b: negate(subset(a, b)),
    Op.SUBSET: _proper_subset,
    Op.NOT_SUBSET: lambda a, b: negate(_proper_subset(a, b)),
    Op.PARTITION: _partition,
    Op.FINITE: measures.finite,
    Op.CARD: measures.card,
    Op.MIN: lambda s: measures.extreme(s, least=True),
    Op.MAX: lambda s: measures.extreme(s, least=False),
    Op.MAPLET: lambda a, b: (a, b),
    Op.SET: lambda *members: MemberTable((member, True) for member in members),
    Op.UNION: union,
    Op.INTER: lambda *parts: reduce(intersection, parts),
    Op.SET_MINUS: lambda a, b: filtered(a, lambda x: negate(b.contains(x))),
    Op.DOM_RESTRICT: lambda s, r: filtered(r, lambda p: s.contains(p[0])),
    Op.DOM_SUBTRACT: lambda s, r: filtered(r, lambda p: negate(s.contains(p[0]))),
    Op.RAN_RESTRICT: lambda r, s: filtered(r, lambda p: s.contains(p[1])),
    Op.RAN_SUBTRACT: lambda r, s: filtered(r, lambda p: negate(s.contains(p[1]))),
    Op.PLUS: lambda *addends: terms.total(addends),
    Op.MINUS: lambda a, b: terms.arithmetic("-", a, b),
    Op.NEG: lambda a: terms.arithmetic("-", 0, a),
    Op.TIMES: lambda *factors: reduce(lambda a, b: terms.arithmetic("*", a, b), factors),
    Op.DIV: terms.divide,
    Op.MOD: terms.modulo,
}
_ON_PAIRS: dict[Op, Callable[[Symbolic], Symbolic]] = {
    Op.DOM: lambda pair: pair[0],
    Op.RAN: lambda pair: pair[1],
    Op.CONVERSE: lambda pair: (pair[1], pair[0]),
}
_LEAST = {Op.INTEGER: None, Op.NATURAL: 0, Op.NATURAL1: 1}
_RESTRICTIONS = {Op.DOM_RESTRICT: "{x,y·x∈a∧x↦y∈b∣x↦y}", Op.RAN_RESTRICT: "{x,y·y∈b∧x↦y∈a∣x↦y}"}
"""For a relation with no table, such as `id`: the set may give one."""


class Encoder:
    def __init__(self, space: Space, free: Callable[[Name], Symbolic]) -> None:
        self.space, self._free = space, free
        self._unfolder = Unfolder(self)
        self._done: dict[tuple[Symbolic, ...], Symbolic] = {}

    def encode(self, formula: Formula, scope: SymbolicState) -> Symbolic:
        if isinstance(formula, Name):
            return scope[formula.name] if formula.name in scope else self._free(formula)
        if isinstance(formula, Number):
            return formula.value
        if isinstance(formula, Binder):
            return self._binder(formula, scope)
        if formula.type is None or not scope:
            return self._operation(formula, scope)
        # The instances of a quantifier share the parts that don't depend on all its names.
        key = formula, *[scope.get(name) for name in free_names(formula)]
        if key not in self._done:
            self._done[key] = self._operation(formula, scope)
        return self._done[key]

    def _operation(self, formula: Apply, scope: SymbolicState) -> Symbolic:
        self.space.spend(1)
        op, args = formula.op, formula.args
        if extension(op):
            raise Unencodable("a theory's operator has no encoding")
        if op is Op.AND or op is Op.OR:
            return (all_of if op is Op.AND else any_of)(self.encode(arg, scope) for arg in args)
        if (op is Op.IN or op is Op.SUBSET_EQ) and is_type_set(args[1]):
            return True
        match formula:
            case Apply(Op.IN, (function, Apply(Op.PARTIAL_FUNCTIONS, sets))):
                if all(map(is_type_set, sets)):
                    relation = self.encode(function, scope)
                    return self._functional(relation.table() or relation, function.type)
        values = [self.encode(arg, scope) for arg in args]
        return self.apply(op, values, [arg.type for arg in args], formula.type)

    def apply(
        self, op: Op, values: Sequence[Symbolic], types: Sequence[Symbolic], result: Symbolic
    ) -> Symbolic:
        """One operator on encoded operands, given their types and that of the result."""
        space = self.space
        if op in _RESTRICTIONS and isinstance(values[op is Op.DOM_RESTRICT], ImplicitSet):
            return self._meaning(_RESTRICTIONS[op], values, types, result)
        if op in _DIRECT:
            return _DIRECT[op](*values)
        if op in _ON_PAIRS and isinstance(values[0], MemberTable):
            return MemberTable((_ON_PAIRS[op](p), guard) for p, guard in values[0].entries.items())
        if op is Op.IMAGE and isinstance(values[0], MemberTable):
            pairs = values[0].entries.items()
            return MemberTable((y, both(guard, values[1].contains(x))) for (x, y), guard in pairs)
        if op in MEANINGS:
            if len(values) > 2:
                first = _chained(op, types[0], types[1])
                head = self.apply(op, values[:2], types[:2], first)
                return self.apply(op, [head, *values[2:]], [first, *types[2:]], result)
            return self._meaning(MEANINGS[op], values, types, result)
        if op in _LEAST:
            return Interval(space, _LEAST[op], None)
        if op in ARROWS:
            return self._arrow(op, values[0], values[1], result.element)
        match op:
            case Op.UPTO:
                return Interval(space, *values)
            case Op.CARTESIAN:
                return Product(space, result.element, *values)
            case Op.POW:
                return power_set(space, result.element, values[0])
            case Op.EXP:
                return measures.power(space, *values)
            case Op.CALL:
                return self._call(values[0], values[1], result)
        raise NotImplementedError(op)

    def _call(self, function: SymbolicSet, argument: Symbolic, result: Type) -> Symbolic:
        targets = function.related(argument)
        table = None if targets is None else targets.table()
        if table is None:
            raise Unencodable("a function's values cannot be listed")
        self.space.spend(len(table.entries))
        return pick(list(table.entries.items()), result)

    def _meaning(
        self, text: str, values: Sequence[Symbolic], types: Sequence[Type], result: Type | None
    ) -> Symbolic:
        encoded = self.encode(
            meaning(text, result, *types), dict(zip(OPERANDS, values, strict=False))
        )
        if (
            values
            and isinstance(encoded, ImplicitSet)
            and all(isinstance(v, MemberTable) for v in values)
        ):
            return encoded.table() or encoded
        return encoded

    def _binder(self, binder: Binder, scope: SymbolicState) -> Symbolic:
        op, names, expression = binder.op, binder.names, binder.expression
        if expression is None:
            found = self._unfolder.exists(
                names, conditions(binder.predicate, op is Op.EXISTS), scope
            )
            return found if op is Op.EXISTS else negate(found)
        assert expression.type is not None
        members = self._comprehension(names, conditions(binder.predicate), expression, scope)
        if op is Op.COMPREHENSION:
            return members
        combine = {Op.UNION_OF: Op.UNION_ALL, Op.INTER_OF: Op.INTER_ALL}[op]
        return self.apply(combine, [members], [PowerType(expression.type)], binder.type)

    def _comprehension(
        self,
        names: Sequence[Name],
        conjuncts: Sequence[Formula],
        member: Formula,
        scope: SymbolicState,
    ) -> ImplicitSet:
        assert member.type is not None

        def given(part: Formula, value: Symbolic) -> tuple[list[Formula], SymbolicState]:
            key = f"{_GIVEN}{len(scope)}"
            return [Apply(Op.EQ, (part, Name(key, part.type))), *conjuncts], {**scope, key: value}

        def lister() -> MemberTable | None:
            try:
                found = self._unfolder.instances(names, conjuncts, scope)
                return MemberTable((self.encode(member, inner), guard) for guard, inner in found)
            except Unlisted:
                return None

        def forward(source: Symbolic) -> SymbolicSet | None:
            if not (isinstance(member, Apply) and member.op is Op.MAPLET):
                return None
            narrowed, inner = given(member.args[0], source)
            return self._comprehension(names, narrowed, member.args[1], inner)

        def test(value: Symbolic) -> Term:
            return self._unfolder.exists(names, *given(member, value))

        return ImplicitSet(self.space, member.type, test, lister, forward)

    def _arrow(
        self, op: Op, source: SymbolicSet, target: SymbolicSet, relation: PowerType
    ) -> ImplicitSet:
        pair = relation.element
        assert isinstance(pair, ProductType)
        pairs = Product(self.space, pair, source, target)
        inverse = PowerType(ProductType(pair.right, pair.left))

        def test(value: SymbolicSet) -> Term:
            value = value.table() or value

            def derived(op: Op, result: Type) -> Symbolic:
                return self.apply(op, [value], [relation], result)

            demands = [subset(value, pairs)]
            if ARROWS[op].functional:
                demands.append(self._functional(value, relation))
            if ARROWS[op].injective:
                demands.append(self._functional(derived(Op.CONVERSE, inverse), inverse))
            if ARROWS[op].total:
                demands.append(subset(source, derived(Op.DOM, PowerType(pair.left))))
            if ARROWS[op].surjective:
                demands.append(subset(target, derived(Op.RAN, PowerType(pair.right))))
            return all_of(demands)

        def lister() -> MemberTable | None:
            if ARROWS[op].functional:
                candidates = _mappings(source.table(), target.table())
            else:
                candidates = power_set(self.space, relation, pairs).table()
            return candidates and candidates.where(test)

        return ImplicitSet(self.space, relation, test, lister)

    def _functional(self, relation: SymbolicSet, type_: Symbolic) -> Term:
        if not isinstance(relation, MemberTable):
            return self._meaning(FUNCTIONAL, [relation], [type_], None)
        groups = relation.by_source()
        self.space.spend(sum(len(group) ** 2 for group in groups) // 8)
        return all_of(
            implies(both(shared, both(g, h)), equal(p[1], q[1]))
            for group in groups
            for (p, g), (q, h) in combinations(group, 2)
            if (shared := equal(p[0], q[0])) is not False
        )


def _mappings(sources: MemberTable | None, targets: MemberTable | None) -> MemberTable | None:
    """Every way to give some of the possible sources a possible target each."""
    if sources is None or targets is None:
        return None
    if (len(targets.entries) + 1) ** len(sources.entries) > LARGEST_TABLE:
        return None
    rows = [[(), *[(((x, y), True),) for y in targets.entries]] for x in sources.entries]
    return MemberTable(
        (MemberTable(e for row in choice for e in row), True) for choice in product(*rows)
    )


def _chained(op: Op, first: PowerType, second: PowerType) -> Type:
    """The type of the first two operands of an associative operator, taken together."""
    a, b = first.element, second.element
    assert isinstance(a, ProductType) and isinstance(b, ProductType)
    if op is Op.FORWARD:
        return PowerType(ProductType(a.left, b.right))
    return PowerType(ProductType(b.left, a.right)) if op is Op.BACKWARD else first
