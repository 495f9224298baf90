"""Finds a state that satisfies some conjuncts, in ever larger instances, and confirms it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from eventb.evaluator import EvaluationError, IllDefined, State, Value
from eventb.formula.nodes import Formula
from eventb.refuter import wishes
from eventb.refuter.declarations import Declarations
from eventb.refuter.judging import definedness, holds, value_of
from eventb.refuter.parts import Part, independent_parts
from eventb.refuter.solver import Answer, Limits, Solver
from eventb.refuter.terms import Unencodable, all_of, render
from eventb.refuter.unknowns import (
    Defined,
    Free,
    Known,
    Unknown,
    decode,
    encoder_over,
    names_in,
    with_needs,
)

_GROWTH = (2, 3, 5, 8, 12, 20, 33)
_WINDOW = "#window"
"""Stands beside the carrier sets for the most members of a set that no carrier set bounds."""


def satisfy(
    conjuncts: Sequence[Formula],
    limits: Limits,
    *,
    given: Mapping[str, Known] | None = None,
    seed: int | None = None,
) -> dict[str, Value] | None:
    """A state in which each conjunct is well defined and true: a small one, unless `seed` is given."""
    settled, parts = independent_parts(conjuncts, given or {}, limits)
    state = {key: known.value for key, known in settled.items()}
    for part in parts:
        found = _satisfy_part(part, limits, seed)
        if found is None:
            return None
        state.update(found)
    return state


@lru_cache(maxsize=8192)
def _satisfy_part(part: Part, limits: Limits, seed: int | None) -> State | None:
    limits.seconds_left()
    declarations = Declarations(part)
    if not declarations.names:
        state = {known.name.name: known.value for known in part.settled}
        try:
            return {} if all(holds(c, state, limits) for c in part.conjuncts) else None
        except EvaluationError:
            return None
    carriers = [key for key, name in declarations.names.items() if name.is_carrier]
    first = 0 if seed is None else 1
    levels = dict.fromkeys([*carriers, _WINDOW], first)
    last = min(first + 1 + 2 * limits.effort, len(_GROWTH) - 1)
    while True:
        spare = {key: _GROWTH[level] for key, level in levels.items()}
        try:
            unknowns = declarations.unknowns(spare, spare[_WINDOW])
        except Unencodable:
            return None
        outcome = _Instance(part, declarations, unknowns, spare[_WINDOW], limits).solve(seed)
        if not isinstance(outcome, _Failure):
            return outcome
        growing = [key for key in outcome.too_small if levels.get(key, last) < last]
        if not growing:
            return None
        for key in growing:
            levels[key] += 1


@dataclass(frozen=True, slots=True)
class _Failure:
    too_small: frozenset[str] = frozenset()
    """The carrier sets, and the window, that may be to blame."""


class _Encoded(NamedTuple):
    text: str
    narrowed: bool


@lru_cache(maxsize=16384)
def _encode(
    predicate: Formula, unknowns: tuple[Unknown, ...], window: int, work: int
) -> _Encoded | None:
    encoder = encoder_over(unknowns, window, work)
    try:
        term = encoder.encode(predicate, {})
        return _Encoded(render(all_of([term, *encoder.space.restrictions])), encoder.space.narrowed)
    except Unencodable:
        return None


class _Instance:
    """The search within one bound on the sizes."""

    def __init__(
        self,
        part: Part,
        declarations: Declarations,
        unknowns: dict[str, Unknown],
        window: int,
        limits: Limits,
    ) -> None:
        self._unknowns, self._window, self._limits = unknowns, window, limits
        self._ordered = with_needs(unknowns.values())
        self._free = [unknown for unknown in self._ordered if isinstance(unknown, Free)]
        defining = {conjunct for conjunct, _ in declarations.definitions.values()}
        self._conjuncts = [c for c in part.conjuncts if c not in defining]
        self._solver = Solver(limits)
        self._guarded: set[Formula] = set()

    def solve(self, seed: int | None) -> State | _Failure:
        solver = self._solver
        literals = {f"h{i}": c for i, c in enumerate(self._conjuncts) if self._encoded(c)}
        commands = [unknown.commands for unknown in self._free]
        for literal, conjunct in literals.items():
            commands.append(f"(declare-const {literal} Bool)")
            commands.append(f"(assert (=> {literal} {self._text(conjunct)}))")
        solver.add("".join(commands))
        answer = solver.check(list(literals))
        if answer is Answer.UNSAT:
            core = solver.core()
            return self._blame([c for literal, c in literals.items() if literal in core])
        if answer is Answer.UNKNOWN:
            return _Failure()
        model = solver.model()
        solver.add("".join(f"(assert {literal})" for literal in literals))
        steering = wishes.Wishes(solver, self._wishes(seed))
        for _ in range(6 << (2 * self._limits.effort)):
            model = steering.best(model)
            state, objections = self._judge(model)
            if not objections:
                return state
            solver.add("".join(f"(assert {objection})" for objection in objections))
            if solver.check() is not Answer.SAT:
                break
            model = solver.model()
        return self._blame(self._conjuncts)

    def _wishes(self, seed: int | None) -> list[list[str]]:
        if seed is None:
            return wishes.small(self._free)
        sizes = {}
        for unknown in self._ordered:
            if isinstance(unknown, Free) and unknown.name.is_carrier:
                sizes[unknown.name.name] = len(unknown.choices) + 1
            elif isinstance(unknown, Known) and unknown.name.is_carrier:
                listed = isinstance(unknown.value, frozenset)
                sizes[unknown.name.name] = len(unknown.value) if listed else self._window
        return wishes.varied(self._free, sizes, seed)

    def _used(self, formula: Formula) -> tuple[Unknown, ...]:
        return tuple([self._unknowns[key] for key in names_in(formula)])

    def _encoded(self, predicate: Formula) -> _Encoded | None:
        self._limits.seconds_left()
        return _encode(predicate, self._used(predicate), self._window, self._limits.work)

    def _text(self, predicate: Formula) -> str | None:
        encoded = self._encoded(predicate)
        return encoded and encoded.text

    def _blame(self, conjuncts: Sequence[Formula]) -> _Failure:
        used = with_needs(unknown for conjunct in conjuncts for unknown in self._used(conjunct))
        free = [unknown for unknown in used if isinstance(unknown, Free)]
        blamed = {unknown.name.name for unknown in free if unknown.name.is_carrier}
        encodings = filter(None, map(self._encoded, conjuncts))
        if any(unknown.narrowed for unknown in free) or any(e.narrowed for e in encodings):
            blamed.add(_WINDOW)
        return _Failure(frozenset(blamed))

    def _judge(self, model: dict[str, int]) -> tuple[State, list[str]]:
        """The state of a model, and what the solver must be told if it won't do."""
        state: dict[str, Value] = {}
        for unknown in self._ordered:
            if isinstance(unknown, Defined):
                try:
                    value = value_of(unknown.expression, state, self._limits)
                except EvaluationError as error:
                    return state, [self._objection(unknown.expression, model, error)]
            elif isinstance(unknown, Free):
                value = decode(unknown.symbolic, unknown.name.type, model)
            else:
                value = unknown.value
            state[unknown.name.name] = value
        objections = []
        for conjunct in self._conjuncts:
            self._limits.seconds_left()
            try:
                if not holds(conjunct, state, self._limits):
                    objections.append(self._objection(conjunct, model, None))
            except EvaluationError as error:
                objections.append(self._objection(conjunct, model, error))
        return state, objections

    def _objection(
        self, formula: Formula, model: dict[str, int], error: EvaluationError | None
    ) -> str:
        # Well-definedness mostly follows from the other conjuncts, so it is encoded only on demand.
        if isinstance(error, IllDefined) and formula not in self._guarded:
            self._guarded.add(formula)
            if condition := self._text(definedness(formula)):
                return condition
        same = [
            _has_value(symbol, model[symbol])
            for unknown in with_needs(self._used(formula))
            if isinstance(unknown, Free)
            for symbol, _ in unknown.choices
            if symbol in model
        ]
        return f"(not (and true {' '.join(same)}))"


def _has_value(symbol: str, value: int) -> str:
    return f"(= {symbol} {render(value)})"
