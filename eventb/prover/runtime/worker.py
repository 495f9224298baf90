"""The process that runs the solvers, so that a crash or a hang costs one verdict."""

from collections.abc import Iterator
from importlib import import_module

from eventb.processes import serve
from eventb.prover.tactics.hypothesis_index import HypothesisIndex
from eventb.prover.tactics.proofs import Solvers
from eventb.prover.tactics.steps import decide
from eventb.prover.tasks import Batch, TaskResult, failure
from eventb.sequents import Assumptions, Sequent
from eventb.smt import Solver
from eventb.theories import uses_theories


def _prepare_refuter() -> None:
    """Every check of a model with axioms needs it, to find a model of them."""
    import_module("eventb.refuter")
    Solver({}).close()  # The next one reuses its memory, which is most of what it costs.


def main() -> None:
    solvers = Solvers()
    known: dict[bytes | None, tuple[Assumptions, HypothesisIndex]] = {}

    def answer(batch: Batch) -> Iterator[TaskResult]:
        for key, parent, predicates in batch.blocks:
            above, index = known.get(parent, (None, None))
            known[key] = Assumptions(above, predicates), HypothesisIndex(index, predicates)
        for task in batch.tasks:
            shared, index = known[task.shared]
            try:
                sequent = Sequent(shared, task.local, task.goal)
                if uses_theories(sequent.predicates()):
                    from eventb.prover.theories import decide_with_theories

                    yield decide_with_theories(solvers, task, sequent)
                else:
                    yield decide(solvers, task, index, sequent)
            except Exception as error:
                yield failure(f"the prover failed: {type(error).__name__}: {error}")

    serve(answer, preparations=(solvers.prepare, _prepare_refuter))
