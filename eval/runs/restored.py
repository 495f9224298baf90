"""The `restored` metric: does a repair give back the meaning that the author wrote?"""

from collections.abc import Collection
from dataclasses import replace

from eventb.model import Machine, Project
from eventb.pog import Sequent
from eventb.pog.hypotheses import abstract_invariants
from eventb.prover import Prover
from eventb.repair.equivalence import assumed, equivalence, same_transition
from eventb.static import CheckedProject, check_project, errors_of, new_errors


def restored(
    original: Project,
    repaired: Project,
    machine: str,
    places: Collection[str | None],
    prover: Prover,
    previous: CheckedProject | None = None,
) -> bool:
    """True only with a proof. `places` are the mutated events, with None for the invariants.

    Each such event must be the same transition as the original's, under the invariants. Mutated
    invariants must be equivalent to the original's. Everything else must be as it was.
    """
    if _without(original, machine, places) != _without(repaired, machine, places):
        return False
    after = check_project(repaired, previous)
    before = check_project(original, after)
    if new_errors(errors_of(before), errors_of(after)):
        return False
    old, new = before.machines[machine], after.machines[machine]
    if old.variables != new.variables:
        return False
    sequents: list[Sequent] = []
    for place in places:
        if place is None:
            ours, theirs = assumed(old.invariants), assumed(new.invariants)
            sequents += equivalence(abstract_invariants(old.state), (), ours, theirs)
        elif old.events[place].parameters == new.events[place].parameters:
            sequents += same_transition(old, old.events[place], new.events[place])
        else:
            return False
    return all(prover.prove(sequent).proved for sequent in sequents)


def _without(project: Project, name: str, places: Collection[str | None]) -> Project:
    """The project with the mutated places blanked. Their theorems stay."""
    machine: Machine = project.machine(name)
    events = tuple(
        replace(event, guards=tuple(g for g in event.guards if g.theorem), actions=())
        if event.label in places
        else event
        for event in machine.events
    )
    invariants = tuple(c for c in machine.invariants if c.theorem or None not in places)
    return project.with_component(replace(machine, events=events, invariants=invariants))
