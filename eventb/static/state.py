"""Checking a machine's variables, invariants and variants."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from eventb.formula import INT, PowerType
from eventb.model import DEFAULT_VARIANT_LABEL, Declaration, Machine
from eventb.static.checked import CheckedClause, CheckedContext, MachineState, Role
from eventb.static.contexts import (
    add_context,
    check_predicates,
    closure,
    import_contexts,
    warn_of_redundant,
)
from eventb.static.formulas import FormulaCache
from eventb.static.report import Code, Report, claim_label
from eventb.static.scope import INVARIANT, VARIANT, Scope


def check_state(
    machine: Machine,
    abstract: MachineState | None,
    seen: Sequence[CheckedContext],
    reserved: Mapping[str, str],
    formulas: FormulaCache,
) -> MachineState:
    report = Report(machine.name)
    scope = Scope(formulas, {}, {}, {})
    warn_of_redundant(seen, "seen", report)
    contexts = _import_surroundings(seen, abstract, reserved, scope, report)
    declared = _declare_variables(machine.variables, reserved, scope, report)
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
        language=scope.language,
        roles=dict(scope.roles),
        types=dict(scope.types),
        variables=variables,
        vanished={n: scope.types[n] for n, role in scope.roles.items() if role is Role.VANISHED},
        faulty=scope.faulty,
        reserved=reserved,
        invariants=invariants,
        variants=variants,
        problems=tuple(report.problems),
    )


def event_scope(state: MachineState, formulas: FormulaCache) -> Scope:
    """The scope that the machine's events start from."""
    carriers = {name: state.types[name] for context in state.contexts for name in context.sets}
    return Scope(formulas, dict(state.roles), dict(state.types), carriers, state.faulty)


def _import_surroundings(
    seen: Sequence[CheckedContext],
    abstract: MachineState | None,
    reserved: Mapping[str, str],
    scope: Scope,
    report: Report,
) -> tuple[CheckedContext, ...]:
    """Bring in contexts and abstract variables. In a clash, the abstraction keeps its names."""
    if abstract is None:
        return import_contexts(seen, scope, report)
    for context in abstract.contexts:
        add_context(context, scope)
    for name, role in abstract.roles.items():
        if name in abstract.variables:
            scope.add(name, Role.VANISHED, abstract.types[name])
        elif role in (Role.VANISHED, Role.GONE):
            scope.add(name, Role.GONE, abstract.types[name])
    imported = import_contexts(seen, scope, report, set(abstract.contexts), reserved)
    named = set(closure(seen))
    for context in abstract.contexts:
        if context not in named:
            message = f"'{abstract.name}' sees '{context.name}', so this machine should see it too"
            report.warn(context.name, Code.UNSEEN_CONTEXT, message)
    return tuple(dict.fromkeys((*imported, *abstract.contexts)))


def _declare_variables(
    variables: Sequence[Declaration], reserved: Mapping[str, str], scope: Scope, report: Report
) -> list[str]:
    scope.refuse_repeated(variables, report)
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
        elif name in reserved:
            message = f"'{name}' is already a parameter of the abstract event '{reserved[name]}'"
            report.error(name, Code.NAME_CLASH, message)
            scope.refuse([name])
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
