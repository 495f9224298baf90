"""The rule for a file that a user names as an output: it replaces only one of its own kind."""

import re
from pathlib import Path

from eventb.errors import EventBError

PAGE = rb'(?s)<!doctype html>.*<meta name="generator" content="eventb-repair">'
"""How the web pages that we write begin."""

_MODEL_SUFFIX = re.compile(r"\.(bu[mc]x?|bc[mc]|bp[osr]|eventb|zip)", re.IGNORECASE)
_OPENING_BYTES = 65_536


class OutputError(EventBError):
    """An output that would take the place of something else."""


def inert(cell: str) -> str:
    """A CSV cell that a spreadsheet won't run as a formula, even if it parts cells at `;`."""
    return re.sub(r'(^|;)(?=[\s"]*[=+@＝＋－＠-])', r"\1'", cell)


def require_replaceable(path: Path, kind: str, opening: bytes) -> None:
    """Raise unless the file is absent, empty, or begins with the pattern `opening`.

    A slip such as naming m0.bum as the trace must not cost the user a model, or any other file.
    """
    if _MODEL_SUFFIX.fullmatch(path.suffix):
        raise OutputError(f"{path}: {kind} can't take the name of a model's file")
    # Writing makes the missing folders, after which `new/../file` is `file`.
    if path.is_file() or (path := path.resolve()).is_file():
        with path.open("rb") as file:
            found = file.read(_OPENING_BYTES)
        if found and not re.match(opening, found):
            raise OutputError(
                f"{path}: exists, and is not {kind} of eventb-repair, so it is left alone"
            )
