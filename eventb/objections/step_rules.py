"""An invariant with primes, read as a rule for every step."""

from __future__ import annotations

from eventb.formula import (
    Becomes,
    Formula,
    FormulaError,
    Name,
    before_after,
    conj,
    forall,
    free_names,
    implies,
    substitute,
    typed_predicate,
)
from eventb.static import CheckedEvent, CheckedMachine


def rule_of_steps(machine: CheckedMachine, text: str) -> Formula | None:
    """The typed predicate; None unless it has both the old and the new value of a variable."""
    types = {**machine.types, **{f"{name}'": type_ for name, type_ in machine.variables.items()}}
    try:
        rule = typed_predicate(text, types, machine.language)
    except FormulaError:
        return None
    names = free_names(rule).keys()
    return rule if names <= types.keys() and any(f"{n}'" in names for n in names) else None


def respected_by(rule: Formula, event: CheckedEvent) -> Formula:
    """The condition under which every outcome of the event keeps to the rule."""
    primed = {name: node for name, node in free_names(rule).items() if name.endswith("'")}
    values: dict[str, Formula] = {name: Name(name[:-1], n.type) for name, n in primed.items()}
    chosen: list[Name] = []
    choices = []
    for assignment in (action.assignment for action in event.actions):
        after = [target.primed() for target in assignment.targets]
        if assignment.kind is Becomes.EQUAL:
            values.update(zip((each.name for each in after), assignment.values, strict=True))
        elif any(each.name in primed for each in after):
            values.update((each.name, each) for each in after)
            chosen += after
            choices.append(before_after(assignment))
    return forall(chosen, implies(conj(choices), substitute(rule, values)))
