"""The types that names must have, given their uses, once the clause that typed them is lost."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from eventb.formula import (
    Assignment,
    Formula,
    FormulaError,
    Language,
    Name,
    Type,
    conj,
    conjuncts,
    parse_assignment,
    parse_predicate,
    typecheck,
    typecheck_assignment,
)
from eventb.model import Clause, Edit, Event, Project, language_of
from eventb.static import CheckedContext, CheckedMachine, CheckedProject, errors_of, try_edits

Tree = Formula | Assignment


def constant_types(checked: CheckedProject, context: CheckedContext) -> dict[str, Type]:
    """The types in the context's scope, with those that its untyped constants are used at."""
    project, known = checked.project, dict(context.types)
    wanted = [each.name for each in context.source.constants if each.name not in known]
    scopes: dict[str | None, dict[str, Type]] = {}
    for _ in range(2):  # What a late use shows may let an early one be read.
        for each in checked.contexts.values():
            if each is context or context in each.ancestors:
                env = known | each.types
                sources = [a for above in (*each.ancestors, each) for a in above.source.axioms]
                _infer(_predicates(sources, language_of(project, each.source)), env)
                known |= {name: env[name] for name in wanted if name in env}
        for machine in checked.machines.values():
            if all(name in known for name in wanted):
                return known
            if context not in machine.contexts:
                continue
            earlier = scopes.get(machine.source.refines, {}) | scopes.get(machine.name, {})
            env = scopes[machine.name] = _machine_types(project, machine, earlier | known, wanted)
            known |= {name: env[name] for name in wanted if name in env}
    return known


def variable_types(checked: CheckedProject, machine: CheckedMachine) -> dict[str, Type]:
    """The types in the machine's scope, with those that its untyped variables are used at."""
    project, known = checked.project, dict(machine.types)
    wanted = [each.name for each in machine.source.variables]
    below = [checked.machines[each.name] for each in project.refinements(machine.name)]
    count = -1
    while count < len(known):  # What a late use shows may let an early one be read.
        count = len(known)
        for each in machine, *below:
            if any(name not in known for name in wanted):
                env = _machine_types(project, each, known, wanted)
                known |= {name: env[name] for name in wanted if name in env}
    return known


def event_types(
    project: Project, machine: CheckedMachine, event: Event, known: Mapping[str, Type]
) -> dict[str, Type]:
    """The known types, with those that the event's clauses give."""
    env, own = dict(known), machine.events.get(event.label)
    for each in (*own.abstract, own) if own else ():
        env |= each.parameters
    language = language_of(project, machine.source)
    language = language.declaring([*env, *(each.name for each in event.parameters)])
    actions = _parsed(event.actions, parse_assignment, language)
    _infer([*_predicates(event.guards + event.witnesses, language), *actions], env)
    return env


def fewest_to_type(
    checked: CheckedProject, names: list[Name], typing: Callable[[Sequence[Name]], list[Edit]]
) -> list[Name]:
    """As few of the names as mend the errors by their `typing`; none if that mends nothing."""

    def errors(chosen: Sequence[Name]) -> int:
        return error_count(checked, typing(chosen))

    # Of two names that type each other, the one reported as untyped has lost its clause.
    blamed = {error.element.rpartition("/")[2] for error in errors_of(checked)}
    least = errors(names)
    for name in sorted(names, key=lambda each: each.name in blamed):
        rest = [other for other in names if other is not name]
        if (count := errors(rest)) <= least:
            names, least = rest, count
    return names if least < errors(()) else []


def error_count(checked: CheckedProject, edits: Sequence[Edit]) -> int:
    return len(errors_of(try_edits(checked, edits)[0]))


def _machine_types(
    project: Project, machine: CheckedMachine, known: Mapping[str, Type], wanted: Collection[str]
) -> dict[str, Type]:
    source, env = machine.source, {**known, **machine.types}
    shared = [*wanted, *(each.name for each in source.variables)]
    _infer(_predicates(source.invariants, language_of(project, source)), env)
    for event in source.events:
        inner = event_types(project, machine, event, env)
        env |= {name: inner[name] for name in shared if name in inner}
    return env


def _predicates(clauses: Iterable[Clause], language: Language) -> list[Tree]:
    trees = _parsed(clauses, parse_predicate, language)
    return [part for tree in trees if not isinstance(tree, Assignment) for part in conjuncts(tree)]


def _parsed(
    clauses: Iterable[Clause], parser: Callable[[str, Language], Tree], language: Language
) -> Iterator[Tree]:
    for clause in clauses:
        with suppress(FormulaError):
            yield parser(clause.text, language)


def _infer(trees: list[Tree], env: dict[str, Type]) -> None:
    """Adds to `env` the types that the trees give, one by one in any order, or else together."""
    while trees:
        waiting: list[Tree] = []
        for tree in trees:
            try:
                if isinstance(tree, Assignment):
                    env |= typecheck_assignment(tree, env)[1]
                else:
                    env |= typecheck(tree, env)[1]
            except FormulaError:
                waiting.append(tree)
        if len(waiting) == len(trees):
            with suppress(FormulaError):
                env |= typecheck(conj(t for t in trees if not isinstance(t, Assignment)), env)[1]
            return
        trees = waiting
