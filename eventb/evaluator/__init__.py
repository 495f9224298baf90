"""Evaluates Event-B formulas on concrete values: exactly, or not at all.

It shares nothing with any SMT encoding, so that it can judge what a solver says.
"""

from eventb.evaluator.choices import Choices, compile_assignment, compile_choices, successors
from eventb.evaluator.compiler import compile_formula, evaluate, is_total
from eventb.evaluator.sets import (
    InfiniteCarrier,
    LazySet,
    Origin,
    compact,
    ordered,
    settled,
    sort_key,
)
from eventb.evaluator.solutions import Effort, with_steps
from eventb.evaluator.text import ElementNames, element_names, value_text
from eventb.evaluator.values import (
    Compiled,
    Element,
    EvaluationError,
    IllDefined,
    State,
    Undecided,
    Value,
    carrier_set,
)

__all__ = [
    "Choices",
    "Compiled",
    "Effort",
    "Element",
    "ElementNames",
    "EvaluationError",
    "IllDefined",
    "InfiniteCarrier",
    "LazySet",
    "Origin",
    "State",
    "Undecided",
    "Value",
    "carrier_set",
    "compact",
    "compile_assignment",
    "compile_choices",
    "compile_formula",
    "element_names",
    "evaluate",
    "is_total",
    "ordered",
    "settled",
    "sort_key",
    "successors",
    "value_text",
    "with_steps",
]
