"""The search at one scale: the solver proposes a model, and the evaluator accepts it or objects."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from eventb.evaluator import State
from eventb.formula import BoolType, Formula, PowerType, ScalarType, conj
from eventb.refuter import soft_constraints
from eventb.refuter.confirmation import Truth, compute, definedness, judge
from eventb.refuter.encoding.terms import Unencodable, all_of, render
from eventb.refuter.encoding.unknowns import (
    Defined,
    Free,
    Known,
    Unknown,
    decode,
    encoder_over,
    names_in,
    with_needs,
)
from eventb.refuter.scopes.sizes import Scale, SetMode
from eventb.refuter.scopes.skeletons import WITHIN_WINDOW
from eventb.refuter.solver import Limits, Solver
from eventb.smt import Satisfiability

WINDOW = "#window"
"""Stands beside the carrier sets for the most members of a set that no carrier set bounds."""

_MOST_DOUBTFUL_MODELS = 2
_CHARACTERS_PER_STEP = 25


@dataclass(frozen=True, slots=True)
class Solution:
    state: State
    doubts: tuple[Formula, ...]
    """The conjuncts that could not be decided."""
    facts: tuple[Formula, ...] = ()
    """What holds of the values by the way that they were made, and may prove the doubts."""


@dataclass(frozen=True, slots=True)
class NoModel:
    too_small: frozenset[str] = frozenset()
    """The carrier sets, and the window, that may be to blame."""
    too_hard: bool = False


class _Encoded(NamedTuple):
    cost: int
    text: str = ""
    """Empty if the predicate has no encoding at this scale."""
    narrowed: bool = False
    quantified: bool = False


@lru_cache(maxsize=16384)
def _encode(
    predicate: Formula, unknowns: tuple[Unknown, ...], window: int, work: int, wide: bool
) -> _Encoded:
    encoder = encoder_over(unknowns, window, work)
    space = encoder.space
    space.long_intervals = wide
    try:
        term = encoder.encode(predicate, {})
        text = render(all_of([term, *space.restrictions]))
    except Unencodable:
        return _Encoded(work - space.work_left)
    cost = work - space.work_left + len(text) // _CHARACTERS_PER_STEP
    return _Encoded(cost, text, space.narrowed, "(exists " in text)


class ModelSearch:
    """A search at one scale. The solver gets quantifiers and WD only once a model breaks them."""

    def __init__(
        self, conjuncts: Sequence[Formula], scale: Scale, solver: Solver, limits: Limits
    ) -> None:
        self._conjuncts, self._scale, self._limits = conjuncts, scale, limits
        self._ordered = with_needs(scale.unknowns.values())
        self._free = [unknown for unknown in self._ordered if isinstance(unknown, Free)]
        self._solver = solver
        self._literals: dict[Formula, str] = {}
        self._assumed: dict[str, Formula] = {}
        self._blocked: list[Formula] = []

    def solve(self, seed: int | None) -> Solution | NoModel:
        costs = accumulate(self._encoded(conjunct).cost for conjunct in self._conjuncts)
        if any(cost > self._limits.total_work for cost in costs):
            return NoModel(too_hard=True)
        solver = self._solver
        declarations = "".join(unknown.commands for unknown in self._free)
        solver.add(f"(declare-const {WITHIN_WINDOW} Bool){declarations}")
        self._assume([c for c in self._conjuncts if not self._encoded(c).quantified])
        steering = None
        doubtful: list[Solution] = []
        for turn in range(6 + 12 * self._limits.effort):
            assumed = [WITHIN_WINDOW, *self._assumed]
            answer = solver.check(assumed)
            if answer is Satisfiability.UNSAT:
                return doubtful[0] if doubtful else self._blame(solver.core())
            if answer is Satisfiability.UNKNOWN:
                if self._drop_quantifiers():
                    continue
                # Too few elements are hard to rule out, and with more a model is easy to find.
                carriers = frozenset(u.name.name for u in self._free if u.name.is_carrier)
                if carriers and not doubtful:
                    return NoModel(carriers)
                break
            model = solver.model()
            if self._blocked and seed is not None:
                # What the solver cannot be told is likelier to hold of small values.
                steering = seed = None
            steering = steering or soft_constraints.SoftConstraints(
                solver, self._preferences(seed), f"w{turn}"
            )
            solution = self._judge(steering.best(model, assumed))
            if solution is not None:
                if not solution.doubts:
                    return solution
                doubtful.append(solution)
                if len(doubtful) == _MOST_DOUBTFUL_MODELS:
                    break
        return doubtful[0] if doubtful else NoModel(frozenset({WINDOW}), too_hard=True)

    def _assume(self, predicates: Sequence[Formula]) -> bool:
        """Whether any predicate was new to the solver, which now assumes them."""
        commands = []
        for predicate in predicates:
            if predicate not in self._literals and (text := self._encoded(predicate).text):
                literal = self._literals[predicate] = f"h{len(self._literals)}"
                self._assumed[literal] = predicate
                commands.append(f"(declare-const {literal} Bool)")
                commands.append(f"(assert (=> {literal} {text}))")
        self._solver.add("".join(commands))
        return bool(commands)

    def _drop_quantifiers(self) -> bool:
        hard = [h for h, p in self._assumed.items() if self._encoded(p).quantified]
        for literal in hard:
            del self._assumed[literal]
            self._solver.add(f"(assert (not {literal}))")
        return bool(hard)

    def _preferences(self, seed: int | None) -> list[list[str]]:
        apart = [f"(distinct {a} {b})" for a, b in self._scale.meant_to_differ()]
        if seed is None:
            return [apart, *soft_constraints.small(self._free)]
        sizes = {}
        for unknown in self._ordered:
            if isinstance(unknown, Free) and unknown.name.is_carrier:
                sizes[unknown.name.name] = len(unknown.choices) + 1
            elif isinstance(unknown, Known) and unknown.name.is_carrier:
                listed = isinstance(unknown.value, frozenset)
                sizes[unknown.name.name] = len(unknown.value) if listed else self._scale.window
        return [apart, *soft_constraints.varied(self._free, sizes, seed)]

    def _used(self, formula: Formula) -> tuple[Unknown, ...]:
        return tuple([self._scale.unknowns[key] for key in names_in(formula)])

    def _encoded(self, predicate: Formula) -> _Encoded:
        self._limits.seconds_left()
        window, wide = self._scale.window, self._scale.mode is SetMode.WIDE
        return _encode(predicate, self._used(predicate), window, self._limits.work, wide)

    def _blame(self, core: set[str]) -> NoModel:
        assumed = [predicate for literal, predicate in self._assumed.items() if literal in core]
        used = with_needs(u for formula in assumed + self._blocked for u in self._used(formula))
        free = [unknown for unknown in used if isinstance(unknown, Free)]
        blamed = {unknown.name.name for unknown in free if unknown.name.is_carrier}
        if (
            WITHIN_WINDOW in core
            or any(unknown.narrowed for unknown in free)
            or any(self._encoded(predicate).narrowed for predicate in assumed)
        ):
            blamed.add(WINDOW)
        return NoModel(frozenset(blamed))

    def _judge(self, model: dict[str, int]) -> Solution | None:
        """The model as a solution, or None. The solver learns each conjunct that it may break."""
        values: dict[str, Known] = {}
        for unknown in self._ordered:
            name = unknown.name
            if isinstance(unknown, Defined):
                value = compute(name, unknown.expression, values, self._limits)
                if isinstance(value, Truth):
                    if not self._assume([definedness(unknown.expression)]):
                        self._block(unknown.expression, model)
                    return None
                values[name.name] = value
            elif isinstance(unknown, Free):
                assert name.type is not None
                values[name.name] = Known(name, decode(unknown.symbolic, name.type, model))
            else:
                values[name.name] = unknown
        doubts, wrong = [], False
        for conjunct in self._conjuncts:
            finding = judge(conjunct, values, self._limits)
            if finding is Truth.UNDECIDED:
                doubts.append(conjunct)
            elif finding is not Truth.TRUE:
                wrong = True
                lesson = conjunct if finding is Truth.FALSE else definedness(conjunct)
                if not self._assume([lesson]):
                    self._block(conjunct, model)
        if wrong:
            return None
        if doubts:
            self._block(conj(doubts), model)
        return Solution({key: each.value for key, each in values.items()}, tuple(doubts))

    def _block(self, formula: Formula, model: dict[str, int]) -> None:
        same = [
            f"(= {symbol} {render(model.get(symbol, False if _is_flag(type_) else 0))})"
            for unknown in with_needs(self._used(formula))
            if isinstance(unknown, Free)
            for symbol, type_ in unknown.choices
        ]
        self._blocked.append(formula)
        self._solver.add(f"(assert (not (and true {' '.join(same)})))")


def _is_flag(type_: ScalarType | PowerType) -> bool:
    return isinstance(type_, BoolType | PowerType)
