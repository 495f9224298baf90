"""The list of commands."""

from importlib import import_module
from typing import Annotated

import typer

COMMANDS = {
    "check": "check:check",
    "explain": "explain:explain",
    "repair": "repair:repair",
    "chat": "chat:chat",
    "show": "show:show",
    "convert": "convert:convert",
    "export-proofs": "export_proofs:export_proofs",
    "mutate": "mutate:mutate",
    "eval": "eval:evaluate",
    "report": "report:report",
    "trace": "trace:app",
    "lsp": "lsp:lsp",
    "mcp": "mcp:mcp",
    "doctor": "doctor:doctor",
}
"""For each, its module in this package and its function, or its group of commands."""


def command_line(chosen: str = "") -> typer.Typer:
    """The program with all its commands, or only the chosen one: each takes time to load."""
    app = typer.Typer(
        name="eventb-repair",
        callback=_overview,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,  # plain help starts twice as fast
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in [chosen] if chosen in COMMANDS else COMMANDS:
        module, attribute = COMMANDS[name].split(":")
        command = getattr(import_module(f"eventb_repair.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command)
        else:
            app.command(name)(command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"eventb-repair {version('eventb-repair')}")
        raise typer.Exit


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
