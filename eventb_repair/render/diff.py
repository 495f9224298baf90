"""An edited model against its original, as a coloured diff of their text."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from rich.text import Text

from eventb.formats import ProjectFiles, WriteError, component_text
from eventb.model import Project
from eventb_repair.render.terminal import line

_CONTEXT = 3
_OPENER = r"(?i)\s*(?:(?:convergent|anticipated|ordinary)\s+)?(event|machine|context)\s+(`.*?`|\S+)"


def diff_lines(before: Project, after: Project) -> Iterator[Text]:
    for old, new in zip(before.components, after.components, strict=True):
        if old != new:
            yield from _hunks(old.name, component_text(old), component_text(new))


def file_diff_lines(files: ProjectFiles, after: Project) -> Iterator[Text]:
    """For a project in a text notation, the lines just as they would be written."""
    try:
        texts = files.edited_texts(after)
    except WriteError:  # it is reported if the user asks to write
        texts = None
    if texts is None:
        yield from diff_lines(files.project, after)
        return
    for path, (old, new) in texts.items():
        yield from _hunks(path.name, old, new, numbered=True)


def _hunks(name: str, old: str, new: str, *, numbered: bool = False) -> Iterator[Text]:
    was, now = old.splitlines(), new.splitlines()
    for hunk in SequenceMatcher(None, was, now, autojunk=False).get_grouped_opcodes(_CONTEXT):
        first_change = next(start for tag, start, *_ in hunk if tag != "equal")
        place = f"{name}:{first_change + 1}" if numbered else name
        yield line((f"@@ {place}{_enclosing_event(was[:first_change])}", "cyan"))
        for tag, old_start, old_end, new_start, new_end in hunk:
            if tag == "equal":
                yield from (line(f"  {text}") for text in was[old_start:old_end])
            else:
                yield from (line((f"- {text}", "red")) for text in was[old_start:old_end])
                yield from (line((f"+ {text}", "green")) for text in now[new_start:new_end])


def _enclosing_event(lines: list[str]) -> str:
    for text in reversed(lines):
        if found := re.match(_OPENER, text):
            return f", event {found[2]}" if found[1].lower() == "event" else ""
    return ""
