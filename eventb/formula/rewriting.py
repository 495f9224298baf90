"""Rewriting subformulas, with no bound name captured or replaced."""

from collections.abc import Callable, Mapping

from eventb.formula.binding import free_names, names_needed, rename_bound, walk, with_children
from eventb.formula.nodes import Binder, Formula, children


def transformed(formula: Formula, rule: Callable[[Formula], Formula]) -> Formula:
    """The formula with the rule applied to each node, leaves first.

    The rule must bring in no free name. To give it an operand under a new binder, use `substitute`.
    """
    return rule(with_children(formula, [transformed(child, rule) for child in children(formula)]))


def replaced(formula: Formula, terms: Mapping[Formula, Formula]) -> Formula:
    """The formula with whole subterms replaced, outermost first, where their names are free."""
    if formula in terms:
        return terms[formula]
    if isinstance(formula, Binder):
        free, inside = free_names(formula).keys(), set(walk(formula))
        terms = {a: b for a, b in terms.items() if a in inside and free_names(a).keys() <= free}
        formula = rename_bound(formula, {n for new in terms.values() for n in names_needed(new)})
    return with_children(formula, [replaced(child, terms) for child in children(formula)])
