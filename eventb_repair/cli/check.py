"""The `check` command."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eventb_repair.cli import options

if TYPE_CHECKING:
    from rich.text import Text

    from eventb_repair.api.checking import CheckReport
    from eventb_repair.cli.last_check import Answer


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
        typer.Option("--explore", help="Also warn of dead events, deadlocks and contradictions."),
    ] = False,
    emit_smt: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the solver queries, for an audit.")
    ] = None,
    timeout: options.Timeout = None,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    ignore_rodin_proofs: options.IgnoreRodinProofs = False,
) -> None:
    """Report static errors, and prove or refute each PO.

    Exits 0 if there is no error and every PO is proved, 1 if not, and 2 if it could not check.

    \b
    Examples:
      eventb-repair check my-project
      eventb-repair check my-project.zip --component m1 --json
      eventb-repair check my-project --format sarif > results.sarif
    """
    from eventb_repair.cli.last_check import LastCheck

    if as_json and output is Format.SARIF:
        raise typer.BadParameter("choose one of --json and --format sarif")
    output = Format.JSON if as_json else output
    last = None
    if not (no_cache or no_prove or explore or emit_smt):
        root = Path.cwd() if output is Format.SARIF else None  # its paths start there
        last = LastCheck(project, components, output, root, list_all, timeout, ignore_rodin_proofs)
    answer = last.recall() if last else None
    if answer is None:
        import eventb_repair
        from eventb_repair.render.progress import progress_bar

        with progress_bar("Checking") as progress:
            report = eventb_repair.check(
                project,
                components=components or (),
                prove=not no_prove,
                explore=explore,
                prover=options.prover_settings(timeout, jobs, no_cache, emit_smt),
                rodin_proofs=not ignore_rodin_proofs,
                progress=progress,
            )
        answer = _answer(report, output, list_all)
        if last and _is_final(report):
            last.keep(answer, report.files.path)
    _print(answer)
    raise typer.Exit(0 if answer.ok else 1)


def _is_final(report: "CheckReport") -> bool:
    """Another run may decide an unknown PO, and need not have the same trouble with the cache."""
    decided = all(result.verdict.refuted for result in report.open)
    return decided and report.notes == report.files.notes


def _answer(report: "CheckReport", output: Format, list_all: bool) -> "Answer":
    from eventb_repair.cli.last_check import Answer

    if output is Format.JSON:
        return Answer(report.ok, report.to_json())
    if output is Format.SARIF:
        from eventb_repair.sarif import sarif_log

        pairs = [(result.obligation, result.verdict) for result in report.results]
        return Answer(report.ok, sarif_log(report.problems, pairs, report.files.locate))
    lines = [
        (text.plain, [(span.start, span.end, str(span.style)) for span in text.spans])
        for text in _lines(report, list_all)
    ]
    return Answer(report.ok, lines=lines)


def _print(answer: "Answer") -> None:
    from eventb_repair.render.terminal import console, print_json

    if answer.lines is None:
        print_json(answer.document)
        return
    from rich.text import Span, Text

    texts = [Text(plain, spans=[Span(*span) for span in spans]) for plain, spans in answer.lines]
    console().print(*texts, sep="\n")


def _lines(report: "CheckReport", list_all: bool) -> list["Text"]:
    from eventb_repair.render import findings
    from eventb_repair.render.terminal import note_line

    lines = [note_line(note) for note in report.notes]
    lines += (findings.problem_line(problem, report.files) for problem in report.problems)
    open_keys = {result.key for result in report.open}
    for result in report.results:
        if result.key in open_keys:
            lines += findings.obligation_lines(result)
        elif list_all:
            lines.append(findings.status_line(result))
    project = report.files.project
    title = project.name
    if len(report.components) < len(project.contexts) + len(project.machines):
        title += f" (only {', '.join(report.components)})"
    lines.append(findings.summary_line(title, report.problems, report.results))
    return lines
