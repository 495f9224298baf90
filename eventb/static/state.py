"""Checking a machine's variables, invariants and variants."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from eventb.formula import INT, PowerType
from eventb.model import Declaration, Machine
from eventb.static.checked import (
    DEFAULT_VARIANT_LABEL,
    CheckedClause,
    CheckedContext,
    MachineState,
    Role,
)
from eventb.static.contexts import check_predicates, closure, import_contexts, warn_of_redundant
from eventb.static.formulas import FormulaCache
from eventb.static.report import Code, Report, claim_label
from eventb.static.scope import INVARIANT, VARIANT, Scope


def check_state(
    machine: Machine,
    abstract: MachineState | None,
    seen: Sequence[CheckedContext],
    formulas: FormulaCache,
) -> MachineState:
    report = Report(machine.name)
    scope = Scope(formulas, {}, {}, {})
    warn_of_redundant(seen, "seen", report)
    contexts = _import_surroundings(closure(seen), abstract, scope, report)
    declared = _declare_variables(machine.variables, scope, report)
    labels: dict[str, str] = {}
    invariants = check_predicates(
        machine.invariants, INVARIANT, "an invariant", labels, scope, report
    )
    variables = scope.typed(declared, report)
    variants = tuple(_check_variants(machine, labels, scope, report))
    return MachineState(
        name=machine.name,
        abstract=abstract,
        contexts=contexts,
        roles=dict(scope.roles),
        types=dict(scope.types),
        variables=variables,
        vanished={n: scope.types[n] for n, role in scope.roles.items() if role is Role.VANISHED},
        invariants=invariants,
        variants=variants,
        accurate=not report.errors
        and all(context.accurate for context in contexts)
        and (abstract is None or abstract.accurate),
        problems=tuple(report.problems),
    )


def event_scope(state: MachineState, formulas: FormulaCache) -> Scope:
    """The scope that the machine's events start from."""
    carriers = {name: state.types[name] for context in state.contexts for name in context.sets}
    return Scope(formulas, state.roles, state.types, carriers)


def _import_surroundings(
    seen: list[CheckedContext], abstract: MachineState | None, scope: Scope, report: Report
) -> tuple[CheckedContext, ...]:
    """Bring in contexts and abstract variables. In a clash, the abstraction keeps its names."""
    if abstract is None:
        return import_contexts(seen, scope, report)
    inherited = set(import_contexts(abstract.contexts, scope, report))
    for name, role in abstract.roles.items():
        if name in abstract.variables:
            scope.add(name, Role.VANISHED, abstract.types[name])
        elif role in (Role.VANISHED, Role.GONE):
            scope.add(name, Role.GONE, abstract.types[name])
    added = import_contexts([c for c in seen if c not in inherited], scope, report)
    unseen = [context for context in abstract.contexts if context not in seen]
    for context in unseen:
        message = f"'{abstract.name}' sees '{context.name}', so this machine should see it too"
        report.warn(context.name, Code.UNSEEN_CONTEXT, message)
    return (*(c for c in seen if c in inherited or c in added), *unseen)


def _declare_variables(variables: Sequence[Declaration], scope: Scope, report: Report) -> list[str]:
    declared = []
    for variable in variables:
        name = variable.name
        role = scope.roles.get(name)
        if role is Role.VANISHED:
            scope.roles[name] = Role.VARIABLE
            declared.append(name)
        elif role is Role.GONE:
            message = f"'{name}' vanished in an earlier refinement, so it can't be declared again"
            report.error(name, Code.VANISHED, message)
        else:
            declared += scope.declare([variable], Role.VARIABLE, report)
    return declared


def _check_variants(
    machine: Machine, labels: dict[str, str], scope: Scope, report: Report
) -> Iterator[CheckedClause]:
    for written in machine.variants:
        clause = replace(written, label=written.label or DEFAULT_VARIANT_LABEL)
        if not claim_label(labels, clause.label, "a variant", report):
            continue
        formula = scope.formula(clause, VARIANT, report)
        if formula is None:
            continue
        if formula.type == INT or isinstance(formula.type, PowerType):
            yield CheckedClause(clause.label, formula)
        else:
            message = f"a variant is an integer or a set, but this has the type {formula.type}"
            report.error(clause.label, Code.VARIANT, message)
