"""Guards and actions, treated alike."""

from collections.abc import Mapping

from eventb.formula import Assignment, Formula, Name, substitute

Clause = Formula | Assignment
"""A guard or an action."""


def formulas_in(clause: Clause) -> tuple[Formula, ...]:
    return clause.values if isinstance(clause, Assignment) else (clause,)


def renamed(clause: Clause, values: Mapping[str, Formula]) -> Clause:
    if not isinstance(clause, Assignment):
        return substitute(clause, values)
    targets = tuple(values.get(target.name, target) for target in clause.targets)
    names = tuple(target for target in targets if isinstance(target, Name))
    primes = {f"{old.name}'": new.primed() for old, new in zip(clause.targets, names, strict=True)}
    parts = tuple(substitute(value, {**values, **primes}) for value in clause.values)
    return Assignment(clause.kind, names, parts)
