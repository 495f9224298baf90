"""Steers the solver towards small models, or towards varied ones."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import assert_never

from eventb.formula.types import BoolType, GivenType, IntType, PowerType
from eventb.refuter.encoding.symbolic import MemberTable
from eventb.refuter.encoding.terms import any_of, render
from eventb.refuter.encoding.unknowns import Free
from eventb.refuter.solver import Solver
from eventb.smt import Satisfiability

SMALLEST, SMALL, MEDIUM = None, 1, 0
"""The seeds that ask for the least there is, for sets of two, and for sets of three."""
_CARRIER_SIZES = {SMALL: 2, MEDIUM: 3}
_BOUNDS = (1000, 100, 10, 5, 3, 2, 1, 0)
_CAREFUL_CHECKS = 24
_MOST_CHECKS = 40


def small(unknowns: Sequence[Free]) -> list[list[str]]:
    """Rounds of soft constraints for a small model, each with its most important first."""
    sizes = [s for u in unknowns if u.name.is_carrier for s, _ in reversed(u.choices)]
    choices = [choice for u in unknowns if not u.name.is_carrier for choice in u.choices]
    numbers = [symbol for symbol, type_ in choices if isinstance(type_, IntType)]
    return [
        [f"(not {symbol})" for symbol in sizes],
        [f"(not {symbol})" for symbol, type_ in choices if isinstance(type_, PowerType)],
        [f"(<= {symbol} {_BOUNDS[0]})" for symbol, type_ in choices if isinstance(type_, GivenType)]
        + [f"(<= 0 {symbol})" for symbol in numbers]
        + [f"(<= (- {n}) {symbol} {n})" for n in _BOUNDS for symbol in numbers],
    ]


def varied(unknowns: Sequence[Free], sizes: dict[str, int], seed: int) -> list[list[str]]:
    """Rounds of soft constraints for a model drawn by `seed`, within the carrier sets' `sizes`."""
    carrier_size = _CARRIER_SIZES.get(seed)
    avoids_trivial_values = carrier_size is not None
    carriers: list[str] = []
    modest: list[str] = []
    filled: list[str] = []
    drawn: list[str] = []
    apart: list[str] = []
    elements: dict[str, list[str]] = {}
    for unknown in unknowns:
        draw = random.Random(f"{seed} {unknown.name.name}")
        symbols = [symbol for symbol, _ in unknown.choices]
        if unknown.name.is_carrier:
            size = carrier_size or draw.choice((2, 3))
            carriers += [s if i < size else f"(not {s})" for i, s in enumerate(symbols, 1)]
            continue
        prominent = avoids_trivial_values and isinstance(unknown.symbolic, str)
        if isinstance(unknown.symbolic, MemberTable) and avoids_trivial_values:
            filled.append(render(any_of(unknown.symbolic.entries.values())))
        for symbol, type_ in unknown.choices:
            if isinstance(type_, IntType):
                value = draw.randint(2, 3) if prominent else draw.randint(0, 4)
                modest += [f"(<= 0 {symbol} {n})" for n in (1000, 30, 8)]
                if prominent:
                    modest.append(f"(<= 2 {symbol})")
                drawn.append(f"(= {symbol} {value})")
            elif isinstance(type_, GivenType):
                drawn.append(f"(= {symbol} {draw.randrange(sizes[type_.name])})")
                if prominent:
                    others = elements.setdefault(type_.name, [])
                    if others and len(others) < sizes[type_.name]:
                        apart.append(f"(distinct {symbol} {' '.join(others)})")
                    others.append(symbol)
            elif isinstance(type_, BoolType | PowerType):
                drawn.append(symbol if draw.random() < 0.55 else f"(not {symbol})")
            else:
                assert_never(type_)
    random.Random(seed).shuffle(drawn)
    return [apart + carriers + filled + modest, drawn]


class SoftConstraints:
    def __init__(self, solver: Solver, rounds: list[list[str]], stem: str) -> None:
        self._solver = solver
        self._rounds = [
            [f"{stem}.{i}.{j}" for j in range(len(each))] for i, each in enumerate(rounds)
        ]
        solver.add(
            "".join(
                f"(declare-const {literal} Bool)(assert (=> {literal} {constraint}))"
                for literals, constraints in zip(self._rounds, rounds, strict=True)
                for literal, constraint in zip(literals, constraints, strict=True)
            )
        )

    def best(self, model: dict[str, int], assumed: Sequence[str]) -> dict[str, int]:
        """A model that meets many of the constraints, or else the one given."""
        granted = list(assumed)
        for wanted in self._rounds:
            for checks in range(_MOST_CHECKS):
                if not wanted:
                    break
                answer = self._solver.check(granted + wanted)
                if answer is Satisfiability.SAT:
                    granted += wanted
                    model = self._solver.model()
                if answer is not Satisfiability.UNSAT:
                    break
                core = self._solver.core()
                conflict = [literal for literal in wanted if literal in core]
                if not conflict:
                    break
                dropped = set(conflict[-1:] if checks < _CAREFUL_CHECKS else conflict)
                wanted = [literal for literal in wanted if literal not in dropped]
        return model
