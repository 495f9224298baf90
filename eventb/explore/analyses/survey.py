"""What no PO shows: events that never occur, and deadlocks."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field

from eventb.explore.analyses.deadlocks import can_get_stuck, stuck_states
from eventb.explore.analyses.occurrence import THOROUGH, Occurrences
from eventb.explore.engine.findings import Finding, Reach, Tally
from eventb.explore.engine.frontiers import ByDistance, ByNovelty
from eventb.explore.engine.instances import instances_of
from eventb.explore.engine.search import Bounds, Search
from eventb.explore.engine.system import ordinary_events, system_of
from eventb.explore.engine.traces import listed
from eventb.model import Problem, Severity
from eventb.prover import Prover
from eventb.refuter import MEDIUM, SMALL, SMALLEST
from eventb.static import CheckedMachine, CheckedProject

_DEADLOCK_BOUNDS = Bounds(2000)
_MOST_STEPS_SHOWN = 40


@dataclass
class Survey:
    problems: list[Problem] = field(default_factory=list)
    """Warnings, each with evidence."""
    notes: list[str] = field(default_factory=list)
    """What was not found within the bounds, and so is still open."""

    def warn(self, component: str, element: str, code: str, message: str) -> None:
        event = element if code == "dead-event" else None
        self.problems.append(Problem(component, element, Severity.WARNING, code, message, event))


def survey(
    checked: CheckedProject, prover: Prover, components: Collection[str] | None = None
) -> Survey:
    """The dead events and deadlocks of each machine, or of those among `components`."""
    found = Survey()
    for machine in checked.machines.values():
        if components is None or machine.name in components:
            _survey_machine(machine, prover, found)
    return found


def _survey_machine(machine: CheckedMachine, prover: Prover, found: Survey) -> None:
    name = machine.name
    if not system_of(machine).faithful:
        found.notes.append(f"{name} was not explored, because it has errors")
    elif ordinary_events(machine):
        _dead_events(machine, prover, found)
        deadlock = find_deadlock(machine)
        if deadlock and deadlock.trace:
            steps = deadlock.trace.summary(_MOST_STEPS_SHOWN)
            last = deadlock.trace.steps[-1].event
            found.warn(name, last, "deadlock", f"no event can occur after {steps}")
        elif deadlock and deadlock.reach is Reach.BOUNDED:
            found.notes.append(f"{name}: a deadlock was {deadlock.evidence}")


def _dead_events(machine: CheckedMachine, prover: Prover, found: Survey) -> None:
    occurrences = Occurrences(machine, ordinary_events(machine))
    unseen: dict[str, list[str]] = {}
    for label, finding in occurrences.settle(occurrences.glance(), prover, THOROUGH).items():
        if finding.ruled_out:
            message = f"{label} {finding.absence}"
            found.warn(machine.name, label, "dead-event", message)
        elif finding.reach is Reach.BOUNDED:
            unseen.setdefault(finding.evidence, []).append(label)
    for evidence, labels in unseen.items():
        found.notes.append(f"{machine.name}: a step of {listed(labels, 'or')} was {evidence}")


def find_deadlock(machine: CheckedMachine) -> Finding | None:
    """A short way to get stuck. None if there plainly is none."""
    if not can_get_stuck(machine):
        return None
    system, tally = system_of(machine), Tally()
    for instance in instances_of(machine).usual([SMALL, SMALLEST, MEDIUM]):
        for order in (ByDistance(), ByNovelty()):
            search = Search(system, instance, _DEADLOCK_BOUNDS, order=order)
            for state in stuck_states(search):
                return Finding(Reach.FOUND, search.trace(state))
            tally.add(search)
            if search.exhausted:
                break
    return tally.finding()
