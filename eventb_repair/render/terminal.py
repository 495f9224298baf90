"""The terminal. Everything that comes from a model or an LLM passes through `safe`."""

import json
import re
from typing import TYPE_CHECKING

from eventb_repair.render.advice import with_means

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

# Escape codes, the characters that reorder a line, and halves of characters.
_HAZARDS = "\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff"


def safe(text: str) -> str:
    """Text that a terminal shows and does not obey."""
    text = text.replace("\r\n", "\n")
    if re.search("[\ue100-\ue103]", text):
        from eventb.formula import displayable

        text = displayable(text)
    return re.sub(f"[{_HAZARDS}]", lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return " ".join(safe(text).split())


def line(*parts: "str | tuple[str, str]") -> "Text":
    """Plain strings and (string, style) pairs as one safe piece of rich text."""
    from rich.text import Text

    return Text.assemble(*[safe(p) if isinstance(p, str) else (safe(p[0]), p[1]) for p in parts])


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def print_json(document: object) -> None:
    text = json.dumps(document, ensure_ascii=False, indent=1)
    print(re.sub(f"[{_HAZARDS}\ue100-\ue103]", lambda m: f"\\u{ord(m[0]):04x}", text))


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def note_line(note: str) -> "Text":
    return line(("note: ", "yellow"), with_means(note))
