"""The obligations that belong to no event: those of axioms, invariants and variants."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from eventb.formula import (
    INT,
    BoolType,
    Formula,
    Op,
    PowerType,
    ProductType,
    Type,
    is_trivial,
    make,
    well_definedness,
)
from eventb.model import DEFAULT_VARIANT_LABEL
from eventb.pog.hypotheses import Prefixes, abstract_invariants, axioms_of, invariants_of
from eventb.pog.obligation import Kind, Obligation
from eventb.sequents import Assumptions, Sequent
from eventb.static import CheckedClause, CheckedContext, MachineState


def context_obligations(context: CheckedContext) -> Iterator[Obligation]:
    return _of_predicates(context.name, axioms_of(context.ancestors), context.axioms)


def state_obligations(state: MachineState) -> Iterator[Obligation]:
    yield from _of_predicates(state.name, abstract_invariants(state), state.invariants)
    yield from variant_obligations(state)


def variant_obligations(state: MachineState) -> Iterator[Obligation]:
    """VWD and FIN."""
    for variant in state.variants:
        goals = [(Kind.VWD, well_definedness(variant.formula))]
        if variant.formula.type != INT and not _is_finite(variant.formula.type):
            goals.append((Kind.FIN, make(Op.FINITE, variant.formula)))
        label = variant_label(state, variant)
        for kind, goal in goals:
            if not is_trivial(goal):
                sequent = Sequent(invariants_of(state), (), goal)
                yield Obligation(state.name, po_name(None, label, kind), kind, sequent, None, label)


def po_name(event: str | None, label: str | None, kind: Kind) -> str:
    return "/".join(part for part in (event, label, kind) if part is not None)


def variant_label(state: MachineState, variant: CheckedClause) -> str | None:
    """A lone variant with the default label is left out of names, as before variants had labels."""
    alone = len(state.variants) == 1 and variant.label == DEFAULT_VARIANT_LABEL
    return None if alone else variant.label


def own_goals(clause: CheckedClause) -> Iterator[tuple[Kind, Formula]]:
    """What must follow from the predicates before an axiom, an invariant or a guard."""
    condition = well_definedness(clause.formula)
    if not is_trivial(condition):
        yield Kind.WD, condition
    if clause.theorem and not is_trivial(clause.formula):
        yield Kind.THM, clause.formula


def _of_predicates(
    component: str, base: Assumptions, clauses: Sequence[CheckedClause]
) -> Iterator[Obligation]:
    prefixes = Prefixes(base, [clause.formula for clause in clauses])
    for index, clause in enumerate(clauses):
        for kind, goal in own_goals(clause):
            name = po_name(None, clause.label, kind)
            sequent = Sequent(prefixes.before(index), (), goal)
            yield Obligation(component, name, kind, sequent, None, clause.label)


def _is_finite(type_: Type | None) -> bool:
    if isinstance(type_, PowerType):
        return _is_finite(type_.element)
    if isinstance(type_, ProductType):
        return _is_finite(type_.left) and _is_finite(type_.right)
    return isinstance(type_, BoolType)
