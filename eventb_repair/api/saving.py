"""Writing the files that `check` is asked for. Each replaces only one of its own kind."""

from pathlib import Path
from typing import NamedTuple

from agent.private_files import replace_file
from eventb.outputs import PAGE, OutputError, require_replaceable


class Output(NamedTuple):
    noun: str
    opening: bytes
    """How a file of this kind begins."""


HTML = Output("a page", PAGE)
CSV = Output("a table of POs", rb'\xef\xbb\xbf"component","name","kind","status",')
BASELINE = Output("a baseline", b"")  # only reading all of it tells whether it is one


def check_output(path: Path, kind: Output) -> None:
    """Raises if `save_output` would refuse the path. For use before long work."""
    try:
        if path.exists() and not path.is_file():
            raise OutputError(f"{path}: is a folder or a device; give a file for {kind.noun}")
        for name in (path, path.resolve()):
            require_replaceable(name, kind.noun, kind.opening)
    except (OSError, RuntimeError) as error:  # RuntimeError: links that go round in a circle
        raise _failure(path, error) from None


def save_output(path: Path, content: bytes, kind: Output) -> None:
    """Write the file whole or not at all. A link is written through, and stays a link."""
    check_output(path, kind)
    try:
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        replace_file(target, content, target.stat().st_mode & 0o777 if target.exists() else 0o666)
    except OSError as error:
        raise _failure(path, error) from None


def _failure(path: Path, error: Exception) -> OutputError:
    return OutputError(f"{path}: can't be written: {getattr(error, 'strerror', error)}")
