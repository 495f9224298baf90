"""What a relation needs to stay under its arrow, given that it was there before the event."""

from eventb.formula import ARROWS, Apply, Formula, Name, Op, conj, make, transformed


def without_arrows(goal: Formula) -> Formula:
    """`f ∪ {a ↦ b} ∈ S ⇸ T` as `a ∈ S ∧ b ∈ T ∧ a ∉ dom(f)`. It is a guess, not an equivalence."""
    return transformed(goal, _needs)


def _needs(node: Formula) -> Formula:
    match node:
        case Apply(Op.IN, (relation, Apply(arrow, (source, target)))) if arrow in ARROWS:
            return (
                _to_grow(relation, arrow, source, target)
                or _to_shrink(relation, source, target)
                or node
            )
    return node


def _to_grow(relation: Formula, arrow: Op, source: Formula, target: Formula) -> Formula | None:
    match relation:
        case Apply(Op.UNION | Op.OVERRIDE, (old, Apply(Op.SET, (Apply(Op.MAPLET, (a, b)),)))):
            needs = [make(Op.IN, a, source), make(Op.IN, b, target)]
            if ARROWS[arrow].functional and relation.op is Op.UNION:
                needs.append(make(Op.NOT_IN, a, make(Op.DOM, old)))
            if ARROWS[arrow].injective:
                needs.append(make(Op.NOT_IN, b, make(Op.RAN, old)))
            return conj(needs)
    return None


def _to_shrink(relation: Formula, source: Formula, target: Formula) -> Formula | None:
    for side, end in (Op.DOM, source), (Op.RAN, target):
        match relation, end:
            case Name(), Apply(Op.SET_MINUS, (_, Apply(Op.SET, (gone,)))):
                return make(Op.NOT_IN, gone, make(side, relation))
    return None
