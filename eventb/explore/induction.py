"""Proofs that something never happens, on any instance. They take the invariants to hold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from eventb.explore.assumptions import stated_axioms, stated_invariants
from eventb.explore.system import system_of
from eventb.formula import Formula, Name, conj, exists, free_names, neg
from eventb.pog import Sequent
from eventb.pog.transition import Transition
from eventb.prover import Prover
from eventb.static import CheckedEvent, CheckedMachine

_MOST_PROOFS = 60


def guards_of(event: CheckedEvent) -> tuple[Formula, ...]:
    return tuple(guard.formula for guard in event.guards if not guard.theorem)


def never_enabled(
    machine: CheckedMachine, events: Sequence[CheckedEvent], prover: Prover
) -> list[str]:
    """The events whose guards contradict each other, the invariants or the axioms."""
    guarded = [event for event in events if guards_of(event)]
    given = stated_invariants(machine.state)
    # The prover chooses its hypotheses by the goal, so the guards go there.
    sequents = [Sequent(given, (), neg(conj(guards_of(event)))) for event in guarded]
    verdicts = prover.prove_all(sequents, quick=True)
    return [event.label for event, verdict in zip(guarded, verdicts, strict=True) if verdict.proved]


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
            steps.append(Sequent(stated_axioms(machine.contexts), local, goal))
        else:
            steps.append(Sequent(stated_invariants(machine.state), (*assumed, *local), goal))
    return steps
