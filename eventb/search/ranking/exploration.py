"""How much a repaired machine can still do, by a short exploration."""

from __future__ import annotations

from collections import Counter
from itertools import islice
from math import log

from eventb.explore import instances_of, ordinary_events, sample
from eventb.search.ranking.candidates import Features
from eventb.search.site import Site

_STATES = 60


def liveliness(site: Site) -> Features:
    """Only the differences between candidates for one event mean anything."""
    instances = list(islice(instances_of(site.machine).usual(), 2))
    seen = sample(site.machine, states=_STATES, lawful=False, instances=instances)
    steps = Counter(step.event for step in seen.transitions)
    dead = sum(not steps[event.label] for event in ordinary_events(site.machine))
    moving = {id(step.before) for step in seen.transitions}
    stuck = sum(id(state) not in moving for state in seen.states)
    own = [step for step in seen.transitions if step.event == site.label]
    return {
        "dead_events": log(1 + dead),
        "surely_dead": log(1 + dead) * seen.exhausted,
        "never_occurs": not own,
        "gets_stuck": stuck > 0,
        "few_states": -log(1 + len(seen.states)),
        "seldom_occurs": -log(
            (1 + len({id(step.before) for step in own})) / (1 + len(seen.states))
        ),
    }
