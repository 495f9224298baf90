"""Traits of how much a repaired machine can still do. Only the best few candidates get these."""

from __future__ import annotations

from itertools import islice
from math import log

from eventb.explore import instances_of, ordinary_events, sample
from eventb.search.ranking.registry import FLAW, trait
from eventb.search.site import Site

_STATES = 60


class Exploration:
    """A short run of the machine. Only differences between one event's candidates mean anything."""

    def __init__(self, site: Site) -> None:
        instances = list(islice(instances_of(site.machine).usual(), 2))
        self.site = site
        self.seen = sample(site.machine, states=_STATES, lawful=False, instances=instances)


@trait(Exploration, FLAW, "some events never occurred")
def dead_events(run: Exploration) -> float:
    occurred = {step.event for step in run.seen.transitions}
    return log(1 + sum(each.label not in occurred for each in ordinary_events(run.site.machine)))


# The prior: too few lessons have a machine that small.
@trait(Exploration, FLAW, "some events can never occur", prior=2.0)
def surely_dead_events(run: Exploration) -> float:
    return dead_events(run) * run.seen.exhausted


@trait(Exploration, FLAW, "the machine deadlocks")
def deadlocks(run: Exploration) -> bool:
    moving = {id(step.before) for step in run.seen.transitions}
    return any(id(state) not in moving for state in run.seen.states)


@trait(Exploration, FLAW, "the machine reaches few states")
def few_states(run: Exploration) -> float:
    return -log(1 + len(run.seen.states))


@trait(Exploration, FLAW, "the event can occur in few of the states")
def seldom_occurs(run: Exploration) -> float:
    starts = {id(step.before) for step in run.seen.transitions if step.event == run.site.label}
    return -log((1 + len(starts)) / (1 + len(run.seen.states)))
