"""Guards read off a failing goal: its weakest precondition, and the parts of that."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from itertools import islice, product

from eventb.drafting.simplification import simplified
from eventb.evaluator import State, holds
from eventb.formula import (
    BOTTOM,
    INT,
    TOP,
    Apply,
    Binder,
    Formula,
    Name,
    Number,
    Op,
    children,
    conj,
    conjuncts,
    forall,
    free_names,
    implies,
    is_predicate,
    replaced,
    substitute,
    with_children,
)
from eventb.pog import Obligation
from eventb.search.site import Site
from eventb.search.synthesis.arrows import without_arrows
from eventb.search.synthesis.borrowing import event_terms
from eventb.search.synthesis.gluing import Glue

_MOST_INSTANCES = 24
_ENOUGH_STATES = 30


def weakest(site: Site, po: Obligation, known: Container[str] = ()) -> Formula:
    """What must hold before the event for the PO to hold. It may use vanished variables."""
    given = [] if site.is_of_guard(po) else po.sequent.local[len(site.guards) :]
    body = implies(conj(given), po.sequent.goal)
    chosen = [n for name, n in free_names(body).items() if name not in site.names]
    return forall((node for node in chosen if node.name not in known), body)


def expressible(site: Site, po: Obligation, glue: Glue) -> Formula:
    """The weakest precondition as a guard, however long that is."""
    condition = simplified(glue.concrete(weakest(site, po)))
    hidden = glue.hidden_in(condition)
    names = {node.name for node in hidden}
    known = [
        predicate
        for predicate in site.assumptions
        if not names.isdisjoint(free_names(predicate))
        and set(glue.hidden_in(predicate)) <= set(hidden)
    ]
    return forall(hidden, implies(conj(known), condition))


def readings(site: Site, po: Obligation, glue: Glue, states: Sequence[State]) -> list[Formula]:
    """Shorter ways to say the precondition, or the part of it that can fail."""
    whole = weakest(site, po)
    stand_ins = [*(site.scope[name] for name in site.event.parameters), *event_terms(site)]
    # In a quantifier the new element is what matters: the others are as they were before.
    unchanged = {
        simplified(value): site.names[name]
        for name, value in po.after
        if name in site.names and name in free_names(value)
    }
    found = []
    forms = [without_arrows(whole), whole, *islice(_instances(whole, stand_ins), _MOST_INSTANCES)]
    for form in dict.fromkeys(forms):
        plain = simplified(form)
        for variant in dict.fromkeys([plain, replaced(plain, unchanged)]):
            short = simplified(glue.concrete(simplified(_settled(variant, site, states))))
            found += [short, _settled(short, site, states)]
    found.append(simplified(glue.concrete(whole)))
    if zeros := _zeros(site, states):
        found += [replaced(each, zeros) for each in found]
    return [each for each in dict.fromkeys(map(simplified, found)) if each not in (TOP, BOTTOM)]


def _zeros(site: Site, states: Sequence[State]) -> dict[Formula, Formula]:
    """The names that the guards leave no value but 0. People leave such terms out of a sum."""
    parts = (part for guard in site.guards for part in conjuncts(guard))
    equations = (part.args for part in parts if isinstance(part, Apply) and part.op is Op.EQ)
    names = [name for name, n in equations if isinstance(name, Name) and n == Number(0)]
    if len(states) >= _ENOUGH_STATES:
        numbers = (node for node in site.scope.values() if node.type == INT)
        names += [node for node in numbers if all(state.get(node.name) == 0 for state in states)]
    return dict.fromkeys(names, Number(0))


def _instances(predicate: Formula, terms: Sequence[Formula]) -> Iterator[Formula]:
    """The predicate with a term for some of its universally bound names."""
    match predicate:
        case Binder(Op.FORALL, names, body):
            options = [[*(t for t in terms if t.type == name.type), name] for name in names]
            for choice in islice(product(*options), _MOST_INSTANCES):
                values = {n.name: t for n, t in zip(names, choice, strict=True) if t is not n}
                kept: list[Name] = [name for name in names if name.name not in values]
                clash = any(n.name in free_names(t) for n in kept for t in values.values())
                if values and not clash:
                    yield forall(kept, substitute(body, values))
        case Apply(Op.IMPLIES, (premise, conclusion)):
            yield from (implies(premise, each) for each in _instances(conclusion, terms))
        case Apply(Op.AND, parts):
            for part in parts:
                yield from _instances(part, terms)


def _settled(
    node: Formula, site: Site, states: Sequence[State], bound: frozenset[str] = frozenset()
) -> Formula:
    """The predicate with ⊤ or ⊥ for each part that is always true, or false, in these states."""
    if not is_predicate(node) or not states:
        return node
    names = free_names(node)
    if bound.isdisjoint(names) and names.keys() <= site.names.keys():
        test = holds(node)
        first = test(states[0])
        if first is not None and all(test(state) is first for state in states):
            return TOP if first else BOTTOM
    if isinstance(node, Binder):
        bound |= {name.name for name in node.names}
    return with_children(node, [_settled(child, site, states, bound) for child in children(node)])
