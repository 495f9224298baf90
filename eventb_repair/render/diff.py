"""An edited model against its original, as a coloured diff of their text."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from rich.text import Text

from eventb.formats import component_text
from eventb.model import Project
from eventb_repair.render.terminal import line

_CONTEXT = 3


def diff_lines(before: Project, after: Project) -> Iterator[Text]:
    for old, new in zip(before.machines, after.machines, strict=True):
        if old == new:
            continue
        was, now = component_text(old).splitlines(), component_text(new).splitlines()
        for hunk in SequenceMatcher(None, was, now, autojunk=False).get_grouped_opcodes(_CONTEXT):
            first_change = next(start for tag, start, *_ in hunk if tag != "equal")
            yield line((f"@@ {old.name}{_enclosing_event(was[:first_change])}", "cyan"))
            for tag, old_start, old_end, new_start, new_end in hunk:
                if tag == "equal":
                    yield from (line(f"  {text}") for text in was[old_start:old_end])
                else:
                    yield from (line((f"- {text}", "red")) for text in was[old_start:old_end])
                    yield from (line((f"+ {text}", "green")) for text in now[new_start:new_end])


def _enclosing_event(lines: list[str]) -> str:
    for text in reversed(lines):
        heading = text.strip().removeprefix("convergent ").removeprefix("anticipated ")
        if heading.startswith("event "):
            return ", " + heading.partition("//")[0].strip()
    return ""
