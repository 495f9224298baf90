"""The sequents which say that two versions of an event, or of some predicates, mean the same."""

from collections.abc import Iterable, Sequence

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
from eventb.pog import Assumptions, Sequent, axioms_of, invariants_of
from eventb.static import CheckedClause, CheckedEvent, CheckedMachine


def same_transition(machine: CheckedMachine, old: CheckedEvent, new: CheckedEvent) -> list[Sequent]:
    known = axioms_of(machine.contexts) if old.is_initialisation else invariants_of(machine.state)
    guards = assumed(old.guards)
    assigned = [t for e in (old, new) for action in e.actions for t in action.assignment.targets]
    return [
        *equivalence(known, (), guards, assumed(new.guards)),
        *equivalence(known, guards, _effect(old, assigned), _effect(new, assigned)),
    ]


def same_witnesses(machine: CheckedMachine, old: CheckedEvent, new: CheckedEvent) -> list[Sequent]:
    """The sequents which say that the witnesses allow the same values in each step of `old`."""
    known = axioms_of(machine.contexts) if old.is_initialisation else invariants_of(machine.state)
    variables = [Name(name, type_) for name, type_ in machine.variables.items()]
    step = [*assumed(old.guards), *_effect(old, variables)]
    return equivalence(known, step, assumed(old.witnesses), assumed(new.witnesses))


def _effect(event: CheckedEvent, variables: Sequence[Name]) -> list[Formula]:
    """The before-after predicates, where a variable that it leaves alone keeps its value."""
    own = {target for action in event.actions for target in action.assignment.targets}
    kept = [make(Op.EQ, v.primed(), v) for v in dict.fromkeys(variables) if v not in own]
    return [*(p for a in event.actions for p in conjuncts(before_after(a.assignment))), *kept]


def assumed(clauses: Iterable[CheckedClause]) -> list[Formula]:
    return [part for clause in clauses if not clause.theorem for part in conjuncts(clause.formula)]


def equivalence(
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
