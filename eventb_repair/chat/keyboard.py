"""Where the user's lines come from: a terminal, with history and completion, or a pipe."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Protocol

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import Completer
from prompt_toolkit.history import FileHistory

from agent.private_files import create_private
from eventb.home import data_folder
from eventb_repair.chat.screen import Screen


class Keyboard(Protocol):
    def read(self, prompt: str) -> str:
        """A message or a command. Raises `EOFError` at the end of the input."""

    def answer(self, question: str, draft: str = "") -> str | None:
        """None if no answer is coming. `draft` is text for the user to change."""


class TerminalKeyboard:
    def __init__(self, screen: Screen, completer: Completer) -> None:
        self._screen = screen
        self._lines: PromptSession[str] = PromptSession(
            history=_History(),
            completer=completer,
            complete_while_typing=False,
            reserve_space_for_menu=4,
        )

    def read(self, prompt: str) -> str:
        self._screen.settle()
        return self._lines.prompt([("bold", self._screen.spelled(prompt))])

    def answer(self, question: str, draft: str = "") -> str | None:
        self._screen.settle()
        asking: PromptSession[str] = PromptSession([("bold", self._screen.spelled(question))])
        try:
            # An edit is reviewed inside the agent's event loop, and a prompt needs its own.
            return asking.prompt(default=self._screen.spelled(draft), in_thread=True)
        except EOFError:
            return None


class PipedKeyboard:
    """Echoes each line after its prompt, so that the output reads as a conversation."""

    def __init__(self, screen: Screen, lines: Iterable[str]) -> None:
        self._screen = screen
        self._lines = iter(lines)
        self._waiting: str | None = None

    def read(self, prompt: str) -> str:
        text = self._next()
        if text is None:
            raise EOFError
        self._screen.say((prompt, "bold"), text)
        return text

    def answer(self, question: str, draft: str = "") -> str | None:
        text = self._next()
        if text is not None and text.startswith("/"):
            # The script didn't expect this question: its command is no answer.
            self._waiting, text = text, None
        self._screen.say((question, "bold"), "(no answer)" if text is None else text)
        return text

    def _next(self) -> str | None:
        self._screen.settle()
        text, self._waiting = self._waiting or next(self._lines, None), None
        return text and text.strip()


def standard_keyboard(screen: Screen, completer: Completer) -> Keyboard:
    if sys.stdin.isatty() and sys.stdout.isatty():
        return TerminalKeyboard(screen, completer)
    return PipedKeyboard(screen, (raw.decode("utf-8-sig", "replace") for raw in sys.stdin.buffer))


class _History(FileHistory):
    """It quotes the user's models, so it is private. One that can't be kept is done without."""

    def __init__(self) -> None:
        path = data_folder() / "chat-history"
        with suppress(OSError):
            if not path.exists():
                create_private(path).close()
        super().__init__(path)

    def load_history_strings(self) -> Iterable[str]:
        try:
            return super().load_history_strings()
        except OSError:
            return []

    def store_string(self, string: str) -> None:
        with suppress(OSError, UnicodeError):
            super().store_string(string)
