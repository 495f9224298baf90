"""Free names, substitution and renaming."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from operator import is_

from eventb.formula.nodes import (
    Apply,
    Assignment,
    Becomes,
    Binder,
    Formula,
    Name,
    Number,
    children,
)
from eventb.formula.types import GivenType, PowerType, Type, carriers_in

_NO_NAMES: dict[str, Name] = {}
_LEAVES = Name, Number


def free_names(formula: Formula) -> Mapping[str, Name]:
    """The first occurrence of each free name, in reading order."""
    if isinstance(formula, Name):
        return {formula.name: formula}
    if isinstance(formula, Number):
        return _NO_NAMES
    known: dict[str, Name] | None = getattr(formula, "_free", None)
    if known is not None:
        return known
    found: dict[str, Name] = {}
    for child in children(formula):
        if isinstance(child, Name):
            found.setdefault(child.name, child)
        else:
            for name, node in free_names(child).items():
                found.setdefault(name, node)
    if isinstance(formula, Binder):
        for bound in formula.names:
            found.pop(bound.name, None)
    object.__setattr__(formula, "_free", found or _NO_NAMES)
    return found


def names_needed(formula: Formula) -> Mapping[str, Name]:
    """The free names, then the carrier sets that only the types mention.

    No binder around the formula may take one: a WD condition or a quantifier may need the set.
    """
    types: dict[Type | None, None] = {}
    for node in walk(formula):
        types[node.type] = None
        if isinstance(node, Binder):
            types.update(dict.fromkeys(name.type for name in node.names))
    carriers = {c: Name(c, PowerType(GivenType(c))) for t in types if t for c in carriers_in(t)}
    return {**free_names(formula), **carriers}


def assignment_names(assignment: Assignment) -> Mapping[str, Name]:
    """The names that an assignment reads."""
    found: dict[str, Name] = {}
    for value in assignment.values:
        for name, node in free_names(value).items():
            found.setdefault(name, node)
    if assignment.kind is Becomes.SUCH_THAT:
        for target in assignment.targets:
            found.pop(target.name + "'", None)
    return found


def fresh_name(base: str, taken: Container[str]) -> str:
    """`base`, or `base` with a number before any prime, whichever is not taken."""
    stem = base.rstrip("'")
    name, number = base, 0
    while name in taken:
        name = f"{stem}{number}{base[len(stem) :]}"
        number += 1
    return name


def substitute(formula: Formula, values: Mapping[str, Formula]) -> Formula:
    """The formula with free names replaced all at once. Bound names that would capture change."""
    if isinstance(formula, Name):
        return values.get(formula.name, formula)
    free = free_names(formula)
    if isinstance(formula, Number) or free.keys().isdisjoint(values.keys()):
        return formula
    if isinstance(formula, Apply):
        return Apply(formula.op, tuple([substitute(a, values) for a in formula.args]), formula.type)
    inner = {name: values[name] for name in free if name in values}
    incoming = {name for value in inner.values() for name in names_needed(value)}
    return _rebind(formula, incoming, inner)


def rename_bound(binder: Binder, avoid: Container[str]) -> Binder:
    """The same formula, with none of the binder's own names in `avoid`."""
    if not any(bound.name in avoid for bound in binder.names):
        return binder
    return _rebind(binder, avoid, {})


def _rebind(binder: Binder, avoid: Container[str], values: dict[str, Formula]) -> Binder:
    names = list(binder.names)
    used = {bound.name for bound in names}
    for index, bound in enumerate(names):
        if bound.name in avoid:
            used.update(names_needed(binder))
            new = fresh_name(bound.name, used)
            while new in avoid:
                used.add(new)
                new = fresh_name(bound.name, used)
            used.add(new)
            names[index] = values[bound.name] = Name(new, bound.type, bound.span)
    expression = None if binder.expression is None else substitute(binder.expression, values)
    predicate = substitute(binder.predicate, values)
    return replace(binder, names=tuple(names), predicate=predicate, expression=expression)


def canonical(formula: Formula) -> Formula:
    """The formula with its bound names numbered by depth, for equality up to bound names."""
    if isinstance(formula, _LEAVES):
        return formula
    if hasattr(formula, "_canonical"):
        return formula._canonical or formula
    if isinstance(formula, Binder):
        result = _canonical(formula, {}, 0)
    else:
        result = with_children(formula, [canonical(arg) for arg in formula.args])
    object.__setattr__(formula, "_canonical", None if result is formula else result)
    return result


def _canonical(formula: Formula, bound: Mapping[str, Name], depth: int) -> Formula:
    if isinstance(formula, Name):
        return bound.get(formula.name, formula)
    if isinstance(formula, Binder):
        # No text can spell these names, so they can't capture a free one.
        names = tuple(Name(f"#{depth + i}", n.type) for i, n in enumerate(formula.names))
        bound = {**bound, **{old.name: new for old, new in zip(formula.names, names, strict=True)}}
        depth += len(names)
        formula = replace(formula, names=names)
    return with_children(formula, [_canonical(child, bound, depth) for child in children(formula)])


def with_children(formula: Formula, new: Sequence[Formula]) -> Formula:
    """The same node over other children of the same types."""
    old = children(formula)
    if len(old) == len(new) and all(map(is_, old, new)):
        return formula
    if isinstance(formula, Binder):
        return replace(formula, predicate=new[0], expression=new[1] if len(new) > 1 else None)
    assert isinstance(formula, Apply)
    return Apply(formula.op, tuple(new), formula.type)


def walk(formula: Formula) -> Iterator[Formula]:
    """Every subformula, parents first, in reading order."""
    stack = [formula]
    while stack:
        node = stack.pop()
        yield node
        stack.extend(reversed(children(node)))


def size(formula: Formula) -> int:
    return sum(1 for _ in walk(formula))
