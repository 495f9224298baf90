"""Clauses as the author of a component would type them."""

import re
from functools import lru_cache

from eventb.formula import (
    Assignment,
    Formula,
    FormulaError,
    Name,
    Op,
    PowerType,
    ProductType,
    free_names,
    is_predicate,
    make,
    to_text,
    to_unicode,
    type_set,
    typed_expression,
    typed_predicate,
)
from eventb.model import Component, Context
from eventb.theories import language_in

_SIGN = re.compile(r"(\s?)[=≠<≤>≥∈∉⊆+−∪]")


def spelled(clause: Formula | Assignment, component: Component) -> str:
    text = to_text(clause, spaced=_likes_spaces(component))
    if isinstance(clause, Assignment) or _types_itself(text, clause):
        return text
    return to_text(clause, spaced=True, typed=True)


def _likes_spaces(component: Component) -> bool:
    if isinstance(component, Context):
        clauses = [*component.axioms]
    else:
        own = (clause for event in component.events for clause in event.guards + event.actions)
        clauses = [*component.invariants, *own]
    return sum(_spacing(clause.text) for clause in clauses[:200]) >= 0


@lru_cache(maxsize=1024)
def _spacing(text: str) -> int:
    """How many more of its signs have a space before them than not."""
    return sum(1 if gap else -1 for gap in _SIGN.findall(to_unicode(text)))


def _types_itself(text: str, formula: Formula) -> bool:
    env = {name: node.type for name, node in free_names(formula).items() if node.type}
    try:
        (typed_predicate if is_predicate(formula) else typed_expression)(
            text, env, language_in([formula])
        )
    except FormulaError:
        return False
    return True


def declaration(name: Name) -> Formula:
    """`x ∈ T` as people write it."""
    assert name.type is not None
    match name.type:
        case PowerType(ProductType(left, right)):
            return make(Op.IN, name, make(Op.RELATIONS, type_set(left), type_set(right)))
        case PowerType(element):
            return make(Op.SUBSET_EQ, name, type_set(element))
    return make(Op.IN, name, type_set(name.type))
