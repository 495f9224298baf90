"""Refutes a sequent with a state in which every hypothesis is confirmed and the goal is false."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from eventb.evaluator import EvaluationError, State, evaluate
from eventb.formula import TOP, children, conj, conjuncts, make, neg, rename_bound, to_text
from eventb.formula.nodes import Apply, Binder, Formula
from eventb.formula.operators import Op
from eventb.refuter.attempts import Solution
from eventb.refuter.confirmation import Truth, definedness, judge
from eventb.refuter.encoding.unfolding import conditions
from eventb.refuter.encoding.unknowns import Known, names_in, typing
from eventb.refuter.large.constructions import from_constructions
from eventb.refuter.large.judging import Proves
from eventb.refuter.large.miniatures import from_miniatures
from eventb.refuter.large.shapes import from_shapes
from eventb.refuter.models import satisfy
from eventb.refuter.presentation import coincidence, shown_values
from eventb.refuter.reductions import reductions, sampled_states
from eventb.refuter.solver import GIVING_UP, Limits
from eventb.sequents import Assumptions, Sequent
from eventb.theories import uses_theories

_Finder = Callable[[Sequence[Formula]], Iterable[Solution | None]]
"""Gives states that satisfy the conjuncts, but for those that they leave in doubt."""
_MOST_DOUBTFUL = 2


@dataclass(frozen=True, slots=True)
class Refutation:
    state: State
    """The evaluator's value for each free name and carrier set."""
    values: tuple[tuple[str, str], ...]
    """Names with their values as Event-B text, the most relevant first."""
    relevant: int
    """How many of the first values bear on the goal."""
    failing: str
    """The conjunct of the goal that is false. `values` has the names that a `∀` binds around it."""
    hint: str | None = None
    """An oddity of the state that may be the real cause."""


class _Case(NamedTuple):
    """One way for the goal to be false."""

    premises: tuple[Formula, ...]
    conclusions: tuple[Formula, ...]


def find_counterexample(
    sequent: Sequent, *, seconds: float = 5.0, effort: int = 1, proves: Proves | None = None
) -> Refutation | None:
    """A confirmed counterexample, or None, which proves nothing.

    `effort` is 0, 1 or 2, and unlike `seconds` gives repeatable results.
    A hypothesis that cannot be decided in a state, such as a lemma about all sets of numbers, is
    accepted if `proves` shows that it is well defined and follows from those that can.
    """
    limits = Limits(effort, time.monotonic() + seconds)

    def search(wanted: Sequence[Formula]) -> list[Solution | None]:
        return [satisfy(wanted, limits, tolerant=proves is not None)]

    try:
        return _refute(sequent, search, limits, proves)
    except GIVING_UP:
        return None


def find_large_counterexample(
    sequent: Sequent, *, seconds: float, proves: Proves
) -> Refutation | None:
    """The same, where the state must be large or infinite, or has a recursive function."""
    limits = Limits(1, time.monotonic() + seconds)
    finders: tuple[_Finder, ...] = (
        lambda wanted: from_constructions(wanted, limits, proves),
        lambda wanted: from_miniatures(wanted, limits),
        lambda wanted: from_shapes(wanted, limits),
    )
    for finder in finders:
        with suppress(EvaluationError, *GIVING_UP):
            if found := _refute(sequent, finder, limits, proves):
                return found
    return None


def confirm(sequent: Sequent, state: State, *, seconds: float = 5.0) -> bool:
    """Whether the hypotheses are certainly true in the state, and the goal defined and false."""
    limits = Limits(1, time.monotonic() + seconds)
    try:
        formulas = (*sequent.hypotheses, sequent.goal)
        values = {k: Known(name, state[k]) for f in formulas for k, name in names_in(f).items()}
        return judge(sequent.goal, values, limits) is Truth.FALSE and all(
            judge(hypothesis, values, limits) is Truth.TRUE for hypothesis in sequent.hypotheses
        )
    except GIVING_UP:
        return False


def _refute(
    sequent: Sequent, finder: _Finder, limits: Limits, proves: Proves | None
) -> Refutation | None:
    if uses_theories(sequent.predicates()):
        return _refute_with_theories(sequent, finder, limits, proves)
    goal, hypotheses = sequent.goal, sequent.hypotheses
    names = {k: name for p in (*hypotheses, goal) for k, name in names_in(p).items()}
    facts = [part for hypothesis in hypotheses for part in conditions(hypothesis)]
    # A case may leave out names of the goal, and the parts that it leaves out must be defined too.
    facts += [typing(name) for name in names_in(goal).values()]
    for case in _cases(goal, (), frozenset(names)):
        whole = not case.premises and list(case.conclusions) == conjuncts(goal)
        defined = () if whole else conditions(definedness(goal))
        falsity = conditions(conj(case.conclusions), False)
        wanted = [*facts, *defined, *case.premises, *falsity]
        for found in islice(finder(wanted), _MOST_DOUBTFUL):
            if not found or (found.doubts and not (proves and _follow(found, wanted, proves))):
                continue
            state = found.state
            failing = _failing(case.conclusions, state)
            values, relevant = shown_values(sequent, state, [failing, *case.premises])
            free = {key: state[key] for key in names}
            text = to_text(failing, spaced=True)
            return Refutation(free, values, relevant, text, _hint(sequent, state, facts, limits))
    return None


def _refute_with_theories(
    sequent: Sequent, finder: _Finder, limits: Limits, proves: Proves | None
) -> Refutation | None:
    names = {key for each in sequent.predicates() for key in names_in(each)}
    claim, defined = sequent.goal, []
    if isinstance(claim, Binder) and claim.op is Op.FORALL and uses_theories(claim.names):
        claim, defined = rename_bound(claim, names).predicate, [definedness(claim)]
    stated = (*sequent.hypotheses, *defined, neg(claim))

    def reduced() -> Iterator[State | None]:
        for reduction in reductions(stated, {}, limits):
            *hypotheses, denial = reduction.predicates
            negated = isinstance(denial, Apply) and denial.op is Op.NOT
            goal = children(denial)[0] if negated else neg(denial)
            core = Sequent(Assumptions(None, tuple(hypotheses)), (), goal)
            if found := _refute(core, finder, limits, proves):
                yield reduction.restored(found.state, limits)

    for state in chain(sampled_states(stated, {}, limits), reduced()):
        if state is not None:
            failing = _failing(conjuncts(claim), state)
            values, relevant = shown_values(sequent, state, [failing])
            free = {key: value for key, value in state.items() if key in names}
            return Refutation(free, values, relevant, to_text(failing, spaced=True))
    return None


def _hint(sequent: Sequent, state: State, facts: Sequence[Formula], limits: Limits) -> str | None:
    """A hint at two constants that coincide, if the hypotheses allow them to differ."""
    if pair := coincidence(sequent, state):
        apart = make(Op.NE, *pair)
        with suppress(*GIVING_UP):
            if satisfy([*facts, apart], limits, tolerant=False):
                return f"no axiom says that {to_text(apart, spaced=True)}"
    return None


def _follow(found: Solution, wanted: Sequence[Formula], proves: Proves) -> bool:
    """Whether each doubtful conjunct is proved from those before it, which are certain by then."""
    for index, conjunct in enumerate(wanted):
        if conjunct in found.doubts and conjunct not in wanted[:index]:
            before = Assumptions(None, (*found.facts, *wanted[:index]))
            goals = (definedness(conjunct), conjunct)
            if not all(goal == TOP or proves(Sequent(before, (), goal)) for goal in goals):
                return False
    return True


def _cases(goal: Formula, premises: tuple[Formula, ...], taken: frozenset[str]) -> Iterator[_Case]:
    parts = conjuncts(goal)
    if plain := tuple(part for part in parts if not _opens(part, len(parts) == 1)):
        yield _Case(premises, plain)
    for part in parts:
        if part in plain:
            continue
        if isinstance(part, Binder):
            part = rename_bound(part, taken)
            bound = tuple(typing(name) for name in part.names)
            inner = taken | {name.name for name in part.names}
            yield from _cases(part.predicate, premises + bound, inner)
        elif isinstance(part, Apply):
            yield from _cases(part.args[1], premises + conditions(part.args[0]), taken)


def _opens(part: Formula, alone: bool) -> bool:
    """Whether a conjunct is worth a search of its own, for what lies under its `∀` or `⇒`."""
    if isinstance(part, Apply) and part.op is Op.IMPLIES:
        return alone or any(_opens(inner, False) for inner in conjuncts(part.args[1]))
    return isinstance(part, Binder) and part.op is Op.FORALL


def _failing(parts: Sequence[Formula], state: State) -> Formula:
    try:
        return next(part for part in parts if not evaluate(part, state))
    except EvaluationError:
        return conj(parts)
