"""Axioms, invariants or an initialisation that nothing satisfies. Every PO after them holds."""

from __future__ import annotations

from collections.abc import Sequence

from eventb.explore.assumptions import stated_above, stated_axioms
from eventb.explore.checks import Invariants
from eventb.explore.instances import instances_of
from eventb.explore.search import Bounds, Search
from eventb.explore.system import system_of
from eventb.formula import TOP, Formula, conj, feasibility, neg
from eventb.model import INITIALISATION
from eventb.pog import Assumptions, Sequent
from eventb.prover import Prover
from eventb.static import CheckedClause, CheckedContext, CheckedMachine


def contradictory_axioms(context: CheckedContext, prover: Prover) -> list[str]:
    """The labels of axioms that can't hold together, given the contexts that it extends."""
    return _conflict(stated_axioms(context.ancestors), context.axioms, prover)


def contradictory_invariants(machine: CheckedMachine, prover: Prover) -> list[str]:
    """The labels of invariants that can't hold together, given the axioms and abstractions."""
    if _starts_lawfully(machine):
        return []
    return _conflict(stated_above(machine.state), machine.invariants, prover)


def infeasible_initialisation(machine: CheckedMachine, prover: Prover) -> list[str]:
    """The labels of initial actions that have no value to give, whatever the constants."""
    event = machine.events.get(INITIALISATION)
    axioms = stated_axioms(machine.contexts)
    return [
        action.label
        for action in (event.actions if event else ())
        if not action.default
        and (condition := feasibility(action.assignment)) != TOP
        and not _starts_lawfully(machine)
        and _refutes(axioms, [condition], prover)
    ]


def _starts_lawfully(machine: CheckedMachine) -> bool:
    """One initial state in which the invariants hold spares us the prover."""
    system = system_of(machine, joint=True)
    if system.start is None:
        return False
    for instance in instances_of(machine).usual():
        search, invariants = Search(system, instance, Bounds(0)), Invariants(system, instance)
        if any(invariants.surely_hold(edge.target) for edge in search.visit(None).edges):
            return True
    return False


def _conflict(given: Assumptions, clauses: Sequence[CheckedClause], prover: Prover) -> list[str]:
    """A group that is contradictory, and that is not once a clause is left out."""

    def contradictory(group: Sequence[CheckedClause]) -> bool:
        return _refutes(given, [clause.formula for clause in group], prover)

    kept = [clause for clause in clauses if not clause.theorem]
    if not kept or not contradictory(kept) or contradictory([]):
        return []
    chunk = len(kept)
    while chunk > 1:
        chunk = (chunk + 1) // 2
        for start in reversed(range(0, len(kept), chunk)):
            if (rest := kept[:start] + kept[start + chunk :]) and contradictory(rest):
                kept = rest
    return [clause.label for clause in kept]


def _refutes(given: Assumptions, predicates: Sequence[Formula], prover: Prover) -> bool:
    return prover.prove(Sequent(given, (), neg(conj(predicates))), quick=True).proved
