"""What the author wrote around an event, and how alike two clauses or events are.

The spelling of names plays no part.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property, lru_cache

from eventb.drafting.clauses import ClauseTree, formulas_in
from eventb.drafting.simplification import negated
from eventb.formula import (
    MIRRORED,
    Apply,
    Assignment,
    Binder,
    Formula,
    Name,
    Op,
    canonical,
    children,
    conj,
    conjuncts,
    free_names,
    is_predicate,
    neg,
    transformed,
    walk,
)
from eventb.search.masks import unchanged_by
from eventb.search.site import Site, actions_among, clauses_in, guards_among, predicates_in
from eventb.search.synthesis.borrowing import adapted, from_above, siblings
from eventb.static import CheckedEvent, Role

_MOST_DENIED = 4
_TWIN_LIKENESS = 0.4


@lru_cache(maxsize=16384)
def key_of(clause: ClauseTree) -> ClauseTree:
    """A normal form: the same for `0 < b` and `b > 0`, and whatever the bound names."""
    if isinstance(clause, Assignment):
        return Assignment(clause.kind, clause.targets, tuple(map(canonical, clause.values)))
    return canonical(transformed(clause, _oriented))


def _oriented(node: Formula) -> Formula:
    match node:
        case Apply(Op.GT | Op.GE, (left, right)):
            return Apply(MIRRORED[node.op], (right, left))
        case Apply(Op.NOT, (inner,)):
            return negated(inner)
    return node


def pattern_of(clause: ClauseTree, site: Site, *, fine: bool) -> Hashable:
    """The clause with its variables blanked out; unless `fine`, its constants and types too."""
    roles = site.machine.state.roles
    targets = clause.targets if isinstance(clause, Assignment) else ()

    def skeleton(node: Formula) -> Hashable:
        if isinstance(node, Name) and roles.get(node.name) not in (Role.SET, Role.CONSTANT):
            return roles.get(node.name), node in targets, node.type if fine else None
        if isinstance(node, Apply | Binder) and (parts := children(node)):
            return node.op, tuple(map(skeleton, parts))
        return node if fine else "constant"

    if isinstance(clause, Assignment):
        types = tuple(each.type for each in targets) if fine else None
        return clause.kind, tuple(map(skeleton, clause.values)), types
    return skeleton(clause)


class Profile:
    """An event as the sets of things that another event may have in common with it."""

    def __init__(self, event: CheckedEvent, site: Site) -> None:
        clauses = clauses_in(event)
        keys = list(map(key_of, clauses))
        self.event = event
        self.guards, self.actions = guards_among(clauses), actions_among(clauses)
        self.keys = set(keys)
        self.patterns = {
            fine: Counter(pattern_of(key, site, fine=fine) for key in keys)
            for fine in (True, False)
        }
        self.tested = {name for each in self.guards for name in free_names(each)}
        self.written = {target.name for each in self.actions for target in each.targets}

    def likeness(self, other: Profile) -> float:
        """The share of their clauses, tested names and written variables that both have."""
        pairs = (self.keys, other.keys), (self.written, other.written), (self.tested, other.tested)
        return sum(len(a & b) for a, b in pairs) / max(1, sum(len(a | b) for a, b in pairs))


class Peers:
    """The event under repair beside the machine's other events."""

    def __init__(self, site: Site) -> None:
        self.own = Profile(site.event, site)
        self.others = [Profile(event, site) for event in siblings(site)]
        self.ordinary = [each for each in self.others if not each.event.is_initialisation]

    @cached_property
    def outcomes(self) -> set[ClauseTree]:
        """The key of `x = e` for each `x ≔ e` of another ordinary event."""
        actions = (action for each in self.ordinary for action in each.actions)
        return {key_of(each) for action in actions for each in unchanged_by(action)}

    @property
    def twins(self) -> list[CheckedEvent]:
        """The events that look like other cases of this one."""
        above = set(self.own.event.abstract)
        return [
            each.event
            for each in self.ordinary
            if self.own.likeness(each) >= _TWIN_LIKENESS
            or not above.isdisjoint(each.event.abstract)
        ]

    def remaining_cases(self) -> Iterator[Formula]:
        """For each event that shares a guard with this one, that not all its other guards hold."""
        for other in self.ordinary:
            extra = [guard for guard in other.guards if key_of(guard) not in self.own.keys]
            parts = conjuncts(conj(extra))
            if len(extra) < len(other.guards) and 1 < len(parts) <= _MOST_DENIED:
                yield neg(conj(parts))


class Borrowed:
    """Clauses from elsewhere, in the names of one event."""

    def __init__(self, clauses: Iterable[ClauseTree], site: Site) -> None:
        found = (each for clause in dict.fromkeys(clauses) for each in adapted(clause, site))
        distinct = list(dict.fromkeys(found))
        self.guards, self.actions = guards_among(distinct), actions_among(distinct)
        self.keys = set(map(key_of, distinct))


class Surroundings:
    """The model around one event: the generators borrow from it, and the traits compare with it."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.peers = Peers(site)
        self.above = Borrowed(from_above(site), site)
        self.below = Borrowed((c for event in site.heirs for c in clauses_in(event)), site)
        self.beside = Borrowed((c for e in self.peers.others for c in clauses_in(e.event)), site)
        self.stated = Borrowed(
            predicates_in(each.formula for each in site.machine.invariants), site
        )
        """The predicates that occur in the invariants."""

    def has_clause(self, key: ClauseTree) -> bool:
        """Whether another event has it, in this machine, its abstraction or a refinement."""
        return key in self.above.keys or key in self.below.keys or key in self.beside.keys

    def new_terms(self, clause: ClauseTree) -> int:
        """How many of its terms, other than names, occur nowhere in the machine."""
        nodes = (node for formula in formulas_in(clause) for node in walk(formula))
        terms = (node for node in nodes if not is_predicate(node) and not isinstance(node, Name))
        return sum(term not in self._nodes for term in terms)

    @cached_property
    def _nodes(self) -> set[Formula]:
        events = (self.peers.own, *self.peers.others)
        written = [f for each in events for c in clauses_in(each.event) for f in formulas_in(c)]
        written += [each.formula for each in self.site.machine.invariants]
        return {node for formula in written for node in walk(formula)}
