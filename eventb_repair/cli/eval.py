"""The `eval` command."""

from pathlib import Path
from shlex import quote
from typing import Annotated

import typer

from eventb_repair.cli import llm_options, options

_MOST_FAILURES_SHOWN = 3


@llm_options.with_flag_groups
def evaluate(
    dataset: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DATASET]", help="A folder made by mutate. Default: the bundled examples."
        ),
    ] = None,
    *,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run's folder.")],
    strategy: llm_options.StrategyFlags,
    grid: Annotated[
        bool,
        typer.Option("--grid", help="Run the paper's four prompt sets, with and without retries."),
    ] = False,
    repeats: Annotated[int, typer.Option(metavar="N", min=1, help="Runs of each mutant.")] = 1,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Only a fixed sample of N mutants.")
    ] = None,
    token_budget: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Start no trial once the folder has cost N tokens."),
    ] = None,
    trial_timeout: Annotated[
        float,
        typer.Option(
            metavar="SECONDS", callback=options.positive, help="Give up a trial as crashed."
        ),
    ] = 3600,
    jobs: options.Jobs = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    budget: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", callback=options.positive, help="For each search."),
    ] = None,
    alternatives: Annotated[
        int, typer.Option(metavar="N", min=0, help="Also score the search's next best repairs.")
    ] = 0,
    questions: Annotated[
        int, typer.Option(metavar="N", min=0, help="Let the original model answer up to N.")
    ] = 0,
    llm: llm_options.LlmFlags,
    timeout: options.Timeout = None,
    cache: Annotated[
        bool,
        typer.Option(help="Share cached verdicts between trials. Faster, but times mean less."),
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Score a repair strategy on a dataset of mutants.

    The same command resumes a run that was stopped. Exits 0 once every trial has a result, 1 if the
    token budget ended the run, and 2 if a trial failed or the command could not do its work.

    \b
    Examples:
      eventb-repair eval --out run --strategy symbolic --limit 20
      eventb-repair eval mutants --out grid --grid --model o3-mini --reasoning-effort high
    """
    import eventb_repair
    from eval.reports.export import report_json
    from eval.reports.tables import gaps, headline_tables, named_runs, report_tables
    from eventb_repair.render.progress import progress_bar
    from eventb_repair.render.tables import print_tables
    from eventb_repair.render.terminal import console, count, line, one_line, print_json

    log = console(stderr=True)
    try:
        with progress_bar("Starting", unit="") as meter:
            evaluation = eventb_repair.evaluate(
                dataset,
                out,
                llm_options.repair_options(
                    strategy, llm, budget=budget, alternatives=alternatives, questions=questions
                ),
                repeats=repeats,
                limit=limit,
                jobs=jobs,
                grid=grid,
                token_budget=token_budget,
                trial_timeout=trial_timeout,
                scheduler=scheduler,
                prover=options.prover_settings(timeout, 1, no_cache=not cache),
                progress=meter.stage,
            )
    except KeyboardInterrupt:
        log.print(line("Stopped. The results so far are kept, and the same command resumes."))
        raise typer.Exit(130) from None
    runs = named_runs(evaluation.runs)
    if as_json:
        print_json(report_json(runs, report_tables(runs)))
    else:
        print_tables(headline_tables(runs))
        made = count(evaluation.new_results, "new result")
        console().print(line(f"{made} in {out}. For more: eventb-repair report {quote(str(out))}"))
    for mishap in evaluation.failures[:_MOST_FAILURES_SHOWN]:
        log.print(line(f"error: {mishap.mutant}: {one_line(mishap.message)}"))
    if evaluation.failures or evaluation.stopped:
        early = [f"Stopped early: {evaluation.stopped}."] if evaluation.stopped else []
        again = "Run the command again for the missing results."
        log.print(*map(line, [*early, *gaps(runs), again]), sep="\n")
    raise typer.Exit(2 if evaluation.failures else 1 if evaluation.stopped else 0)
