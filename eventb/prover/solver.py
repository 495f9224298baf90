"""z3's C interface, given SMT-LIB text. Its Python package is slower to import than most proofs."""

from __future__ import annotations

import ctypes
import sys
import threading
import time
from collections.abc import Mapping
from ctypes import c_bool, c_char_p, c_double, c_int, c_uint, c_void_p
from enum import Enum
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from eventb.errors import EventBError

Options = Mapping[str, bool | int | float]

_MEGABYTES = 2000
_POLL_SECONDS = 0.02
_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "global_param_set": (None, c_char_p, c_char_p),
    "mk_config": (c_void_p,),
    "del_config": (None, c_void_p),
    "mk_context_rc": (c_void_p, c_void_p),
    "del_context": (None, c_void_p),
    "set_error_handler": (None, c_void_p, c_void_p),
    "get_error_code": (c_int, c_void_p),
    "get_error_msg": (c_char_p, c_void_p, c_int),
    "mk_string_symbol": (c_void_p, c_void_p, c_char_p),
    "mk_params": (c_void_p, c_void_p),
    "params_inc_ref": (None, c_void_p, c_void_p),
    "params_dec_ref": (None, c_void_p, c_void_p),
    "params_set_bool": (None, c_void_p, c_void_p, c_void_p, c_bool),
    "params_set_uint": (None, c_void_p, c_void_p, c_void_p, c_uint),
    "params_set_double": (None, c_void_p, c_void_p, c_void_p, c_double),
    "mk_solver": (c_void_p, c_void_p),
    "mk_simple_solver": (c_void_p, c_void_p),
    "solver_inc_ref": (None, c_void_p, c_void_p),
    "solver_dec_ref": (None, c_void_p, c_void_p),
    "solver_set_params": (None, c_void_p, c_void_p, c_void_p),
    "solver_from_string": (None, c_void_p, c_void_p, c_char_p),
    "solver_push": (None, c_void_p, c_void_p),
    "solver_pop": (None, c_void_p, c_void_p, c_uint),
    "solver_interrupt": (None, c_void_p, c_void_p),
    "solver_check": (c_int, c_void_p, c_void_p),
}
_SETTERS = {bool: "params_set_bool", int: "params_set_uint", float: "params_set_double"}


class SolverError(Exception):
    """z3 refused a command or ran out of memory. The solver can't be used again."""


class Answer(Enum):
    UNSAT = -1
    UNKNOWN = 0
    SAT = 1


def library_path() -> Path:
    spec = find_spec("z3")
    suffix = {"win32": "dll", "darwin": "dylib"}.get(sys.platform, "so")
    if spec and spec.origin:
        path = Path(spec.origin).parent / "lib" / f"libz3.{suffix}"
        if path.exists():
            return path
    raise EventBError("the z3 solver is missing; install it with: pip install z3-solver")


@cache
def library() -> dict[str, Any]:
    loaded = ctypes.CDLL(str(library_path()))
    functions = {name: getattr(loaded, f"Z3_{name}") for name in _FUNCTIONS}
    for name, (result, *parameters) in _FUNCTIONS.items():
        functions[name].restype, functions[name].argtypes = result, parameters
    functions["global_param_set"](b"memory_max_size", b"%d" % _MEGABYTES)
    return functions


class Solver:
    """A solver in a context of its own. With `simplify` it rewrites the whole problem first."""

    def __init__(self, options: Options, *, simplify: bool = False) -> None:
        self._z3 = library()
        config = self._z3["mk_config"]()
        self._context = self._z3["mk_context_rc"](config)
        self._z3["del_config"](config)
        if not self._context:
            raise SolverError("out of memory")
        self._call("set_error_handler", None)
        self._solver = self._call("mk_solver" if simplify else "mk_simple_solver")
        self._call("solver_inc_ref", self._solver)
        self.configure({"ctrl_c": False, **options})

    def close(self) -> None:
        self._z3["solver_dec_ref"](self._context, self._solver)
        self._z3["del_context"](self._context)

    def _call(self, function: str, *arguments: Any) -> Any:
        result = self._z3[function](self._context, *arguments)
        if code := self._z3["get_error_code"](self._context):
            message = self._z3["get_error_msg"](self._context, code)
            raise SolverError(message.decode(errors="replace").strip())
        return result

    def configure(self, options: Options) -> None:
        values = self._call("mk_params")
        self._call("params_inc_ref", values)
        for name, value in options.items():
            symbol = self._call("mk_string_symbol", name.encode())
            self._call(_SETTERS[type(value)], values, symbol, value)
        self._call("solver_set_params", self._solver, values)
        self._call("params_dec_ref", values)

    def add(self, commands: str) -> None:
        """Declarations and assertions. Declarations outlive `pop`."""
        self._call("solver_from_string", self._solver, commands.encode("ascii"))

    def push(self) -> None:
        self._call("solver_push", self._solver)

    def pop(self) -> None:
        self._call("solver_pop", self._solver, 1)

    def check(self) -> Answer:
        return Answer(self._call("solver_check", self._solver))

    def interrupt(self) -> None:
        """From another thread: end the check that is running, if any."""
        self._z3["solver_interrupt"](self._context, self._solver)


class Watchdog:
    """Stops a check that ignores its resource limit, by processor time, which load can't sway."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._watched: tuple[Solver, float, float] | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def check(self, solver: Solver, processor_seconds: float, deadline: float) -> Answer:
        self._watched = solver, time.process_time() + processor_seconds, deadline
        try:
            return solver.check()
        finally:
            with self._lock:
                self._watched = None

    def _watch(self) -> None:
        while True:
            time.sleep(_POLL_SECONDS)
            with self._lock:
                if self._watched:
                    solver, most, deadline = self._watched
                    if time.process_time() > most or time.monotonic() > deadline:
                        solver.interrupt()
