"""Axioms, invariants or an initialisation that nothing satisfies. Every PO after them holds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from eventb.explore.assumptions import stated_above, stated_axioms
from eventb.explore.engine.checks import InvariantTest
from eventb.explore.engine.instances import instances_of
from eventb.explore.engine.search import Bounds, Search
from eventb.explore.engine.system import system_of
from eventb.formula import BOTTOM, TOP, Formula, conj, feasibility, neg, well_definedness
from eventb.model import INITIALISATION
from eventb.pog import Assumptions, Sequent
from eventb.prover import Prover
from eventb.static import CheckedClause, CheckedContext, CheckedMachine

_T = TypeVar("_T")


def conflicting_axioms(
    contexts: Sequence[CheckedContext], prover: Prover
) -> list[tuple[CheckedContext, str]]:
    """Axioms that can't hold together, each as its context and label."""
    nothing = stated_axioms(())
    axioms = [(c, axiom) for c in contexts for axiom in c.axioms if not axiom.theorem]

    def denial(group: Sequence[tuple[CheckedContext, CheckedClause]]) -> Sequent:
        return Sequent(nothing, (), neg(conj([axiom.formula for _, axiom in group])))

    # Among fewer axioms the prover sees more, so each context is also tried without the later ones.
    parts = [[a for a in axioms if a[0] is c or a[0] in c.ancestors] for c in contexts]
    for part in filter(None, (*parts, axioms)):
        if found := _least(part, lambda group: prover.prove(denial(group), quick=True).proved):
            break
    else:
        found = _least(axioms, lambda group: prover.prove_briefly(denial(group)).proved)
    return [(context, axiom.label) for context, axiom in found]


def conflicting_facts(facts: Sequence[tuple[str, Formula]], prover: Prover) -> list[str]:
    """The labels of closed facts that can't hold together. They need not be well defined."""

    def denial(group: Sequence[tuple[str, Formula]]) -> Sequent:
        parts = [part for _, fact in group for part in (well_definedness(fact), fact)]
        return Sequent(stated_axioms(()), tuple(each for each in parts if each != TOP), BOTTOM)

    found = _least(list(facts), lambda group: prover.prove_briefly(denial(group)).proved)
    return list(dict.fromkeys(label for label, _ in found))


def contradictory_invariants(machine: CheckedMachine, prover: Prover) -> list[str]:
    """The labels that `conflicting_invariants` gives, looking first at the initial states."""
    return [] if _starts_lawfully(machine) else conflicting_invariants(machine, prover)


def conflicting_invariants(machine: CheckedMachine, prover: Prover) -> list[str]:
    """The labels of invariants that can't hold together, given the axioms and abstractions."""
    given = stated_above(machine.state)
    stated = [clause for clause in machine.invariants if not clause.theorem]
    found = _least(stated, lambda group: _refutes(given, [c.formula for c in group], prover))
    return [] if found and _refutes(given, [], prover) else [clause.label for clause in found]


def infeasible_initialisation(machine: CheckedMachine, prover: Prover) -> list[str]:
    """The labels of initial actions that have no value to give, whatever the constants."""
    event = machine.events.get(INITIALISATION)
    axioms = stated_axioms(machine.contexts)
    return [
        action.label
        for action in (event.actions if event else ())
        if not action.default
        and (condition := feasibility(action.assignment)) != TOP
        and _refutes(axioms, [condition], prover)
    ]


def _starts_lawfully(machine: CheckedMachine) -> bool:
    """Whether the invariants hold in some initial state, which spares us the prover."""
    system = system_of(machine, joint=True)
    if system.start is None:
        return False
    for instance in instances_of(machine).usual():
        search, invariants = Search(system, instance, Bounds(0)), InvariantTest(system, instance)
        if any(invariants.surely_hold(edge.target) for edge in search.visit(None).edges):
            return True
    return False


def _least(kept: list[_T], contradictory: Callable[[list[_T]], bool]) -> list[_T]:
    """A group that is contradictory, and that is not once a clause is left out. Empty if none."""
    if not kept or not contradictory(kept):
        return []
    chunk = len(kept)
    while chunk > 1:
        chunk = (chunk + 1) // 2
        for start in reversed(range(0, len(kept), chunk)):
            if (rest := kept[:start] + kept[start + chunk :]) and contradictory(rest):
                kept = rest
    return kept


def _refutes(given: Assumptions, predicates: Sequence[Formula], prover: Prover) -> bool:
    return prover.prove(Sequent(given, (), neg(conj(predicates))), quick=True).proved
