"""The `restored` metric: does a repair give back the meaning that the author wrote?"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from eventb.formula import (
    TOP,
    Formula,
    Name,
    Op,
    before_after,
    canonical,
    conjuncts,
    make,
    well_definedness,
)
from eventb.model import Machine, Project
from eventb.pog import Assumptions, Sequent, axioms_of, invariants_of
from eventb.pog.hypotheses import abstract_invariants
from eventb.prover import Prover
from eventb.repair.additions import errors_of, new_errors
from eventb.static import CheckedClause, CheckedEvent, CheckedMachine, CheckedProject, check_project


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
            ours, theirs = _assumed(old.invariants), _assumed(new.invariants)
            sequents += _equivalence(abstract_invariants(old.state), (), ours, theirs)
        elif old.events[place].parameters == new.events[place].parameters:
            sequents += _same_transition(old, old.events[place], new.events[place])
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
    return project.with_machine(replace(machine, events=events, invariants=invariants))


def _same_transition(
    machine: CheckedMachine, old: CheckedEvent, new: CheckedEvent
) -> list[Sequent]:
    known = axioms_of(machine.contexts) if old.is_initialisation else invariants_of(machine.state)
    guards = _assumed(old.guards)
    assigned = [t for e in (old, new) for action in e.actions for t in action.assignment.targets]
    return [
        *_equivalence(known, (), guards, _assumed(new.guards)),
        *_equivalence(known, guards, _effect(old, assigned), _effect(new, assigned)),
    ]


def _effect(event: CheckedEvent, variables: Sequence[Name]) -> list[Formula]:
    """The before-after predicates, where a variable that it leaves alone keeps its value."""
    own = {target for action in event.actions for target in action.assignment.targets}
    kept = [make(Op.EQ, v.primed(), v) for v in dict.fromkeys(variables) if v not in own]
    return [*(p for a in event.actions for p in conjuncts(before_after(a.assignment))), *kept]


def _assumed(clauses: Iterable[CheckedClause]) -> list[Formula]:
    return [part for clause in clauses if not clause.theorem for part in conjuncts(clause.formula)]


def _equivalence(
    shared: Assumptions, given: Sequence[Formula], old: Sequence[Formula], new: Sequence[Formula]
) -> list[Sequent]:
    sequents = []
    for premises, goals in ((new, old), (old, new)):
        hypotheses = [*given, *premises]
        have = set(map(canonical, hypotheses))
        for goal in goals:
            if canonical(goal) not in have:
                # The prover takes well-definedness for granted, so it is asked for here.
                wanted = [well_definedness(goal), goal] if goals is new else [goal]
                sequents += [Sequent(shared, tuple(hypotheses), p) for p in wanted if p != TOP]
                hypotheses.append(goal)
    return sequents
