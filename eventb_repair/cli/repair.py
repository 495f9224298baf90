"""The `repair` command."""

from pathlib import Path
from typing import Annotated

import typer

from eventb_repair.cli import llm_options, options


@llm_options.with_flag_groups
def repair(
    project: options.ProjectPath,
    *,
    machine: Annotated[
        str | None, typer.Option(metavar="NAME", help="Edit and judge this machine only.")
    ] = None,
    pos: Annotated[
        list[str] | None,
        typer.Option("--po", metavar="NAME", help="Close this PO, even if unknown. Repeatable."),
    ] = None,
    unknown: Annotated[
        bool, typer.Option("--unknown", help="Take unknown POs for false, and close them too.")
    ] = False,
    write: Annotated[
        bool, typer.Option("--write", help="Change the project, if solved with no objection.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="With --write: write whatever the outcome.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the whole edited project here.")
    ] = None,
    budget: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            callback=options.positive,
            help="End the search with its best so far.",
        ),
    ] = None,
    alternatives: Annotated[
        int, typer.Option(metavar="N", min=0, help="Also show the next best repairs.")
    ] = 0,
    trace: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the trace here.")
    ] = None,
    as_json: options.AsJson = False,
    strategy: llm_options.StrategyFlags,
    intent: llm_options.Intent = None,
    llm: llm_options.LlmFlags,
    timeout: options.Timeout = None,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    ignore_rodin_proofs: options.IgnoreRodinProofs = False,
) -> None:
    """Find guards, actions or invariants that close the errors and the refuted POs.

    Without --write or --out it only shows a diff. Exits 0 if solved with no objection or if nothing
    is open, 1 for any other outcome, and 2 if it could not do its work.

    \b
    Examples:
      eventb-repair repair my-project
      eventb-repair repair my-project --write
      eventb-repair repair my-project --model qwen3 --base-url http://localhost:11434/v1
    """
    import eventb_repair
    from eventb_repair.render.terminal import console, count, line, print_json, progress_bar

    if write and out:
        raise typer.BadParameter("choose one of --write and --out")
    if force and not write:
        raise typer.BadParameter("--force goes with --write")
    choices = llm_options.repair_options(
        strategy, llm, intent=intent, trace=trace, budget=budget, alternatives=alternatives
    )
    files = eventb_repair.load(project)
    if write:
        files.check_writable()
    elif out:
        files.check_out(out)
    with progress_bar("Repairing") as progress:
        report = eventb_repair.repair(
            files,
            choices,
            machine=machine,
            pos=pos or (),
            unknown=unknown,
            prover=options.prover_settings(timeout, jobs, no_cache),
            rodin_proofs=not ignore_rodin_proofs,
            progress=progress,
        )
    # The user sees the repair and its warnings first, so a failed write loses nothing.
    if not as_json:
        from eventb_repair.render.repairs import repair_lines

        console().print(*repair_lines(report), sep="\n")
    written: list[Path] = []
    if out:
        report.write_to(out)
        written, message = [out], f"Wrote the project to {out}"
    elif write and (report.ok or force):
        written = report.write(force=force)
        message = f"Changed {count(len(written), 'file')}: {', '.join(map(str, written))}"
    elif write:
        message = (
            "Nothing was written: --write needs a solved repair with no objection, or --force."
        )
    else:
        message = "Nothing was written. Use --write, or --out DIR for a copy."
    if as_json:
        print_json(report.to_json(written))
    if (report.edits or out) and (write or not as_json):
        console(stderr=as_json).print(line(message))
    raise typer.Exit(0 if report.ok else 1)
