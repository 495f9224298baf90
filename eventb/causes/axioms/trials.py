"""Tries guessed axioms on failing POs, and weighs the evidence for those that close them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from eventb.causes.axioms.conditions import conditions
from eventb.causes.axioms.declarations import is_about
from eventb.causes.axioms.guesses import Constants, Guess, contexts_seen
from eventb.evaluator import State, holds
from eventb.explore import stated_axioms
from eventb.formula import (
    BOTTOM,
    Apply,
    Binder,
    Formula,
    GivenType,
    Name,
    Op,
    PowerType,
    canonical,
    empty_set,
    forall,
    free_names,
    make,
    type_set,
    walk,
)
from eventb.model import INITIALISATION
from eventb.pog import Obligation, Sequent
from eventb.prover import Prover, Verdict
from eventb.refuter import read_state
from eventb.repair import Result
from eventb.repair.budget import Budget
from eventb.static import CheckedProject

_MOST_PROOFS = 24
_MOST_PROOFS_FOR_AN_EVENT = 8
"""Most failures of an event have another cause, and must not wait long for this one."""
_MOST_FOUND = 3
_MOST_COMPARED = 24


@dataclass(frozen=True)
class Support:
    """A guess, and the failing POs that hold under it."""

    guess: Guess
    closed: tuple[Result, ...]

    @property
    def is_convincing(self) -> bool:
        """Whether no one guard or action could stand in for the axiom, or would be written so."""
        pos = [each.obligation for each in self.closed]
        events = {po.event for po in pos if po.component == pos[0].component}
        return self.guess.telling or len(events) > 1 or any(map(has_no_guards, pos))


def has_no_guards(po: Obligation) -> bool:
    return po.event in (None, INITIALISATION)


def supports(
    checked: CheckedProject,
    failure: Result,
    failing: Sequence[Result],
    prover: Prover,
    budget: Budget,
) -> list[Support]:
    """The axioms that close the failure. Those that close most of `failing` come first."""
    if not contexts_seen(checked, failure.obligation.component):
        return []
    others = [each for each in failing if each is not failure][:_MOST_COMPARED]
    found: list[Support] = []
    for guess in _closing(checked, failure, prover, budget):
        if any(_is_same(failure, guess, each.guess, prover) for each in found):
            continue
        closed = [r for r in others if not budget.spent and _closes(checked, guess, r, prover)]
        found.append(Support(guess, (failure, *closed)))
        if len(found) == _MOST_FOUND:
            break
    return sorted(found, key=lambda each: -len(each.closed))


def _is_same(failure: Result, one: Guess, other: Guess, prover: Prover) -> bool:
    same = make(Op.IFF, one.formula, other.formula)
    return prover.prove(Sequent(failure.obligation.sequent.shared, (), same), quick=True).proved


def _closing(
    checked: CheckedProject, failure: Result, prover: Prover, budget: Budget
) -> Iterator[Guess]:
    """A guess that holds in a counterexample closes nothing, and each failed proof gives one."""
    po = failure.obligation
    constants = Constants(checked, po)
    states = _counterexample(po.sequent, failure.verdict)
    left = _MOST_PROOFS if has_no_guards(po) else _MOST_PROOFS_FOR_AN_EVENT
    seen = set(map(canonical, po.sequent.hypotheses))
    natural, own = list(constants.guesses()), list(conditions(checked, po, constants.types))
    if not has_no_guards(po):
        natural.sort(key=lambda guess: not guess.telling)
    if not failure.verdict.refuted:
        natural.sort(key=lambda guess: not _is_finiteness(guess.formula))
    for guesses in natural, own:
        proofs = left
        for guess in guesses:
            if not proofs or budget.spent:
                break
            key = canonical(guess.formula)
            if key in seen or any(_holds_in(guess.formula, state) for state in states):
                continue
            seen.add(key)
            proofs -= 1
            assumed = _assuming(guess.formula, po.sequent)
            verdict = prover.prove(assumed, quick=True)
            if not (verdict.proved or verdict.refuted) and _is_finiteness(guess.formula):
                verdict = prover.prove_briefly(assumed)
            states += _counterexample(assumed, verdict)
            if verdict.proved and not _is_degenerate(checked, guess.formula, po, prover):
                yield guess


def _closes(checked: CheckedProject, guess: Guess, result: Result, prover: Prover) -> bool:
    po = result.obligation
    seen = {name for each in contexts_seen(checked, po.component) for name in each.types}
    return (
        is_about(guess.formula, seen)
        and not any(
            _holds_in(guess.formula, s) for s in _counterexample(po.sequent, result.verdict)
        )
        and prover.prove(_assuming(guess.formula, po.sequent), quick=True).proved
    )


def _assuming(axiom: Formula, sequent: Sequent) -> Sequent:
    return replace(sequent, local=(axiom, *sequent.local))


def _counterexample(sequent: Sequent, verdict: Verdict) -> list[State]:
    state = verdict.counterexample and read_state(sequent, verdict.counterexample.values)
    return [state] if state else []


def _holds_in(predicate: Formula, state: State) -> bool:
    return is_about(predicate, state) and holds(predicate)(state) is True


def _is_finiteness(predicate: Formula) -> bool:
    return isinstance(predicate, Apply) and predicate.op is Op.FINITE


def _is_degenerate(checked: CheckedProject, axiom: Formula, po: Obligation, prover: Prover) -> bool:
    """Whether it closes the PO by ruling out its event or every model, or voids a constant."""
    if prover.prove(replace(_assuming(axiom, po.sequent), goal=BOTTOM), quick=True).proved:
        return True
    axioms = stated_axioms(contexts_seen(checked, po.component))
    models = prover.refute_all([Sequent(axioms, local, BOTTOM) for local in ((), (axiom,))])
    if models[0].refuted and not models[1].refuted:
        return True
    for extreme in _extremes(axiom):
        if prover.prove(Sequent(axioms, (axiom,), extreme), quick=True).proved and not (
            prover.prove(Sequent(axioms, (), extreme), quick=True).proved
        ):
            return True
    return False


def _extremes(axiom: Formula) -> Iterator[Formula]:
    """That a set is empty, holds everything or has one member, or that two names are one thing."""
    bound = (name for node in walk(axiom) if isinstance(node, Binder) for name in node.names)
    whole = (GivenType(name) for name, node in free_names(axiom).items() if node.is_carrier)
    for type_ in dict.fromkeys([*whole, *(n.type for n in bound if isinstance(n.type, GivenType))]):
        pair = Name("a'", type_), Name("b'", type_)
        yield forall(pair, make(Op.EQ, *pair))
    constants = [name for name in free_names(axiom).values() if not name.is_carrier][:4]
    for name in constants:
        if isinstance(name.type, PowerType):
            yield make(Op.EQ, name, empty_set(name.type))
            yield make(Op.EQ, name, type_set(name.type.element))
    yield from (make(Op.EQ, a, b) for a, b in combinations(constants, 2) if a.type == b.type)
