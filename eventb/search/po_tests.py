"""Asking the evaluator, not the prover, whether a PO fails in one state."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass

from eventb.evaluator import (
    Chooser,
    EvaluationError,
    LazySet,
    State,
    StepBudget,
    Value,
    compile_formula,
)
from eventb.formula import conj, free_names
from eventb.pog import Obligation
from eventb.search.site import Site

Test = Callable[[State], bool]


def glance() -> StepBudget:
    """Enough to find the usual witness. Whatever this misses, the prover finds."""
    return StepBudget(samples=5, widest=64, steps=2000)


def fingerprint(values: Iterable[Value]) -> tuple[Value, ...]:
    """Fit for a key. Sets that may be too large to compare count as equal only if they are one."""
    return tuple(
        [
            _Same(v) if isinstance(v, LazySet) else fingerprint(v) if type(v) is tuple else v
            for v in values
        ]
    )


@dataclass(frozen=True, eq=False)
class _Same:
    value: LazySet

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)


def failure_test(site: Site, po: Obligation, known: Container[str]) -> Test:
    """A test of whether the PO fails in a state. Unless it is a guard's, the guards must hold."""
    *local, denial = po.sequent.failure
    predicates = [*(local if site.is_of_guard(po) else local[len(site.guards) :]), denial]
    whole = conj(predicates)
    unknown = [node for name, node in free_names(whole).items() if name not in known]
    if not unknown:
        compiled = compile_formula(whole, assume_defined=True)
    else:
        choices = Chooser(unknown, predicates)

        def compiled(state: State, /) -> bool:
            return bool(choices(state, glance()))

    def test(state: State) -> bool:
        try:
            return bool(compiled(state))
        except EvaluationError:
            return False

    return test
