"""The `repair` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eventb_repair.cli import llm_options, options

if TYPE_CHECKING:
    from agent.trace.events import Event
    from eventb_repair.render.progress import Meter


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
    budget: llm_options.SearchBudget = None,
    alternatives: Annotated[
        int, typer.Option(metavar="N", min=0, help="Also show the next best repairs.")
    ] = 0,
    trace: llm_options.TraceFile = None,
    as_json: options.AsJson = False,
    strategy: llm_options.StrategyFlags,
    intent: llm_options.Intent = None,
    llm: llm_options.LlmFlags,
    timeout: options.Timeout = None,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    ignore_rodin_proofs: options.IgnoreRodinProofs = False,
) -> None:
    """Find the edits that close the errors and the refuted POs.

    An edit adds or removes a guard, an action or an invariant. Without --write or --out you only
    get a diff. Exits 0 if solved with no objection or if nothing is open, 1 for any other outcome,
    and 2 if it could not do its work.

    \b
    Examples:
      eventb-repair repair my-project
      eventb-repair repair my-project --write
      eventb-repair repair my-project --model qwen3 --base-url http://localhost:11434/v1
    """
    import eventb_repair
    from eventb_repair.render.progress import progress_bar
    from eventb_repair.render.repairs import repair_lines, stale_proof_lines
    from eventb_repair.render.terminal import console, line, note_line, print_json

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
    with progress_bar("Checking") as meter:
        report = eventb_repair.repair(
            files,
            choices,
            machine=machine,
            pos=pos or (),
            unknown=unknown,
            prover=options.prover_settings(timeout, jobs, no_cache),
            rodin_proofs=not ignore_rodin_proofs,
            progress=meter,
            on_event=lambda event: _announce(event, meter),
        )
    # The user sees the repair and its warnings first, so a failed write loses nothing.
    screen = console(stderr=as_json)
    if not as_json:
        screen.print(*repair_lines(report), sep="\n")
    elif write or out:
        for warning in (*map(note_line, report.warnings), *stale_proof_lines(report)):
            screen.print(warning)
    written: list[Path] = []
    try:
        if out:
            report.write_to(out)
            written = [out]
        elif write and (report.ok or force):
            written = report.write(force=force)
    finally:
        if as_json:
            print_json(report.to_json(written))
    if written or (report.edits and (write or not as_json)):
        screen.print(line(_what_was_written(written, out, write)))
    raise typer.Exit(0 if report.ok else 1)


def _announce(event: "Event", meter: "Meter") -> None:
    if event.event == "started":
        meter.activity = f"Repairing ({event.strategy} strategy)"
    elif event.event in ("prompt", "tool_call"):
        meter.activity = "Waiting for the LLM"
    elif event.event == "reply":
        meter.activity = "Trying the LLM's reply"


def _what_was_written(written: list[Path], out: Path | None, write: bool) -> str:
    if out:
        return f"Wrote the project to {out}"
    if written:
        return f"Changed {', '.join(map(str, written))}"
    if write:
        return "Nothing was written: --write needs a solved repair with no objection, or --force."
    return "Nothing was written. Use --write, or --out DIR for a copy."
