"""Finds a state that satisfies some conjuncts, part by part, in ever larger instances."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import lru_cache

from eventb.formula.nodes import Formula
from eventb.refuter.attempts import WINDOW, ModelSearch, NoModel, Solution
from eventb.refuter.components import Subproblem, independent_parts
from eventb.refuter.confirmation import Truth, judge
from eventb.refuter.encoding.terms import Unencodable
from eventb.refuter.encoding.unknowns import Known
from eventb.refuter.scopes.declarations import Declarations
from eventb.refuter.scopes.sizes import Scale, SetMode
from eventb.refuter.solver import Limits, Solver

_GROWTH = (2, 3, 5, 8, 12, 20, 33)


def satisfy(
    conjuncts: Sequence[Formula],
    limits: Limits,
    *,
    given: Mapping[str, Known] | None = None,
    seed: int | None = None,
    tolerant: bool = False,
) -> Solution | None:
    """A state in which each conjunct is well defined and true: a small one, without a `seed`.

    If `tolerant`, and nothing better is found, some conjuncts may be left in doubt.
    """
    settled, parts = independent_parts(conjuncts, given or {}, limits)
    state = {key: known.value for key, known in settled.items()}
    doubts: list[Formula] = []
    for part in parts:
        found = _satisfy_part(part, limits, seed)
        if found is None or (found.doubts and not tolerant):
            return None
        state.update(found.state)
        doubts += found.doubts
    return Solution(state, tuple(doubts))


@lru_cache(maxsize=8192)
def _satisfy_part(part: Subproblem, limits: Limits, seed: int | None) -> Solution | None:
    declarations = Declarations(part)
    if not declarations.names:
        (conjunct,) = part.conjuncts
        finding = judge(conjunct, declarations.settled, limits)
        if finding is Truth.UNDECIDED:
            return Solution({}, (conjunct,))
        return Solution({}, ()) if finding is Truth.TRUE else None
    for mode in SetMode:
        outcome = _grow(part, declarations, mode, limits, seed)
        if isinstance(outcome, Solution):
            return outcome
        if mode is SetMode.LISTED and not (outcome.too_small and limits.effort):
            break
    return None


def _grow(
    part: Subproblem, declarations: Declarations, mode: SetMode, limits: Limits, seed: int | None
) -> Solution | NoModel:
    carriers = [key for key, name in declarations.names.items() if name.is_carrier]
    first = 0 if seed is None else 1
    levels = dict.fromkeys([*carriers, WINDOW], first)
    last = first + 1 + (2 * limits.effort if mode is SetMode.LISTED else limits.effort - 1)
    while True:
        spare = {key: _GROWTH[min(level, len(_GROWTH) - 1)] for key, level in levels.items()}
        try:
            scale = Scale(declarations, mode, spare, spare[WINDOW])
        except Unencodable:
            return NoModel(frozenset(levels))
        if not scale.differs:
            return NoModel()
        with closing(Solver(limits)) as solver:
            outcome = ModelSearch(declarations.to_satisfy(part), scale, solver, limits).solve(seed)
        if isinstance(outcome, Solution):
            return outcome
        growing = [key for key in outcome.too_small if levels.get(key, last) < last]
        if not growing or outcome.too_hard:
            return outcome
        for key in growing:
            levels[key] += 1
