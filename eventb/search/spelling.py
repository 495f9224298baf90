"""Clauses as the author of a machine would type them."""

import re

from eventb.formula import (
    Assignment,
    Formula,
    FormulaError,
    free_names,
    parse_predicate,
    to_text,
    typecheck,
)
from eventb.model import Machine

_SIGN = re.compile(r"(\s?)[=≠<≤>≥∈∉⊆+−∪](?:\s?)")


def spelled(clause: Formula | Assignment, machine: Machine) -> str:
    text = to_text(clause, spaced=_likes_spaces(machine))
    if isinstance(clause, Assignment) or _types_itself(text, clause):
        return text
    return to_text(clause, spaced=True, typed=True)


def _likes_spaces(machine: Machine) -> bool:
    clauses = [*machine.invariants, *(c for e in machine.events for c in e.guards + e.actions)]
    gaps = [bool(gap) for clause in clauses[:200] for gap in _SIGN.findall(clause.text)]
    return 2 * sum(gaps) >= len(gaps)


def _types_itself(text: str, predicate: Formula) -> bool:
    env = {name: node.type for name, node in free_names(predicate).items() if node.type}
    try:
        typecheck(parse_predicate(text, declared=env), env)
    except FormulaError:
        return False
    return True
