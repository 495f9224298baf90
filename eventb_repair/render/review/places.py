"""Which POs and problems bear on each component, event and clause, and what they come to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from eventb.model import (
    Machine,
    Problem,
    Severity,
    blocks_verification,
    elements_of,
    kinds_in,
)
from eventb.pog import Obligation
from eventb_repair.render.review.table import Row

if TYPE_CHECKING:
    from eventb_repair.api.checking import CheckReport

Address = tuple[str, str | None, str | None]
"""A component, an event if any, and a label or a declared name if any."""

STATUSES = ("error", "refuted", "unverified", "unknown", "accepted", "unchecked", "proved")
"""The worst first."""


@dataclass
class Place:
    id: str
    """For links. It holds none of the model's text."""
    name: str
    pos: Counter[str] = field(default_factory=Counter)
    """How many of its POs have each status."""
    faults: set[str] = field(default_factory=set)
    """The statuses that problems give it, with those of what it holds."""
    problems: list[Problem] = field(default_factory=list)
    """Its own."""

    @property
    def status(self) -> str:
        """The worst of them; empty if it has no PO and no fault."""
        return next((each for each in STATUSES if each in self.faults or self.pos[each]), "")

    @property
    def tally(self) -> str:
        """`error`, `4 proved`, or `1 of 4 refuted`."""
        status, total = self.status, self.pos.total()
        if not self.pos[status]:
            return status or "no POs"
        return (
            f"{total} {status}"
            if self.pos[status] == total
            else f"{self.pos[status]} of {total} {status}"
        )


class Places:
    def __init__(self, report: "CheckReport", rows: Sequence[Row]) -> None:
        self._places: dict[Address, Place] = {}
        for component in report.files.project.components:
            top = self._add((component.name, None, None))
            if component.name not in report.components:
                top.faults.add("unchecked")
            events = component.events if isinstance(component, Machine) else ()
            for label, owner in [(None, component), *((event.label, event) for event in events)]:
                self._add((component.name, label, None))
                for kind in (
                    each for each in kinds_in(owner) if each not in ("refines", "extends")
                ):
                    for element in elements_of(owner, kind):
                        self._add((component.name, label, element.label))
            for carrier in () if isinstance(component, Machine) else component.sets:
                self._add((component.name, None, carrier.name))
        for row in rows:
            for place in self.of_po(row.result.obligation):
                place.pos[row.status] += 1
        for problem in report.problems:
            self._attach(problem)

    def _add(self, address: Address) -> Place:
        name = "/".join(filter(None, address))
        return self._places.setdefault(address, Place(f"at-{len(self._places)}", name))

    def at(self, component: str, event: str | None = None, label: str | None = None) -> Place:
        return self._places[component, event, label]

    def _known(self, *addresses: Address) -> list[Place]:
        return [self._places[each] for each in dict.fromkeys(addresses) if each in self._places]

    def of_po(self, po: Obligation) -> list[Place]:
        """The places that a PO bears on, the narrowest first."""
        clause: Address = (po.component, *(po.clause or (po.event, None)))
        return self._known(clause, (po.component, po.event, None), (po.component, None, None))

    def of_problem(self, problem: Problem) -> list[Place]:
        """The places that a problem lies in, the narrowest first. None for a file's."""
        component, event, element = problem.component, problem.event, problem.element
        if event is None:
            own = self._known((component, None, element), (component, element, None))[:1]
        else:
            label = element.removeprefix(event).removeprefix("/") or None
            own = self._known((component, event, label), (component, event, None))
        return own + self._known((component, None, None))

    def _attach(self, problem: Problem) -> None:
        places = self.of_problem(problem)
        for place in places[:1]:
            place.problems.append(problem)
        for place in places if blocks_verification(problem) else ():
            place.faults.add("error" if problem.severity is Severity.ERROR else "unverified")
