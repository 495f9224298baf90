"""The `check` command."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eventb_repair.cli import options

if TYPE_CHECKING:
    from rich.text import Text

    from eventb_repair.api.checking import CheckReport


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"


def check(
    project: options.ProjectPath,
    components: options.Components = None,
    as_json: options.AsJson = False,
    output: Annotated[Format, typer.Option("--format", help="SARIF is for CI.")] = Format.TEXT,
    no_prove: Annotated[
        bool, typer.Option("--no-prove", help="Only check statically, and count the POs.")
    ] = False,
    list_all: Annotated[
        bool, typer.Option("--all", help="List every PO, not only the open ones.")
    ] = False,
    explore: Annotated[
        bool,
        typer.Option("--explore", help="Also warn of dead events and deadlocks."),
    ] = False,
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE", help="Accept the problems with this code. Repeatable."),
    ] = None,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE", help="Fail on this warning, such as deadlock. Repeatable."),
    ] = None,
    emit_smt: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the solver queries, for an audit.")
    ] = None,
    timeout: options.Timeout = None,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    ignore_rodin_proofs: options.IgnoreRodinProofs = False,
    theories: options.Theories = None,
) -> None:
    """Report static errors, and prove or refute each PO.

    Exits 0 if the model is verified: every PO is proved, and nothing that it claims went unchecked
    or holds vacuously. Exits 1 if not, and 2 if it could not check.

    \b
    Examples:
      eventb-repair check my-project
      eventb-repair check my-project.zip --component m1 --json
      eventb-repair check my-project --fail-on deadlock
      eventb-repair check my-project --format sarif > results.sarif
    """
    import eventb_repair
    from eventb_repair.render.progress import progress_bar

    if as_json and output is Format.SARIF:
        raise typer.BadParameter("choose one of --json and --format sarif")
    with progress_bar("Checking") as progress:
        report = eventb_repair.check(
            project,
            components=components or (),
            prove=not no_prove,
            explore=explore,
            allow=allow or (),
            fail_on=fail_on or (),
            theories=theories or (),
            prover=options.prover_settings(timeout, jobs, no_cache, emit_smt),
            rodin_proofs=not ignore_rodin_proofs,
            progress=progress,
        )
    _print(report, Format.JSON if as_json else output, list_all)
    raise typer.Exit(0 if report.ok else 1)


def _print(report: "CheckReport", output: Format, list_all: bool) -> None:
    from eventb_repair.render.terminal import console, print_json

    if output is Format.JSON:
        print_json(report.to_json())
    elif output is Format.SARIF:
        from eventb_repair.sarif import sarif_log

        pairs = [(result.obligation, result.verdict) for result in report.results]
        print_json(sarif_log(report.problems, pairs, report.files.locate, report.blocking))
    else:
        console().print(*_lines(report, list_all), sep="\n")


def _lines(report: "CheckReport", list_all: bool) -> list["Text"]:
    from eventb_repair.render import causes, findings
    from eventb_repair.render.terminal import note_line

    lines = [note_line(note) for note in report.notes]
    lines += causes.cause_lines(report.causes)
    problems = causes.shown_problems(report.problems, report.causes)
    lines += (findings.problem_line(problem, report.files) for problem in problems)
    open_keys = {result.key for result in report.open} - causes.hidden_pos(report.causes)
    for result in report.results:
        if result.key in open_keys:
            lines += findings.obligation_lines(result)
        elif list_all:
            lines.append(findings.status_line(result))
    if any(result.verdict.impasse for result in report.open):
        lines.append(note_line("an unknown PO may be true; repair --unknown looks for a lemma"))
    lines += findings.blocking_lines(report.blocking)
    project = report.files.project
    title = project.name
    if len(report.components) < len(project.contexts) + len(project.machines):
        title += f" (only {', '.join(report.components)})"
    lines.append(findings.summary_line(title, report.problems, report.results))
    return lines
