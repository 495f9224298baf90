"""Giving a type to the variables and parameters that have lost theirs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from eventb.drafting.spelling import declaration, spelled
from eventb.formula import (
    INT,
    Assignment,
    Formula,
    FormulaError,
    GivenType,
    Language,
    Name,
    Type,
    conj,
    parse_assignment,
    parse_predicate,
    typecheck,
    typecheck_assignment,
)
from eventb.model import Clause, Edit, ElementKind, Event, apply_edits, free_label
from eventb.static import CheckedMachine, CheckedProject, errors_of, try_edits


def type_variables(checked: CheckedProject, machine: CheckedMachine) -> list[Edit]:
    """Typing invariants, at the head of the others, for as few variables as mend the errors."""
    source = machine.source
    wanted = [variable.name for variable in source.variables]
    env, language = dict(machine.types), machine.language.declaring(wanted)
    for _ in wanted:
        known = len(env)
        _infer(_parsed(source.invariants, parse_predicate, language), env)
        for event in source.events:
            found = _event_types(machine, event, env)
            env |= {name: found[name] for name in wanted if name in found}
        if len(env) == known:
            break
    names = [Name(name, env.get(name, INT)) for name in wanted]
    first = source.invariants[0].label if source.invariants else None

    def edits(chosen: Sequence[Name]) -> list[Edit]:
        found: list[Edit] = []
        for name in chosen:
            found.append(_addition(checked, found, "invariant", machine, None, [name], first))
        return found

    return edits(_fewest(checked, names, edits))


def type_parameters(checked: CheckedProject, machine: CheckedMachine, event: Event) -> Edit | None:
    """One guard, ahead of the others, that types as few parameters as mend the errors."""
    env = _event_types(machine, event, machine.types)
    names = [
        Name(each.name, env.get(each.name) or next(_guesses(machine, each.name)))
        for each in event.parameters
    ]
    first = event.guards[0].label if event.guards else None

    def edits(chosen: Sequence[Name]) -> list[Edit]:
        place = event.label
        return [_addition(checked, [], "guard", machine, place, chosen, first)] if chosen else []

    return next(iter(edits(_fewest(checked, names, edits))), None)


def _addition(
    checked: CheckedProject,
    earlier: Sequence[Edit],
    kind: ElementKind,
    machine: CheckedMachine,
    event: str | None,
    names: Sequence[Name],
    before: str | None,
) -> Edit:
    label = free_label(apply_edits(checked.project, earlier), kind, machine.name, event)
    text = spelled(conj(map(declaration, names)), machine.source)
    return Edit("add", kind, machine.name, event, label, text, before)


def _fewest(
    checked: CheckedProject, names: list[Name], edits: Callable[[Sequence[Name]], list[Edit]]
) -> list[Name]:
    def errors(chosen: Sequence[Name]) -> int:
        return len(errors_of(try_edits(checked, edits(chosen))[0]))

    # Of two names that type each other, the one reported as untyped keeps its clause.
    blamed = {error.element.rpartition("/")[2] for error in errors_of(checked)}
    least = errors(names)
    for name in sorted(names, key=lambda each: each.name in blamed):
        rest = [other for other in names if other is not name]
        if (count := errors(rest)) <= least:
            names, least = rest, count
    return names


def _guesses(machine: CheckedMachine, name: str) -> Iterator[Type]:
    """For a parameter that nothing uses: its type in the other events, or else any."""
    yield from (e.parameters[name] for e in machine.events.values() if name in e.parameters)
    yield from (GivenType(each) for context in machine.contexts for each in context.sets)
    yield INT


def _event_types(
    machine: CheckedMachine, event: Event, known: Mapping[str, Type]
) -> dict[str, Type]:
    env = dict(known)
    checked = machine.events.get(event.label)
    for above in checked.abstract if checked else ():
        env |= above.parameters
    declared = [*env, *(each.name for each in (*event.parameters, *machine.source.variables))]
    language = machine.language.declaring(declared)
    clauses = _parsed(event.guards + event.witnesses, parse_predicate, language)
    _infer(clauses + _parsed(event.actions, parse_assignment, language), env)
    return env


def _parsed(
    clauses: Iterable[Clause], parser: Callable[..., Formula | Assignment], language: Language
) -> list[Formula | Assignment]:
    found = []
    for clause in clauses:
        with suppress(FormulaError):
            found.append(parser(clause.text, language))
    return found


def _infer(clauses: list[Formula | Assignment], env: dict[str, Type]) -> None:
    """Adds to `env` the types that the clauses give, in whatever order they can be read."""
    while clauses:
        waiting: list[Formula | Assignment] = []
        for clause in clauses:
            try:
                if isinstance(clause, Assignment):
                    env |= typecheck_assignment(clause, env)[1]
                else:
                    env |= typecheck(clause, env)[1]
            except FormulaError:
                waiting.append(clause)
        if len(waiting) == len(clauses):
            return
        clauses = waiting
