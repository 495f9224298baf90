"""`theorem-mark`: what is marked as a theorem does not follow, and was meant as a fact."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from eventb.causes.axioms.placing import UNJUSTIFIED
from eventb.causes.axioms.trials import supports
from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.failures import worth_explaining
from eventb.causes.finders.axioms import is_readable
from eventb.causes.situation import Situation
from eventb.explore import Blame, brief, explain, guards_of
from eventb.formula import (
    COMPARISONS,
    Apply,
    Binder,
    Formula,
    Name,
    Op,
    conj,
    conjuncts,
    disj,
    free_names,
    operands,
    walk,
)
from eventb.model import Edit, removal
from eventb.pog import Assumptions, Kind, Obligation, Sequent
from eventb.repair import Result

_MOST_USERS = 16


def theorem_marks(situation: Situation) -> Iterator[Cause]:
    for result in situation.failing:
        po = result.obligation
        if po.kind is not Kind.THM or situation.budget.spent or not is_readable(situation, po):
            continue
        assert po.label is not None
        edit = removal(situation.project, po.component, po.event, po.label, "theorem")
        typed = _first_typed(po)
        if po.component in situation.checked.contexts:
            kind, doubts = "an axiom", _as_axiom(situation, result, edit, typed)
        elif po.event is None:
            kind, doubts = "an invariant", _as_invariant(situation, result, edit, typed)
        else:
            kind, doubts = "a guard", _as_guard(situation, result, typed)
        if doubts is None or situation.after([edit], objections=True).objections:
            continue
        why = "it does not follow from what is before it"
        if typed:
            why = f"it is the first to say what {typed} is"
        elif not result.verdict.refuted:
            why = "it could not be proved from what is before it"
            doubts += (f"@{po.label} was not refuted, so it may be a true theorem.",)
        message = f"@{po.label} is marked as a theorem, but {why}, so it should be {kind}."
        element = f"{po.event}/{po.label}" if po.event else po.label
        remedy = Remedy((edit,), _reason(situation, result), doubts)
        yield Cause(CauseKind.THEOREM_MARK, po.component, element, message, (remedy,))


Doubts = tuple[str, ...] | None
"""None where the mark is not the cause."""


def _as_axiom(situation: Situation, result: Result, edit: Edit, typed: str | None) -> Doubts:
    po, prover = result.obligation, situation.prover
    goal = po.sequent.goal
    if not (result.verdict.refuted or typed or _is_plain(goal) or _is_first_property(po)):
        return None
    if not typed:
        if _is_among_lemmas(situation, po) and not _is_first_property(po):
            return None
        failing = situation.failing
        for found in supports(situation.checked, result, failing, prover, situation.budget):
            # A lemma follows from a lost axiom that says more, and that other POs may need too.
            back = Sequent(po.sequent.shared, (goal,), found.guess.formula)
            is_lemma = len(found.closed) > 1 or not (_is_plain(goal) or _user(situation, po))
            if is_lemma and not prover.prove(back, quick=True).proved:
                return None
    return (UNJUSTIFIED.format(edit.quoted),)


def _as_invariant(situation: Situation, result: Result, edit: Edit, typed: str | None) -> Doubts:
    po = result.obligation
    if not typed and _is_of_guards(situation, po):
        return None
    after = situation.after([edit])
    broken = set(after.opened) - set(situation.now.opened)
    if broken:
        return (f"As an invariant, @{po.label} is not kept by every event.",) if typed else None
    others = [r for r in after.remaining if r.key[0] == po.component]
    others = worth_explaining([r for r in others if r.obligation.kind is not Kind.THM])
    checked = after.diagnosis.checked
    for other in others if not typed else ():
        found = explain(checked, other.obligation, situation.prover, refuted=other.verdict.refuted)
        if found.blame is not Blame.EVENT and other.verdict.refuted:
            return None  # A lost invariant would account for both.
    if not others and (typed or _user(situation, po)):
        return ()
    return (f"@{po.label} may be a true theorem, which follows from an invariant that is lost.",)


def _as_guard(situation: Situation, result: Result, typed: str | None) -> Doubts:
    po = result.obligation
    beside = [
        r for r in situation.failing if (r.key[0], r.obligation.event) == (po.component, po.event)
    ]
    alone = all(each.obligation.kind is Kind.THM for each in beside)
    if typed and alone:
        return ()
    events = situation.project.machine(po.component).events
    is_habit = sum(guard.theorem for event in events for guard in event.guards) > 1
    if not alone or (is_habit and not (_is_plain(po.sequent.goal) or _user(situation, po))):
        return None
    found = explain(situation.checked, po, situation.prover, refuted=result.verdict.refuted)
    if found.blame is not Blame.EVENT:
        return None
    return (f"@{po.label} may be a true theorem, which follows from a guard that is lost.",)


def _first_typed(po: Obligation) -> str | None:
    """A name that the theorem declares: no hypothesis mentions it."""
    known = free_names(conj(po.sequent.hypotheses))
    names = free_names(po.sequent.goal).items()
    return next((key for key, name in names if key not in known and not name.is_carrier), None)


def _is_plain(predicate: Formula) -> bool:
    """Whether it reads like a declaration, or a comparison of names. Lemmas seldom do."""
    return all(
        isinstance(part, Apply)
        and part.op in (*COMPARISONS, Op.FINITE, Op.PARTITION)
        and isinstance(part.args[0], Name)
        and not any(isinstance(node, Binder) for node in walk(part))
        for part in conjuncts(predicate)
    )


def _is_first_property(po: Obligation) -> bool:
    """Whether it is about a constant of which no more than its declaration is known."""
    facts = [part for each in po.sequent.hypotheses for part in conjuncts(each)]
    return any(
        all(
            isinstance(fact, Apply) and fact.op in (Op.IN, Op.SUBSET_EQ) and fact.args[0] == name
            for fact in facts
            if key in free_names(fact)
        )
        for key, name in free_names(po.sequent.goal).items()
        if not name.is_carrier
    )


def _is_among_lemmas(situation: Situation, po: Obligation) -> bool:
    """Whether it is among the theorems that end the context. The first counts if more fail."""
    axioms = situation.checked.contexts[po.component].axioms
    index = next(i for i, each in enumerate(axioms) if each.label == po.label)
    if index and all(each.theorem for each in axioms[index - 1 :]):
        return True
    failing = {r.obligation.label for r in situation.failing if r.key[0] == po.component}
    rest = axioms[index + 1 :]
    return all(each.theorem for each in rest) and any(each.label in failing for each in rest)


def _is_of_guards(situation: Situation, po: Obligation) -> bool:
    """Whether it says that some event is enabled, which nobody means as an invariant."""
    events = situation.checked.machines[po.component].events.values()
    guards = {part for event in events for each in guards_of(event) for part in conjuncts(each)}
    match po.sequent.goal:
        case (Apply(Op.OR) | Binder(Op.EXISTS)) as claim:
            pass
        case Apply(Op.IMPLIES, (Apply(Op.OR), Apply(Op.OR) as claim)):
            pass
        case _:
            return False
    has_parameters = any(isinstance(each, Binder) for each in operands(claim, Op.OR))
    known = sum(node in guards for node in set(walk(claim)))
    if has_parameters:
        return known > 1 or not _user(situation, po)
    # A disjunction of mere parts of guards, as in a mutual exclusion, enables no event.
    whole = (conj(guards_of(each)) for each in events if each.guards and not each.parameters)
    enables = Sequent(Assumptions(), (claim,), disj(whole))
    return known > 1 and not situation.prover.prove(enables, quick=True).refuted


def _user(situation: Situation, po: Obligation) -> Obligation | None:
    """A proved PO that is false without the theorem."""
    fact = po.sequent.goal
    names = {key for key, name in free_names(fact).items() if not name.is_carrier}
    proved = (r.obligation for r in situation.now.diagnosis.results.values() if r.verdict.proved)
    near = (
        each
        for each in proved
        if (
            (each.component, each.event) == (po.component, po.event)
            if po.event
            else not (names or free_names(fact).keys()).isdisjoint(free_names(each.sequent.goal))
        )
        if fact in each.sequent.hypotheses
    )
    for each in islice(near, _MOST_USERS):
        shared = Assumptions(None, _without(each.sequent.shared.all(), fact))
        sequent = Sequent(shared, _without(each.sequent.local, fact), each.sequent.goal)
        if situation.prover.prove(sequent, quick=True).refuted:
            return each
    return None


def _without(predicates: Sequence[Formula], gone: Formula) -> tuple[Formula, ...]:
    return tuple(each for each in predicates if each != gone)


def _reason(situation: Situation, result: Result) -> str:
    po, example = result.obligation, result.verdict.counterexample
    reason = f"nothing before @{po.label} proves it"
    if example and example.values:
        values = brief(dict(example.values[: example.relevant or None]))
        reason = f"what is before @{po.label} allows {values}, where it is false"
    user = _user(situation, po)
    return f"{reason}; {'/'.join(user.key)} needs it as a fact" if user else reason
