"""Writing our own files. Traces and chats hold the user's model, so only their owner reads them."""

import contextlib
import os
import secrets
import stat
from datetime import datetime
from pathlib import Path
from typing import BinaryIO


def new_id() -> str:
    return f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def create_private(path: Path) -> BinaryIO:
    """Open a file for unbuffered writing, empty."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)
    descriptor = os.open(path, flags, 0o600)
    if stat.S_ISREG(os.fstat(descriptor).st_mode):
        # A file that was there keeps its mode, and some file systems have none to set.
        with contextlib.suppress(OSError):
            path.chmod(0o600)
    return os.fdopen(descriptor, "wb", buffering=0)


def write_all(file: BinaryIO, data: bytes) -> None:
    """An unbuffered write may take only a part, as when the disk fills up."""
    while data:
        data = data[file.write(data) :]


def replace_file(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Write a file that is whole or as it was, whenever the process ends."""
    staged = path.with_name(f".{path.name}.part")
    try:
        staged.unlink(missing_ok=True)  # one that was left would keep its mode
        with open(staged, "wb", 0, opener=lambda name, flags: os.open(name, flags, mode)) as file:
            write_all(file, content)
            os.fsync(file.fileno())
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)
