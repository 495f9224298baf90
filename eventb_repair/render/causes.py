"""The root causes, for people. They come before the errors and POs that they account for."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from eventb_repair.render.terminal import count, line, one_line

if TYPE_CHECKING:
    from eventb.causes import Cause
    from eventb.model import Edit, Problem
    from eventb.repair import Key

_MOST_NAMED = 3


def cause_lines(causes: Sequence[Cause], *, with_edits: bool = True) -> Iterator[Text]:
    for cause in causes:
        heading = (f"cause ({cause.kind}) ", "bold magenta"), (one_line(cause.place), "bold")
        yield line(*heading, f": {one_line(cause.message)}")
        if further := _further_errors(cause):
            yield line((f"  {'it also gives':<15}", "dim"), count(len(further), "more error"))
        if cause.hides_its_pos and cause.pos:
            names = ", ".join(one_line("/".join(key)) for key in cause.pos[:_MOST_NAMED])
            more = f" and {len(cause.pos) - _MOST_NAMED} more" if cause.pos[_MOST_NAMED:] else ""
            yield line((f"  {'so these fail':<15}", "dim"), names + more)
        edits = cause.remedies[0].edits if cause.remedies and with_edits else ()
        for index, edit in enumerate(edit_texts(edits)):
            yield line((f"  {'' if index else 'likely repair':<15}", "dim"), one_line(edit))
    if causes:
        yield line()


def edit_texts(edits: Sequence[Edit]) -> list[str]:
    """A text for each edit, and a single one for the two halves of a replacement."""
    texts: list[str] = []
    for before, edit in zip([None, *edits], edits, strict=False):
        alike = before and (before.kind, before.place) == (edit.kind, edit.place)
        if before and alike and (before.op, edit.op) == ("remove", "add"):
            texts[-1] = f"replace {edit.kind} {before.quoted} by {edit.quoted} in {edit.place}"
        else:
            texts.append(str(edit))
    return texts


def not_accepted(causes: Iterable[Cause], accepted: Container[Key]) -> list[Cause]:
    """The causes, less those that account for nothing but accepted POs."""
    return [c for c in causes if c.errors or not c.pos or any(k not in accepted for k in c.pos)]


def shown_problems(problems: Iterable[Problem], causes: Sequence[Cause]) -> list[Problem]:
    """The problems, less the errors that only follow from another, which `cause_lines` counts."""
    hidden = {error for cause in causes for error in _further_errors(cause)}
    return [problem for problem in problems if problem not in hidden]


def _further_errors(cause: Cause) -> tuple[Problem, ...]:
    return cause.errors[1:] if cause.remedies else ()


def hidden_pos(causes: Sequence[Cause]) -> set[Key]:
    """The POs that are no faults of their own, and that `cause_lines` has named."""
    return {key for cause in causes if cause.hides_its_pos for key in cause.pos}
