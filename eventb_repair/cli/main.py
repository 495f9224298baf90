"""The list of commands, and the one place where a failure becomes a message."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from eventb.errors import EventBError
from eventb_repair.cli import trace
from eventb_repair.cli.chat import chat
from eventb_repair.cli.check import check
from eventb_repair.cli.convert import convert
from eventb_repair.cli.doctor import doctor
from eventb_repair.cli.eval import evaluate
from eventb_repair.cli.explain import explain
from eventb_repair.cli.export_proofs import export_proofs
from eventb_repair.cli.mcp import mcp
from eventb_repair.cli.mutate import mutate
from eventb_repair.cli.repair import repair
from eventb_repair.cli.report import report
from eventb_repair.cli.show import show

app = typer.Typer(
    name="eventb-repair",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # plain help starts twice as fast
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(check)
app.command()(explain)
app.command()(repair)
app.command()(chat)
app.command()(show)
app.command()(convert)
app.command()(export_proofs)
app.command()(mutate)
app.command("eval")(evaluate)
app.command()(report)
app.add_typer(trace.app)
app.command()(mcp)
app.command()(doctor)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"eventb-repair {version('eventb-repair')}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find the false proof obligations (POs) of an Event-B project, and repair the model.

    \b
    Examples:
      eventb-repair check my-project
      eventb-repair repair my-project --write
    """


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
            app(prog_name="eventb-repair")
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


def _silence_stdout() -> None:
    """Python flushes standard output again on exit, and would print a second failure."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str) -> None:
    from eventb_repair.render.advice import with_means
    from eventb_repair.render.terminal import one_line

    print(f"error: {one_line(with_means(message))}", file=sys.stderr)
    sys.exit(2)
