"""What can go wrong with a project's files."""

from collections.abc import Sequence
from pathlib import Path

from eventb.errors import EventBError

_CHOICES_SHOWN = 20


class FormatError(EventBError):
    """A project that cannot be read."""

    offset: int | None = None
    """Where in a text the fault begins."""
    reference: tuple[str, str] | None = None
    """A component and the one that it names, if the fault is in that link."""

    def __init__(self, path: Path, cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path = path
        self.cause = cause
        self.line = line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.cause}"


class NotCoreEventB(FormatError):
    """A CamilleX text that uses one of CamilleX's own extensions."""


class SeveralProjects(FormatError):
    """A folder or zip with more than one project. `load_project` takes each of `choices`."""

    def __init__(self, path: Path, choices: Sequence[Path]) -> None:
        shown = ", ".join(str(choice) for choice in choices[:_CHOICES_SHOWN])
        if len(choices) > _CHOICES_SHOWN:
            shown += f" and {len(choices) - _CHOICES_SHOWN} more"
        super().__init__(path, f"holds {len(choices)} projects; give one of these paths: {shown}")
        self.choices = tuple(choices)
        self.args = (path, self.choices)


class WriteError(EventBError):
    """A write that was refused or failed. Unless the message says otherwise, nothing changed."""


def reason(error: OSError) -> str:
    """The system's words for a failure, without the number and the path."""
    return (error.strerror or str(error)).lower()
