"""Proof obligations and their sequents."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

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

    @property
    def failure(self) -> tuple[Formula, ...]:
        """What holds in a state where the sequent fails, beside the shared hypotheses."""
        return *self.local, neg(self.goal)


class Kind(StrEnum):
    """The last part of a PO's name."""

    INV = "INV"
    THM = "THM"
    WD = "WD"
    FIS = "FIS"
    GRD = "GRD"
    MRG = "MRG"
    SIM = "SIM"
    EQL = "EQL"
    WWD = "WWD"
    WFIS = "WFIS"
    VWD = "VWD"
    FIN = "FIN"
    NAT = "NAT"
    VAR = "VAR"


@dataclass(frozen=True, slots=True)
class Obligation:
    component: str
    name: str
    kind: Kind
    sequent: Sequent
    event: str | None = None
    label: str | None = None
    """The clause or variable that the name mentions."""
    after: tuple[tuple[str, Formula], ...] = ()
    """The after-values that were put into the goal: each variable with its new value."""
    in_rodin: bool = True
    """False for one that Rodin wrongly leaves out. It is shown only where it is not proved."""

    @property
    def key(self) -> tuple[str, str]:
        return self.component, self.name
