"""Asking the evaluator, not the prover, whether a PO fails in one state."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass

from eventb.evaluator import (
    Effort,
    EvaluationError,
    LazySet,
    State,
    Value,
    compile_choices,
    compile_formula,
)
from eventb.formula import Formula, conj, free_names, neg
from eventb.pog import Obligation
from eventb.search.site import Site

Test = Callable[[State], bool]


def glance() -> Effort:
    """Enough to find the usual witness. Whatever this misses, the prover finds."""
    return Effort(samples=5, widest=64, steps=2000)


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


def holds(predicate: Formula) -> Callable[[State], bool | None]:
    """None where it is ill defined, or beyond the evaluator."""
    compiled = compile_formula(predicate)

    def value(state: State) -> bool | None:
        try:
            return bool(compiled(state))
        except EvaluationError:
            return None

    return value


def failure_test(site: Site, po: Obligation, known: Container[str]) -> Test:
    """Unless the PO is about a guard, the test is for states in which all the guards hold."""
    given = po.sequent.local if site.is_of_guard(po) else po.sequent.local[len(site.guards) :]
    return _satisfiable([*given, neg(po.sequent.goal)], known)


def _satisfiable(predicates: Sequence[Formula], known: Container[str]) -> Test:
    whole = conj(predicates)
    unknown = [node for name, node in free_names(whole).items() if name not in known]
    if not unknown:
        compiled = compile_formula(whole, assume_defined=True)
    else:
        choices = compile_choices(unknown, predicates)

        def compiled(state: State, /) -> bool:
            return bool(choices(state, glance()))

    def test(state: State) -> bool:
        try:
            return bool(compiled(state))
        except EvaluationError:
            return False

    return test
