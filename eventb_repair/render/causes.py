"""The root causes, for people. They come before the errors and POs that they account for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from eventb_repair.render.terminal import line, one_line

if TYPE_CHECKING:
    from eventb.causes import Cause
    from eventb.repair import Key

_MOST_NAMED = 3


def cause_lines(causes: Sequence[Cause], *, with_edits: bool = True) -> Iterator[Text]:
    for cause in causes:
        heading = (f"cause ({cause.kind}) ", "bold magenta"), (one_line(cause.place), "bold")
        yield line(*heading, f": {one_line(cause.message)}")
        if cause.hides_its_pos and cause.pos:
            names = ", ".join(one_line("/".join(key)) for key in cause.pos[:_MOST_NAMED])
            more = f" and {len(cause.pos) - _MOST_NAMED} more" if cause.pos[_MOST_NAMED:] else ""
            yield line((f"  {'so these fail':<15}", "dim"), names + more)
        edits = cause.remedies[0].edits if cause.remedies and with_edits else ()
        for index, edit in enumerate(edits):
            yield line((f"  {'' if index else 'likely repair':<15}", "dim"), one_line(str(edit)))
    if causes:
        yield line()


def hidden_pos(causes: Sequence[Cause]) -> set[Key]:
    """The POs that are no faults of their own, and that `cause_lines` has named."""
    return {key for cause in causes if cause.hides_its_pos for key in cause.pos}
