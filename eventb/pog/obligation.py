"""Proof obligations."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from eventb.formula import Formula
from eventb.model import DEFAULT_VARIANT_LABEL
from eventb.sequents import Sequent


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
    strengthened: bool = False
    """Whether the goal starts with a WD condition that Rodin's lacks."""

    @property
    def key(self) -> tuple[str, str]:
        return self.component, self.name

    @property
    def clause(self) -> tuple[str | None, str | None] | None:
        """The event and the label of the clause that it is about, if its component has that."""
        match self.kind:
            case Kind.WD | Kind.THM | Kind.FIS | Kind.WWD | Kind.WFIS:
                return self.event, self.label
            case Kind.INV:
                return None, self.label
            case Kind.VWD | Kind.FIN | Kind.NAT | Kind.VAR:
                return None, self.label or DEFAULT_VARIANT_LABEL
            case Kind.GRD | Kind.MRG | Kind.SIM | Kind.EQL:
                return None
