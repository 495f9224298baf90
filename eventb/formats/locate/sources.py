"""Folders, on disk or in a zip, behind one interface."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from eventb.formats import limits
from eventb.formats.document import notation_of
from eventb.formats.errors import FormatError, reason

_NOT_PROJECT_DATA = frozenset({".git", ".hg", ".svn", "__MACOSX"})


@dataclass(frozen=True, slots=True)
class Listing:
    files: dict[str, int]
    """Sizes by name, in order of name."""
    folders: list[str]
    linked_folders: list[str] = field(default_factory=list)


class Folder(ABC):
    path: Path
    """For a folder in a zip, the zip's path followed by the folder's."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def listing(self) -> Listing: ...

    @abstractmethod
    def child(self, name: str) -> Folder: ...

    @abstractmethod
    def parent(self) -> Folder | None:
        """None at the top of a disk or a zip."""

    @abstractmethod
    def chunks(self, name: str) -> Iterator[bytes]:
        """The content of a file. Raises `FormatError`."""

    def read(self, name: str, limit: int) -> bytes:
        content = bytearray()
        for chunk in self.chunks(name):
            content += chunk
            if len(content) > limit:
                raise too_large(self.path / name, limit)
        return bytes(content)

    def walk(self, skipped: Path) -> Iterator[tuple[Path, Folder, str]]:
        """Each file below: its path from here, its folder and its name."""
        pending: list[tuple[Path, Folder]] = [(Path(), self)]
        while pending:
            relative, folder = pending.pop()
            listing = folder.listing()
            yield from ((relative / name, folder, name) for name in listing.files)
            for name in listing.folders:
                child = folder.child(name)
                if name not in _NOT_PROJECT_DATA and child.path.resolve() != skipped:
                    pending.append((relative / name, child))


class DiskFolder(Folder):
    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def name(self) -> str:
        return self.path.resolve().name

    def listing(self) -> Listing:
        """Links to files are followed. Links to folders are set apart, as they may form a loop."""
        files, folders, linked = {}, [], []
        try:
            with os.scandir(self.path) as entries:
                for entry in sorted(entries, key=lambda entry: entry.name):
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.name)
                    elif Path(entry.path).is_file():
                        files[entry.name] = entry.stat().st_size
                    elif Path(entry.path).is_dir():
                        linked.append(entry.name)
                    elif entry.is_symlink() and _is_named_as_model(entry.name):
                        raise FormatError(Path(entry.path), "is a link that leads to no file")
        except OSError as error:
            raise FormatError(self.path, f"cannot be read: {reason(error)}") from None
        return Listing(files, folders, linked)

    def child(self, name: str) -> DiskFolder:
        return DiskFolder(self.path / name)

    def parent(self) -> DiskFolder | None:
        above = self.path.resolve().parent
        return None if above == above.parent else DiskFolder(above)

    def chunks(self, name: str) -> Iterator[bytes]:
        try:
            with (self.path / name).open("rb") as stream:
                while chunk := stream.read(limits.MEGABYTE):
                    yield chunk
        except OSError as error:
            raise FormatError(self.path / name, f"cannot be read: {reason(error)}") from None


def _is_named_as_model(name: str) -> bool:
    """Emacs locks a file with a hidden link that leads nowhere."""
    return notation_of(name) is not None and not name.startswith(".")


def too_large(path: Path, limit: int) -> FormatError:
    return FormatError(path, f"is larger than the limit of {limits.megabytes(limit)}")
