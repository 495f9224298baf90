"""The types that constants must have, given their uses in later axioms and in machines."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from eventb.formula import (
    Assignment,
    Formula,
    FormulaError,
    Language,
    Type,
    conj,
    conjuncts,
    parse_assignment,
    parse_predicate,
    typecheck,
    typecheck_assignment,
)
from eventb.model import Clause, language_of
from eventb.static import CheckedContext, CheckedProject

Tree = Formula | Assignment


def inferred_types(checked: CheckedProject, context: CheckedContext) -> dict[str, Type]:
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
            source, language = machine.source, language_of(project, machine.source)
            earlier = scopes.get(source.refines, {}) | scopes.get(source.name, {})
            env = scopes[source.name] = earlier | known | dict(machine.types)
            shared = [*wanted, *(each.name for each in source.variables)]
            _infer(_predicates(source.invariants, language), env)
            for event in source.events:
                own = machine.events.get(event.label)
                inner = env | (own.parameters if own else {})
                actions = _parsed(event.actions, parse_assignment, language)
                _infer([*_predicates(event.guards, language), *actions], inner)
                env |= {name: inner[name] for name in shared if name in inner}
            known |= {name: env[name] for name in wanted if name in env}
    return known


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
