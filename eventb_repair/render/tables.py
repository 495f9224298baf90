"""The evaluation's tables in the terminal."""

from collections.abc import Iterable

from rich import box
from rich.cells import cell_len
from rich.table import Table as RichTable

from eval.reports.statistics import Rate
from eval.reports.tables import Cell, Runs, Table, cell_text
from eval.runs.records import Record
from eventb_repair.render.terminal import console, line, one_line

_ANY_WIDTH = 1000


def print_tables(tables: Iterable[Table]) -> None:
    screen = console()
    room = screen.width if screen.is_terminal else _ANY_WIDTH
    screen.width = _ANY_WIDTH  # a table may run over the edge, but no figure is ever cut
    notes = set()
    for number, table in enumerate(tables):
        drawn = _drawn(table, " ")
        if screen.measure(drawn).maximum > room:
            drawn = _drawn(table, "\n" if number == 0 else None)
        screen.print(line((table.title, "bold")), drawn, sep="\n")
        if table.note and table.note not in notes:
            notes.add(table.note)
            screen.print(line((table.note, "dim")))
        screen.print()


def print_misses(runs: Runs) -> None:
    """Each trial that did not restore the original, with its repair."""
    screen = console()
    for name, run in runs.items():
        misses = sorted((r for r in run.records if not r.restored), key=Record.order)
        screen.print(line((f"Not restored by {name}: {len(misses)}", "bold")))
        for record in misses:
            place = f" {record.project}/{record.machine} ({record.mutant})"
            details = [*map(str, record.changes), *map(str, record.edits)]
            details += [f"{each.kind}: {each.message}" for each in record.objections]
            details += [f"open: {', '.join(record.open)}"] if record.open else []
            screen.print(line((record.verdict, "green" if record.clean else "red"), place))
            screen.print(line("\n".join(f"  {one_line(detail)}" for detail in details)))


def _drawn(table: Table, before_interval: str | None) -> RichTable:
    """With None, rates have no intervals."""

    def text(cell: Cell) -> str:
        if isinstance(cell, Rate) and before_interval:
            return cell_text(cell) + before_interval + cell.bounds
        return one_line(cell_text(cell))

    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    texts = [list(map(text, row)) for row in table.rows]
    for index, heading in enumerate(table.columns):
        is_text = isinstance(table.rows[0][index], str)
        # Headings wrap, so that a column is as narrow as its cells.
        parts = [*heading.split(), *(part for row in texts for part in row[index].split("\n"))]
        width = max(map(cell_len, parts))
        drawn.add_column(line(heading), justify="left" if is_text else "right", width=width + 1)
    for number, row in enumerate(texts):
        drawn.add_row(*map(line, row), style="dim" if number in table.published else None)
    return drawn
