"""The `repair` command."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eventb_repair.cli import llm_options, options

if TYPE_CHECKING:
    from rich.console import Console

    from agent.trace.events import TraceEvent
    from eventb.questions import Ask, Question
    from eventb_repair.api.repairing import RepairReport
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
        bool, typer.Option("--unknown", help="Close unknown POs too, if possible by a lemma.")
    ] = False,
    only: options.Only = None,
    keep: options.Keep = None,
    write: Annotated[
        bool, typer.Option("--write", help="Change the project, if the repair is sure.")
    ] = False,
    pick: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Take repair N, even if unsure. 1 is the best."),
    ] = None,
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
    questions: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="In a terminal, ask at most N. Default: 5."),
    ] = None,
    trace: llm_options.TraceFile = None,
    as_json: options.AsJson = False,
    strategy: llm_options.StrategyFlags,
    intent: llm_options.Intent = None,
    llm: llm_options.LlmFlags,
    timeout: options.Timeout = None,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    ignore_rodin_proofs: options.IgnoreRodinProofs = False,
    theories: options.Theories = None,
) -> None:
    """Find the edits that close the errors and the refuted POs.

    An edit adds or removes a guard, an action or an invariant. Without --write or --out you only
    get a diff. --write asks before it writes an unsure repair, or refuses if it can't ask. Exits 0
    if solved with no objection or if nothing is open, 1 for any other outcome or a refused write,
    and 2 if it could not do its work.

    \b
    Examples:
      eventb-repair repair my-project
      eventb-repair repair my-project --write
      eventb-repair repair my-project --write --pick 2
      eventb-repair repair my-project --only guards --keep enter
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
    alternatives = max(alternatives, (pick or 1) - 1)
    choices = llm_options.repair_options(
        strategy,
        llm,
        intent=intent,
        trace=trace,
        budget=budget,
        alternatives=alternatives,
        questions=questions,
    )
    files = eventb_repair.load(project, theories=theories or ())
    if write:
        files.check_writable()
    elif out:
        files.check_out(out)
    screen = console(stderr=as_json)
    # A number names a repair as it is without answers, so --pick can't go with questions.
    asks = _in_terminal() and not (as_json or force or pick)
    with progress_bar("Checking") as meter:
        report = eventb_repair.repair(
            files,
            choices,
            machine=machine,
            pos=pos or (),
            unknown=unknown,
            only=only or (),
            keep=keep or (),
            prover=options.prover_settings(timeout, jobs, no_cache),
            rodin_proofs=not ignore_rodin_proofs,
            progress=meter,
            on_event=lambda event: _announce(event, meter),
            ask=partial(_answer, _interview(screen), meter) if asks else None,
        )
    report = report if pick is None else report.pick(pick)
    # The user sees the repair and its warnings first, so a failed write loses nothing.
    if report.answers:
        screen.print()
    if not as_json:
        screen.print(*repair_lines(report), sep="\n")
    elif write or out:
        for warning in (*map(note_line, report.warnings), *stale_proof_lines(report)):
            screen.print(warning)
    if write and report.ok and not (report.writable or force or as_json) and _in_terminal():
        report = _asked(report, screen)
    written: list[Path] = []
    try:
        if out:
            report.write_to(out)
            written = [out]
        elif write and (report.writable or force):
            written = report.write(force=force)
    finally:
        if as_json:
            print_json(report.to_json(written))
    if written or (report.edits and (write or not as_json)):
        screen.print(line(_what_was_written(report, written, out, write)))
    refused = write and not (report.writable or force)
    raise typer.Exit(0 if report.ok and not refused else 1)


def _in_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


def _interview(screen: "Console") -> "Ask":
    from eventb_repair.render.questions import Interview

    return Interview(lambda lines: screen.print(*lines, sep="\n"), input)


def _answer(interview: "Ask", meter: "Meter", question: "Question") -> int | None:
    meter.stop()
    try:
        return interview(question)
    finally:
        meter.start()


def _asked(report: "RepairReport", screen: "Console") -> "RepairReport":
    """The repair that the user picks; the report as it is if they pick none."""
    from eventb_repair.render.repairs import picked_lines

    last = 1 + len(report.alternatives)
    question = "Write this unsure repair? [y]es, [n]o: "
    if last > 1:
        question = f"Write which repair? 1 to {last}, or [n]one: "
    while True:
        try:
            answer = input(question).strip().lower()
        except EOFError:
            return report
        answer = "1" if answer in ("y", "yes") else answer
        if answer in ("", "n", "no", "none"):
            return report
        if answer in map(str, range(1, last + 1)):
            picked = report.pick(int(answer))
            if picked.picked != 1:
                screen.print(*picked_lines(picked), sep="\n")
            return picked


def _announce(event: "TraceEvent", meter: "Meter") -> None:
    if event.event == "started":
        meter.activity = f"Repairing ({event.strategy} strategy)"
    elif event.event in ("prompt", "tool_call"):
        meter.activity = "Waiting for the LLM"
    elif event.event == "reply":
        meter.activity = "Trying the LLM's reply"


def _what_was_written(
    report: "RepairReport", written: list[Path], out: Path | None, write: bool
) -> str:
    if out:
        return f"Wrote the project to {out}"
    if written:
        return f"Changed {', '.join(map(str, written))}"
    if report.ok and any(each.choice is not None for each in report.answers):
        again = "To write it, use --write and answer again; --pick knows nothing of your answers."
        return "Nothing was written." if write else f"Nothing was written. {again}"
    if report.ok and not report.writable:
        advice = "If repair N is what you meant, use --write --pick N; 1 is the best."
        return f"Nothing was written{', since the repair is unsure' * write}. {advice}"
    if write:
        return "Nothing was written: --write needs a solved repair with no objection, or --force."
    return "Nothing was written. Use --write, or --out DIR for a copy."
