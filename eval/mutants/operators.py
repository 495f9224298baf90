"""The mutation operators: pure, seeded functions from a machine or a context to its faults.

To add one, add a line to `OPERATORS`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from random import Random

from eval.mutants import rewrites
from eval.mutants.changes import Change
from eval.mutants.rewrites import Operands, Rewrite
from eval.mutants.sites import CheckedComponent, MutationSite, sites
from eval.mutants.slips import slip
from eventb.errors import EventBError
from eventb.formula import (
    Apply,
    Assignment,
    Binder,
    Formula,
    FormulaError,
    Name,
    Op,
    conjuncts,
    free_names,
    to_text,
    typed_predicate,
    walk,
)
from eventb.model import ElementKind, Event, Owner, clauses_of, elements_of, kinds_in, owners_in
from eventb.static import CheckedMachine, Role
from eventb.theories import language_in

Mutation = tuple[Change, ...]
Operator = Callable[[CheckedComponent, Random], Iterable[Mutation]]


def _deleting(*kinds: ElementKind) -> Operator:
    return lambda component, _: [(site.deletion,) for site in sites(component, kinds)]


def _rewriting(rewrite: Rewrite, *kinds: ElementKind) -> Operator:
    """One mutant for each clause of a machine that has a near miss."""

    def operator(machine: CheckedComponent, random: Random) -> Iterator[Mutation]:
        if not isinstance(machine, CheckedMachine):
            return
        for site in sites(machine, kinds):
            near = _near_misses(site, rewrite, _vocabulary(machine, site))
            if options := [each for each in near if _stays_typed(each, site)]:
                text = rewrites.written_like(site.deletion.original, random.choice(options))
                yield (replace(site.deletion, mutated=text),)

    return operator


def _two_deletions(component: CheckedComponent, random: Random) -> Iterator[Mutation]:
    deletions = [site.deletion for site in sites(component, ("guard", "action"))]
    random.shuffle(deletions)
    return zip(deletions[::2], deletions[1::2], strict=False)


def _theorem_marks(component: CheckedComponent, random: Random) -> Iterator[Mutation]:
    """Each axiom and invariant, but one guard: few err there, and guards outnumber the rest."""
    guards = list(sites(component, ["guard"]))
    for site in (*sites(component, ("axiom", "invariant")), *random.sample(guards, bool(guards))):
        yield (replace(site.deletion, mutated=site.deletion.original, marked=True),)


def _lost_links(component: CheckedComponent, _: Random) -> Iterator[Mutation]:
    """An extended event loses its `extends` and still refines, or loses both."""
    for owner in owners_in(component.source):
        extension = _deletions(owner, "extends")
        yield from ((change,) for change in extension)
        yield from ((link, *extension) for link in _deletions(owner, "refines"))


def _lost_declarations(component: CheckedComponent, _: Random) -> Iterator[Mutation]:
    for owner in owners_in(component.source):
        for change in _deletions(owner, "constant", "variable", "parameter"):
            yield (change,)


def _deletions(owner: Owner, *kinds: ElementKind) -> list[Change]:
    """For the kinds of element that have no formula."""
    event = owner.label if isinstance(owner, Event) else None
    return [
        Change(kind=kind, event=event, label=element.label, position=position, original="")
        for kind in kinds
        if kind in kinds_in(owner)
        for position, element in enumerate(elements_of(owner, kind))
    ]


def _slips(component: CheckedComponent, random: Random) -> Iterator[Mutation]:
    for site in sites(component, ("axiom", "invariant", "variant", "guard", "witness", "action")):
        at, kind = site.deletion, site.deletion.kind
        own = clauses_of(component.source, at.event, kind)[: at.position]
        event = site.event
        above = (event.guards if kind == "guard" else event.actions) if event else ()
        earlier = [*(each.label for each in above if each.inherited), *(c.label for c in own)]
        if change := slip(site, earlier, random):
            yield (change,)


def _lost_helpers(machine: CheckedComponent, _: Random) -> Iterator[Mutation]:
    """One mutant for each property that stays. Theorems go too."""
    if not isinstance(machine, CheckedMachine):
        return
    invariants = sites(machine, ["invariant"], theorems=True)
    properties = [site.deletion for site in invariants if not _is_typing(site, machine)]
    for kept in properties if len(properties) > 1 else ():
        yield tuple(each for each in properties if each is not kept)


def _is_typing(site: MutationSite, machine: CheckedMachine) -> bool:
    """It is the first to use a variable, or it only puts variables in sets of constants."""

    def puts_in_a_constant_set(part: Formula) -> bool:
        match part:
            case Apply(Op.IN | Op.SUBSET_EQ, (Name(), set_)):
                roles = (machine.state.roles[name] for name in free_names(set_))
                return all(role in (Role.SET, Role.CONSTANT) for role in roles)
        return False

    assert not isinstance(site.formula, Assignment)
    return bool(site.types) or all(map(puts_in_a_constant_set, conjuncts(site.formula)))


TOO_STRONG = "strengthen-invariant"
"""Its right repair weakens an invariant, and so always draws an objection."""
LOST_HELPERS = "delete-helper-invariants"
"""Any invariants that prove the machine again are a right repair."""
SLIP = "syntax-slip"
TWO_FAULTS = "two-faults"
LOST_FACTS = ("delete-axiom", "delete-invariant", LOST_HELPERS)
"""No tool can guess more of what these delete than the POs need."""
OPERATORS: dict[str, Operator] = {
    "delete-guard": _deleting("guard"),
    "delete-action": _deleting("action"),
    "delete-invariant": _deleting("invariant"),
    "weaken-guard": _rewriting(rewrites.weaker, "guard"),
    TOO_STRONG: _rewriting(rewrites.stronger, "invariant"),
    "change-operator": _rewriting(rewrites.other_operators, "guard", "action"),
    "change-constant": _rewriting(rewrites.other_constants, "guard", "action"),
    "change-variable": _rewriting(rewrites.other_variables, "guard", "action"),
    TWO_FAULTS: _two_deletions,
    "invert-guard": _rewriting(rewrites.opposites, "guard"),
    "delete-axiom": _deleting("axiom"),
    "mark-theorem": _theorem_marks,
    "delete-variant": _deleting("variant"),
    "delete-witness": _deleting("witness"),
    "delete-refines": _lost_links,
    "delete-declaration": _lost_declarations,
    SLIP: _slips,
    LOST_HELPERS: _lost_helpers,
}
PAPER_OPERATORS = ("delete-guard", "delete-action")


def mutations(component: CheckedComponent, operator: str, seed: int = 0) -> list[Mutation]:
    """`apply_changes` turns each into a mutant."""
    return list(OPERATORS[operator](component, Random(f"{seed} {operator} {component.name}")))


def chosen_operators(names: Iterable[str]) -> tuple[str, ...]:
    """Each item is an operator, `all`, or several with commas between."""
    wanted = [name for item in names for name in re.findall(r"[^\s,]+", item)]
    unknown = [name for name in wanted if name not in (*OPERATORS, "all")]
    if unknown or not wanted:
        fault = f"there is no operator '{unknown[0]}'" if unknown else "no operator is named"
        raise EventBError(f"{fault}; choose from {', '.join(OPERATORS)}, or all")
    return tuple(name for name in OPERATORS if name in wanted or "all" in wanted)


def _near_misses(
    site: MutationSite, rewrite: Rewrite, names: Operands
) -> Iterator[Formula | Assignment]:
    if not isinstance(site.formula, Assignment):
        yield from rewrite(site.formula, names)
        return
    values = site.formula.values
    for index, value in enumerate(values):
        for new in rewrite(value, names):
            yield replace(site.formula, values=(*values[:index], new, *values[index + 1 :]))


def _stays_typed(new: Formula | Assignment, site: MutationSite) -> bool:
    """Dropping a part of a predicate can take away all that gave a name its type."""
    if isinstance(new, Assignment):
        return True
    if not site.types <= free_names(new).keys():
        return False
    try:
        if any(isinstance(node, Binder) for node in walk(new)):
            typed_predicate(to_text(new), site.scope, language_in([new]))
    except FormulaError:
        return False
    return True


def _vocabulary(machine: CheckedMachine, site: MutationSite) -> Operands:
    parts = site.formula.values if isinstance(site.formula, Assignment) else (site.formula,)
    binders = [node for part in parts for node in walk(part) if isinstance(node, Binder)]
    bound = {name.name for binder in binders for name in binder.names}
    constants = {n: t for n, t in machine.types.items() if machine.state.roles[n] is Role.CONSTANT}
    variables = machine.variables | (site.event.parameters if site.event else {})
    return Operands(
        tuple(Name(name, type_) for name, type_ in sorted(constants.items()) if name not in bound),
        tuple(Name(name, type_) for name, type_ in sorted(variables.items()) if name not in bound),
    )
