"""Primes that were forgotten in `x :∣ P`, and primes in an invariant."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.situation import Situation
from eventb.causes.slips.written import Written, written_in
from eventb.formula import (
    NEGATED,
    Apply,
    Assignment,
    Becomes,
    Formula,
    Name,
    Op,
    free_names,
    is_predicate,
    make,
    neg,
    substitute,
    to_text,
    with_children,
)
from eventb.model import Edit, free_label
from eventb.objections.step_rules import respected_by, rule_of_steps
from eventb.pog import Kind, Sequent, invariants_of


def forgotten_primes(situation: Situation) -> Iterator[Cause]:
    """A cause for each action that has no outcome because it speaks only of the old values."""
    for po in (each.obligation for each in situation.failing if each.verdict.refuted):
        if po.kind is not Kind.FIS:
            continue
        actions = situation.checked.machines[po.component].events[po.event or ""].actions
        action = next((each for each in actions if each.label == po.label), None)
        if action is None or action.inherited or not (meant := _as_meant(action.assignment)):
            continue
        clauses = written_in(situation.checked, po.component)
        written = next(w for w in clauses if (w.event, w.clause.label) == (po.event, po.label))
        edits = written.rewritten(to_text(meant, spaced=" " in written.clause.text))
        message = f"{written.removal.quoted} has no prime, so it says nothing of the new value."
        doubt = f"It rewrites what you wrote in {edits[0].place}: {edits[0].quoted}."
        remedy = Remedy(edits, f"without a prime, {written.element} may have no outcome", (doubt,))
        yield Cause(CauseKind.SYNTAX, po.component, written.element, message, (remedy,))


def step_rule(situation: Situation, written: Written) -> Cause | None:
    """The cause, if an invariant compares old and new values. Guards can say the same."""
    if written.kind != "invariant":
        return None
    machine = situation.checked.machines[written.component.name]
    rule = rule_of_steps(machine, written.clause.text)
    if rule is None:
        return None
    edits = [written.removal]
    for event in (each for each in machine.events.values() if not each.is_initialisation):
        needed, guards = respected_by(rule, event), tuple(g.formula for g in event.guards)
        sequent = Sequent(invariants_of(machine.state), guards, needed)
        if not situation.prover.prove(sequent, quick=True).proved:
            label = free_label(situation.project, "guard", machine.name, event.label)
            text = written.spelled(to_text(_ban(rule) or needed, spaced=True))
            edits.append(Edit("add", "guard", machine.name, event.label, label, text))
    message = f"{written.removal.quoted} speaks of steps, which only guards and actions can do."
    guarded = ", ".join(edit.event or "" for edit in edits[1:]) or "no event"
    doubt = f"It turns {written.removal.quoted} into guards, which new events won't have."
    remedy = Remedy(tuple(edits), f"{guarded} could break {written.element}", (doubt,))
    return Cause(CauseKind.SYNTAX, machine.name, written.element, message, (remedy,))


def _ban(rule: Formula) -> Formula | None:
    """`¬P`, for the rule that a variable stays put while `P` holds."""
    match rule:
        case Apply(Op.IMPLIES, (premise, Apply(Op.EQ, (Name(one), Name(other))))):
            primed = any(name.endswith("'") for name in free_names(premise))
            return (
                _opposite(premise) if one.rstrip("'") == other.rstrip("'") and not primed else None
            )
    return None


def _opposite(predicate: Formula) -> Formula:
    match predicate:
        case Apply(Op.EQ, (value, Apply(Op.TRUE | Op.FALSE as truth))):
            return make(Op.EQ, value, make(Op.FALSE if truth is Op.TRUE else Op.TRUE))
        case Apply(op, args) if op in NEGATED:
            return make(NEGATED[op], *args)
    return neg(predicate)


def _as_meant(action: Assignment) -> Assignment | None:
    """The action with its primes put in; None if it lacks none.

    "Now `e` is in `s`" becomes the least change to `s`.
    """
    if action.kind is not Becomes.SUCH_THAT:
        return None
    (predicate,) = action.values
    primes: dict[str, Formula] = {target.name: target.primed() for target in action.targets}
    used = free_names(predicate).keys()
    if used.isdisjoint(primes) or not used.isdisjoint(f"{name}'" for name in primes):
        return None
    match predicate:
        case Apply(Op.IN | Op.NOT_IN, (element, members)) if action.targets == (members,):
            op = Op.UNION if predicate.op is Op.IN else Op.SET_MINUS
            value = make(op, members, make(Op.SET, element))
            return Assignment(Becomes.EQUAL, action.targets, (value,))
    return replace(action, values=(_with_primes(predicate, primes),))


def _with_primes(predicate: Formula, primes: dict[str, Formula]) -> Formula:
    """The predicate about the after-values. In `x = x + 1` only the left side is one."""
    match predicate:
        case Apply(_, (Name(name), right)) if name in primes:
            return with_children(predicate, [primes[name], right])
        case Apply(_, parts) if all(map(is_predicate, parts)):
            return with_children(predicate, [_with_primes(part, primes) for part in parts])
    return substitute(predicate, primes)
