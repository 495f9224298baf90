"""Where an invariant may simply be too strong: the nearest ones that every event preserves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from eventb.drafting.neighbours import neighbours
from eventb.drafting.simplification import negated, simplified
from eventb.drafting.spelling import spelled
from eventb.evaluator import State
from eventb.explore import RandomWalk, sample, stated_invariants
from eventb.formula import (
    TOP,
    Apply,
    Binder,
    Formula,
    Op,
    PowerType,
    ProductType,
    conj,
    disj,
    forall,
    free_names,
    implies,
    make,
    size,
)
from eventb.model import removal, replacement
from eventb.pog import Assumptions, Kind, Sequent, obligations
from eventb.repair.budget import Budget
from eventb.search.faults import Faults
from eventb.search.masks import mask_of, uniformly
from eventb.search.plans import Fix
from eventb.search.ranking.similarity import Surroundings, key_of
from eventb.search.site import MachineSite, guards_among, predicates_in
from eventb.search.synthesis.atoms import atoms
from eventb.search.synthesis.vocabulary import Vocabulary
from eventb.static import CheckedClause, Role, try_edits

_MOST_TRIES = 12
_REASON = "the invariant may be wrong; only you can say that a requirement was wrong"


def weakenings(faults: Faults, budget: Budget, *, telling: bool = False) -> Iterator[Fix]:
    """With `telling`, only those that say more than the other invariants do."""
    site, failing, verifier = faults.site, faults.failing, faults.verifier
    if wrong := faults.wrong_invariant:
        yield Fix(wrong.edits, 0, _REASON)
    blamed = {po.label if po.kind is Kind.INV or po.event is None else None for po in failing}
    invariant = next((each for each in site.machine.invariants if {each.label} == blamed), None)
    if invariant is None or invariant.theorem or not site.may_edit("invariant", invariant.label):
        return
    source, project = site.machine.source, site.checked.project
    gone = removal(project, source.name, None, invariant.label)
    known = stated_invariants(site.machine.state)
    rest = Assumptions(known.parent, tuple(p for p in known.predicates if p != invariant.formula))
    for rank, weaker in enumerate(_weaker(site, invariant)[:_MOST_TRIES]):
        if budget.spent:
            return
        is_idle = telling and verifier.prover.prove(Sequent(rest, (), weaker), quick=True).proved
        if is_idle or verifier.is_tautology(weaker, site):
            continue
        edits = replacement(project, gone, text=spelled(weaker, source))
        checked, errors = try_edits(site.checked, edits)
        needed = [po for po in obligations(checked, source.name) if po.name not in site.tolerated]
        if not errors and not verifier.open_among(needed, budget):
            yield Fix(edits, rank, _REASON)


def _weaker(site: MachineSite, invariant: CheckedClause) -> list[Formula]:
    """The predicates that hold where the invariant does or the machine goes, strongest first."""
    reachable = sample(site.machine, lawful=False, states=100).states
    if not reachable:
        return []
    old = invariant.formula
    around = _around(site, reachable, invariant)
    allowed = [*reachable, *(state for state in around if uniformly(old, [state], True))]
    near, model = guards_among(neighbours(old, site.scope)), Surroundings(site)
    parts = predicates_in([*model.stated.guards, *model.beside.guards])
    small = atoms(site, Vocabulary(site, [], [old], reachable))[:600]
    known = {key_of(each) for part in parts for each in (part, negated(part))}
    excuses = dict.fromkeys([*parts, *map(negated, parts), *small])
    costs = {each: 0.2 * max(0, size(each) - size(old)) for each in near}
    for excuse in filter(site.can_read, excuses):
        for rank, weaker in enumerate(_excused(old, excuse)):
            cost = 0.5 + 0.1 * (size(excuse) + rank) + (key_of(excuse) not in known) / 2
            costs.setdefault(weaker, cost)
    costs |= {each: 0.3 for each in _for_fewer(old, site) if each not in costs}
    best: dict[int, tuple[float, Formula]] = {}
    for weaker, cost in costs.items():
        if not uniformly(weaker, allowed, True) or site.is_fixed(simplified(weaker)):
            continue
        mask = mask_of(weaker, around, undefined=True) or 0
        admitted = mask.bit_count() / max(1, len(around))
        cost += 2 * admitted + 2 * (admitted == 1)  # One that rules nothing out says nothing.
        if mask not in best or cost < best[mask][0]:
            best[mask] = cost, weaker
    return [weaker for _, weaker in sorted(best.values(), key=lambda entry: entry[0])]


def _excused(invariant: Formula, excuse: Formula) -> list[Formula]:
    """The ways to write that the invariant holds, or else the excuse does."""
    premise = simplified(negated(excuse))
    if isinstance(invariant, Apply) and invariant.op is Op.IMPLIES:
        return [implies(conj([invariant.args[0], premise]), invariant.args[1])]
    return [implies(premise, invariant), disj([invariant, excuse])]


def _for_fewer(invariant: Formula, site: MachineSite) -> Iterator[Formula]:
    """A universal invariant, only for the members of one of the machine's sets."""
    if not isinstance(invariant, Binder) or invariant.op is not Op.FORALL:
        return
    premise: Formula = TOP
    body = invariant.predicate
    if isinstance(body, Apply) and body.op is Op.IMPLIES:
        premise, body = body.args
    sets: list[Formula] = []
    for node in site.scope.values():
        if isinstance(node.type, PowerType):
            sets.append(make(Op.DOM, node) if isinstance(node.type.element, ProductType) else node)
    bound = {name.name for name in invariant.names}
    for name, within in product(invariant.names, sets):
        if (
            name.type
            and within.type == PowerType(name.type)
            and bound.isdisjoint(free_names(within))
        ):
            narrower = conj([make(Op.IN, name, within), premise])
            yield forall(invariant.names, implies(narrower, body))


def _around(site: MachineSite, reachable: Sequence[State], but: CheckedClause) -> list[State]:
    """States near the reachable ones, which satisfy the machine's invariants but one."""
    others = [
        each.formula for each in site.machine.invariants if each is not but and not each.theorem
    ]
    movable = {
        name: node
        for name, node in site.scope.items()
        if site.role(name) in (Role.VARIABLE, Role.VANISHED) and name in reachable[0]
    }
    wanderer, found = RandomWalk(others, movable), []
    for index in range(150 if movable else 0):
        state = reachable[index * 7 % len(reachable)]
        for _ in range(len(movable) // 2 + 1):
            state = wanderer.step(state, list(movable)) or state
        found.append(state)
    return found
