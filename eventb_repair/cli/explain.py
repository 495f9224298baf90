"""The `explain` command."""

from typing import TYPE_CHECKING, Annotated

import typer

from eventb_repair.cli import options

if TYPE_CHECKING:
    from eventb_repair.api.explaining import ExplainReport


def explain(
    project: options.ProjectPath,
    pos: Annotated[
        list[str] | None,
        typer.Option("--po", metavar="NAME", help="Only this PO, or COMPONENT/PO. Repeatable."),
    ] = None,
    components: options.Components = None,
    as_json: options.AsJson = False,
    timeout: options.Timeout = None,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    ignore_rodin_proofs: options.IgnoreRodinProofs = False,
    theories: options.Theories = None,
) -> None:
    """Say why each open PO fails, and if a run gets there.

    If it can, the event is at fault, and the steps are shown. If it can't, the invariants are too
    weak. A search that ends at its bound blames neither. Exits 0 if there is nothing to explain, 1
    if there is, and 2 if it could not check.

    \b
    Examples:
      eventb-repair explain my-project
      eventb-repair explain my-project --po m0/enter/inv2/INV --json
    """
    import eventb_repair
    from eventb_repair.render.progress import progress_bar
    from eventb_repair.render.terminal import print_json

    with progress_bar("Explaining") as progress:
        report = eventb_repair.explain(
            project,
            pos=pos or (),
            components=components or (),
            theories=theories or (),
            prover=options.prover_settings(timeout, jobs, no_cache),
            rodin_proofs=not ignore_rodin_proofs,
            progress=progress,
        )
    if as_json:
        print_json(report.to_json())
    else:
        _print(report, hide=not pos)
    raise typer.Exit(0 if report.ok else 1)


def _print(report: "ExplainReport", *, hide: bool) -> None:
    from eventb_repair.render.causes import cause_lines, hidden_pos, shown_problems
    from eventb_repair.render.explanations import explanation_lines
    from eventb_repair.render.findings import problem_line
    from eventb_repair.render.terminal import console, line

    errors = shown_problems(report.errors, report.causes)
    lines = [*cause_lines(report.causes), *(problem_line(each, report.files) for each in errors)]
    hidden = hidden_pos(report.causes) if hide else set()
    for result, explanation in report.explained:
        if result.key in hidden:
            continue
        lines += [line()] * bool(lines and lines[-1].plain)
        lines += explanation_lines(result, explanation)
    if not lines:
        lines.append(line((f"{report.files.project.name}: ", "bold"), "no PO is open"))
    console().print(*lines, sep="\n")
