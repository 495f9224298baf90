"""What `check` last printed for a project, to print again while nothing has changed.

Reading a model and making its POs cost as much as proving the easy ones, so cached verdicts alone
leave a second check slow. This module must therefore not import the packages that do that work.
"""

import json
import sys
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import eventb
from eventb.errors import EventBError
from eventb.home import cache_folder
from eventb.z3api import library_path

FOLDER_NAME = "checks-1"
"""The number is the format's version."""
_MOST_BYTES = 64_000_000

Line = tuple[str, list[tuple[int, int, str]]]
"""A text, and the style of each stretch of it."""


class Answer(NamedTuple):
    ok: bool
    document: object = None
    lines: list[Line] | None = None


class LastCheck:
    """`options` are all those that have a say in the answer."""

    def __init__(self, project: Path, *options: object) -> None:
        self._project = project
        self._seal = _seal(project)
        self._asked = ascii([project.absolute(), project, *options]).encode()
        self._file = cache_folder() / FOLDER_NAME / sha256(self._asked).hexdigest()

    def recall(self) -> Answer | None:
        with suppress(OSError):
            checksum, _, body = self._file.read_bytes().partition(b"\n")
            if self._seal and checksum == self._checksum(self._seal, body):
                return Answer(*json.loads(body))
        return None

    def keep(self, answer: Answer, folder: Path) -> None:
        """`folder` is where the model was found. The seal does not cover a subfolder."""
        sealed = folder == self._project or _is_zip(self._project)
        if self._seal and sealed and self._seal == _seal(self._project):
            body = json.dumps(answer).encode()
            # A write that fails halfway, or meets another, leaves a wrong checksum and no answer.
            with suppress(OSError):
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._file.write_bytes(self._checksum(self._seal, body) + b"\n" + body)

    def _checksum(self, seal: bytes, body: bytes) -> bytes:
        return sha256(seal + self._asked + body).hexdigest().encode()


def _seal(project: Path) -> bytes | None:
    """A digest of the project's files and of our own code; None if they can't all be read."""
    try:
        files = [project] if _is_zip(project) else _files_in(project)
        if sum(file.stat().st_size for file in files) > _MOST_BYTES:
            return None
        seal = sha256(
            ascii([sys.version, project.resolve(), library_path().stat().st_size]).encode()
        )
        for file in (*files, *_own_code()):
            seal.update(bytes(file) + b"\0" + sha256(file.read_bytes()).digest())
        return seal.digest()
    except (OSError, ValueError, EventBError):
        return None


def _is_zip(project: Path) -> bool:
    return project.suffix.lower() == ".zip" and project.is_file()


def _files_in(folder: Path) -> list[Path]:
    """A link that leads nowhere is among them, and so prevents a seal."""
    entries = sorted(folder.iterdir())
    return [each for each in entries if each.is_file() or not each.exists()]


def _own_code() -> list[Path]:
    packages = Path(eventb.__file__).parent, Path(__file__).parents[1]
    return [file for package in packages for file in sorted(package.rglob("*.py"))]
