"""Finding the subformulas that mean the same wherever they stand."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from eventb.formula import Apply, Binder, Formula, Op, children, free_names, walk

MEASURES = frozenset({Op.CARD, Op.FINITE, Op.MIN, Op.MAX})


@lru_cache(maxsize=20_000)
def ground_terms(formula: Formula) -> tuple[Formula, ...]:
    """The subformulas that use no name bound around them, parents first."""
    found: dict[Formula, None] = {}
    stack: list[tuple[Formula, frozenset[str]]] = [(formula, frozenset())]
    while stack:
        node, bound = stack.pop()
        if not bound or bound.isdisjoint(free_names(node)):
            found[node] = None
        if isinstance(node, Binder):
            bound = bound.union(name.name for name in node.names)
        stack.extend((child, bound) for child in reversed(children(node)))
    return tuple(found)


def all_ground_terms(formulas: Iterable[Formula]) -> list[Formula]:
    return list(dict.fromkeys(term for formula in formulas for term in ground_terms(formula)))


@lru_cache(maxsize=20_000)
def operators(formula: Formula) -> frozenset[Op]:
    return frozenset(node.op for node in walk(formula) if isinstance(node, Apply | Binder))
