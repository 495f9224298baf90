"""The clauses of a component that an operator may change."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from eval.mutants.changes import Change
from eventb.formula import Assignment, Environment, Formula, canonical, free_names
from eventb.model import SLOTS, ElementKind, clauses_of, kinds_in
from eventb.static import CheckedAction, CheckedContext, CheckedEvent, CheckedMachine

CheckedComponent = CheckedMachine | CheckedContext
_Owner = CheckedComponent | CheckedEvent


@dataclass(frozen=True)
class MutationSite:
    """A well-formed clause, written in the component itself."""

    deletion: Change
    formula: Formula | Assignment
    event: CheckedEvent | None
    types: set[str]
    """The names that get their types from it. A near miss keeps them."""
    scope: Environment


def sites(
    component: CheckedComponent, kinds: Iterable[ElementKind], *, theorems: bool = False
) -> Iterator[MutationSite]:
    events = component.events.values() if isinstance(component, CheckedMachine) else ()
    for kind in kinds:
        for event in (None, *events):
            if kind in kinds_in((event or component).source):
                found = _sites_in(component, event, kind)
                yield from (site for site in found if theorems or not site.deletion.theorem)


def _sites_in(
    component: CheckedComponent, event: CheckedEvent | None, kind: ElementKind
) -> Iterator[MutationSite]:
    label = event.label if event else None
    typed = _typed_clauses(event or component, kind)
    abstract = [
        _normal(formula)
        for above in (event.abstract if event else ())
        for formula in _typed_clauses(above, kind).values()
    ]
    introduced = _introduced(event or component)
    scope = {**component.types, **(event.parameters if event else {})}
    for position, clause in enumerate(clauses_of(component.source, label, kind)):
        if clause.label in typed:
            deletion = Change(
                kind=kind,
                event=label,
                label=clause.label,
                position=position,
                original=clause.text,
                in_abstract=_normal(typed[clause.label]) in abstract,
                theorem=clause.theorem,
            )
            types = introduced.get(clause.label, set())
            yield MutationSite(deletion, typed[clause.label], event, types, scope)


def _introduced(owner: _Owner) -> dict[str, set[str]]:
    """For each axiom, invariant or guard, the new names that it is the first to use."""
    if isinstance(owner, CheckedContext):
        untyped, facts = set(owner.constants), owner.axioms
    elif isinstance(owner, CheckedMachine):
        inherited = owner.abstract.variables if owner.abstract else {}
        untyped, facts = owner.variables.keys() - inherited.keys(), owner.invariants
    else:
        untyped, facts = set(owner.parameters), owner.guards
    found = {}
    for clause in facts:
        found[clause.label] = untyped & free_names(clause.formula).keys()
        untyped -= found[clause.label]
    return found


def _typed_clauses(owner: _Owner, kind: ElementKind) -> dict[str, Formula | Assignment]:
    """The well-formed clauses of one kind that the author wrote, by label."""
    return {
        clause.label: clause.assignment if isinstance(clause, CheckedAction) else clause.formula
        for clause in getattr(owner, SLOTS[kind].field)
        if not clause.default
    }


def _normal(formula: Formula | Assignment) -> Formula | Assignment:
    if isinstance(formula, Assignment):
        return replace(formula, values=tuple(map(canonical, formula.values)))
    return canonical(formula)
