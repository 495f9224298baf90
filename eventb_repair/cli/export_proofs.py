"""The `export-proofs` command."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eventb_repair.cli import options

if TYPE_CHECKING:
    from rich.text import Text

    from eventb_repair.api.exporting import ExportReport

_MOST_NAMED = 3


def export_proofs(
    project: options.ProjectPath,
    components: options.Components = None,
    write: Annotated[bool, typer.Option("--write", help="Change the project's files.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a copy of the project there.")
    ] = None,
    as_json: options.AsJson = False,
    timeout: options.Timeout = None,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    theories: options.Theories = None,
) -> None:
    """Record our proofs in Rodin's .bpr files, as reviewed.

    A proof that is already there, finished or not, is never touched. Nothing is written without
    --write or --out.

    \b
    Examples:
      eventb-repair export-proofs my-project
      eventb-repair export-proofs my-project --write
    """
    import eventb_repair
    from eventb_repair.render.progress import progress_bar
    from eventb_repair.render.terminal import console, print_json

    if write and out:
        raise typer.BadParameter("choose one of --write and --out")
    files = eventb_repair.load(project, theories=theories or ())
    if out:
        files.check_out(out)
    elif write:
        files.refuse_zip()
    with progress_bar("Proving") as progress:
        report = eventb_repair.export_proofs(
            files,
            components=components or (),
            prover=options.prover_settings(timeout, jobs, no_cache),
            progress=progress,
        )
    if out:
        report.write_to(out)
    elif write:
        report.write()
    if as_json:
        print_json(report.to_json())
    else:
        console().print(*_lines(report, out), sep="\n")


def _lines(report: "ExportReport", out: Path | None) -> Iterator["Text"]:
    from eventb.reviews import Fate
    from eventb_repair.render.terminal import count, line, note_line, one_line

    yield from map(note_line, report.notes)
    left: dict[tuple[Fate, str], list[str]] = {}
    for each in report.proofs:
        if each.reason:
            left.setdefault((each.fate, each.reason), []).append("/".join(each.obligation.key))
    for (fate, reason), names in left.items():
        more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
        named = one_line(f"{', '.join(names[:_MOST_NAMED])}{more}: {reason}")
        yield line((f"{fate} ", "bold yellow"), named)
    fates = Counter(each.fate for each in report.proofs)
    words = {Fate.CURRENT: "exported before"}
    if not report.written:
        words |= {Fate.EXPORTED: "to export", Fate.WITHDRAWN: "to withdraw"}
    counts = "".join(f", {fates[fate]} {words.get(fate, fate)}" for fate in Fate if fates[fate])
    title = one_line(report.files.project.name)
    yield line((f"{title}: ", "bold"), count(len(report.proofs), "PO"), counts)
    if report.written:
        written = count(len(report.written), "proof file")
        yield line(one_line(f"Wrote {written} to {out or report.files.path}"))
        advice = "Import the copy in Rodin" if out else "Refresh the project in Rodin (F5)"
        yield line(f"{advice}: it shows these proofs as reviewed.")
        if report.removed:
            names = [one_line(path.name) for path in report.removed]
            yield line(f"It rebuilds {', '.join(names)}; stored proofs count again after that.")
    elif report.has_changes:
        yield line("Nothing was written; use --write or --out DIR.")
    else:
        yield line(one_line(f"Nothing to export{f'; {out} is a plain copy' if out else ''}."))
