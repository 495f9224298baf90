"""Puts text in and takes it out by whole lines where it can. Each undoes the other exactly."""

import re

from eventb.formats.encoding import line_end
from eventb.formats.text.scanner import BREAKS, LINE_BREAK, Comment, Scanner, split_lines

_REST_OF_LINE = re.compile(rf"[^{BREAKS}]*")
_BLANK_LINE_NEXT = re.compile(rf"{LINE_BREAK}[^\S{BREAKS}]*(?={LINE_BREAK})")
_NEXT_LINE = re.compile(rf"{LINE_BREAK}([^\S{BREAKS}]*)")


def before_on_line(text: str, offset: int) -> str:
    return text[max(text.rfind(sign, 0, offset) for sign in BREAKS) + 1 : offset]


def after_on_line(text: str, offset: int) -> str:
    found = _REST_OF_LINE.match(text, offset)
    assert found
    return found[0]


def starts_line(text: str, offset: int) -> bool:
    return not before_on_line(text, offset).strip()


def margin(text: str, offset: int) -> str:
    """The indentation that lines something up with this place."""
    return re.sub(r"[^\t]", " ", before_on_line(text, offset))


def insert_after(scanner: Scanner, anchor: int, lines: list[str], *, apart: bool = False) -> str:
    """New lines below the one that ends at `anchor`, or on it if more of the model follows there.

    With `apart` they get a blank line above them if they have one below.
    """
    source = scanner.source
    rest = after_on_line(scanner.text, anchor)
    if rest.strip():
        position = len(source[: scanner.skip_space(anchor)].rstrip())
        new = "".join(" " + line.strip() for line in lines)
    else:
        position = _past_continued_comment(scanner, anchor, anchor + len(rest))
        if apart and _BLANK_LINE_NEXT.match(source, position):
            lines = ["", *lines]
        new = "".join(line_end(source) + line for line in lines)
    return source[:position] + new + source[position:]


def _past_continued_comment(scanner: Scanner, anchor: int, position: int) -> int:
    """A comment beside an element may go on below, indented further than the element."""
    source = scanner.source
    if not source[anchor:position].strip():
        return position
    line = before_on_line(source, anchor)
    indent = len(line) - len(line.lstrip())
    while (found := _NEXT_LINE.match(source, position)) and len(found[1]) > indent:
        rest = after_on_line(scanner.text, found.end())
        if not rest or rest.strip() or len(found[1]) < len(line):
            break
        position = found.end() + len(rest)
    return position


def cut(source: str, start: int, end: int, *, apart: bool = False) -> str:
    """Without that stretch, nor its line if nothing is left on it. `apart` is `insert_after`'s."""
    before, after = before_on_line(source, start), after_on_line(source, end)
    if before.strip():
        if after[:1].strip():
            return source[:start] + source[end:]
        return source[: start - len(before) + len(before.rstrip())] + source[end:]
    if after.strip():
        return source[:start] + source[end + len(after) - len(after.lstrip()) :]
    head, tail = _without_break(source[: start - len(before)]), source[end + len(after) :]
    if apart and head.endswith(tuple(BREAKS)) and _BLANK_LINE_NEXT.match(tail):
        head = _without_break(head)
    return head + tail


def _without_break(text: str) -> str:
    return text[:-2] if text.endswith("\r\n") else text[:-1]


def leave_comments(source: str, start: int, end: int, comments: list[Comment]) -> str:
    """The stretch gives way to the comments that are in it, one a line."""
    kept = []
    for comment in comments:
        text = source[comment.start : comment.end]
        # CamilleX allows a quoted comment only before an element, and that element is going.
        kept += [f"// {line}" for line in split_lines(comment.text)] if text[0] == '"' else [text]
    separator = line_end(source) + margin(source, start)
    after = after_on_line(source, end)
    if after.strip():
        kept.append("")
        end += len(after) - len(after.lstrip())
    return source[:start] + separator.join(kept) + source[end:]
