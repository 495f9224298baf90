"""Finds the invariants that prove a correct machine. docs/invariants.md says how."""

from eventb.inference.guesses import Review, review
from eventb.inference.inference import Inference, Invariants, explained, infer, inferences
from eventb.inference.runs import runs_of
from eventb.inference.typings import typings

__all__ = [
    "Inference",
    "Invariants",
    "Review",
    "explained",
    "infer",
    "inferences",
    "review",
    "runs_of",
    "typings",
]
