"""The `report` command."""

from pathlib import Path
from typing import Annotated

import typer

from eventb_repair.cli import options


def report(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="RUN...", help="Folders written by eval.", show_default=False),
    ],
    html: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write one page, with plots, repairs and traces."),
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a row for each trial.")
    ] = None,
    held_out: Annotated[
        list[str] | None,
        typer.Option(metavar="PROJECT", help="Report this project apart. Repeatable."),
    ] = None,
    misses: Annotated[
        bool, typer.Option("--list", help="Also list the trials that restored no original.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Show the results of evaluation runs, and compare them.

    \b
    Examples:
      eventb-repair report run
      eventb-repair report symbolic-run llm-run --html report.html --csv trials.csv
    """
    from eval.reports.export import CSV_OPENING, report_csv, report_json, save_report
    from eval.reports.tables import gaps, named_runs, report_tables
    from eval.runs.folder import find_runs
    from eventb.outputs import PAGE
    from eventb_repair.render.tables import print_misses, print_tables
    from eventb_repair.render.terminal import console, line, print_json

    runs = named_runs([run for folder in folders for run in find_runs(folder)])
    tables = report_tables(runs, held_out or ())
    if csv:
        save_report(csv, report_csv(runs), CSV_OPENING)
    if html:
        from eventb_repair.render.report_page import report_page

        save_report(html, report_page(runs, tables).encode(), PAGE)
    if as_json:
        print_json(report_json(runs, tables))
    else:
        print_tables(tables)
        if misses:
            print_misses(runs)
    log = console(stderr=True)
    for gap in gaps(runs):
        log.print(line(("warning: ", "yellow"), gap))
    for path in filter(None, [csv, html]):
        log.print(line(f"Wrote {path}"))
