"""Arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from eventb.prover import ProverSettings


def positive(seconds: float | None) -> float | None:
    if seconds is not None and not 0 < seconds <= 1_000_000:
        raise typer.BadParameter("give a number of seconds above 0, and up to a million")
    return seconds


ProjectPath = Annotated[
    Path,
    typer.Argument(
        metavar="PROJECT",
        help="A Rodin or text project folder, a zip of one, or one component file.",
        show_default=False,
    ),
]
Theories = Annotated[
    list[Path] | None,
    typer.Option(
        "--theories",
        metavar="DIR",
        exists=True,
        file_okay=False,
        help="Look here first for the Theory plug-in's theories. Repeatable.",
    ),
]
Components = Annotated[
    list[str] | None,
    typer.Option("--component", metavar="NAME", help="Only this machine or context. Repeatable."),
]
Only = Annotated[
    list[str] | None,
    typer.Option(
        "--only",
        metavar="KINDS",
        help="Edit only these, with commas between: guards, actions, invariants, axioms, "
        "witnesses, variants, declarations, syntax.",
    ),
]
Keep = Annotated[
    list[str] | None,
    typer.Option(
        "--keep",
        metavar="NAME",
        help="Don't edit this component, event or event/label. Repeatable.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Timeout = Annotated[
    float | None,
    typer.Option(
        "--timeout", metavar="SECONDS", callback=positive, help="For each PO. Default: 10."
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", metavar="N", min=1, help="Processes to use. Default: one a core."),
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither read nor store verdicts.")]
IgnoreRodinProofs = Annotated[
    bool,
    typer.Option("--ignore-rodin-proofs", help="Don't count the proofs stored in the project."),
]


def prover_settings(
    timeout: float | None, jobs: int | None, no_cache: bool, emit_smt: Path | None = None
) -> "ProverSettings":
    from eventb.prover import ProverSettings

    timeout = timeout or ProverSettings().timeout
    return ProverSettings(timeout=timeout, jobs=jobs, cache=not no_cache, emit_smt=emit_smt)
