"""What an assignment means, as predicates."""

from eventb.formula.build import TOP, conj, empty_set, exists, make
from eventb.formula.nodes import Assignment, Becomes, Formula
from eventb.formula.operators import Op


def before_after(assignment: Assignment) -> Formula:
    """The relation between the variables and their primed after-values."""
    if assignment.kind is Becomes.SUCH_THAT:
        return assignment.values[0]
    op = Op.EQ if assignment.kind is Becomes.EQUAL else Op.IN
    pairs = zip(assignment.targets, assignment.values, strict=True)
    return conj(make(op, target.primed(), value) for target, value in pairs)


def feasibility(assignment: Assignment) -> Formula:
    """The condition under which some after-value exists."""
    if assignment.kind is Becomes.EQUAL:
        return TOP
    value = assignment.values[0]
    if assignment.kind is Becomes.MEMBER:
        return make(Op.NE, value, empty_set(value.type))
    return exists((target.primed() for target in assignment.targets), value)
