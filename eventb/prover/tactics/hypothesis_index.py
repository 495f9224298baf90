"""What hypotheses say of their names, worked out once for each block that sequents share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from eventb.formula import Apply, Formula, GivenType, Name, Number, Op, conjuncts, free_names
from eventb.prover.encoding.relations import ARROWS
from eventb.prover.encoding.sets import LEFT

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
        self._functions = set(filter(None, map(_function_named, self.own)))
        self._subjects: dict[str, list[Formula]] | None = None
        self.enumerations: dict[str, tuple[str, ...]] = parent.enumerations if parent else {}
        """The carrier sets that are known to hold just these constants, all different."""
        for carrier, elements in self._enumerations():
            if carrier not in self.enumerations:
                self.enumerations = {**self.enumerations, carrier: elements}

    @property
    def chain(self) -> tuple[HypothesisIndex, ...]:
        return (*self.above, self)

    def hypotheses(self) -> list[Formula]:
        return [hypothesis for block in self.chain for hypothesis in block.own]

    def is_function(self, name: str) -> bool:
        return any(name in block._functions for block in self.chain)

    def uses(self, name: str) -> list[Formula]:
        """The hypotheses in which a name is free."""
        return [each for block in self.chain for each in block._uses.get(name, ())]

    def count(self, name: str) -> int:
        return sum(len(block._uses.get(name, ())) for block in self.chain)

    def about(self, name: str) -> list[Formula]:
        """The hypotheses in which a name is among the rarest."""
        return [each for block in self.chain for each in block._by_subject().get(name, ())]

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

    def _enumerations(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        for hypothesis in self.own:
            match hypothesis:
                case Apply(Op.PARTITION, (Name(carrier) as whole, *parts)) if whole.is_carrier:
                    singletons = [_listed_names(each) for each in parts]
                    names = tuple(each[0] for each in singletons if len(each) == 1)
                    if 0 < len(set(names)) == len(parts):
                        yield carrier, names
                case Apply(Op.EQ, (Name(carrier) as whole, listing)) if whole.is_carrier:
                    names = _listed_names(listing)
                    if 0 < len(set(names)) == len(names) and self._all_differ(whole, names):
                        yield carrier, names

    def _all_differ(self, carrier: Name, names: Sequence[str]) -> bool:
        for hypothesis in self.uses(carrier.name):
            match hypothesis:
                case Apply(Op.EQ, (Apply(Op.CARD, (counted,)), Number(size))):
                    if counted == carrier and size == len(names):
                        return True
        known = {_differing(each) for name in names for each in self.uses(name)}
        return all(frozenset(two) in known for two in combinations(names, 2))


def _function_named(hypothesis: Formula) -> str | None:
    match hypothesis:
        case Apply(Op.IN, (Name(name), Apply(op))) if op in ARROWS and ARROWS[op].unique[LEFT]:
            return name
    return None


def _listed_names(expression: Formula) -> tuple[str, ...]:
    if not isinstance(expression, Apply) or expression.op is not Op.SET:
        return ()
    names = tuple(each.name for each in expression.args if isinstance(each, Name))
    return names if len(names) == len(expression.args) else ()


def _differing(hypothesis: Formula) -> frozenset[str] | None:
    match hypothesis:
        case Apply(Op.NE, (Name(a), Name(b))) | Apply(Op.NOT, (Apply(Op.EQ, (Name(a), Name(b))),)):
            return frozenset((a, b))
    return None
