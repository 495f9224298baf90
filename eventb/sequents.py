"""Sequents: all that the prover and the refuter know of a model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from eventb.formula import Formula, neg


@dataclass(frozen=True, eq=False)
class Assumptions:
    """Hypotheses that many sequents share: those of `parent`, then `predicates`.

    A block is compared by identity, so that work done for it can be kept for the next sequent.
    """

    parent: Assumptions | None = None
    predicates: tuple[Formula, ...] = ()

    def blocks(self) -> list[Assumptions]:
        """The chain that ends here, first block first."""
        chain = [self]
        while chain[-1].parent is not None:
            chain.append(chain[-1].parent)
        return chain[::-1]

    def all(self) -> tuple[Formula, ...]:
        return tuple(p for block in self.blocks() for p in block.predicates)


@dataclass(frozen=True, slots=True)
class Sequent:
    """Typed predicates. Each may rely on those before it to be well defined."""

    shared: Assumptions
    """Axioms and invariants."""
    local: tuple[Formula, ...]
    """Guards, witnesses and before-after predicates."""
    goal: Formula

    @property
    def hypotheses(self) -> tuple[Formula, ...]:
        return self.shared.all() + self.local

    def predicates(self) -> Iterator[Formula]:
        """The hypotheses, then the goal."""
        yield from self.hypotheses
        yield self.goal

    @property
    def failure(self) -> tuple[Formula, ...]:
        """What holds in a state where the sequent fails, beside the shared hypotheses."""
        return *self.local, neg(self.goal)
