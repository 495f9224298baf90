"""z3's C interface, given SMT-LIB text. Its Python package is slower to import than most proofs."""

from __future__ import annotations

import ctypes
import re
import sys
from collections.abc import Mapping, Sequence
from ctypes import c_bool, c_char_p, c_double, c_int, c_uint, c_void_p
from enum import Enum
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from eventb.errors import EventBError

Options = Mapping[str, bool | int | float]

_MEGABYTES = 2000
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
    "solver_check_assumptions": (c_int, c_void_p, c_void_p, c_uint, c_void_p),
    "solver_check": (c_int, c_void_p, c_void_p),
    "inc_ref": (None, c_void_p, c_void_p),
    "mk_bool_sort": (c_void_p, c_void_p),
    "mk_const": (c_void_p, c_void_p, c_void_p, c_void_p),
    "solver_get_unsat_core": (c_void_p, c_void_p, c_void_p),
    "ast_vector_inc_ref": (None, c_void_p, c_void_p),
    "ast_vector_dec_ref": (None, c_void_p, c_void_p),
    "ast_vector_to_string": (c_char_p, c_void_p, c_void_p),
    "solver_get_model": (c_void_p, c_void_p, c_void_p),
    "model_inc_ref": (None, c_void_p, c_void_p),
    "model_dec_ref": (None, c_void_p, c_void_p),
    "model_to_string": (c_char_p, c_void_p, c_void_p),
    "dec_ref": (None, c_void_p, c_void_p),
}
_SETTERS = {bool: "params_set_bool", int: "params_set_uint", float: "params_set_double"}
_DEFINITION = re.compile(r"^(\S+) -> (true|false|\d{1,4000}|\(- \d{1,4000}\))$", re.MULTILINE)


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
        self._literals: dict[str, int] = {}
        self.configure({"ctrl_c": False, **options})

    def close(self) -> None:
        for literal in self._literals.values():
            self._z3["dec_ref"](self._context, literal)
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

    def check(self, assumed: Sequence[str] = ()) -> Answer:
        """`assumed` names boolean constants."""
        if not assumed:
            return Answer(self._call("solver_check", self._solver))
        known = self._literals
        literals = (c_void_p * len(assumed))(*[known.get(x) or self._literal(x) for x in assumed])
        return Answer(self._call("solver_check_assumptions", self._solver, len(assumed), literals))

    def _literal(self, name: str) -> int:
        symbol = self._call("mk_string_symbol", name.encode())
        self._literals[name] = self._call("mk_const", symbol, self._call("mk_bool_sort"))
        self._call("inc_ref", self._literals[name])
        return self._literals[name]

    def core(self) -> set[str]:
        """The assumed names that the last check found to be in conflict."""
        return set(re.findall(r"[\w.]+", self._text("ast_vector", "solver_get_unsat_core")))

    def model(self) -> dict[str, int]:
        """The value of each boolean and integer constant that matters, after a `SAT`."""
        found = _DEFINITION.findall(self._text("model", "solver_get_model"))
        return {symbol: _constant(value) for symbol, value in found}

    def _text(self, kind: str, getter: str) -> str:
        result = self._call(getter, self._solver)
        self._call(f"{kind}_inc_ref", result)
        text: bytes = self._call(f"{kind}_to_string", result)
        self._call(f"{kind}_dec_ref", result)
        return text.decode()

    def interrupt(self) -> None:
        """From another thread: end the check that is running, if any."""
        self._z3["solver_interrupt"](self._context, self._solver)


def _constant(text: str) -> int:
    if text in ("true", "false"):
        return text == "true"
    return -int(text[3:-1]) if text.startswith("(") else int(text)
