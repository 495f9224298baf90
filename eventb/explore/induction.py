"""Proofs that something never happens, on any instance. They take the invariants to hold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from eventb.explore.system import system_of
from eventb.formula import Formula, Name, conj, exists, free_names, neg
from eventb.pog import Sequent, axioms_of, invariants_of
from eventb.pog.transition import Transition
from eventb.prover import Prover
from eventb.static import CheckedEvent, CheckedMachine

_MOST_PROOFS = 60


def guards_of(event: CheckedEvent) -> tuple[Formula, ...]:
    return tuple(guard.formula for guard in event.guards if not guard.theorem)


def never_enabled(machine: CheckedMachine, event: CheckedEvent, prover: Prover) -> bool:
    """The guards contradict each other, the invariants or the axioms."""
    guards = guards_of(event)
    if not guards:
        return False
    # The prover chooses its hypotheses by the goal, so the guards go there.
    sequent = Sequent(invariants_of(machine.state), (), neg(conj(guards)))
    return prover.prove(sequent, quick=True).proved


def disabled(event: CheckedEvent) -> Formula:
    parameters = [Name(name, type_) for name, type_ in event.parameters.items()]
    return neg(exists(parameters, conj(guards_of(event))))


def inductive(machine: CheckedMachine, claims: Mapping[str, Formula], prover: Prover) -> set[str]:
    """The keys of the largest group of claims that hold at first and that every event keeps."""
    if not system_of(machine).faithful:
        return set()
    standing, budget = dict(claims), _MOST_PROOFS
    while standing:
        for key, claim in standing.items():
            steps = _steps(machine, claim, list(standing.values()))
            budget -= len(steps)
            if budget < 0:
                return set()
            if not all(prover.prove(step, quick=True).proved for step in steps):
                del standing[key]
                break
        else:
            break
    return set(standing)


def _steps(machine: CheckedMachine, claim: Formula, assumed: Sequence[Formula]) -> list[Sequent]:
    steps = []
    for event in machine.events.values():
        transition = Transition(machine.state, event)
        changed = {*transition.assigned, *transition.abstractly_assigned}
        if not event.is_initialisation and changed.isdisjoint(free_names(claim)):
            continue
        goal, _ = transition.after(claim)
        local = (*guards_of(event), *transition.hypotheses(goal))
        if event.is_initialisation:
            steps.append(Sequent(axioms_of(machine.contexts), local, goal))
        else:
            steps.append(Sequent(invariants_of(machine.state), (*assumed, *local), goal))
    return steps
