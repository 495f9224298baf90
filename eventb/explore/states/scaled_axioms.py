"""Stand-ins for axioms that no small state satisfies, such as `card(SEAT) = 300`.

States of the scaled axioms only sift and rank the candidates. The prover still has the real axioms.
"""

from __future__ import annotations

from collections.abc import Sequence

from eventb.formula import Formula, Number, conjuncts, replaced, walk

_LARGEST_SMALL = 6
_FIRST_STAND_IN = 3


def scaled_down(axioms: Sequence[Formula]) -> list[tuple[Formula, ...]]:
    """Two versions of the axioms: with small numbers for the large ones, and without those."""
    numbers = {node.value for axiom in axioms for node in walk(axiom) if isinstance(node, Number)}
    large = sorted(number for number in numbers if number > _LARGEST_SMALL)
    first = max([_FIRST_STAND_IN, *(number + 1 for number in numbers.difference(large))])
    small: dict[Formula, Formula] = {Number(n): Number(first + i) for i, n in enumerate(large)}
    parts = [part for axiom in axioms for part in conjuncts(axiom)]
    shrunk = tuple(replaced(part, small) for part in parts)
    untouched = tuple(part for part, new in zip(parts, shrunk, strict=True) if part == new)
    return [shrunk, untouched] if large else []
