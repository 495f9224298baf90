"""What hypotheses say of their names, worked out once for each block that sequents share."""

from __future__ import annotations

from collections.abc import Iterable

from eventb.formula import (
    ARROWS,
    Apply,
    Formula,
    GivenType,
    Name,
    Op,
    conjuncts,
    enumerated_carriers,
    free_names,
)

_TOLERANCE = 2
"""A hypothesis is about its rarest name, and about those at most so many times as common."""


class HypothesisIndex:
    """The hypotheses of `parent`, then `predicates`."""

    def __init__(self, parent: HypothesisIndex | None, predicates: Iterable[Formula]) -> None:
        self.above: tuple[HypothesisIndex, ...] = (*parent.above, parent) if parent else ()
        self.own = [part for predicate in predicates for part in conjuncts(predicate)]
        self.size: int = len(self.own) + (parent.size if parent else 0)
        self._uses: dict[str, list[Formula]] = {}
        for hypothesis in self.own:
            for name in free_names(hypothesis):
                self._uses.setdefault(name, []).append(hypothesis)
        self.functions: frozenset[str] = parent.functions if parent else frozenset()
        """The names that are declared as functions."""
        if functions := set(filter(None, map(_function_named, self.own))):
            self.functions |= functions
        self._about: dict[str, list[Formula]] = {}
        self._leads: dict[tuple[str, bool], list[str]] = {}
        self._subjects: dict[str, list[Formula]] | None = None
        self.enumerations: dict[str, tuple[str, ...]] = parent.enumerations if parent else {}
        """The carrier sets that are known to hold just these constants, all different."""
        facts = (hypothesis for block in self.chain for hypothesis in block.own)
        for carrier, members in enumerated_carriers(self.own, facts):
            if carrier.name not in self.enumerations:
                elements = tuple(member.name for member in members)
                self.enumerations = {**self.enumerations, carrier.name: elements}

    @property
    def chain(self) -> tuple[HypothesisIndex, ...]:
        return (*self.above, self)

    def hypotheses(self) -> list[Formula]:
        return [hypothesis for block in self.chain for hypothesis in block.own]

    def uses(self, name: str) -> list[Formula]:
        """The hypotheses in which a name is free."""
        return [each for block in self.chain for each in block._uses.get(name, ())]

    def count(self, name: str) -> int:
        return sum(len(block._uses.get(name, ())) for block in self.chain)

    def about(self, name: str) -> list[Formula]:
        """The hypotheses in which a name is among the rarest."""
        if name not in self._about:
            found = [each for block in self.chain for each in block._by_subject().get(name, ())]
            self._about[name] = found
        return self._about[name]

    def linked(self, name: str, *, broad: bool) -> list[Formula]:
        """The hypotheses that use a name, if `broad`, or else those about it."""
        return self.uses(name) if broad else self.about(name)

    def leads(self, name: str, *, broad: bool) -> list[str]:
        """The subjects of the hypotheses that are linked to a name."""
        if (name, broad) not in self._leads:
            names = (key for each in self.linked(name, broad=broad) for key in self.subjects(each))
            self._leads[name, broad] = list(dict.fromkeys(names))
        return self._leads[name, broad]

    def subjects(self, formula: Formula) -> list[str]:
        """The free names, less those of enumerated sets, which the encoding knows all about."""
        return [key for key, name in free_names(formula).items() if not self._is_enumerated(name)]

    def _is_enumerated(self, name: Name) -> bool:
        if isinstance(name.type, GivenType):
            return name.name in self.enumerations.get(name.type.name, ())
        return name.name in self.enumerations

    def _by_subject(self) -> dict[str, list[Formula]]:
        if self._subjects is None:
            self._subjects = {}
            counts = {name: self.count(name) for name in self._uses}
            for hypothesis in self.own:
                names = self.subjects(hypothesis)
                rarest = min((counts[name] for name in names), default=0)
                for name in names:
                    if counts[name] <= _TOLERANCE * rarest:
                        self._subjects.setdefault(name, []).append(hypothesis)
        return self._subjects


def _function_named(hypothesis: Formula) -> str | None:
    match hypothesis:
        case Apply(Op.IN, (Name(name), Apply(op))) if op in ARROWS and ARROWS[op].functional:
            return name
    return None
