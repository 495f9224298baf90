"""z3, through SMT-LIB text and its C interface: its Python objects would cost more than solving."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from math import inf
from typing import Any

_DEFINITION = re.compile(r"\(define-fun (\S+) \(\) (?:Bool|Int)\s+(true|false|\d+|\(- \d+\))\)")
_TIMEOUT_SLACK = 0.1


class Answer(Enum):
    SAT = auto()
    UNSAT = auto()
    UNKNOWN = auto()


class OutOfTime(Exception):
    """Not an answer, so no cache keeps it."""


@dataclass(frozen=True, slots=True)
class Limits:
    """`effort` bounds the work, the same on any machine; `deadline` is only a safety net."""

    effort: int
    deadline: float = field(compare=False)

    @property
    def resources(self) -> int:
        """For each check by the solver."""
        return 300_000 << (2 * self.effort)

    @property
    def work(self) -> int:
        """For encoding each formula."""
        return 15_000 << (2 * self.effort)

    def seconds_left(self) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise OutOfTime
        return left


class Solver:
    """One problem in a context of its own, so that no earlier query can sway its models."""

    def __init__(self, limits: Limits, *, closed: bool = False) -> None:
        import z3

        self._api: Any = z3.z3core
        self._failure = z3.Z3Exception
        self._literals_type = z3.Ast
        self._owner = z3.Context()
        self._context = self._owner.ref()
        self._limits = limits
        self._timeout = inf
        self._literals: dict[str, Any] = {}
        # The general solver starts slowly, but can eliminate the quantifiers of a closed formula.
        self._solver = self._kept("solver", "mk_solver" if closed else "mk_simple_solver")

    def _call(self, function: str, *arguments: Any) -> Any:
        return getattr(self._api, f"Z3_{function}")(self._context, *arguments)

    def _kept(self, kind: str, function: str, *arguments: Any) -> Any:
        """An object that lives as long as the context."""
        made = self._call(function, *arguments)
        self._call(f"{kind}_inc_ref" if kind else "inc_ref", made)
        return made

    def add(self, commands: str) -> None:
        self._call("solver_from_string", self._solver, commands)

    def check(self, assumed: Sequence[str] = ()) -> Answer:
        """`assumed` names boolean constants."""
        seconds = min(self._limits.seconds_left(), 86_400)
        # Setting parameters costs more than most checks.
        if self._timeout - seconds > _TIMEOUT_SLACK:
            self._timeout = seconds
            limits = self._kept("params", "mk_params")
            milliseconds = int(seconds * 1000) + 2
            for key, value in (("rlimit", self._limits.resources), ("timeout", milliseconds)):
                self._call("params_set_uint", limits, self._call("mk_string_symbol", key), value)
            self._call("solver_set_params", self._solver, limits)
        literals = (self._literals_type * len(assumed))(*map(self._literal, assumed))
        try:
            result = self._call("solver_check_assumptions", self._solver, len(assumed), literals)
        except self._failure:
            result = 0
        if result == 0:
            self._limits.seconds_left()
        return {1: Answer.SAT, -1: Answer.UNSAT}.get(result, Answer.UNKNOWN)

    def _literal(self, name: str) -> Any:
        if name not in self._literals:
            symbol = self._call("mk_string_symbol", name)
            self._literals[name] = self._kept("", "mk_const", symbol, self._call("mk_bool_sort"))
        return self._literals[name]

    def core(self) -> set[str]:
        """The assumed names that the last check found to be in conflict."""
        core = self._kept("ast_vector", "solver_get_unsat_core", self._solver)
        return set(re.findall(r"[\w.]+", self._call("ast_vector_to_string", core)))

    def model(self) -> dict[str, int]:
        """The value of each constant that matters, after a check that found some."""
        text = self._call("model_to_string", self._kept("model", "solver_get_model", self._solver))
        return {symbol: _constant(value) for symbol, value in _DEFINITION.findall(text)}


def _constant(text: str) -> int:
    if text in ("true", "false"):
        return text == "true"
    return -int(text[3:-1]) if text.startswith("(") else int(text)
