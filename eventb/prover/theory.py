"""What the shared hypotheses of many sequents say, worked out once for each block."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from eventb.formula import Apply, Formula, GivenType, Name, Op, conjuncts, free_names
from eventb.prover.encoding.relations import ARROWS
from eventb.prover.encoding.sets import LEFT


class Theory:
    """The hypotheses of `parent`, then `predicates`."""

    def __init__(self, parent: Theory | None, predicates: Iterable[Formula]) -> None:
        self.chain: tuple[Theory, ...] = (*parent.chain, self) if parent else (self,)
        self.own = [part for predicate in predicates for part in conjuncts(predicate)]
        self.size: int = len(self.own) + (parent.size if parent else 0)
        self._uses: dict[str, list[Formula]] = {}
        for hypothesis in self.own:
            for name in free_names(hypothesis):
                self._uses.setdefault(name, []).append(hypothesis)
        self._functions = dict.fromkeys(filter(None, map(function_named, self.own)))
        self.functions = ChainMap(*(block._functions for block in self.chain))
        """The names that are known to be functions."""
        self.enumerations: dict[str, tuple[str, ...]] = parent.enumerations if parent else {}
        """The carrier sets that are known to hold just these constants, all different."""
        for carrier, elements in self._enumerations():
            if carrier not in self.enumerations:
                self.enumerations = {**self.enumerations, carrier: elements}

    def hypotheses(self) -> list[Formula]:
        return [hypothesis for block in self.chain for hypothesis in block.own]

    def uses(self, name: str) -> list[Formula]:
        """The hypotheses in which a name is free."""
        return [each for block in self.chain for each in block._uses.get(name, ())]

    def count(self, name: str) -> int:
        return sum(len(block._uses.get(name, ())) for block in self.chain)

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
                    if names and self._all_differ(names):
                        yield carrier, names

    def _all_differ(self, names: Sequence[str]) -> bool:
        known = {_differing(each) for name in names for each in self.uses(name)}
        return len(set(names)) == len(names) and all(
            frozenset(two) in known for two in combinations(names, 2)
        )


def function_named(hypothesis: Formula) -> str | None:
    match hypothesis:
        case Apply(Op.IN, (Name(name), Apply(op))) if op in ARROWS and ARROWS[op].unique[LEFT]:
            return name
    return None


def _listed_names(expression: Formula) -> tuple[str, ...]:
    if not isinstance(expression, Apply) or expression.op is not Op.SET:
        return ()
    names = [
        e.name for e in expression.args if isinstance(e, Name) and isinstance(e.type, GivenType)
    ]
    return tuple(names) if len(names) == len(expression.args) else ()


def _differing(hypothesis: Formula) -> frozenset[str] | None:
    match hypothesis:
        case Apply(Op.NE, (Name(a), Name(b))) | Apply(Op.NOT, (Apply(Op.EQ, (Name(a), Name(b))),)):
            return frozenset((a, b))
    return None
