"""Traits of how a clause is written: its size, its origin, and its likeness to the author's."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Flag, auto

from eventb.drafting.clauses import ClauseTree
from eventb.drafting.simplification import negated, simplified
from eventb.explore import ancestry
from eventb.explore.engine.system import names_used
from eventb.formula import Apply, Assignment, Becomes, Formula, Name, Number, Op, free_names, size
from eventb.search.ranking.registry import EITHER, FLAW, MERIT, trait
from eventb.search.ranking.similarity import Surroundings, key_of, pattern_of
from eventb.static import Role

_LONG = 10
"""Beyond so many nodes, each one counts a quarter."""


class ClauseOrigin(Flag):
    """How a generator came by a clause."""

    LISTED = 0
    """It is one of the model's clauses, or one of all the small ones."""
    GOAL = auto()
    """It is a failing goal or a part of one, or solves it."""
    PATCHED = auto()
    """It is a disjunction that was made to fit the samples."""
    RETYPING = auto()
    """It is for an event that has lost the guard that typed a parameter."""
    LAST_RESORT = auto()
    """It is an action that allows any after-values with which the POs hold."""


class ClauseForm:
    """One guard or action in the model around it."""

    def __init__(self, clause: ClauseTree, model: Surroundings, origin: ClauseOrigin) -> None:
        self.clause, self.model, self.origin = clause, model, origin
        self.site, self.peers = model.site, model.peers
        self.key = key_of(clause)


class GuardForm(ClauseForm):
    def __init__(self, guard: Formula, model: Surroundings, origin: ClauseOrigin) -> None:
        super().__init__(guard, model, origin)
        self.guard = guard
        self.variables = {n for n in free_names(guard) if self.site.role(n) is Role.VARIABLE}
        self.is_trivial = not free_names(simplified(guard))


class ActionForm(ClauseForm):
    def __init__(self, action: Assignment, model: Surroundings, origin: ClauseOrigin) -> None:
        super().__init__(action, model, origin)
        self.action = action
        self.target = action.targets[0].name
        """The first of its variables."""
        self.targets = {target.name for target in action.targets}


@dataclass(frozen=True)
class Replacement:
    """A clause of the author's that a candidate holds to be wrong."""

    old: ClauseTree
    model: Surroundings
    is_neighbour: bool
    """Whether the candidate differs from it in one operator, name or number."""


def length(clause: ClauseTree) -> int:
    """The number of nodes, as the clause is written."""
    if not isinstance(clause, Assignment):
        return size(clause)
    value = clause.values[0]
    is_point_update = isinstance(value, Apply) and value.op is Op.OVERRIDE
    return sum(map(size, clause.values)) + (0 if is_point_update else 2)


def _bulk(form: ClauseForm) -> float:
    nodes = length(form.clause)
    return min(nodes, _LONG) + max(0, nodes - _LONG) / 4


# The prior: the reader is better off with the shorter of two likely clauses.
@trait(ClauseForm, FLAW, "it is long, and new to the model", prior=0.2, adds_up=True)
def new_size(form: ClauseForm) -> float:
    return 0 if form.model.has_clause(form.key) else _bulk(form)


@trait(ClauseForm, FLAW, "it is long, though another event has it", adds_up=True)
def borrowed_size(form: ClauseForm) -> float:
    return _bulk(form) if form.model.has_clause(form.key) else 0


@trait(ClauseForm, FLAW, "it has terms that the machine doesn't", adds_up=True)
def new_terms(form: ClauseForm) -> int:
    return form.model.new_terms(form.clause)


@trait(ClauseForm, MERIT, "the abstract event has it")
def in_abstract_event(form: ClauseForm) -> bool:
    return form.key in form.model.above.keys


# The prior: the weights are fitted on machines without their refinements.
@trait(ClauseForm, MERIT, "a refinement of the event has it", prior=-3.0)
def in_refinement(form: ClauseForm) -> bool:
    return form.key in form.model.below.keys


@trait(ClauseForm, MERIT, "other events pair it with a clause of this one")
def goes_with(form: ClauseForm) -> float:
    others = form.peers.others
    holders = [each for each in others if form.key in each.keys]
    shared = {key for each in holders for key in each.keys & form.peers.own.keys}
    confidences = (
        sum(key in each.keys for each in holders) / (1 + sum(key in each.keys for each in others))
        for key in shared
    )
    return max(confidences, default=0)


@trait(ClauseForm, FLAW, "it gives the event all the guards, or all the actions, of another")
def copies_event(form: ClauseForm) -> bool:
    def of_its_kind(keys: set[ClauseTree]) -> set[ClauseTree]:
        is_action = isinstance(form.key, Assignment)
        return {key for key in keys if isinstance(key, Assignment) == is_action}

    holders = (each for each in form.peers.ordinary if form.key in each.keys)
    return any(
        of_its_kind(e.keys) == of_its_kind(form.peers.own.keys) | {form.key} for e in holders
    )


@trait(ClauseForm, MERIT, "it has a form that the machine uses")
def usual_pattern(form: ClauseForm) -> bool:
    pattern = pattern_of(form.key, form.site, fine=False)
    return any(pattern in each.patterns[False] for each in (form.peers.own, *form.peers.others))


@trait(ClauseForm, MERIT, "it completes the pattern of another event")
def completes_pattern(form: ClauseForm) -> float:
    return _completion(form, fine=False)


@trait(ClauseForm, MERIT, "it completes the pattern of another event")
def completes_fine_pattern(form: ClauseForm) -> float:
    return _completion(form, fine=True)


def _completion(form: ClauseForm, *, fine: bool) -> float:
    """How close the clause brings the event to another that has one more of its pattern."""
    pattern = pattern_of(form.key, form.site, fine=fine)
    ours, best = form.peers.own.patterns[fine], 0.0
    for theirs in (each.patterns[fine] for each in form.peers.ordinary):
        if theirs[pattern] > ours[pattern]:
            common = (ours & theirs).total() + 1
            best = max(best, common / (ours.total() + 1 + theirs.total() - common))
    return best * best


@trait(ClauseForm, MERIT, "it follows from the failing goal")
def from_goal(form: ClauseForm) -> bool:
    return ClauseOrigin.GOAL in form.origin


# The prior: too few lessons offer such a guard.
@trait(GuardForm, EITHER, "it only fits the samples, or only seems to say something", prior=2.5)
def patchwork(form: GuardForm) -> bool:
    return ClauseOrigin.PATCHED in form.origin or (form.is_trivial and bool(form.variables))


@trait(GuardForm, EITHER, "it only gives a type")
def only_types(form: GuardForm) -> bool:
    return form.is_trivial and not form.variables


# The prior: nothing else shows what such a guard was, if no PO needs it.
@trait(GuardForm, MERIT, "another event has it for a parameter of that name", prior=-2.0)
def types_as_namesake(form: GuardForm) -> bool:
    on_parameter = not form.site.event.parameters.keys().isdisjoint(free_names(form.guard))
    is_elsewhere = any(form.key in each.keys for each in form.peers.others)
    return ClauseOrigin.RETYPING in form.origin and on_parameter and is_elsewhere


@trait(GuardForm, MERIT, "another event has the opposite guard")
def opposite_elsewhere(form: GuardForm) -> bool:
    opposite = key_of(negated(form.guard))
    return any(opposite in each.keys for each in form.peers.others)


@trait(GuardForm, EITHER, "it is an equation")
def equation(form: GuardForm) -> bool:
    return isinstance(form.guard, Apply) and form.guard.op is Op.EQ


@trait(GuardForm, EITHER, "it tests a membership")
def membership(form: GuardForm) -> bool:
    return isinstance(form.guard, Apply) and form.guard.op in (Op.IN, Op.NOT_IN)


@trait(ActionForm, EITHER, "it chooses among values")
def chooses(form: ActionForm) -> bool:
    return form.action.kind is not Becomes.EQUAL


# The prior: it draws an objection, unless no definite value would do.
@trait(ActionForm, FLAW, "it allows whatever keeps the POs true", prior=4.0)
def last_resort(form: ActionForm) -> bool:
    return ClauseOrigin.LAST_RESORT in form.origin


@trait(ActionForm, MERIT, "it is the plainest value to start with")
def plain_start(form: ActionForm) -> bool:
    is_definite = form.action.kind is Becomes.EQUAL
    return form.site.event.is_initialisation and is_definite and _is_nil(form.action.values[0])


# The prior: the author declared that function for something, and no lesson is its only use.
@trait(ActionForm, MERIT, "it looks its value up in a constant that nothing else reads", prior=-2.0)
def reads_idle_table(form: ActionForm) -> bool:
    value = form.action.values[0]
    match value:
        case Apply(Op.OVERRIDE, (_, Apply(Op.SET, (Apply(Op.MAPLET, (_, entry)),)))):
            value = entry
    match value:
        case Apply(Op.CALL, (Name(name), _)) if form.site.role(name) is Role.CONSTANT:
            return all(name not in names_used(each) for each in ancestry(form.site.machine))
    return False


def _is_nil(value: Formula) -> bool:
    match value:
        case Apply(Op.CARTESIAN, (_, Apply(Op.SET, (each,)))):
            return _is_nil(each)
    return value == Number(0) or (isinstance(value, Apply) and value.op in (Op.EMPTY, Op.FALSE))


@trait(Replacement, MERIT, "it differs from the present clause in one place")
def near_miss(replacement: Replacement) -> bool:
    return replacement.is_neighbour


@trait(Replacement, FLAW, "the clause that it replaces has a form that other events use")
def drops_usual(replacement: Replacement) -> bool:
    model = replacement.model
    pattern = pattern_of(key_of(replacement.old), model.site, fine=True)
    return any(pattern in each.patterns[True] for each in model.peers.others)
