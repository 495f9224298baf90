"""An invariant that is itself too strong: several events break it, and all keep a near one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from eventb.drafting.spelling import spelled
from eventb.explore import Blame, explain, listed
from eventb.formula import (
    ARROWS,
    INT,
    Apply,
    Binder,
    Formula,
    Number,
    Op,
    conj,
    forall,
    implies,
    is_trivial,
    make,
)
from eventb.formula.linear import as_sum, as_term
from eventb.model import INITIALISATION, removal, replacement
from eventb.pog import Kind, obligations
from eventb.prover import Prover
from eventb.repair import Result
from eventb.static import CheckedProject, try_edits

_MOST_WEAKENINGS = 8
_LAXER = {Op.LT: Op.LE, Op.GT: Op.GE, Op.SUBSET: Op.SUBSET_EQ}


@dataclass(frozen=True)
class TooStrong:
    label: str
    broken: tuple[Result, ...]
    weaker: str
    """A near invariant that every event keeps."""

    @property
    def evidence(self) -> str:
        events = listed([each.obligation.event or "" for each in self.broken])
        return f"{events} break it, and every event keeps {self.weaker}"


def too_strong(
    checked: CheckedProject, failing: Sequence[Result], prover: Prover
) -> list[TooStrong]:
    """The invariants that are likelier to be wrong than all the events that break them."""
    groups: dict[tuple[str, str], list[Result]] = {}
    for result in failing:
        po = result.obligation
        if po.kind is Kind.INV and po.label and result.verdict.refuted:
            groups.setdefault((po.component, po.label), []).append(result)
    found = []
    for (name, label), broken in groups.items():
        if broken[1:] and (weaker := _kept(checked, name, label, broken, prover)):
            blames = (explain(checked, each.obligation, prover).blame for each in broken)
            if Blame.EVENT in blames:
                found.append(TooStrong(label, tuple(broken), weaker))
    return found


def _kept(
    checked: CheckedProject, name: str, label: str, broken: Sequence[Result], prover: Prover
) -> str | None:
    """The text of the nearest weakening of the invariant that every event keeps."""
    machine, project = checked.machines[name], checked.project
    invariant = next(each.formula for each in machine.invariants if each.label == label)
    # Events that lack a guard keep whatever drops a demand. The initialisation has none to lack.
    boldly = any(each.obligation.event == INITIALISATION for each in broken)
    gone = removal(project, name, None, label, "invariant")
    for weaker in list(_weaker(invariant, boldly))[:_MOST_WEAKENINGS]:
        text = spelled(weaker, machine.source)
        edited, errors = try_edits(checked, replacement(project, gone, text=text))
        pos = (po for po in obligations(edited, name) if po.label == label)
        if not errors and all(prover.prove(po.sequent, quick=True).proved for po in pos):
            return text
    return None


def _weaker(predicate: Formula, boldly: bool) -> Iterator[Formula]:
    """It with one bound moved by one; if `boldly`, also with one demand dropped."""
    match predicate:
        case Binder(Op.FORALL, names, body):
            yield from (forall(names, each) for each in _weaker(body, boldly))
        case Apply(Op.IMPLIES, (premise, conclusion)):
            yield from (implies(premise, each) for each in _weaker(conclusion, boldly))
        case Apply(Op.AND, parts):
            for index, part in enumerate(parts):
                for each in _weaker(part, boldly):
                    yield conj([*parts[:index], each, *parts[index + 1 :]])
        case Apply(op, args) if op in _LAXER:
            yield Apply(_LAXER[op], args)
        case Apply(Op.LE | Op.GE as op, (left, right)):
            yield make(op, left, _moved(right, 1 if op is Op.LE else -1))
        case Apply(Op.EQ, (left, right)) if boldly and left.type == INT:
            yield from (make(op, left, right) for op in (Op.LE, Op.GE))
        case Apply(Op.IN | Op.SUBSET_EQ as op, (element, members)):
            wider = (make(op, element, each) for each in _wider(members, boldly))
            yield from (each for each in wider if not is_trivial(each))


def _wider(members: Formula, boldly: bool) -> Iterator[Formula]:
    match members:
        case Apply(Op.NATURAL1):
            yield make(Op.NATURAL)
        case Apply(Op.POW1, (inner,)) if boldly:
            yield make(Op.POW, inner)
        case Apply(Op.UPTO, (low, high)):
            yield make(Op.UPTO, _moved(low, -1), high)
            yield make(Op.UPTO, low, _moved(high, 1))
        case Apply(arrow, (source, target)) if arrow in ARROWS:
            yield from (make(arrow, source, each) for each in _wider(target, boldly))
            for other, kind in ARROWS.items() if boldly else ():
                gaps = [old - new for old, new in zip(ARROWS[arrow], kind, strict=True)]
                if min(gaps) == 0 and sum(gaps) == 1 and kind.functional:
                    yield make(other, source, target)


def _moved(bound: Formula, by: int) -> Formula:
    return as_term(as_sum(Number(by), 1, as_sum(bound)))
