"""Saying in a machine's own variables what was said in those of its abstractions."""

from __future__ import annotations

from eventb.formula import Apply, Formula, Name, Op, conjuncts, free_names
from eventb.search.linear import solved_for
from eventb.search.rewriting import replaced
from eventb.search.site import Site


class Glue:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._terms: dict[Formula, Formula] = {}
        hidden = site.names.keys() - site.scope.keys()
        parts = (part for predicate in site.assumptions for part in conjuncts(predicate))
        pairs = [
            (part.args[0], part.args[1])
            for part in parts
            if isinstance(part, Apply)
            and part.op in (Op.EQ, Op.IFF)
            and not hidden.isdisjoint(free_names(part))
        ]
        # The latest invariants come first: the earlier ones are read in their light.
        for left, right in reversed(pairs):
            self._learn(self.concrete(left), self.concrete(right))

    def _learn(self, left: Formula, right: Formula) -> None:
        readable = self._site.can_read
        for one, other in ((left, right), (right, left)):
            if readable(other) and not readable(one):
                self._terms.setdefault(one, other)
            for node in free_names(one).values():
                value = None if readable(node) else solved_for(node, one, other)
                if value is not None and readable(value):
                    self._terms.setdefault(node, value)

    def concrete(self, formula: Formula) -> Formula:
        """As far as the gluing invariants are equations or equivalences."""
        return replaced(formula, self._terms) if self._terms else formula

    def hidden_in(self, formula: Formula) -> list[Name]:
        site = self._site
        return [n for n in free_names(formula).values() if n.name in site.names.keys() - site.scope]
