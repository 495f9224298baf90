"""An invariant that is itself wrong: events break it, and all keep a near one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from eventb.drafting.clauses import formulas_in
from eventb.drafting.neighbours import neighbours, other_signs
from eventb.drafting.spelling import spelled
from eventb.evaluator import holds
from eventb.explore import Blame, explain, listed, sample, stated_above
from eventb.formula import (
    ARROWS,
    INT,
    TOP,
    Apply,
    Binder,
    Formula,
    Name,
    Number,
    Op,
    conj,
    empty_set,
    forall,
    implies,
    is_trivial,
    make,
    names_needed,
    walk,
)
from eventb.formula.linear import as_sum, as_term
from eventb.model import INITIALISATION, Edit, removal, replacement
from eventb.pog import Kind, Sequent, obligations
from eventb.prover import Prover
from eventb.repair import Result
from eventb.static import CheckedProject, try_edits

_MOST_WEAKENINGS = 8
_MOST_SLIPS = 24
_STATES = 100
_LAXER = {Op.LT: Op.LE, Op.GT: Op.GE, Op.SUBSET: Op.SUBSET_EQ}


@dataclass(frozen=True)
class WrongInvariant:
    label: str
    broken: tuple[Result, ...]
    """The failures that go with it: its own, and those of any PO that assumes it."""
    edits: tuple[Edit, Edit]
    """They put a near invariant in its place, which every event keeps."""

    @property
    def events(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (each.obligation.event for each in self.broken))))

    @property
    def evidence(self) -> str:
        pos = (each.obligation for each in self.broken)
        events = [po.event or "" for po in pos if (po.kind, po.label) == (Kind.INV, self.label)]
        verb = "break" if events[1:] else "breaks"
        return f"{listed(events)} {verb} it, and every event keeps {self.edits[1].text}"


def wrong_invariants(
    checked: CheckedProject, failing: Sequence[Result], prover: Prover
) -> list[WrongInvariant]:
    """The invariants that may well be wrong, in place of the events that break them."""
    groups: dict[tuple[str, str], list[Result]] = {}
    for result in failing:
        po = result.obligation
        if po.kind is Kind.INV and po.label and result.verdict.refuted:
            groups.setdefault((po.component, po.label), []).append(result)
    found = []
    for (name, label), broken in groups.items():
        suspect = _Suspect(checked, name, label, broken, prover)
        wrong = suspect.too_strong()
        if not wrong and sum(each == name for each, _ in groups) == 1:
            wrong = suspect.miswritten([each for each in failing if each.key[0] == name])
        blames = (explain(checked, each.obligation, prover).blame for each in broken)
        if wrong and Blame.EVENT in blames:
            found.append(wrong)
    return found


class _Suspect:
    def __init__(
        self,
        checked: CheckedProject,
        name: str,
        label: str,
        broken: Sequence[Result],
        prover: Prover,
    ) -> None:
        self._checked, self._broken, self._prover = checked, tuple(broken), prover
        self._machine = machine = checked.machines[name]
        self._invariant = next(each.formula for each in machine.invariants if each.label == label)
        self._gone = removal(checked.project, name, None, label, "invariant")
        # Events that lack a guard keep whatever drops a demand. The initialisation lacks none.
        self._boldly = any(each.obligation.event == INITIALISATION for each in broken)

    def too_strong(self) -> WrongInvariant | None:
        """Several events break it, and all keep a slightly weaker one. One does for a `⊂`."""
        weaker = _weaker(self._invariant, self._boldly)
        if not self._broken[1:]:  # Many write `⊂` for any subset.
            weaker = (each for each in weaker if _proper(each) < _proper(self._invariant))
        return self._first_kept(islice(weaker, _MOST_WEAKENINGS), self._broken)

    def miswritten(self, failing: Sequence[Result]) -> WrongInvariant | None:
        """One slip in it accounts for all that fails. Against one event, only its converse does."""
        machine, old = self._machine, self._invariant
        if len({each.obligation.event for each in failing}) > 1:
            scope = {name: Name(name, type_) for name, type_ in machine.types.items()}
            slips = [
                *other_signs(old),
                *(f for c in neighbours(old, scope) for f in formulas_in(c)),
            ]
            near: dict[Formula, Formula] = dict.fromkeys(slips, TOP)
        else:
            near = dict(_converse(old))
        if not near:
            return None
        states = sample(machine, lawful=False, states=_STATES).states

        def truths(predicate: Formula) -> Iterator[bool | None]:
            """The runs have no value for a variable of the abstraction alone."""
            names, test = names_needed(predicate).keys(), holds(predicate)
            return (test(state) if names <= state.keys() else None for state in states)

        possible = (e for e, bites in near.items() if False not in truths(e) and any(truths(bites)))
        return self._first_kept(filter(self._is_news, islice(possible, _MOST_SLIPS)), failing)

    def _is_news(self, new: Formula) -> bool:
        """Whether it says more than the invariants before it do, and is no mere weakening."""
        known, old = stated_above(self._machine.state), self._invariant
        earlier = takewhile(lambda each: each != old, (c.formula for c in self._machine.invariants))
        given = (*earlier, *(() if self._boldly else (old,)))
        return not self._prover.prove(Sequent(known, given, new), quick=True).proved

    def _first_kept(
        self, candidates: Iterable[Formula], failing: Sequence[Result]
    ) -> WrongInvariant | None:
        checked, machine, label = self._checked, self._machine, self._gone.label
        keys = {each.key for each in failing}
        for other in candidates:
            edits = replacement(checked.project, self._gone, text=spelled(other, machine.source))
            edited, errors = try_edits(checked, edits)
            pos = (
                p for p in obligations(edited, machine.name) if p.label == label or p.key in keys
            )
            if not errors and all(self._prover.prove(p.sequent, quick=True).proved for p in pos):
                return WrongInvariant(label, tuple(failing), edits)
        return None


def _proper(predicate: Formula) -> int:
    """How many `⊂` it has."""
    return sum(isinstance(node, Apply) and node.op is Op.SUBSET for node in walk(predicate))


def _converse(predicate: Formula) -> Iterator[tuple[Formula, Formula]]:
    """The predicate the other way round, and where that demands anything."""
    match predicate:
        case Apply(Op.IMPLIES, (premise, conclusion)):
            yield implies(conclusion, premise), conclusion
        case Apply(Op.SUBSET_EQ, (part, Name() as whole)) if not whole.is_carrier:
            yield make(Op.SUBSET_EQ, whole, part), make(Op.NE, whole, empty_set(whole.type))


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
