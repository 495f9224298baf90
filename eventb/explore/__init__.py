"""What a machine can really do: bounded exploration on small instances of its contexts."""

from eventb.explore.explanation import Blame, Explanation, explain
from eventb.explore.findings import Finding, Reach
from eventb.explore.instances import Instance, instance_for, instances_of
from eventb.explore.occurrence import Occurrences
from eventb.explore.sampling import Sample, Transition, sample
from eventb.explore.survey import Survey, survey
from eventb.explore.system import ordinary_events
from eventb.explore.traces import Step, StepText, Trace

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
