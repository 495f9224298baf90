"""The `check` command."""

from collections.abc import Mapping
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
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Accept the open POs that this file lists.")
    ] = None,
    write_baseline: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Accept today's open POs, and list them in this file."),
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write one page for a reviewer.")
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a row for each PO.")
    ] = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Check again on each save, until Ctrl-C.")
    ] = False,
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
    or holds vacuously. Exits 1 if not, and 2 if it could not check. An open PO that a
    baseline accepts does not count against it.

    \b
    Examples:
      eventb-repair check my-project
      eventb-repair check my-project.zip --component m1 --json
      eventb-repair check my-project --fail-on deadlock
      eventb-repair check my-project --baseline baseline.json
      eventb-repair check my-project --html report.html
      eventb-repair check my-project --watch
      eventb-repair check my-project --format sarif > results.sarif
    """
    import eventb_repair
    from eventb_repair.render.progress import progress_bar
    from eventb_repair.render.terminal import console, line

    if as_json and output is Format.SARIF:
        raise typer.BadParameter("choose one of --json and --format sarif")
    output = Format.JSON if as_json else output
    _refuse_beside("--write-baseline", write_baseline, {"--no-prove": no_prove})
    once_only = {"--write-baseline": write_baseline, "--emit-smt": emit_smt, "--json": as_json}
    _refuse_beside("--watch", watch, once_only | {f"--format {output}": output is not Format.TEXT})
    if outputs := [path for path in (write_baseline, html, csv) if path]:
        _check_outputs(write_baseline, html, csv)

    def run() -> "CheckReport":
        with progress_bar("Checking") as progress:
            report = eventb_repair.check(
                project,
                components=components or (),
                prove=not no_prove,
                explore=explore,
                explain=bool(html),
                allow=allow or (),
                fail_on=fail_on or (),
                theories=theories or (),
                baseline=baseline,
                prover=options.prover_settings(timeout, jobs, no_cache, emit_smt),
                rodin_proofs=not ignore_rodin_proofs,
                progress=progress,
            )
        if write_baseline:
            report = report.write_baseline(write_baseline)
        if html:
            report.write_html(html)
        if csv:
            report.write_csv(csv)
        return report

    if watch:
        from eventb_repair.cli.watch import keep_checking
        from eventb_repair.saves import Saves

        saves = Saves(project, [baseline] if baseline else [], outputs)
        keep_checking(saves, run, lambda each: _lines(each, list_all), shows_rodin=bool(outputs))
        return
    report = run()
    _print(report, output, list_all)
    for path in outputs:
        console(stderr=True).print(line(f"Wrote {path}"))
    raise typer.Exit(0 if report.ok else 1)


def _refuse_beside(flag: str, given: object, others: Mapping[str, object]) -> None:
    for other, also_given in others.items():
        if given and also_given:
            raise typer.BadParameter(f"choose one of {flag} and {other}")


def _check_outputs(baseline: Path | None, html: Path | None, csv: Path | None) -> None:
    """Before the check, which may be long."""
    from eventb_repair.api.saving import CSV, HTML, check_output

    if baseline:
        from eventb_repair.baseline import baseline_to_replace

        baseline_to_replace(baseline)
    for path, kind in ((html, HTML), (csv, CSV)):
        if path:
            check_output(path, kind)
    paths = [path.resolve() for path in (baseline, html, csv) if path]
    if len(set(paths)) < len(paths):
        raise typer.BadParameter("give each of --write-baseline, --html and --csv its own file")


def _print(report: "CheckReport", output: Format, list_all: bool) -> None:
    from eventb_repair.render.terminal import console, print_json

    if output is Format.JSON:
        print_json(report.to_json())
    elif output is Format.SARIF:
        from eventb_repair.render.findings import stale_line
        from eventb_repair.sarif import sarif_log

        pairs = [(result.obligation, result.verdict) for result in report.results]
        stale = [stale_line(entry).plain for entry in report.stale]
        locate = report.files.locate
        print_json(
            sarif_log(report.problems, pairs, locate, report.blocking, report.accepted, stale)
        )
    else:
        console().print(*_lines(report, list_all), sep="\n")


def _lines(report: "CheckReport", list_all: bool) -> list["Text"]:
    from eventb_repair.render import causes, findings
    from eventb_repair.render.terminal import note_line

    lines = [note_line(note) for note in report.notes]
    lines += causes.cause_lines(causes.not_accepted(report.causes, report.accepted))
    problems = causes.shown_problems(report.problems, report.causes)
    lines += (findings.problem_line(problem, report.files) for problem in problems)
    open_keys = {result.key for result in report.open} - causes.hidden_pos(report.causes)
    for result in report.results:
        if result.key in report.accepted:
            lines.append(findings.accepted_line(result, report.accepted[result.key]))
        elif result.key in open_keys:
            lines += findings.obligation_lines(result)
        elif list_all:
            lines.append(findings.status_line(result))
    lines += map(findings.stale_line, report.stale)
    if any(each.verdict.impasse and each.key not in report.accepted for each in report.open):
        lines.append(note_line("an unknown PO may be true; repair --unknown looks for a lemma"))
    lines += findings.blocking_lines(report.blocking)
    lines.append(findings.check_summary(report))
    return lines
