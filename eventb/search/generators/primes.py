"""`x :∣ P` where the primes were forgotten, so that `P` says nothing of the after-values."""

from __future__ import annotations

from dataclasses import replace

from eventb.formula import (
    Apply,
    Assignment,
    Becomes,
    Formula,
    Name,
    Op,
    free_names,
    is_predicate,
    make,
    substitute,
    with_children,
)


def as_meant(action: Assignment) -> Assignment | None:
    """The action with its primes put in; None if it lacks none.

    "Now `e` is in `s`" becomes the least change to `s`.
    """
    if action.kind is not Becomes.SUCH_THAT:
        return None
    (predicate,) = action.values
    primes: dict[str, Formula] = {target.name: target.primed() for target in action.targets}
    used = free_names(predicate).keys()
    if used.isdisjoint(primes) or not used.isdisjoint(f"{name}'" for name in primes):
        return None
    match predicate:
        case Apply(Op.IN | Op.NOT_IN, (element, members)) if action.targets == (members,):
            op = Op.UNION if predicate.op is Op.IN else Op.SET_MINUS
            value = make(op, members, make(Op.SET, element))
            return Assignment(Becomes.EQUAL, action.targets, (value,))
    return replace(action, values=(_with_primes(predicate, primes),))


def _with_primes(predicate: Formula, primes: dict[str, Formula]) -> Formula:
    """The predicate about the after-values. In `x = x + 1` only the left side is one."""
    match predicate:
        case Apply(_, (Name(name), right)) if name in primes:
            return with_children(predicate, [primes[name], right])
        case Apply(_, parts) if all(map(is_predicate, parts)):
            return with_children(predicate, [_with_primes(part, primes) for part in parts])
    return substitute(predicate, primes)
