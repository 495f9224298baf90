"""The `restored` metric: does a repair give back the meaning that the author wrote?"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from eventb.formula import BOTTOM, canonical
from eventb.model import (
    SLOTS,
    Clause,
    Edit,
    ElementKind,
    Event,
    Machine,
    Owner,
    Problem,
    Project,
    blocks_verification,
    clauses_in,
    elements_of,
    kinds_in,
    owners_in,
    with_elements,
)
from eventb.pog import Kind, Sequent, axioms_of, obligations
from eventb.pog.hypotheses import abstract_invariants
from eventb.prover import Prover
from eventb.repair.equivalence import assumed, equivalence, same_transition, same_witnesses
from eventb.static import CheckedClause, CheckedProject, check_project, new_errors

_VARIANT_POS = (Kind.VWD, Kind.FIN, Kind.NAT, Kind.VAR)


class ClausePlace(NamedTuple):
    """Clauses that have a meaning together. An event's guards and actions are one place."""

    component: str
    event: str | None
    kind: ElementKind


def place_of(component: str, event: str | None, kind: ElementKind) -> ClausePlace:
    return ClausePlace(component, event, "guard" if kind == "action" else kind)


def restored(
    original: Project,
    repaired: Project,
    prover: Prover,
    places: Collection[ClausePlace] | None = None,
) -> bool:
    """Whether the two are proved to mean the same. Given `places`, they may differ only there.

    Declarations, links and theorems must be the same. Axioms, invariants, transitions and
    witnesses must be equivalent. Any variants will do whose POs are proved.
    """
    old_clauses, new_clauses = _clauses(original), _clauses(repaired)
    changed = [p for p in old_clauses | new_clauses if old_clauses.get(p) != new_clauses.get(p)]
    if _outline(original) != _outline(repaired):
        return False
    if places is not None and any(place not in places for place in changed):
        return False
    after = check_project(repaired)
    before = check_project(original, after)
    if new_errors(_faults(before), _faults(after)) or _types(before) != _types(after):
        return False
    if any(_theorems(before, place) != _theorems(after, place) for place in changed):
        return False
    sequents = (each for place in changed for each in _same_meaning(before, after, place))
    return all(prover.prove(sequent).proved for sequent in sequents)


def only_adds(edits: Iterable[Edit], kind: ElementKind) -> bool:
    return all((edit.op, edit.kind) == ("add", kind) for edit in edits)


def axioms_follow(original: Project, repaired: Project, prover: Prover) -> bool:
    """Whether, in each context, the original's axioms are proved to imply the repaired ones."""
    after = check_project(repaired)
    before = check_project(original, after)
    if _types(before) != _types(after):
        return False
    for name, old in before.contexts.items():
        known = axioms_of((*old.ancestors, old))
        written = set(map(canonical, assumed(old.axioms)))
        for goal in assumed(after.contexts[name].axioms):
            if canonical(goal) not in written and not prover.prove(Sequent(known, (), goal)).proved:
                return False
    return True


def _owners(project: Project) -> Iterator[tuple[str, str | None, Owner]]:
    for component in project.components:
        for owner in owners_in(component):
            yield component.name, owner.label if isinstance(owner, Event) else None, owner


def _clauses(project: Project) -> dict[ClausePlace, list[Clause]]:
    found: dict[ClausePlace, list[Clause]] = {}
    for name, event, owner in _owners(project):
        for kind, clause in clauses_in(owner):
            found.setdefault(place_of(name, event, kind), []).append(clause)
    return found


def _outline(project: Project) -> Counter[tuple[str, Owner]]:
    """All that is no clause, without comments and in no order."""
    found: Counter[tuple[str, Owner]] = Counter()
    for name, _, owner in _owners(project):
        for kind in kinds_in(owner):
            named = () if SLOTS[kind].has_formula else elements_of(owner, kind)
            labels = sorted(each.label for each in named)
            owner = with_elements(owner, kind, tuple(Clause(label, "") for label in labels))
        owner = replace(owner, events=()) if isinstance(owner, Machine) else owner
        found[name, replace(owner, comment="")] += 1
    return found


def _faults(checked: CheckedProject) -> list[Problem]:
    return [problem for problem in checked.problems if blocks_verification(problem)]


def _types(checked: CheckedProject) -> list[object]:
    return [
        {name: context.constants for name, context in checked.contexts.items()},
        {name: machine.variables for name, machine in checked.machines.items()},
        {
            (name, label): event.parameters
            for name, machine in checked.machines.items()
            for label, event in machine.events.items()
        },
    ]


def _theorems(checked: CheckedProject, place: ClausePlace) -> set[object]:
    facts: tuple[CheckedClause, ...] = ()
    if place.kind == "axiom":
        facts = checked.contexts[place.component].axioms
    elif place.kind == "invariant":
        facts = checked.machines[place.component].invariants
    elif place.kind == "guard" and place.event is not None:
        event = checked.machines[place.component].events.get(place.event)
        facts = event.guards if event else ()
    return {canonical(clause.formula) for clause in facts if clause.theorem}


def _same_meaning(
    before: CheckedProject, after: CheckedProject, place: ClausePlace
) -> list[Sequent]:
    name = place.component
    if place.kind == "axiom":
        ours, theirs = before.contexts[name], after.contexts[name]
        known = axioms_of(ours.ancestors)
        return equivalence(known, (), assumed(ours.axioms), assumed(theirs.axioms))
    old, new = before.machines[name], after.machines[name]
    if place.kind == "variant":
        return [each.sequent for each in obligations(after, name) if each.kind in _VARIANT_POS]
    if place.event is None:
        known = abstract_invariants(old.state)
        return equivalence(known, (), assumed(old.invariants), assumed(new.invariants))
    if place.event not in old.events:  # it is set aside in both, so nothing can be shown
        return [Sequent(axioms_of(()), (), BOTTOM)]
    compare = same_witnesses if place.kind == "witness" else same_transition
    return compare(old, old.events[place.event], new.events[place.event])
