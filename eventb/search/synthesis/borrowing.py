"""Clauses and terms from elsewhere in the model, put into one event's names."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product

from eventb.drafting.clauses import ClauseTree, renamed
from eventb.formula import (
    Apply,
    Assignment,
    Binder,
    Formula,
    Name,
    Op,
    assignment_names,
    free_names,
    is_predicate,
    walk,
)
from eventb.pog.transition import Transition
from eventb.search.site import Site, clauses_in
from eventb.static import CheckedEvent, Role

_MOST_RENAMINGS = 6
_MOST_EVENTS = 60


def reads(clause: ClauseTree) -> Mapping[str, Name]:
    return assignment_names(clause) if isinstance(clause, Assignment) else free_names(clause)


def adapted(
    clause: ClauseTree, site: Site, stand_ins: Sequence[Formula] = ()
) -> Iterator[ClauseTree]:
    """The clause with the event's parameters for those of another event, or for bound names."""
    ours = [site.scope[name] for name in site.event.parameters]
    options = {}
    for name, node in reads(clause).items():
        if site.role(name) in (None, Role.PARAMETER):
            fitting = [term for term in (*ours, *stand_ins) if term.type == node.type]
            options[name] = sorted(fitting, key=lambda term: term != node)
        elif site.scope.get(name) != node:
            return
    choices = (terms for terms in product(*options.values()) if len(set(terms)) == len(terms))
    for terms in islice(choices, _MOST_RENAMINGS):
        yield renamed(clause, dict(zip(options, terms, strict=True)))


def from_above(site: Site) -> list[ClauseTree]:
    """The abstract events' clauses, with the witnesses' values for their dropped parameters."""
    step = Transition(site.machine.state, site.event)
    values = {name: step.unprimed(value) for name, value in step.witnessed.items()}
    values = {name: value for name, value in values.items() if not name.endswith("'")}
    return [renamed(c, values) for above in site.event.abstract for c in clauses_in(above)]


def siblings(site: Site) -> list[CheckedEvent]:
    """The other events of the machine; of very many, those that share the most variables."""
    others = [event for event in site.machine.events.values() if event is not site.event]
    if len(others) > _MOST_EVENTS:
        ours = _names_in(site.event)
        others.sort(key=lambda event: -len(ours & _names_in(event)))
    return others[:_MOST_EVENTS]


def _names_in(event: CheckedEvent) -> set[str]:
    written = {t.name for action in event.actions for t in action.assignment.targets}
    return written.union(*map(reads, clauses_in(event)))


def event_terms(site: Site) -> list[Formula]:
    """The values that the event stores or looks up, which a bound name may well stand for."""
    found = [
        part
        for action in site.event.actions
        for value in action.assignment.values
        for node in walk(value)
        if node is value or (isinstance(node, Apply) and node.op in (Op.SET, Op.MAPLET))
        for part in ([node] if node is value else []) + list(getattr(node, "args", ()))
        if not is_predicate(part) and not isinstance(part, Binder) and site.can_read(part)
    ]
    return [term for term in dict.fromkeys(found) if not _is_parameter(term, site)]


def _is_parameter(term: Formula, site: Site) -> bool:
    return isinstance(term, Name) and term.name in site.event.parameters
