"""What the chat prints: wrapped lines, replies as they stream, and a spinner in between."""

import os
import re
from collections.abc import Iterable

from rich.cells import cell_len
from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from eventb.formula import to_ascii
from eventb_repair.render.terminal import line, safe

# A wrapped line goes on under its text: after a diff's sign, the indent, or a field's name.
_LEAD = re.compile(
    r"  \S+(?: \S+){0,2} {2,}|  counterexample |  \* |note: |error: |objection |[-+]? *"
)


class Screen:
    def __init__(self, console: Console, *, ascii_only: bool = False) -> None:
        self.console = console
        self._ascii_only = ascii_only
        self._wraps = console.is_terminal or "COLUMNS" in os.environ
        self._live: Live | None = None
        self._spinner = Spinner("line" if ascii_only else "dots")
        self._activity = ""
        self._unfinished_word = ""
        self._column = 0

    def spelled(self, text: str) -> str:
        """Safe to print, and in ASCII if the user wants that."""
        text = safe(text)
        return re.sub(r"\S+", lambda word: _ascii(word[0]), text) if self._ascii_only else text

    def say(self, *parts: str | tuple[str, str]) -> None:
        self.show([line(*parts)])

    def warn(self, message: str, title: str = "note") -> None:
        self.say((f"{title}: ", "bold red" if title == "error" else "yellow"), message)

    def show(self, lines: Iterable[Text]) -> None:
        lines = list(lines)  # making them may be what the spinner is for
        self.settle()
        for text in lines:
            for row in self._respelled(text).split(allow_blank=True):
                self.console.print(*self._wrapped(row), sep="\n")

    def stream(self, piece: str) -> None:
        """Whole words are printed, so that they can be wrapped."""
        *words, self._unfinished_word = re.split(r"(?<=[ \n])", self._unfinished_word + piece)
        for word in words:
            self._print_word(word)

    def busy(self, activity: str) -> None:
        """Until the next output."""
        if not self.console.is_terminal or self.console.is_dumb_terminal:
            return
        self.settle()
        self._activity = activity
        self.count(0, 0)
        self._live = Live(
            self._spinner,
            console=self.console,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._live.start()

    def count(self, done: int, total: int) -> None:
        """Shows beside the spinner how many POs are done."""
        progress = f", {done}/{total} POs" if done < total else ""
        self._spinner.text = line((f"{self._activity}{progress} (Ctrl-C stops)", "dim"))

    def settle(self) -> None:
        """End the spinner or the streamed reply, leaving the cursor at the start of a line."""
        self._stop_spinner()
        word, self._unfinished_word = self._unfinished_word, ""
        if word or self._column:
            self._print_word(word + "\n")

    def _stop_spinner(self) -> None:
        live, self._live = self._live, None
        if live is not None:
            live.stop()

    def _print_word(self, word: str) -> None:
        self._stop_spinner()
        word = self.spelled(word).expandtabs(4)
        width = self.console.width
        if self._wraps and self._column and self._column + cell_len(word.rstrip()) >= width:
            word = "\n" + word.lstrip(" \n")
        self.console.print(word, end="")
        _, newline, last = word.rpartition("\n")
        self._column = cell_len(last) + (0 if newline else self._column)

    def _respelled(self, text: Text) -> Text:
        if not self._ascii_only:
            return text
        segments = text.render(self.console)
        return Text.assemble(*[(self.spelled(s.text), s.style or "") for s in segments])

    def _wrapped(self, row: Text) -> list[Text]:
        width = self.console.width
        if not self._wraps or row.cell_len <= width:
            return [row]
        lead = _LEAD.match(row.plain)
        indent = min(lead.end() if lead else 0, width // 2)
        rows = row[indent:].wrap(self.console, width - indent, overflow="fold", no_wrap=False)
        for part in rows:
            part.rstrip()
        return [(Text(" " * indent) if n else row[:indent]) + part for n, part in enumerate(rows)]


def _ascii(word: str) -> str:
    if word.isascii():
        return word
    return to_ascii(word.replace("…", "...")).encode("ascii", "backslashreplace").decode()
