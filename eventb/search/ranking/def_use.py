"""Traits of the names that a clause tests or sets, beside how the other events use them."""

from __future__ import annotations

from collections.abc import Set as AbstractSet
from dataclasses import dataclass

from eventb.drafting.spelling import declaration
from eventb.formula import Apply, Assignment, Name, Op, conjuncts
from eventb.search.ranking.forms import ActionForm, ClauseForm, GuardForm
from eventb.search.ranking.registry import EITHER, FLAW, MERIT, trait
from eventb.search.ranking.similarity import Peers, Profile
from eventb.search.site import typing
from eventb.search.synthesis.borrowing import reads


@dataclass(frozen=True)
class FreeParameters:
    """Parameters that a guard only types."""

    names: AbstractSet[Name]
    peers: Peers


def unused_parameters(event: Profile) -> set[str]:
    """The parameters that no action reads."""
    return set(event.event.parameters).difference(*map(reads, event.actions))


@trait(ClauseForm, EITHER, "it reads none of the event's parameters")
def ignores_parameters(form: ClauseForm) -> bool:
    parameters = form.site.event.parameters.keys()
    return bool(parameters) and parameters.isdisjoint(reads(form.clause))


@trait(GuardForm, EITHER, "it tests only variables that the event tests already")
def tests_again(form: GuardForm) -> bool:
    return bool(form.variables) and form.variables <= form.peers.own.tested


@trait(GuardForm, EITHER, "it tests a variable that no event tests")
def tests_untested(form: GuardForm) -> bool:
    events = form.peers.own, *form.peers.others
    return any(all(name not in each.tested for each in events) for name in form.variables)


@trait(GuardForm, FLAW, "it tests a variable that no event tests, and that its event leaves alone")
def tests_aside(form: GuardForm) -> bool:
    own = form.peers.own
    return bool(
        form.variables - own.written.union(own.tested, *(e.tested for e in form.peers.others))
    )


@trait(GuardForm, EITHER, "it tests only variables of the abstract machine")
def tests_old_variables(form: GuardForm) -> bool:
    above = form.site.machine.abstract
    return bool(above and form.variables and form.variables <= above.variables.keys())


@trait(GuardForm, EITHER, "it waits for a value that another event gives")
def awaits_value(form: GuardForm) -> bool:
    return form.key in form.peers.outcomes


@trait(FreeParameters, FLAW, "other events constrain their parameters of the same type")
def type_constrained(free: FreeParameters) -> float:
    def of_such_type(names: set[Name]) -> bool:
        return any(each.type == name.type for each in names for name in free.names)

    events = [each for each in free.peers.ordinary if of_such_type(_parameters(each))]
    # The share is shrunk towards 0 where there are few such events.
    return sum(not of_such_type(_only_typed(each)) for each in events) / (0.5 + len(events))


def _parameters(event: Profile) -> set[Name]:
    return {Name(name, type_) for name, type_ in event.event.parameters.items()}


def _only_typed(event: Profile) -> set[Name]:
    parts = {part for guard in event.guards for part in conjuncts(guard)}
    return {each for each in _parameters(event) if {declaration(each), typing([each])} & parts}


# The prior: too few lessons have such a parameter.
@trait(ActionForm, MERIT, "it uses a parameter that no action used", prior=-1.0)
def uses_idle_parameter(form: ActionForm) -> bool:
    return not unused_parameters(form.peers.own).isdisjoint(reads(form.action))


@trait(ActionForm, EITHER, "no other event sets the variable")
def sole_writer(form: ActionForm) -> bool:
    return all(form.targets.isdisjoint(each.written) for each in form.peers.ordinary)


@trait(ActionForm, EITHER, "many events set the variable")
def usually_written(form: ActionForm) -> float:
    events = form.peers.ordinary
    return sum(form.target in each.written for each in events) / (1 + len(events))


@trait(ActionForm, FLAW, "events that make such a change leave this variable to others")
def written_apart(form: ActionForm) -> bool:
    writers = [each for each in form.peers.ordinary if form.target in each.written]
    allies = [each for each in form.peers.ordinary if each.written & form.peers.own.written]
    is_ordinary = not form.site.event.is_initialisation
    return is_ordinary and bool(writers and allies) and set(writers).isdisjoint(allies)


@trait(ActionForm, MERIT, "it makes up for what another event does to the variable")
def balances(form: ActionForm) -> bool:
    actions = (action for each in form.peers.ordinary for action in each.actions)
    trends = {_trend(each) for each in actions if each.targets[0].name == form.target}
    trend = _trend(form.action)
    return -trend in trends and trend not in trends


def _trend(action: Assignment) -> int:
    """1 if the action makes its variable grow, -1 if it makes it shrink, else 0."""
    match action.values[0]:
        case Apply(Op.PLUS | Op.UNION | Op.OVERRIDE, (old, _)) if old in action.targets:
            return 1
        case Apply(Op.MINUS | Op.SET_MINUS | Op.RAN_SUBTRACT, (old, _)) if old in action.targets:
            return -1
        case Apply(Op.DOM_SUBTRACT, (_, old)) if old in action.targets:
            return -1
    return 0
