"""Finds the invariants that prove a correct machine. docs/invariants.md says how."""

from eventb.inference.guesses import GuessReview, review
from eventb.inference.inference import Inference, Invariants, explained, infer, inferences
from eventb.inference.runs import runs_of
from eventb.inference.typings import typings

__all__ = [
    "GuessReview",
    "Inference",
    "Invariants",
    "explained",
    "infer",
    "inferences",
    "review",
    "runs_of",
    "typings",
]
