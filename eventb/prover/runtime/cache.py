"""Verdicts on disk. Whatever goes wrong with the file costs time, never a verdict."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import astuple
from functools import cache
from hashlib import sha256
from io import FileIO
from pathlib import Path
from typing import Any

import eventb
from eventb.prover.runtime.digests import digest
from eventb.prover.verdict import Counterexample, Impasse, Status, Verdict
from eventb.smt import library_folder

FILE_NAME = "verdicts-1.sqlite"
"""The number is the format's version, so releases with other formats can share a folder."""

_MOST_VERDICTS = 500_000
_KEYS_PER_QUERY = 500
_WAIT_SECONDS = 3.0
_FLUSH_SECONDS = 2.0


def source_files() -> list[str]:
    """The files of all the code that may have a say in a verdict."""
    found: list[str] = []
    for folder, folders, names in os.walk(Path(eventb.__file__).parent):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        found += (folder + os.sep + name for name in sorted(names) if name.endswith(".py"))
    return found


@cache
def prover_version() -> bytes:
    """A digest of z3's build and of our code, so that no mended fault lives on in a cache."""
    build = sorted((file.name, file.stat().st_size) for file in library_folder().glob("libz3*"))
    version = sha256(repr(build).encode())
    for name in source_files():
        with FileIO(name) as file:  # For hundreds of files, `Path` takes twice as long.
            version.update(sha256(file.readall()).digest())
    return version.digest()


class DiskCache:
    """Texts by key. No connection stays open, so any number of commands can share the file."""

    def __init__(self, folder: Path, version: bytes) -> None:
        self.path = folder / FILE_NAME
        self.notes: list[str] = []
        self._version = version
        self._unwritten: list[tuple[bytes, str, bytes]] = []
        self._flushed = time.monotonic()
        self._writable = True

    def find(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        wanted = {digest(self._version, key): key for key in keys}
        found: dict[bytes, bytes] = {}

        def read(database: sqlite3.Connection) -> None:
            stored = list(wanted)
            for start in range(0, len(stored), _KEYS_PER_QUERY):
                some = stored[start : start + _KEYS_PER_QUERY]
                query = f"SELECT * FROM verdicts WHERE key IN ({','.join('?' * len(some))})"
                for key, text, checksum in database.execute(query, some):
                    if key in wanted and isinstance(text, bytes) and checksum == digest(key, text):
                        found[wanted[key]] = text

        with suppress(OSError, sqlite3.Error):
            if wanted and self.path.exists():
                self._use(read)
        return found

    def add(self, key: bytes, text: str) -> None:
        if self._writable:
            key = digest(self._version, key)
            self._unwritten.append((key, text, digest(key, text.encode())))
        if time.monotonic() - self._flushed > _FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        def write(database: sqlite3.Connection) -> None:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("BEGIN IMMEDIATE")
            database.execute(
                "CREATE TABLE IF NOT EXISTS verdicts (key BLOB UNIQUE, verdict TEXT, checksum BLOB)"
            )
            database.executemany("INSERT OR REPLACE INTO verdicts VALUES (?,?,?)", self._unwritten)
            oldest = "(SELECT max(rowid) FROM verdicts) - ?"
            database.execute(f"DELETE FROM verdicts WHERE rowid <= {oldest}", (_MOST_VERDICTS,))
            database.execute("COMMIT")

        try:
            if self._unwritten:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self._use(write)
        except (OSError, sqlite3.Error) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            self.notes.append(f"verdicts were not cached in {self.path.parent}: {cause}")
            self._writable = False
        self._unwritten.clear()
        self._flushed = time.monotonic()

    def _use(self, action: Callable[[sqlite3.Connection], None]) -> None:
        try:
            self._connected(action)
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise
            self.path.unlink(missing_ok=True)
            self.notes.append(f"the cache {self.path} was damaged, and is being rebuilt")
            self._connected(action)

    def _connected(self, action: Callable[[sqlite3.Connection], None]) -> None:
        with closing(sqlite3.connect(self.path, _WAIT_SECONDS, isolation_level=None)) as database:
            database.text_factory = bytes
            action(database)


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_ERROR:
        return "no such table" not in str(error)  # Another command is just creating it.
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def encoded(verdict: Verdict) -> str:
    shown = verdict.counterexample
    state = shown and [shown.values, shown.relevant, shown.failing]
    impasse = astuple(verdict.impasse) if verdict.impasse else ()
    return json.dumps([verdict.status, verdict.by, verdict.hint, state, *impasse])


def decoded(text: bytes) -> Verdict:
    status, by, hint, state, *stuck = json.loads(text)
    shown = state and Counterexample(tuple(map(tuple, state[0])), *state[1:])
    fields: list[Any] = [tuple(each) if isinstance(each, list) else each for each in stuck]
    return Verdict(Status(status), by, shown, hint, Impasse(*fields) if fields else None)
