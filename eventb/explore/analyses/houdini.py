"""Proofs that something never happens, on any instance. They take the invariants to hold."""

from __future__ import annotations

from collections.abc import Sequence

from eventb.explore.assumptions import stated_axioms, stated_invariants
from eventb.explore.engine.choosing import truth
from eventb.explore.engine.system import guards_of, system_of
from eventb.explore.states.reachable import sample
from eventb.formula import (
    Binder,
    Formula,
    Name,
    conj,
    conjuncts,
    exists,
    free_names,
    neg,
    size,
    walk,
    well_definedness,
)
from eventb.pog import Sequent
from eventb.pog.transition import Transition
from eventb.prover import Prover
from eventb.static import CheckedEvent, CheckedMachine

_MOST_PROOFS = 60
_LARGEST_CLAIM = 400
"""In nodes. Each claim is a hypothesis of every proof, so a huge one slows them all."""


def never_enabled(
    machine: CheckedMachine, events: Sequence[CheckedEvent], prover: Prover
) -> list[str]:
    """The events whose guards contradict each other, the invariants or the axioms."""
    claims = [(event.label, each) for event in events for each in disablings(machine, event)]
    verdicts = prover.prove_all([sequent for _, sequent in claims], quick=True)
    proved = (label for (label, _), each in zip(claims, verdicts, strict=True) if each.proved)
    return list(dict.fromkeys(proved))


def disablings(machine: CheckedMachine, event: CheckedEvent) -> list[Sequent]:
    """The claims that the guards never hold together, and that those with no quantifier don't.

    One quantified guard can keep the prover from a plain contradiction among the others.
    """
    guards = conjuncts(conj(guards_of(event))) if guards_of(event) else ()
    plain = [each for each in guards if not any(isinstance(node, Binder) for node in walk(each))]
    given = stated_invariants(machine.state)
    # The prover chooses its hypotheses by the goal, so the guards go there.
    groups = dict.fromkeys(map(tuple, (guards, plain)))
    return [Sequent(given, (), neg(conj(group))) for group in groups if group]


def never(names: Sequence[Name], predicate: Formula) -> Formula:
    """The claim, itself well defined, that no values of the names satisfy the predicate."""
    return neg(exists(names, conj([well_definedness(predicate), predicate])))


def obstacles(machine: CheckedMachine, event: CheckedEvent) -> list[Formula]:
    """Claims that would each keep the event from occurring: a guard is always false, or all are."""
    parts = [part for guard in guards_of(event) for part in conjuncts(guard)]
    states = sample(machine, lawful=False).states
    claims = [
        never([], part)
        for part in parts
        if len(parts) > 1
        and event.parameters.keys().isdisjoint(free_names(part))
        and not any(truth(part)(dict(state)).values == ((True,),) for state in states)
    ]
    parameters = [Name(name, type_) for name, type_ in event.parameters.items()]
    return [*claims, never(parameters, conj(parts))]


def inductive(machine: CheckedMachine, claims: Sequence[Formula], prover: Prover) -> list[Formula]:
    """The largest group of the claims that hold at first and that every event keeps."""
    modest = (claim for claim in claims if size(claim) <= _LARGEST_CLAIM)
    standing = list(dict.fromkeys(modest)) if system_of(machine).faithful else []
    proofs, settled = 0, False
    while standing and not settled:
        settled = True
        for claim in list(standing):
            for step in _steps(machine, claim, standing):
                if (proofs := proofs + 1) > _MOST_PROOFS:
                    return []
                if not prover.prove(step, quick=True).proved:
                    standing.remove(claim)
                    settled = False
                    break
    return standing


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
