"""Writes a project into a folder of the user's choice, never over anything."""

import filecmp
import os
import stat
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from eventb.formats.errors import WriteError, reason
from eventb.formats.locate.discovery import model_files
from eventb.formats.locate.sources import DiskFolder
from eventb.formats.write.signals import uninterrupted
from eventb.formats.write.storage import STAGING_SUFFIX


class NewFile(NamedTuple):
    chunks: Iterable[bytes]
    like: Path | None = None
    """The file whose permissions it takes."""


def check_destination(folder: Path, own: Iterable[Path] = ()) -> None:
    """Refuses what is not a folder, or holds a model other than the files in `own`."""
    try:
        blocker = next(p for p in (folder, *folder.absolute().parents) if os.path.lexists(p))
        if not blocker.is_dir():
            raise WriteError(f"{blocker}: is not a folder; give a new or empty folder")
    except OSError as error:
        raise _failure(folder, error) from None
    if blocker == folder:
        existing, names = DiskFolder(folder), {str(path) for path in own}
        for name in model_files(existing, existing.listing()):
            if name not in names:
                raise _occupied(folder / name)


def write_folder(folder: Path, files: Mapping[Path, NewFile]) -> list[Path]:
    """Writes all the files or none. One that is already there must have the same content."""
    check_destination(folder, files)
    try:
        home = folder if folder.is_dir() else folder.absolute().parent
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(STAGING_SUFFIX, ".", home) as scratch:
            staging = Path(scratch, "project")
            staging.mkdir()
            for relative, file in files.items():
                _write(staging / relative, file)
            if home == folder:
                _move_in(staging, folder, files)
            else:
                staging.rename(folder)
    except OSError as error:
        raise _failure(folder, error) from None
    return [folder / relative for relative in files]


def _write(path: Path, file: NewFile) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as stream:
        stream.writelines(file.chunks)
    if file.like is not None:
        # The copy is there to be worked on, even if the original is read-only.
        path.chmod(stat.S_IMODE(file.like.stat().st_mode) & 0o777 | stat.S_IWUSR)


def _move_in(staging: Path, folder: Path, files: Iterable[Path]) -> None:
    absent = []
    for relative in files:
        target = folder / relative
        for parent in relative.parents[:-1]:
            if (folder / parent).is_symlink():
                raise _occupied(folder / parent)
        if not os.path.lexists(target):
            absent.append(relative)
        elif not target.is_file() or not filecmp.cmp(staging / relative, target, shallow=False):
            raise _occupied(target)
    with uninterrupted(), ExitStack() as undo:
        for relative in absent:
            target = folder / relative
            target.parent.mkdir(parents=True, exist_ok=True)
            (staging / relative).rename(target)
            undo.callback(_take_back, target)
        undo.pop_all()


def _take_back(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _occupied(path: Path) -> WriteError:
    return WriteError(f"{path}: already exists; nothing was written, so give a new or empty folder")


def _failure(folder: Path, error: OSError) -> WriteError:
    return WriteError(f"{folder}: cannot be written: {reason(error)}; nothing was changed")
