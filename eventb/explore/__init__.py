"""What a machine can really do: bounded exploration on small instances of its contexts."""

from eventb.explore.analyses.consistency import (
    conflicting_axioms,
    contradictory_invariants,
    infeasible_initialisation,
)
from eventb.explore.analyses.deadlocks import can_get_stuck, stuck_states
from eventb.explore.analyses.explanation import Blame, Explanation, explain
from eventb.explore.analyses.occurrence import Occurrences, first_steps
from eventb.explore.analyses.survey import Survey, survey
from eventb.explore.assumptions import stated_above, stated_axioms, stated_invariants
from eventb.explore.engine.checks import StepFilter
from eventb.explore.engine.choosing import BoundedChooser, after_values
from eventb.explore.engine.findings import Finding, Reach, Tally
from eventb.explore.engine.frontiers import ByDistance
from eventb.explore.engine.instances import (
    Instance,
    instance_for,
    instances_of,
    is_lemma,
    reads_tables,
)
from eventb.explore.engine.rules import Row
from eventb.explore.engine.search import Bounds, Edge, Search, Visit
from eventb.explore.engine.system import ancestry, guards_of, is_damaged, ordinary_events, system_of
from eventb.explore.engine.traces import Step, StepText, Trace, brief, equations, listed
from eventb.explore.states.random_walk import RandomWalk
from eventb.explore.states.reachable import ReachableSample, SampledStep, sample
from eventb.explore.states.scaled_axioms import scaled_down
from eventb.refuter import MEDIUM, SMALL, SMALLEST

__all__ = [
    "MEDIUM",
    "SMALL",
    "SMALLEST",
    "Blame",
    "BoundedChooser",
    "Bounds",
    "ByDistance",
    "Edge",
    "Explanation",
    "Finding",
    "Instance",
    "Occurrences",
    "RandomWalk",
    "Reach",
    "ReachableSample",
    "Row",
    "SampledStep",
    "Search",
    "Step",
    "StepFilter",
    "StepText",
    "Survey",
    "Tally",
    "Trace",
    "Visit",
    "after_values",
    "ancestry",
    "brief",
    "can_get_stuck",
    "conflicting_axioms",
    "contradictory_invariants",
    "equations",
    "explain",
    "first_steps",
    "guards_of",
    "infeasible_initialisation",
    "instance_for",
    "instances_of",
    "is_damaged",
    "is_lemma",
    "listed",
    "ordinary_events",
    "reads_tables",
    "sample",
    "scaled_down",
    "stated_above",
    "stated_axioms",
    "stated_invariants",
    "stuck_states",
    "survey",
    "system_of",
]
