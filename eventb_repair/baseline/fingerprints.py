"""What a baseline knows a sequent by. Users commit these, so they must outlast our releases."""

from hashlib import sha256
from typing import NamedTuple

from eventb.formula import Formula, canonical, flatten, names_needed, to_text
from eventb.sequents import Sequent
from eventb.theories import theories_in

_ANY_THEORY = "#theory"
"""Stands for every operator of a theory: its axioms may tie any two together."""


class _Predicate(NamedTuple):
    spelling: str
    names: frozenset[str]


class Fingerprints:
    """Those of sequents, with the work on each predicate kept for the next.

    A fingerprint covers the goal, the hypotheses, the names' types and the theories in use. It
    ignores layout, labels, bound names and the order of hypotheses, and the axioms and invariants
    that share no name with the goal or the guards, not even through other hypotheses.
    """

    def __init__(self) -> None:
        self._predicates: dict[Formula, _Predicate] = {}

    def of(self, sequent: Sequent) -> str:
        goal = self._predicate(sequent.goal)
        kept = {self._predicate(each) for each in sequent.local}
        rest = {self._predicate(each) for each in sequent.shared.all()}
        names = goal.names.union(*(each.names for each in kept))
        while linked := {each for each in rest if not each.names or each.names & names}:
            kept |= linked
            rest -= linked
            names = names.union(*(each.names for each in linked))
        lines = [goal.spelling, *sorted(each.spelling for each in kept)]
        return sha256("\n".join(lines).encode()).hexdigest()[:32]

    def _predicate(self, formula: Formula) -> _Predicate:
        if formula not in self._predicates:
            names, theories = names_needed(formula), theories_in([formula])
            parts = [
                to_text(canonical(flatten(formula)), typed=True),
                *sorted(f"{name}⦂{node.type}" for name, node in names.items()),
                *sorted(theory.digest for theory in theories),
            ]
            symbols = frozenset([*names, _ANY_THEORY] if theories else names)
            self._predicates[formula] = _Predicate("\t".join(parts), symbols)
        return self._predicates[formula]
