"""The `mutate` command."""

from pathlib import Path
from typing import Annotated

import typer

from eventb_repair.cli import options


def mutate(
    projects: Annotated[
        list[Path],
        typer.Argument(metavar="PROJECT...", help="Correct projects.", show_default=False),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the dataset.")],
    operators: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LIST",
            help="The faults to put in, with commas between: delete-guard and delete-action (the "
            "default), delete-invariant, weaken-guard, strengthen-invariant, change-operator, "
            "change-constant, change-variable, two-faults, invert-guard, delete-axiom, "
            "mark-theorem, delete-variant, delete-witness, delete-refines, delete-declaration, "
            "syntax-slip, delete-helper-invariants; or all.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="For every random choice.")] = 0,
    sample: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Draw only N noticed mutants for each operator."),
    ] = None,
    as_json: options.AsJson = False,
    timeout: options.Timeout = None,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    theories: options.Theories = None,
) -> None:
    """Make a dataset of mutants from correct projects.

    A mutant that opens no PO and causes no error is silent: it is listed, and never evaluated.
    With --json, prints the manifest.

    \b
    Examples:
      eventb-repair mutate my-project --out mutants
      eventb-repair mutate one two --out mutants --operators all --sample 20 --seed 7
    """
    import json

    import eventb_repair
    from eval.documents import to_json
    from eval.mutants.operators import PAPER_OPERATORS
    from eval.reports.tables import manifest_table
    from eventb_repair.render.progress import progress_bar
    from eventb_repair.render.tables import print_tables
    from eventb_repair.render.terminal import console, count, line, print_json

    with progress_bar("Starting", unit="") as meter:
        dataset = eventb_repair.mutate(
            projects,
            out,
            operators=operators or PAPER_OPERATORS,
            seed=seed,
            sample=sample,
            theories=theories or (),
            prover=options.prover_settings(timeout, jobs, no_cache),
            progress=meter.stage,
        )
    for origin in dataset.manifest.projects:
        if origin.open or origin.errors:
            known = f"{count(len(origin.open), 'open PO')} and {count(len(origin.errors), 'error')}"
            console(stderr=True).print(
                line(f"note: {origin.name} has {known} before any mutation; none is a target")
            )
    if as_json:
        print_json(json.loads(to_json(dataset.manifest)))
    else:
        print_tables([manifest_table(dataset.manifest)])
        console().print(line(f"Wrote {count(len(dataset.noticed), 'noticed mutant')} to {out}"))
