"""How much a clause looks like what the author wrote elsewhere. Spelling of names plays no part."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import lru_cache

from eventb.drafting.clauses import Clause, formulas_in
from eventb.drafting.simplification import negated
from eventb.formula import (
    MIRRORED,
    Apply,
    Assignment,
    Becomes,
    Formula,
    Name,
    Number,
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
from eventb.search.ranking.candidates import Features
from eventb.search.ranking.def_use import Habits
from eventb.search.site import Site, clauses_in, written_by
from eventb.search.synthesis.borrowing import adapted, from_above, reads, siblings
from eventb.static import CheckedEvent, Role

_MOST_DENIED = 4


@lru_cache(maxsize=16384)
def key_of(clause: Clause) -> Clause:
    """The same for `0 < b` and `b > 0`, and whatever the bound names."""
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


def _like(keys: set[Clause], key: Clause) -> set[Clause]:
    """The guards among the clauses, or the actions, whichever this one is."""
    return {each for each in keys if isinstance(each, Assignment) == isinstance(key, Assignment)}


def _trend(action: Assignment) -> tuple[int, Formula | None]:
    """Whether the action makes its variable grow (1) or shrink (-1), and by what."""
    match action.values[0]:
        case Apply(Op.PLUS | Op.UNION | Op.OVERRIDE, (old, amount)) if old in action.targets:
            return 1, amount
        case Apply(Op.MINUS | Op.SET_MINUS | Op.RAN_SUBTRACT, (old, amount)) | Apply(
            Op.DOM_SUBTRACT, (amount, old)
        ) if old in action.targets:
            return -1, amount
    return 0, None


@dataclass
class _Profile:
    """An event as the sets of things that another event may have in common with it."""

    event: CheckedEvent
    keys: set[Clause]
    shapes: Counter[Hashable]
    outlines: Counter[Hashable]
    read: set[str]
    written: set[str]
    likeness: float = 0.0
    """To the event under repair, clause for clause."""


class Idiom:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._own = self._profile(site.event)
        self._others = [self._profile(event) for event in siblings(site)]
        for other in self._others:
            other.likeness = self._likeness(other)
        self._later = [each for each in self._others if not each.event.is_initialisation]
        later = (each.event for each in self._later)
        self.habits = Habits(site.event, later, site.machine.variables.keys())
        self.abstract = [c for clause in from_above(site) for c in adapted(clause, site)]
        self.below = self._adapted(c for event in site.heirs for c in clauses_in(event))
        self.beside = self._adapted(c for each in self._others for c in clauses_in(each.event))
        self._abstract, self._below = set(map(key_of, self.abstract)), set(map(key_of, self.below))
        self._beside = set(map(key_of, self.beside))
        invariants = [clause.formula for clause in site.machine.invariants]
        self.stated = self._adapted(n for f in invariants for n in walk(f) if is_predicate(n))
        """The predicates that occur in the invariants."""
        self._stated = set(map(key_of, self.stated))
        clauses = [c for each in (self._own, *self._others) for c in clauses_in(each.event)]
        written = [*invariants, *(f for clause in clauses for f in formulas_in(clause))]
        self._terms = {node for formula in written for node in walk(formula)}
        self._tested = {
            key_of(node)
            for clause in clauses
            if not isinstance(clause, Assignment)
            for node in walk(clause)
            if is_predicate(node)
        }
        self._actions = [c for c in clauses_in(site.event) if isinstance(c, Assignment)]
        self.unused_parameters = set(site.event.parameters).difference(*map(reads, self._actions))
        """Those that no action reads."""
        equations = (c for g in site.guards for c in conjuncts(g) if getattr(c, "op", 0) is Op.EQ)
        defined = {side.name for c in equations for side in children(c) if isinstance(side, Name)}
        self._undefined = site.event.parameters.keys() - defined
        others = [c for e in self._later for c in clauses_in(e.event) if isinstance(c, Assignment)]
        self._trends = {(action.targets[0].name, _trend(action)[0]) for action in others}
        self._posted = {
            key_of(Apply(Op.EQ, pair))
            for action in others
            if action.kind is Becomes.EQUAL
            for pair in zip(action.targets, action.values, strict=True)
        }
        self._used = {name for clause in clauses for name in reads(clause)}
        self._written_above = {name for each in site.event.abstract for name in written_by(each)}
        above = site.machine.abstract
        self._old_variables = above.variables.keys() if above else frozenset[str]()

    @property
    def twins(self) -> list[CheckedEvent]:
        """The events that look like other cases of this one."""
        ours = set(self._site.event.abstract)
        return [
            each.event
            for each in self._later
            if each.likeness >= 0.4 or not ours.isdisjoint(each.event.abstract)
        ]

    def otherwise(self) -> list[Clause]:
        """For each event that shares a guard with this one, that not all its other guards hold."""
        found = []
        for other in self._later:
            guards = [c for c in clauses_in(other.event) if not isinstance(c, Assignment)]
            extra = [guard for guard in guards if key_of(guard) not in self._own.keys]
            parts = conjuncts(conj(extra))
            if len(extra) < len(guards) and 1 < len(parts) <= _MOST_DENIED:
                found.append(neg(conj(parts)))
        return self._adapted(found)

    def features(self, clause: Clause, nodes: int) -> Features:
        key = key_of(clause)
        holders = [each for each in self._others if key in each.keys]
        shape, outline = self._shape(key, True), self._shape(key, False)
        parts = [n for f in formulas_in(clause) for n in walk(f) if not is_predicate(n)]
        alike = _like({*self._own.keys, key}, key)
        written = key in self._abstract or key in self._below or key in self._beside
        found: Features = {
            "borrowed_size" if written else "size": min(nodes, 10) + max(0, nodes - 10) / 4,
            "abstract": key in self._abstract,
            "below": key in self._below,
            "beside": key in self._beside,
            "namesake": bool(holders)
            and not self._site.event.parameters.keys().isdisjoint(reads(clause)),
            "beside_alike": max((each.likeness for each in holders), default=0.0),
            "goes_with": max((self._confidence(own, holders) for own in self._own.keys), default=0),
            "copies_event": any(_like(each.keys, key) == alike for each in self._later),
            "shape": any(shape in each.shapes for each in (self._own, *self._others)),
            "outline": any(outline in each.outlines for each in (self._own, *self._others)),
            "fills_shape": self._completion(shape, fine=True),
            "fills_outline": self._completion(outline, fine=False),
            "new_terms": sum(not isinstance(n, Name) and n not in self._terms for n in parts),
        }
        if isinstance(clause, Assignment):
            return found | self._of_action(clause)
        return found | self._of_guard(clause)

    def of_replaced(self, old: Clause, is_near: bool) -> Features:
        """A clause that fits the model's habits is less likely to be the wrong one."""
        key = key_of(old)
        return {
            "replaces": 1,
            "near": is_near,
            "drops_abstract": key in self._abstract,
            "drops_shared": key in self._beside,
            "drops_usual": any(self._shape(key, True) in each.shapes for each in self._others),
        }

    def invariant_features(self, invariant: Formula) -> Features:
        key = key_of(invariant)
        written = [key_of(clause.formula) for clause in self._site.machine.invariants]
        terms = [node for node in walk(invariant) if not is_predicate(node)]
        return {
            "shape": any(self._shape(key, True) == self._shape(w, True) for w in written),
            "outline": any(self._shape(key, False) == self._shape(w, False) for w in written),
            "new_terms": sum(not isinstance(n, Name) and n not in self._terms for n in terms),
        }

    def _of_guard(self, guard: Formula) -> Features:
        site = self._site
        variables = {name for name in free_names(guard) if site.role(name) is Role.VARIABLE}
        parameters = free_names(guard).keys() & site.event.parameters.keys()
        opposite = key_of(negated(guard))
        rivals = [each.likeness for each in self._others if opposite in each.keys]
        return self.habits.of_guard(variables) | {
            "opposite": bool(rivals),
            "opposite_alike": max(rivals, default=0.0),
            "stated": key_of(guard) in self._stated,
            "denied": opposite in self._stated,
            "fixed": site.is_fixed(guard),
            "parameter": bool(parameters),
            "no_parameter": bool(site.event.parameters) and not parameters,
            "loose_parameter": not parameters <= self._own.read,
            "defines": isinstance(guard, Apply)
            and guard.op is Op.EQ
            and any(isinstance(n, Name) and n.name in self._undefined for n in guard.args),
            "reads_written": not variables.isdisjoint(self._own.written),
            "reads_again": bool(variables) and variables <= self._own.read,
            "reads_unread": any(
                all(name not in each.read for each in (self._own, *self._others))
                for name in variables
            ),
            "reads_as_alike": max(
                (e.likeness for e in self._others if variables and variables <= e.read), default=0
            ),
            "usually_read": max(
                (self._share(name, reading=True) for name in variables - self._own.read), default=0
            ),
            "unused_constant": any(
                site.role(name) is Role.CONSTANT and name not in self._used
                for name in free_names(guard)
            ),
            "first_guard": not site.guards,
            "awaits": key_of(guard) in self._posted and key_of(guard) not in self._tested,
            "posted": key_of(guard) in self._posted,
            "old_variables": bool(variables) and variables <= self._old_variables,
        }

    def _of_action(self, action: Assignment) -> Features:
        site = self._site
        targets = {target.name for target in action.targets}
        tested = key_of(Apply(Op.EQ, (action.targets[0], action.values[0]))) in self._tested
        name, (trend, amount) = action.targets[0].name, _trend(action)
        elsewhere = any(key_of(action) in each.keys for each in self._later)
        habits = {} if site.event.is_initialisation else self.habits.of_action(name)
        return habits | {
            "sole_writer": all(targets.isdisjoint(each.written) for each in self._later),
            "writes_as_alike": max(
                (each.likeness for each in self._later if targets <= each.written), default=0.0
            ),
            "writes_read": not targets.isdisjoint(self._own.read),
            "awaited": tested and not elsewhere and not site.event.is_initialisation,
            "idle_parameter": not self.unused_parameters.isdisjoint(reads(action)),
            "no_parameter": bool(site.event.parameters)
            and site.event.parameters.keys().isdisjoint(reads(action)),
            "reads_others": sum(
                site.role(name) is Role.VARIABLE and name not in targets for name in reads(action)
            ),
            "updates": not targets.isdisjoint(reads(action)),
            "tested": tested,
            "usually_written": self._share(action.targets[0].name, reading=False),
            "first_action": not site.assigned,
            "written_above": not targets.isdisjoint(self._written_above),
            "balances": (name, -trend) in self._trends and (name, trend) not in self._trends,
            "one_way": trend != 0 and (name, -trend) not in self._trends,
            "trades": trend != 0 and any(_trend(own) == (-trend, amount) for own in self._actions),
        }

    def _share(self, name: str, *, reading: bool) -> float:
        """Of the other events, how many read the variable in a guard, or else assign it."""
        users = sum(name in (each.read if reading else each.written) for each in self._later)
        return users / (1 + len(self._later))

    def _adapted(self, clauses: Iterable[Clause]) -> list[Clause]:
        found = (c for clause in dict.fromkeys(clauses) for c in adapted(clause, self._site))
        return list(dict.fromkeys(found))

    def _profile(self, event: CheckedEvent) -> _Profile:
        clauses = clauses_in(event)
        keys = [key_of(clause) for clause in clauses]
        return _Profile(
            event,
            set(keys),
            Counter(self._shape(key, True) for key in keys),
            Counter(self._shape(key, False) for key in keys),
            {name for c in clauses if not isinstance(c, Assignment) for name in free_names(c)},
            {t.name for c in clauses if isinstance(c, Assignment) for t in c.targets},
        )

    def _likeness(self, other: _Profile) -> float:
        own = self._own
        if other.event.is_initialisation != own.event.is_initialisation:
            return 0.0
        pairs = ((own.keys, other.keys), (own.written, other.written), (own.read, other.read))
        return sum(len(a & b) for a, b in pairs) / max(1, sum(len(a | b) for a, b in pairs))

    def _confidence(self, own: Clause, holders: list[_Profile]) -> float:
        """How surely an event that has this clause of ours is among the holders."""
        together = sum(own in each.keys for each in holders)
        return together and together / (1 + sum(own in each.keys for each in self._others))

    def _completion(self, shape: Hashable, *, fine: bool) -> float:
        """How close, with a clause of this shape, the event comes to another that has one more."""
        ours = self._own.shapes if fine else self._own.outlines
        best = 0.0
        for other in self._later:
            theirs = other.shapes if fine else other.outlines
            if theirs[shape] > ours[shape]:
                common = (ours & theirs).total() + 1
                best = max(best, common / (ours.total() + 1 + theirs.total() - common))
        return best * best

    def _shape(self, clause: Clause, fine: bool) -> Hashable:
        """The clause with its variables blanked out; unless `fine`, its constants too."""
        if isinstance(clause, Assignment):
            own = {target.name for target in clause.targets}
            values = tuple(self._skeleton(value, fine, own) for value in clause.values)
            return clause.kind, values, tuple(t.type for t in clause.targets) if fine else None
        return self._skeleton(clause, fine, set())

    def _skeleton(self, node: Formula, fine: bool, own: set[str]) -> Hashable:
        if isinstance(node, Name):
            role = self._site.machine.state.roles.get(node.name)
            if role in (Role.SET, Role.CONSTANT):
                return node if fine else "constant"
            return role, node.name in own, node.type if fine else None
        if isinstance(node, Number) or not children(node):
            return node if fine else "constant"
        return node.op, tuple(self._skeleton(child, fine, own) for child in children(node))
