"""Replaces files so that each is always whole, and a failure leaves all as they were."""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from eventb.advice import Advice
from eventb.formats.errors import WriteError, reason
from eventb.formats.write.signals import uninterrupted

STAGING_SUFFIX = ".eventb-repair-tmp"


Contents = Mapping[Path, bytes | None]
"""What files hold. None is no file."""


def changed_files(expected: Contents) -> list[Path]:
    return [path for path, content in expected.items() if not holds(path, content)]


def holds(path: Path, content: bytes | None) -> bool:
    if content is None:
        return not os.path.lexists(path)
    try:
        return path.stat().st_size == len(content) and path.read_bytes() == content
    except OSError:
        return False


def read_only(path: Path) -> str | None:
    """Why the user may not write this file. A rename would get past its mode, so we ask."""
    real = path.resolve()
    for target, what in ((real, "it is"), (real.parent, "its folder is")):
        if os.access(target, os.F_OK) and not os.access(target, os.W_OK):
            return (
                f"{path}: cannot be written, as {what} read-only; nothing was changed, "
                f"but {Advice.COPY}"
            )
    return None


def replace_files(
    new: Contents,
    expected: Contents,
    last_look: Callable[[], None] = lambda: None,
    like: Path | None = None,
) -> None:
    """Gives files new contents, provided that those in `expected` still hold what it says.

    All that can run out of space happens first, in hidden files; only renames touch the model.
    `last_look` may still refuse just before them. A file that is new takes the owner and the
    permissions of `like`.
    """
    # Of a link that is to go, only the link goes.
    real = {p: p.parent.resolve() / p.name if new[p] is None else p.resolve() for p in new}
    folders = sorted({target.parent for target in real.values()})
    with ExitStack() as stack:
        for folder in folders:
            stack.enter_context(_locked(folder))
        _refuse_if_changed(expected)
        for path in new:
            if refusal := read_only(path):
                raise WriteError(refusal)
        for folder in folders:
            _remove_leftovers(folder)
        staged: dict[Path, Path] = {}
        backups: dict[Path, Path] = {}
        for path, target in real.items():
            old, content = expected[path], new[path]
            try:
                if content is not None:
                    staged[path] = _stage(stack, target, content, like if old is None else None)
                if old is not None and (len(new) > 1 or content is None):
                    backups[path] = _stage(stack, target, old)
            except OSError as error:
                raise _failure(path, error) from None
        _refuse_if_changed(expected)
        last_look()
        with uninterrupted():
            _rename_all(real, staged, backups, [p for p in new if expected[p] is None])
            for backup in backups.values():
                _discard(backup)
        for folder in folders:
            sync_folder(folder)


def _refuse_if_changed(expected: Contents) -> None:
    if changed := changed_files(expected):
        raise WriteError(
            f"{changed[0]}: changed on disk since it was read; nothing was written, "
            "so run the command again"
        )


def _stage(stack: ExitStack, target: Path, content: bytes, like: Path | None = None) -> Path:
    handle, name = tempfile.mkstemp(STAGING_SUFFIX, _staging_prefix(target), target.parent)
    staged = Path(name)
    stack.callback(_discard, staged)
    with os.fdopen(handle, "wb") as stream:
        if sys.platform != "win32":
            owner = (like or target).stat()
            for user in (owner.st_uid, -1):  # without the right to give it away, keep the group
                with suppress(OSError):
                    os.chown(staged, user, owner.st_gid)
                    break
        # Before the content, so that the file gets a new time and Rodin sees the change.
        shutil.copystat(like or target, staged)
        if like:  # Rodin has to write to it, even if the model is read-only.
            staged.chmod(staged.stat().st_mode | stat.S_IWUSR)
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    return staged


def _staging_prefix(target: Path) -> str:
    return f".{target.name[:50]}."


def _remove_leftovers(folder: Path) -> None:
    """Those of a killed write; the lock on the folder means that none is in use."""
    if sys.platform != "win32":
        for path in folder.glob(f".*{STAGING_SUFFIX}"):
            _discard(path)


def leftovers(names: Iterable[str]) -> list[str]:
    return [name for name in names if name.startswith(".") and name.endswith(STAGING_SUFFIX)]


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _rename_all(
    real: Mapping[Path, Path],
    staged: Mapping[Path, Path],
    backups: Mapping[Path, Path],
    created: Iterable[Path],
) -> None:
    try:
        for path, target in real.items():
            try:
                if path in staged:
                    staged[path].replace(target)
                else:
                    target.replace(backups[path])
            except OSError as error:
                raise _failure(path, error) from None
    except BaseException as failure:
        kept = []
        for path in (*backups, *created):
            try:
                if os.path.lexists(staged.get(path, real[path])):
                    continue  # Its turn had not come.
                if path in backups:
                    backups[path].replace(real[path])
                else:
                    real[path].unlink()
            except OSError:
                kept.append(path.name)
        if kept:
            raise WriteError(
                f"{next(iter(real)).parent}: writing failed midway and could not be undone: "
                f"{', '.join(kept)} has the edits, and the other files are as they were"
            ) from failure
        raise


def _failure(path: Path, error: OSError) -> WriteError:
    return WriteError(f"{path}: cannot be written: {reason(error)}; nothing was changed")


@contextmanager
def _folder_handle(folder: Path) -> Iterator[int | None]:
    """None where a folder cannot be opened, as on Windows."""
    try:
        handle = os.open(folder, os.O_RDONLY)
    except OSError:
        yield None
        return
    try:
        yield handle
    finally:
        os.close(handle)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keeps two of our commands from writing at once, and leaves no lock file in the project."""
    with _folder_handle(folder) as handle:
        if sys.platform != "win32" and handle is not None:
            import fcntl

            with suppress(OSError):  # some network file systems have no locks
                fcntl.flock(handle, fcntl.LOCK_EX)
        yield


def sync_folder(folder: Path) -> None:
    with _folder_handle(folder) as handle, suppress(OSError):
        if handle is not None:
            os.fsync(handle)
