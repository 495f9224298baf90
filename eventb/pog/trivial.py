"""The goals that Rodin makes no obligation of."""

from eventb.formula import Apply, Formula, Op, is_type_set


def is_trivial(goal: Formula) -> bool:
    """`⊤`, or membership or inclusion in a whole type."""
    if not isinstance(goal, Apply):
        return False
    return goal.op is Op.TOP or (goal.op in (Op.IN, Op.SUBSET_EQ) and is_type_set(goal.args[1]))
