"""The signs that new invariants hold only because the machine does less than was meant."""

from __future__ import annotations

from collections.abc import Iterator

from eventb.explore import guards_of, ordinary_events, sample, stated_invariants
from eventb.formula import (
    BOTTOM,
    Apply,
    Binder,
    Formula,
    Op,
    canonical,
    conj,
    conjuncts,
    forall,
    free_names,
    make,
    to_text,
    well_definedness,
)
from eventb.inference import runs_of
from eventb.pog import Sequent
from eventb.prover import Prover
from eventb.static import CheckedMachine


def signs_of_a_bug(prover: Prover, before: CheckedMachine, after: CheckedMachine) -> Iterator[str]:
    old = {each.label for each in before.invariants}
    new = (each.formula for each in after.invariants if each.label not in old)
    yield from idle_events(after)
    yield from _dead_events(prover, after)
    yield from _still_variables(after, {name for each in new for name in free_names(each)})
    yield from _idle_premises(prover, before, after)
    yield from _dropped_guards(prover, before)


def idle_events(machine: CheckedMachine) -> Iterator[str]:
    """A few small instances come first, and larger ones only to confirm what those suggest."""
    seen = sample(machine)
    for event in ordinary_events(machine):
        unseen = seen.exhausted and all(step.event != event.label for step in seen.transitions)
        if unseen and event.label not in runs_of(machine).occurred:
            yield f"{event.label} never occurred in the runs that were tried"


def _dead_events(prover: Prover, machine: CheckedMachine) -> Iterator[str]:
    """Where the runs have no end, only a proof shows that an event never occurs."""
    occurred = {step.event for step in sample(machine).transitions}
    for event in (each for each in ordinary_events(machine) if each.label not in occurred):
        sequent = Sequent(stated_invariants(machine.state), guards_of(event), BOTTOM)
        if prover.prove(sequent, quick=True).proved:
            yield f"with it, {event.label} can never occur"


def _still_variables(machine: CheckedMachine, named: set[str]) -> Iterator[str]:
    seen = sample(machine)
    steps = [step for step in seen.transitions if not machine.events[step.event].is_initialisation]
    for variable in (name for name in machine.variables if name in named):
        still = all(step.before.get(variable) == step.after.get(variable) for step in steps)
        if still and variable not in runs_of(machine).changed:
            yield f"{variable} never changed in the runs that were tried"


def _dropped_guards(prover: Prover, machine: CheckedMachine) -> Iterator[str]:
    """The abstract guards that one event alone leaves out, though it could repeat them.

    Whoever does so on purpose writes another in its place, and does the same in the other events.
    """
    events = [each for each in ordinary_events(machine) if len(each.abstract) == 1]
    own = {each: set(map(canonical, guards_of(each))) for each in events}
    above = {each: set(map(canonical, guards_of(each.abstract[0]))) for each in events}
    readable = machine.types.keys() - machine.state.vanished.keys()
    for event in events:
        scope, dropped = readable | event.parameters.keys(), above[event] - own[event]
        for guard in event.abstract[0].guards:
            key = canonical(guard.formula)
            if key not in dropped or not free_names(key).keys() <= scope:
                continue
            repeats = [key in own[e] for e in events if e is not event and key in above[e]]
            is_all_else = bool(own[event]) and own[event] == above[event] - {key}
            if is_all_else or (repeats[1:] and all(repeats)):
                claim = Sequent(stated_invariants(machine.state), guards_of(event), guard.formula)
                if not prover.prove(claim, quick=True).proved:
                    yield f"{event.label} may have lost the abstract guard @{guard.label}"


def _idle_premises(prover: Prover, before: CheckedMachine, after: CheckedMachine) -> Iterator[str]:
    """The author wrote each premise of an invariant because they expected it to matter."""

    def holds(machine: CheckedMachine, predicate: Formula) -> bool:
        known = stated_invariants(machine.state)
        wanted = conj([well_definedness(predicate), predicate])
        return prover.prove(Sequent(known, (), wanted), quick=True).proved

    for invariant in before.invariants:
        for premise, stronger in _without_a_premise(invariant.formula):
            on_state = not before.variables.keys().isdisjoint(free_names(premise))
            if on_state and holds(after, stronger) and not holds(before, stronger):
                text = to_text(premise, spaced=True)
                yield f"with it, @{invariant.label} holds even without its premise {text}"


def _without_a_premise(invariant: Formula) -> Iterator[tuple[Formula, Formula]]:
    """Each of several premises of an implication, and the implication that lacks it."""
    match invariant:
        case Binder(Op.FORALL, names, body):
            yield from ((each, forall(names, rest)) for each, rest in _without_a_premise(body))
        case Apply(Op.IMPLIES, (left, right)) if len(premises := list(conjuncts(left))) > 1:
            for premise in premises:
                others = conj(each for each in premises if each is not premise)
                yield premise, make(Op.IMPLIES, others, right)
