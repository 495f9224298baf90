"""What a machine can really do: bounded exploration on small instances of its contexts."""

from eventb.explore.analyses.explanation import Blame, Explanation, explain
from eventb.explore.analyses.occurrence import Occurrences
from eventb.explore.analyses.survey import Survey, survey
from eventb.explore.engine.findings import Finding, Reach
from eventb.explore.engine.system import ordinary_events
from eventb.explore.engine.traces import Step, StepText, Trace
from eventb.explore.states.instances import Instance, instance_for, instances_of
from eventb.explore.states.reachable import Sample, Transition, sample

__all__ = [
    "Blame",
    "Explanation",
    "Finding",
    "Instance",
    "Occurrences",
    "Reach",
    "Sample",
    "Step",
    "StepText",
    "Survey",
    "Trace",
    "Transition",
    "explain",
    "instance_for",
    "instances_of",
    "ordinary_events",
    "sample",
    "survey",
]
