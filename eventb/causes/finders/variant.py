"""A variant that is missing, or wrong where the events do converge."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import heappop, heappush
from itertools import chain, permutations

from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.finders.measures import measures
from eventb.causes.screening import EditScreen
from eventb.causes.situation import Situation
from eventb.drafting.spelling import spelled
from eventb.evaluator import EvaluationError, State, evaluate, holds
from eventb.explore import Blame, explain, guards_of, is_damaged
from eventb.formula import INT, Formula, Op, conj, free_names, make, names_needed, size
from eventb.formula.linear import as_sum, as_term
from eventb.model import (
    DEFAULT_VARIANT_LABEL,
    Convergence,
    Edit,
    Severity,
    apply_edits,
    free_label,
    replacement,
)
from eventb.pog import Kind, Obligation
from eventb.pog.components import variant_obligations
from eventb.pog.events import convergence_obligations
from eventb.pog.transition import Transition
from eventb.static import CheckedClause, CheckedEvent, CheckedMachine
from eventb.static.refinement import awaits_variant, weakest_convergence

_KINDS = (Kind.VAR, Kind.NAT, Kind.FIN, Kind.VWD)
_MOST_WEIGHINGS = 4000
_MOST_SUMS = 25
_MOST_PAIRED = 12
_MOST_UNPROVED = 3
"""How many POs a variant may leave to a missing invariant or axiom."""

Variants = tuple[Formula, ...]
"""In their order: one counts only while those before it stand still."""


def variant_causes(situation: Situation) -> Iterator[Cause]:
    names = [error.component for error in situation.errors]
    names += [result.key[0] for result in situation.failing if result.obligation.kind in _KINDS]
    for name in dict.fromkeys(names):
        machine = situation.checked.machines.get(name)
        events = [e for e in machine.events.values() if _converges(e)] if machine else []
        if machine is None or not events or not _is_intact(machine, events):
            continue
        search = _Search(situation, machine, events)
        if cause := search.wrong() if machine.source.variants else search.missing():
            yield cause


def _converges(event: CheckedEvent) -> bool:
    """Whether the variant is to answer for it."""
    if event.convergence is Convergence.CONVERGENT:
        return weakest_convergence(event.abstract) is not Convergence.CONVERGENT
    return event.convergence is Convergence.ANTICIPATED or awaits_variant(event)


def _is_intact(machine: CheckedMachine, events: Sequence[CheckedEvent]) -> bool:
    own = {each.label or DEFAULT_VARIANT_LABEL for each in machine.source.variants}
    errors = (p for p in machine.state.problems if p.severity is Severity.ERROR)
    return all(p.element in own for p in errors) and not any(is_damaged(machine, e) for e in events)


class _Search:
    def __init__(
        self, situation: Situation, machine: CheckedMachine, events: Sequence[CheckedEvent]
    ) -> None:
        self._situation = situation
        self._machine = machine
        self._events = [replace(each, convergence=each.source.convergence) for each in events]
        self._strict = [e.label for e in self._events if e.convergence is Convergence.CONVERGENT]
        self._screen = EditScreen(situation, machine.name)
        self._tried: list[Variants] = []

    def missing(self) -> Cause | None:
        if not self._strict:
            return None
        found, doubts = next(self._proved(paired=True), None), []
        if found is None:
            found = self._unbounded()
            doubts.append("The variant decreases, but it is not proved to be bounded.")
        if found is None:
            return None
        edits: list[Edit] = []
        for term in found:
            project = apply_edits(self._situation.project, edits)
            label = free_label(project, "variant", self._machine.name, None)
            edits.append(Edit("add", "variant", self._machine.name, None, label, self._text(term)))
        verb = "are" if self._strict[1:] else "is"
        message = f"{_listed(self._strict)} {verb} convergent, but there is no variant."
        return self._cause(message, Remedy(tuple(edits), self._reason(found), tuple(doubts)))

    def wrong(self) -> Cause | None:
        written = self._machine.source.variants
        if len(written) > 1 or (self._machine.variants and not self._is_to_blame()):
            return None
        found = next(self._proved(paired=False), None) if self._strict else None
        if found is None:
            return None
        gone = Edit(
            "remove", "variant", self._machine.name, None, written[0].label, written[0].text
        )
        edits = replacement(self._situation.project, gone, text=self._text(found[0]))
        old = " ".join(gone.text.split())
        doubt = f"It rewrites the variant that you wrote in {gone.place}: {old}."
        message = f"The variant {old} does not show that {_listed(self._strict)} must stop."
        return self._cause(message, Remedy(edits, self._reason(found), (doubt,)))

    def _is_to_blame(self) -> bool:
        """Whether a run breaks the variant's POs, and their events show no other fault."""
        failing = [r for r in self._situation.failing if r.key[0] == self._machine.name]
        own = [r.obligation for r in failing if r.obligation.kind in _KINDS and r.verdict.refuted]
        labels = {po.event for po in own if po.event}
        if any(r.obligation.event in labels and r.obligation.kind not in _KINDS for r in failing):
            return False
        assigned = {name for event in self._events for name in _assigned(event)}
        read = free_names(self._machine.variants[0].formula).keys() & self._machine.variables
        tested = free_names(conj(guard for each in self._events for guard in guards_of(each)))
        stands = any(e.label in labels and _assigned(e).isdisjoint(read) for e in self._events)
        if stands and (read - assigned) & tested.keys():
            return False  # A guard tests what no event uses up any more, so an action is lost.
        checked, prover = self._situation.checked, self._situation.prover
        reached = (Blame.EVENT, Blame.CLAUSE)
        return any(explain(checked, po, prover).blame in reached for po in own[:3])

    def _proved(self, *, paired: bool) -> Iterator[Variants]:
        terms = measures(self._machine, self._events)
        numbers = [term if term.type == INT else make(Op.CARD, term) for term in terms]
        candidates: Iterator[Variants] = chain(
            filter(self._may_fall, ((term,) for term in terms)),
            ((term,) for term in self._sums(numbers)),
            filter(self._may_fall, permutations(terms[:_MOST_PAIRED] if paired else (), 2)),
        )
        for candidate in candidates:
            if self._screen.spent:
                return
            if candidate not in self._tried:
                self._tried.append(candidate)
                if self._screen.closes(self._pos(candidate)):
                    yield candidate

    def _may_fall(self, candidate: Variants) -> bool:
        """Whether each convergent event assigns a variable of it."""
        names = {name for term in candidate for name in free_names(term)}
        strict = (event for event in self._events if event.label in self._strict)
        return all(names & _assigned(event) for event in strict)

    def _unbounded(self) -> Variants | None:
        """The first that is proved to decrease. An invariant or an axiom may yet bound it."""
        for candidate in self._tried:
            if self._situation.budget.spent:
                break
            pos = self._pos(candidate)
            decreases = self._screen.closes(po for po in pos if po.kind is Kind.VAR)
            if decreases and self._screen.left_open(pos, _MOST_UNPROVED) is not None:
                return candidate
        return None

    def _pos(self, candidate: Variants) -> list[Obligation]:
        labels = (DEFAULT_VARIANT_LABEL, f"{DEFAULT_VARIANT_LABEL}1")
        clauses = tuple(map(CheckedClause, labels, candidate))
        state = replace(self._machine.state, variants=clauses)
        pos = [po for event in self._events for po in convergence_obligations(state, event)]
        return [*sorted(pos, key=lambda po: po.kind is not Kind.VAR), *variant_obligations(state)]

    def _sums(self, numbers: Sequence[Formula]) -> Iterator[Formula]:
        """Weighted sums that fall on every step seen so far. Each that fails brings a new step."""
        refused: set[tuple[int, ...]] = set()
        for _ in range(_MOST_SUMS):
            weights = _lightest(list(self._demands(numbers)), list(map(size, numbers)), refused)
            if weights is None:
                return
            refused.add(weights)
            total: dict[Formula, int] = {}
            for term, weight in zip(numbers, weights, strict=True):
                as_sum(term, weight, total)
            yield as_term(total)

    def _demands(self, numbers: Sequence[Formula]) -> Iterator[tuple[list[int | None], int]]:
        """For each known step, what each number gives, and the least that the sum must give."""
        for event in self._events:
            step = Transition(self._machine.state, event)
            falls = [make(Op.MINUS, term, step.after(term)[0]) for term in numbers]
            for state in self._screen.states(self._machine.name, event.label):
                if not _satisfies(state, conj([*guards_of(event), *step.choices(state)])):
                    continue
                strict = event.label in self._strict
                yield [_number(term, state) for term in falls], int(strict)
                if strict:
                    yield [_number(term, state) for term in numbers], 0

    def _text(self, term: Formula) -> str:
        return spelled(term, self._machine.source)

    def _reason(self, found: Variants) -> str:
        what = " or, while that stays, ".join(map(self._text, found))
        return f"each step of {_listed(self._strict)} decreases {what}"

    def _cause(self, message: str, remedy: Remedy) -> Cause | None:
        if self._screen.edited(remedy.edits) is None:
            return None
        return Cause(CauseKind.VARIANT, self._machine.name, None, message, (remedy,))


def _lightest(
    demands: Sequence[tuple[list[int | None], int]],
    costs: Sequence[int],
    refused: set[tuple[int, ...]],
) -> tuple[int, ...] | None:
    """Small weights that meet the demands. A demand that is not met says which may be raised."""
    usable = [i for i in range(len(costs)) if all(row[i] is not None for row, _ in demands)]
    start = (0,) * len(costs)
    waiting, seen = [(0, start)], {start}
    for _ in range(_MOST_WEIGHINGS):
        if not waiting:
            break
        cost, weights = heappop(waiting)
        used = [i for i in usable if weights[i]]
        unmet = (
            row for row, least in demands if sum((row[i] or 0) * weights[i] for i in used) < least
        )
        helpful = min(
            ([i for i in usable if (row[i] or 0) > 0] for row in unmet), key=len, default=None
        )
        if helpful is None and used and weights not in refused:
            return weights
        for i in helpful or ():
            more = (*weights[:i], weights[i] + 1, *weights[i + 1 :])
            if more not in seen:
                seen.add(more)
                heappush(waiting, (cost + (1 if weights[i] else 1 + costs[i]), more))
    return None


def _assigned(event: CheckedEvent) -> set[str]:
    return {target.name for action in event.actions for target in action.assignment.targets}


def _satisfies(state: State, predicate: Formula) -> bool:
    return names_needed(predicate).keys() <= state.keys() and bool(holds(predicate)(state))


def _number(term: Formula, state: State) -> int | None:
    """None where it has no value. An after-value that the state leaves open counts for nothing."""
    if not names_needed(term).keys() <= state.keys():
        return 0
    try:
        return int(evaluate(term, state))
    except EvaluationError:
        return None


def _listed(labels: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(labels[:-1]), labels[-1]]))
