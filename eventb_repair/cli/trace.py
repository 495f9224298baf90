"""The `trace` commands."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from eventb_repair.cli import options

app = typer.Typer(
    name="trace", no_args_is_help=True, help="List, read, export, replay and prune traces."
)

Reference = Annotated[
    str | None,
    typer.Argument(metavar="ID|FILE", help="A file, an id or its end. Default: the latest trace."),
]
_DEFAULT_DAYS = 30


@app.command("list")
def list_(
    project: Annotated[
        str | None, typer.Option(metavar="NAME|PATH", help="Only this project's.")
    ] = None,
    outcome: Annotated[
        str | None, typer.Option(metavar="NAME", help="Such as solved, failed or unfinished.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """List the traces, newest first.

    \b
    Example:
      eventb-repair trace list --project my-project --outcome solved
    """
    from agent.trace.store import list_traces
    from eventb_repair.api.trace_documents import trace_list_json
    from eventb_repair.render.terminal import console, print_json
    from eventb_repair.render.traces import trace_table

    traces = list_traces(project, outcome)
    if as_json:
        print_json(trace_list_json(traces))
    elif traces:
        console().print(trace_table(traces), soft_wrap=False)
    else:
        print("No trace matches." if project or outcome else "No trace yet; `repair` writes one.")


@app.command()
def show(
    reference: Reference = None,
    step: Annotated[int | None, typer.Option(metavar="N", help="Show this step in full.")] = None,
) -> None:
    """Show a trace as a timeline.

    \b
    Examples:
      eventb-repair trace show
      eventb-repair trace show --step 4
    """
    from agent.errors import TraceError
    from agent.trace.store import find_trace
    from agent.trace.timeline import timeline
    from eventb_repair.render import traces
    from eventb_repair.render.terminal import console, line

    trace = find_trace(reference)
    entries = timeline(trace)
    out = console()
    if step is not None:
        chosen = [entry for entry in entries if entry.number == step]
        if not chosen:
            raise TraceError(
                f"{trace.path}: no step {step}; they go from 1 to {entries[-1].number}"
            )
        out.print(*traces.step_lines(chosen[0]), sep="\n")
        return
    out.print(line((trace.id, "bold"), f", {trace.created:%Y-%m-%d %H:%M}"))
    out.print(traces.timeline_table(entries), soft_wrap=False)
    out.print(line((trace.outcome, "bold"), f": {traces.totals_text(trace)}"))
    if damage := traces.damage_text(trace):
        out.print(line(("note: ", "yellow"), damage))


@app.command()
def export(
    reference: Reference = None,
    *,
    html: Annotated[Path, typer.Option(metavar="FILE", help="The page to write.")],
) -> None:
    """Write a trace as one self-contained web page.

    \b
    Example:
      eventb-repair trace export --html trace.html
    """
    from agent.private_files import create_private, write_all
    from agent.trace.store import find_trace
    from eventb.outputs import PAGE, require_replaceable
    from eventb_repair.render.terminal import safe
    from eventb_repair.render.trace_page import trace_page

    trace = find_trace(reference)
    require_replaceable(html, "a page", PAGE)
    page = trace_page(trace).encode()
    with create_private(html) as file:
        write_all(file, page)
    print(safe(f"Wrote {html}"))


@app.command()
def replay(
    reference: Reference = None,
    as_json: options.AsJson = False,
    timeout: options.Timeout = None,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
) -> None:
    """Apply a trace's tool calls again, with no LLM.

    It works on the model that the trace holds. Exits 0 if the outcome is the same, and 1 if not.

    \b
    Example:
      eventb-repair trace replay
    """
    from agent.trace import replay as replaying
    from agent.trace.store import find_trace
    from eventb.prover import Prover
    from eventb_repair.api.trace_documents import replay_json
    from eventb_repair.render.progress import progress_bar
    from eventb_repair.render.terminal import print_json, safe
    from tools.wording import edit_text

    trace = find_trace(reference)
    settings = options.prover_settings(timeout or trace.prover_timeout, jobs, no_cache)
    with progress_bar("Replaying"), Prover(settings) as prover:
        again = replaying.replay(trace, prover)
    if as_json:
        print_json(replay_json(again))
    else:
        print(safe("\n".join([*map(edit_text, again.edits), *again.differences, again.verdict])))
    raise typer.Exit(0 if again.same else 1)


@app.command()
def prune(
    older_than: Annotated[
        float | None,
        typer.Option(metavar="DAYS", min=0, max=10_000, help="Default: 30, or 0 with --keep."),
    ] = None,
    keep: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Keep the newest N traces.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
) -> None:
    """Remove old traces, and old chats that hold no unsaved edit.

    \b
    Examples:
      eventb-repair trace prune
      eventb-repair trace prune --keep 20
    """
    from agent.chat_store import finished_records
    from agent.trace.store import old_traces
    from eventb_repair.render.terminal import count

    days = older_than if older_than is not None else _DEFAULT_DAYS if keep is None else 0
    before = datetime.now() - timedelta(days=days)
    traces = old_traces(before, keep or 0)
    chats = finished_records(before) if days or keep is None else []
    if not dry_run:
        for path in (*traces, *chats):
            path.unlink(missing_ok=True)
    removed = f"{count(len(traces), 'trace')} and {count(len(chats), 'conversation')}"
    print(f"Would remove {removed}." if dry_run else f"Removed {removed}.")
