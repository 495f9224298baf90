"""Checking a context, and bringing contexts into the scope of what extends or sees them."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence

from eventb.formula import GivenType, PowerType
from eventb.model import Clause, Context
from eventb.static.checked import CheckedClause, CheckedContext, Role
from eventb.static.formulas import FormulaCache
from eventb.static.report import Code, Report, claim_label
from eventb.static.scope import AXIOM, ClauseRules, Scope


def check_context(
    context: Context, extended: Sequence[CheckedContext], formulas: FormulaCache
) -> CheckedContext:
    report = Report(context.name)
    scope = Scope(formulas, {}, {}, {})
    warn_of_redundant(extended, "extended", report)
    ancestors = import_contexts(extended, scope, report)
    scope.refuse_repeated((*context.sets, *context.constants), report)
    sets = scope.declare(context.sets, Role.SET, report)
    for name in sets:
        scope.types[name] = scope.carriers[name] = PowerType(GivenType(name))
    declared = scope.declare(context.constants, Role.CONSTANT, report)
    axioms = check_predicates(context.axioms, AXIOM, "an axiom", {}, scope, report)
    constants = scope.typed(declared, report)
    return CheckedContext(
        name=context.name,
        source=context,
        ancestors=ancestors,
        sets=tuple(sets),
        constants=constants,
        types=dict(scope.types),
        faulty=scope.faulty.union(declared - constants.keys()),
        axioms=axioms,
        problems=tuple(report.problems),
    )


def check_predicates(
    clauses: Iterable[Clause],
    place: ClauseRules,
    kind: str,
    labels: dict[str, str],
    scope: Scope,
    report: Report,
) -> tuple[CheckedClause, ...]:
    """The axioms or invariants that pass. Each is typed with the help of those before it."""
    return tuple(
        CheckedClause(clause.label, formula, clause.theorem)
        for clause in clauses
        if claim_label(labels, clause.label, kind, report)
        and (formula := scope.formula(clause, place, report)) is not None
    )


def closure(contexts: Iterable[CheckedContext]) -> list[CheckedContext]:
    """These contexts, each once and after all that it extends."""
    return list(dict.fromkeys(c for context in contexts for c in (*context.ancestors, context)))


def warn_of_redundant(direct: Sequence[CheckedContext], verb: str, report: Report) -> None:
    through = {ancestor: context for context in direct for ancestor in context.ancestors}
    named = set()
    for context in direct:
        if context in named:
            report.warn(context.name, Code.REDUNDANT, f"'{context.name}' is {verb} twice")
        elif context in through:
            message = f"'{context.name}' is already {verb} through '{through[context].name}'"
            report.warn(context.name, Code.REDUNDANT, message)
        named.add(context)


def import_contexts(
    direct: Sequence[CheckedContext],
    scope: Scope,
    report: Report,
    present: Container[CheckedContext] = (),
    reserved: Mapping[str, str] = {},
) -> tuple[CheckedContext, ...]:
    """Bring contexts into scope with those they extend, and give all that are then in it.

    One that leads to a clash of names is left out, since its axioms would be read as facts about
    something else. Those that are `present` are in scope already.
    """
    new = [context for context in closure(direct) if context not in present]
    clashing = _clashing(new, scope, reserved, report)
    kept = closure(c for c in direct if clashing.isdisjoint((*c.ancestors, c)))
    usable = set(kept)
    for context in new:
        if context in usable:
            add_context(context, scope)
        else:
            scope.faulty = scope.faulty.union(context.sets, context.constants)
    return tuple(kept)


def add_context(context: CheckedContext, scope: Scope) -> None:
    for name in context.sets:
        scope.carriers[name] = context.types[name]
        scope.add(name, Role.SET, context.types[name])
    for name, type_ in context.constants.items():
        scope.add(name, Role.CONSTANT, type_)
    scope.faulty |= context.faulty


def _clashing(
    contexts: Iterable[CheckedContext], scope: Scope, reserved: Mapping[str, str], report: Report
) -> set[CheckedContext]:
    clashing = set()
    owners: dict[str, CheckedContext] = {}
    for context in contexts:
        for name in (*context.sets, *context.constants):
            if name in scope.roles:
                other = f"is already a {scope.roles[name]}"
            elif name in reserved:
                other = f"is a parameter of the abstract event '{reserved[name]}'"
            elif owners.setdefault(name, context) is not context:
                other = f"'{owners[name].name}' declares too"
                clashing.add(owners[name])
            else:
                continue
            clashing.add(context)
            message = f"'{context.name}' declares '{name}', which {other}"
            report.error(name, Code.NAME_CLASH, message)
    return clashing
