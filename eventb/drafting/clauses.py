"""Guards and actions, treated alike."""

from collections.abc import Mapping

from eventb.formula import Assignment, Formula, Name, substitute

ClauseTree = Formula | Assignment
"""A guard or an action."""


def formulas_in(clause: ClauseTree) -> tuple[Formula, ...]:
    return clause.values if isinstance(clause, Assignment) else (clause,)


def renamed(clause: ClauseTree, values: Mapping[str, Formula]) -> ClauseTree:
    if not isinstance(clause, Assignment):
        return substitute(clause, values)
    targets = tuple(values.get(target.name, target) for target in clause.targets)
    names = tuple(target for target in targets if isinstance(target, Name))
    primes = {f"{old.name}'": new.primed() for old, new in zip(clause.targets, names, strict=True)}
    parts = tuple(substitute(value, {**values, **primes}) for value in clause.values)
    return Assignment(clause.kind, names, parts)
