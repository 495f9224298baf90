"""The `lsp` command."""

from typing import Annotated

import typer

from eventb_repair.cli import options


def lsp(
    _stdio: Annotated[
        bool,
        typer.Option("--stdio", help="Changes nothing. Some editors pass it.", expose_value=False),
    ] = False,
    timeout: options.Timeout = None,
    jobs: options.Jobs = None,
) -> None:
    """Check and repair text models in your editor.

    The editor starts this command, and speaks the Language Server Protocol on its standard input
    and output. It writes no file and calls no LLM.

    \b
    Example:
      eventb-repair lsp --timeout 5
    """
    from eventb_repair.lsp.server import serve

    raise typer.Exit(serve(options.prover_settings(timeout, jobs, no_cache=True)))
