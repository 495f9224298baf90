"""Evaluates Event-B formulas on concrete values: exactly, or not at all.

It shares nothing with any SMT encoding, so that it can judge what a solver says.
"""

from eventb.evaluator.choices import Chooser, compile_assignment, in_order, successors
from eventb.evaluator.compiler import compile_formula, evaluate, holds, is_total
from eventb.evaluator.sets import (
    Closure,
    InfiniteCarrier,
    LazySet,
    compact,
    ordered,
    samples,
    settled,
    sort_key,
)
from eventb.evaluator.solutions import StepBudget, split, with_steps
from eventb.evaluator.text import ElementNames, element_names, value_text
from eventb.evaluator.values import (
    Compiled,
    Constructed,
    Element,
    EvaluationError,
    IllDefined,
    State,
    Undecided,
    Value,
    carrier_set,
)

__all__ = [
    "Chooser",
    "Closure",
    "Compiled",
    "Constructed",
    "Element",
    "ElementNames",
    "EvaluationError",
    "IllDefined",
    "InfiniteCarrier",
    "LazySet",
    "State",
    "StepBudget",
    "Undecided",
    "Value",
    "carrier_set",
    "compact",
    "compile_assignment",
    "compile_formula",
    "element_names",
    "evaluate",
    "holds",
    "in_order",
    "is_total",
    "ordered",
    "samples",
    "settled",
    "sort_key",
    "split",
    "successors",
    "value_text",
    "with_steps",
]
