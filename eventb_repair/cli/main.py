"""Setting up the process, and the one place where a failure becomes a message."""

import atexit
import gc
import io
import os
import sys
from contextlib import nullcontext

from eventb.errors import EventBError
from eventb.processes import PROVER, head_start

_PROVING = {"check", "explain", "repair", "export-proofs"}
_NOT_PROVING = {"-h", "--help", "--no-prove"}


def main() -> None:
    if sys.stdout is None:
        _fail("standard output is closed")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Passes recurse over formulas, and a PO nests several of the deepest that we read.
    sys.setrecursionlimit(10_000)
    # Formula trees have no cycles, and walking them again and again is much of a large run.
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)  # nor need they be walked once more on the way out
    try:
        try:
            _run(sys.argv[1:])
        finally:
            sys.stdout.flush()
    except (BrokenPipeError, SystemExit) as end:
        # Typer and rich answer a closed pipe with status 1, which would be a verdict on the model.
        if isinstance(end, SystemExit) and not isinstance(end.__context__, BrokenPipeError):
            raise
        _silence_stdout()
        sys.exit(2)
    except EventBError as error:
        _fail(str(error))
    except OSError as error:
        _silence_stdout()  # it may be what failed
        cause = error.strerror or str(error)
        _fail(f"{error.filename}: {cause}" if error.filename else cause)
    except Exception as error:
        if os.environ.get("EVENTB_REPAIR_DEBUG"):
            raise
        advice = "set EVENTB_REPAIR_DEBUG=1 for the details"
        _fail(f"internal error ({type(error).__name__}: {error}); {advice}")


def _run(arguments: list[str]) -> None:
    command = arguments[0] if arguments else ""
    # A prover takes about as long to load as we do, so it starts first.
    proving = command in _PROVING and _NOT_PROVING.isdisjoint(arguments)
    with head_start(PROVER) if proving else nullcontext():
        from eventb_repair.cli.commands import command_line

        command_line(command)(prog_name="eventb-repair")


def _silence_stdout() -> None:
    """Python flushes standard output again on exit, and would print a second failure."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str) -> None:
    from eventb_repair.render.advice import with_means
    from eventb_repair.render.terminal import one_line

    print(f"error: {one_line(with_means(message))}", file=sys.stderr)
    sys.exit(2)
