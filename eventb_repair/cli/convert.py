"""The `convert` command."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from eventb_repair.cli import options


class Target(StrEnum):
    RODIN = "rodin"
    TEXT = "text"


def convert(
    project: options.ProjectPath,
    to: Annotated[
        Target, typer.Option(help="Rodin's .bum and .buc files, or one .eventb text a component.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    as_json: options.AsJson = False,
    theories: options.Theories = None,
) -> None:
    """Write the model as a Rodin project, or as text. The original stays as it is.

    \b
    Examples:
      eventb-repair convert my-project --to text --out my-text
      eventb-repair convert my-text --to rodin --out my-rodin-project
    """
    from eventb_repair.api import converting
    from eventb_repair.render.terminal import console, count, line, note_line, print_json

    report = converting.convert(project, out, to=to.value, theories=theories or ())
    if as_json:
        print_json(report.to_json())
        return
    lines = [note_line(note) for note in report.notes]
    lines.append(line(f"Wrote {count(len(report.written), 'file')} to {out}"))
    console().print(*lines, sep="\n")
