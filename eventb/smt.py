"""The z3 solver, given SMT-LIB text. z3 is imported only when the first solver is made."""

from __future__ import annotations

import builtins
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from functools import cache, wraps
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from eventb.errors import EventBError

Options = Mapping[str, bool | int | float]
_P = ParamSpec("_P")
_T = TypeVar("_T")

_MEGABYTES = 2000
_CONTEXT_MEGABYTES = 50
_DEFINITION = re.compile(r"^(\S+) -> (true|false|\d{1,4000}|\(- \d{1,4000}\))$", re.MULTILINE)


class SolverError(Exception):
    """z3 refused a command or ran out of memory. The solver can't be used again."""


class Satisfiability(Enum):
    UNSAT = -1
    UNKNOWN = 0
    SAT = 1


def library_folder() -> Path:
    """The folder of z3's compiled library, found without importing it."""
    spec = find_spec("z3")
    if not (spec and spec.origin):
        raise EventBError("the z3 solver is missing; install it with: pip install z3-solver")
    return Path(spec.origin).with_name("lib")


@cache
def _z3() -> Any:
    # Unless told, z3 loads its library from the current folder, which may be a stranger's project.
    vars(builtins).setdefault("Z3_LIB_DIRS", [str(library_folder())])
    import z3

    z3.set_param("memory_max_size", _MEGABYTES)
    return z3


def _raising_solver_error(method: Callable[_P, _T]) -> Callable[_P, _T]:
    @wraps(method)
    def guarded(*args: _P.args, **keywords: _P.kwargs) -> _T:
        try:
            return method(*args, **keywords)
        except _z3().Z3Exception as error:
            cause = error.value
        text = cause.decode(errors="replace") if isinstance(cause, bytes) else cause
        raise SolverError(text.strip())

    return guarded


class Solver:
    """A solver in a context of its own. With `simplify` it rewrites the whole problem first."""

    @_raising_solver_error
    def __init__(self, options: Options, *, simplify: bool = False) -> None:
        z3 = _z3()
        # z3's package crashes where there is no room for a context.
        if z3.Z3_get_estimated_alloc_size() >> 20 > _MEGABYTES - _CONTEXT_MEGABYTES:
            raise SolverError("out of memory")
        context = z3.Context()
        z3.Z3_set_ast_print_mode(context.ref(), z3.Z3_PRINT_SMTLIB_FULL)  # a line for each value
        self._solver = z3.Solver(ctx=context) if simplify else z3.SimpleSolver(context)
        self._literals: dict[str, Any] = {}
        self.configure({"ctrl_c": False, **options})

    def close(self) -> None:
        self._literals.clear()
        self._solver = None

    @_raising_solver_error
    def configure(self, options: Options) -> None:
        self._solver.set(**options)

    @_raising_solver_error
    def add(self, commands: str) -> None:
        """Adds declarations and assertions. Declarations outlive `pop`."""
        self._solver.from_string(commands)

    @_raising_solver_error
    def push(self) -> None:
        self._solver.push()

    @_raising_solver_error
    def pop(self) -> None:
        self._solver.pop()

    @_raising_solver_error
    def check(self, assumed: Sequence[str] = ()) -> Satisfiability:
        """Whether the assertions can hold, with the boolean constants named in `assumed` true."""
        z3, solver, known = _z3(), self._solver, self._literals
        known.update({name: z3.Bool(name, solver.ctx) for name in assumed if name not in known})
        # `solver.check` would check the sort of each literal, which takes longer than solving.
        literals = (z3.Ast * len(assumed))(*[known[name].ast for name in assumed])
        return Satisfiability(
            z3.Z3_solver_check_assumptions(solver.ctx.ref(), solver.solver, len(assumed), literals)
        )

    @_raising_solver_error
    def core(self) -> set[str]:
        """The assumed names that the last check found to be in conflict."""
        return set(re.findall(r"(?<=\s)[\w.]+", self._solver.unsat_core().sexpr()))

    @_raising_solver_error
    def model(self) -> dict[str, int]:
        """The value of each boolean and integer constant that matters, after a `SAT`."""
        # Reading the printed model is many times faster than asking for each constant.
        found = _DEFINITION.findall(self._solver.model().sexpr())
        return {symbol: _constant(value) for symbol, value in found}

    def interrupt(self) -> None:
        """Ends the check that another thread is running, if any."""
        with suppress(_z3().Z3Exception):  # It is that thread's error, and raised there.
            self._solver.interrupt()


def _constant(text: str) -> int:
    if text in ("true", "false"):
        return text == "true"
    return -int(text[3:-1]) if text.startswith("(") else int(text)
