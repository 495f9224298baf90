"""`event`: a guard that forbids nothing, and with another sign is the one that the POs need."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.failures import failure_among
from eventb.causes.requirements import wrong_invariants
from eventb.causes.screening import EditScreen
from eventb.causes.situation import Situation
from eventb.drafting.neighbours import other_signs
from eventb.drafting.spelling import spelled
from eventb.explore import is_damaged, stated_invariants
from eventb.formula import Apply, Binder, Formula, Op, make, walk
from eventb.model import Edit, removal, replacement
from eventb.pog import Sequent, obligations
from eventb.static import CheckedClause, CheckedMachine

_MOST_EVENTS = 3
_MOST_TRIED = 24
_MOST_OFFERED = 3


def idle_guards(situation: Situation) -> Iterator[Cause]:
    refuted = (each.obligation for each in situation.failing if each.verdict.refuted)
    places = dict.fromkeys((po.component, po.event) for po in refuted if po.event)
    for name, label in islice(places, _MOST_EVENTS):
        machine = situation.checked.machines[name]
        if is_damaged(machine, machine.events[label]):
            continue
        for guard in machine.events[label].guards:
            if situation.budget.spent or not (sign := _idleness(situation, machine, guard)):
                continue
            gone = removal(situation.project, name, label, guard.label)
            if mended := list(islice(_mended(situation, gone, guard.formula), _MOST_OFFERED)):
                own = [
                    r for r in situation.failing if (r.key[0], r.obligation.event) == (name, label)
                ]
                wrong = wrong_invariants(situation.checked, situation.failing, situation.prover)
                if any(own[0] in each.broken for each in wrong):
                    break
                reason = f"without it, {failure_among(situation.checked, own, situation.prover)}"
                doubt = f"It rewrites what you wrote in {gone.place}: {gone.quoted}."
                message = f"{gone.quoted} {sign}; it may mean {mended[0][1].text}."
                remedies = tuple(Remedy(edits, reason, (doubt,)) for edits in mended)
                yield Cause(CauseKind.EVENT, name, f"{label}/{guard.label}", message, remedies)


def _idleness(situation: Situation, machine: CheckedMachine, guard: CheckedClause) -> str:
    """Why the guard can't be what was meant; empty if it can."""
    formula = guard.formula
    if guard.inherited or guard.theorem or _is_typing(formula):
        return ""
    for node in walk(formula):
        match node:
            case Binder(Op.EXISTS, _, Apply(Op.IMPLIES, _)):
                return "holds as soon as its premise fails for one value"
    sequent = Sequent(stated_invariants(machine.state), (), formula)
    return "always holds" if situation.prover.prove(sequent, quick=True).proved else ""


def _is_typing(guard: Formula) -> bool:
    return isinstance(guard, Apply) and guard.op in (Op.IN, Op.SUBSET_EQ)


def _mended(situation: Situation, gone: Edit, guard: Formula) -> Iterator[tuple[Edit, Edit]]:
    """The replacements that close the event's POs and draw no objection, one of each meaning."""
    screen = EditScreen(situation, gone.machine)
    source = situation.project.machine(gone.machine)
    invariants = stated_invariants(situation.checked.machines[gone.machine].state)
    found: list[Formula] = []
    for other in other_signs(guard)[:_MOST_TRIED]:
        if screen.spent:
            return
        same = (Sequent(invariants, (), make(Op.IFF, other, each)) for each in found)
        if any(situation.prover.prove(each, quick=True).proved for each in same):
            continue
        edits = replacement(situation.project, gone, text=spelled(other, source))
        after = screen.edited(edits)
        closes = after and screen.closes(obligations(after, gone.machine, gone.event))
        if closes and not situation.draws_objection(edits):
            found.append(other)
            yield edits
