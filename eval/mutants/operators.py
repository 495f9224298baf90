"""The mutation operators: pure, seeded functions from a machine to its faults.

To add one, add a line to `OPERATORS`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from random import Random

from eval.mutants import rewrites
from eval.mutants.changes import Change
from eval.mutants.rewrites import Operands, Rewrite
from eventb.errors import EventBError
from eventb.formula import (
    Assignment,
    Binder,
    Environment,
    Formula,
    FormulaError,
    Name,
    canonical,
    free_names,
    to_text,
    typed_predicate,
    walk,
)
from eventb.model import SLOTS, ElementKind, Event, clauses_of
from eventb.static import CheckedAction, CheckedEvent, CheckedMachine, Role

Mutation = tuple[Change, ...]
Operator = Callable[[CheckedMachine, Random], Iterable[Mutation]]


@dataclass(frozen=True)
class _Site:
    """A well-formed clause, written in the machine itself, that is no theorem."""

    deletion: Change
    formula: Formula | Assignment
    event: CheckedEvent | None
    types: set[str]
    """The variables or parameters that get their types from it. A near miss keeps them."""


def _deleting(*kinds: ElementKind) -> Operator:
    return lambda machine, _: [(site.deletion,) for site in _sites(machine, kinds)]


def _rewriting(rewrite: Rewrite, *kinds: ElementKind) -> Operator:
    """One mutant for each clause that has a near miss."""

    def operator(machine: CheckedMachine, random: Random) -> Iterator[Mutation]:
        for site in _sites(machine, kinds):
            near = _near_misses(site, rewrite, _vocabulary(machine, site))
            types = {**machine.types, **(site.event.parameters if site.event else {})}
            if options := [each for each in near if _stays_typed(each, site, types)]:
                text = rewrites.written_like(site.deletion.original, random.choice(options))
                yield (replace(site.deletion, mutated=text),)

    return operator


def _two_deletions(machine: CheckedMachine, random: Random) -> Iterator[Mutation]:
    deletions = [site.deletion for site in _sites(machine, ("guard", "action"))]
    random.shuffle(deletions)
    return zip(deletions[::2], deletions[1::2], strict=False)


OPERATORS: dict[str, Operator] = {
    "delete-guard": _deleting("guard"),
    "delete-action": _deleting("action"),
    "delete-invariant": _deleting("invariant"),
    "weaken-guard": _rewriting(rewrites.weaker, "guard"),
    "strengthen-invariant": _rewriting(rewrites.stronger, "invariant"),
    "change-operator": _rewriting(rewrites.other_operators, "guard", "action"),
    "change-constant": _rewriting(rewrites.other_constants, "guard", "action"),
    "change-variable": _rewriting(rewrites.other_variables, "guard", "action"),
    "two-faults": _two_deletions,
}
PAPER_OPERATORS = ("delete-guard", "delete-action")
TOO_STRONG = "strengthen-invariant"
"""Its right repair weakens an invariant, and so always draws an objection."""


def mutations(machine: CheckedMachine, operator: str, seed: int = 0) -> list[Mutation]:
    """`apply_changes` turns each into a mutant."""
    return list(OPERATORS[operator](machine, Random(f"{seed} {operator} {machine.name}")))


def chosen_operators(names: Iterable[str]) -> tuple[str, ...]:
    """Each item is an operator, `all`, or several with commas between."""
    wanted = [name for item in names for name in re.findall(r"[^\s,]+", item)]
    unknown = [name for name in wanted if name not in (*OPERATORS, "all")]
    if unknown or not wanted:
        fault = f"there is no operator '{unknown[0]}'" if unknown else "no operator is named"
        raise EventBError(f"{fault}; choose from {', '.join(OPERATORS)}, or all")
    return tuple(name for name in OPERATORS if name in wanted or "all" in wanted)


def _sites(machine: CheckedMachine, kinds: Iterable[ElementKind]) -> Iterator[_Site]:
    for kind in kinds:
        for event in machine.events.values() if SLOTS[kind].owner is Event else [None]:
            label = event.label if event else None
            typed = _typed_clauses(machine, event, kind)
            abstract = [
                _normal(formula)
                for above in (event.abstract if event else ())
                for formula in _typed_clauses(machine, above, kind).values()
            ]
            introduced = _introduced(machine, event)
            for position, clause in enumerate(clauses_of(machine.source, label, kind)):
                if clause.label in typed and not clause.theorem:
                    deletion = Change(
                        kind=kind,
                        event=label,
                        label=clause.label,
                        position=position,
                        original=clause.text,
                        in_abstract=_normal(typed[clause.label]) in abstract,
                    )
                    types = introduced.get(clause.label, set())
                    yield _Site(deletion, typed[clause.label], event, types)


def _introduced(machine: CheckedMachine, event: CheckedEvent | None) -> dict[str, set[str]]:
    """For each guard or invariant, the new names that it is the first to use."""
    inherited = machine.abstract.variables if machine.abstract else {}
    untyped = set(event.parameters) if event else machine.variables.keys() - inherited.keys()
    found = {}
    for clause in event.guards if event else machine.invariants:
        found[clause.label] = untyped & free_names(clause.formula).keys()
        untyped -= found[clause.label]
    return found


def _typed_clauses(
    machine: CheckedMachine, event: CheckedEvent | None, kind: ElementKind
) -> dict[str, Formula | Assignment]:
    """The well-formed clauses of one kind that the author wrote, by label."""
    return {
        clause.label: clause.assignment if isinstance(clause, CheckedAction) else clause.formula
        for clause in getattr(event or machine, SLOTS[kind].field)
        if not clause.default
    }


def _normal(formula: Formula | Assignment) -> Formula | Assignment:
    if isinstance(formula, Assignment):
        return replace(formula, values=tuple(map(canonical, formula.values)))
    return canonical(formula)


def _near_misses(site: _Site, rewrite: Rewrite, names: Operands) -> Iterator[Formula | Assignment]:
    if not isinstance(site.formula, Assignment):
        yield from rewrite(site.formula, names)
        return
    values = site.formula.values
    for index, value in enumerate(values):
        for new in rewrite(value, names):
            yield replace(site.formula, values=(*values[:index], new, *values[index + 1 :]))


def _stays_typed(new: Formula | Assignment, site: _Site, types: Environment) -> bool:
    """Dropping a part of a predicate can take away all that gave a name its type."""
    if isinstance(new, Assignment):
        return True
    if not site.types <= free_names(new).keys():
        return False
    try:
        if any(isinstance(node, Binder) for node in walk(new)):
            typed_predicate(to_text(new), types)
    except FormulaError:
        return False
    return True


def _vocabulary(machine: CheckedMachine, site: _Site) -> Operands:
    parts = site.formula.values if isinstance(site.formula, Assignment) else (site.formula,)
    binders = [node for part in parts for node in walk(part) if isinstance(node, Binder)]
    bound = {name.name for binder in binders for name in binder.names}
    constants = {n: t for n, t in machine.types.items() if machine.state.roles[n] is Role.CONSTANT}
    variables = machine.variables | (site.event.parameters if site.event else {})
    return Operands(
        tuple(Name(name, type_) for name, type_ in sorted(constants.items()) if name not in bound),
        tuple(Name(name, type_) for name, type_ in sorted(variables.items()) if name not in bound),
    )
