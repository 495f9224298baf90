"""Projects in a zip, read where they are."""

from __future__ import annotations

import lzma
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from eventb.formats import limits
from eventb.formats.errors import FormatError
from eventb.formats.locate.sources import Folder, Listing

_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
_DAMAGE = (
    BadZipFile,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    ValueError,
    lzma.LZMAError,
    zlib.error,
)


@dataclass(slots=True)
class _Tree:
    files: dict[str, ZipInfo] = field(default_factory=dict)
    folders: dict[str, _Tree] = field(default_factory=dict)


class ZipFolder(Folder):
    """The zip stays open while a folder of it is in use: its index is slow to read again."""

    def __init__(self, opened: ZipFile, archive: Path, path: Path, tree: _Tree) -> None:
        self._opened = opened
        self.archive = archive
        self.path = path
        self._tree = tree
        self._above: ZipFolder | None = None

    @property
    def name(self) -> str:
        return self.archive.stem if self.path == self.archive else self.path.name

    def listing(self) -> Listing:
        sizes = {name: member.file_size for name, member in sorted(self._tree.files.items())}
        return Listing(sizes, sorted(self._tree.folders))

    def child(self, name: str) -> ZipFolder:
        child = ZipFolder(self._opened, self.archive, self.path / name, self._tree.folders[name])
        child._above = self
        return child

    def parent(self) -> ZipFolder | None:
        return self._above

    def chunks(self, name: str) -> Iterator[bytes]:
        member = self._tree.files[name]
        if member.flag_bits & _ENCRYPTED:
            raise FormatError(self.path / name, "is encrypted; unpack the zip first")
        with _blaming(self.path / name), self._opened.open(member) as stream:
            while chunk := stream.read(limits.MEGABYTE):
                yield chunk


def open_zip(path: Path) -> ZipFolder:
    with _blaming(path):
        opened = ZipFile(path)
    members = opened.infolist()
    if len(members) > limits.ENTRIES:
        raise FormatError(path, f"has more members than the limit of {limits.ENTRIES:,}")
    if sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
        limit = limits.megabytes(limits.UNPACKED_BYTES)
        raise FormatError(path, f"unpacks to more than the limit of {limit}")
    root = _Tree()
    for member in members:
        name = _name(member)
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if name.startswith("/") or any(re.match(r"\.\.$|[A-Za-z]:", part) for part in parts):
            raise FormatError(path, f"its member {name!r} points outside the archive")
        if name.endswith("/") or not parts:
            continue
        tree = root
        for part in parts[:-1]:
            tree = tree.folders.setdefault(part, _Tree())
        tree.files[parts[-1]] = member
    return ZipFolder(opened, path, path, root)


def _name(member: ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        # Most tools write UTF-8 names without setting the flag that says so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


@contextmanager
def _blaming(blamed: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise FormatError(blamed, f"the zip is damaged or cannot be read ({error})") from None


def changed_members(folder: Folder, expected: Mapping[Path, bytes]) -> list[Path]:
    """Those of a zipped folder's files that the zip, as it is now, lacks or holds otherwise."""
    assert isinstance(folder, ZipFolder)
    try:
        current = open_zip(folder.archive)
        for part in folder.path.relative_to(folder.archive).parts:
            current = current.child(part)
        return [
            p for p, old in expected.items() if current.read(p.name, limits.COMPONENT_BYTES) != old
        ]
    except (KeyError, FormatError):
        return list(expected)
