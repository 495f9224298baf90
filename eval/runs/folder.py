"""A run's folder: `run.json`, `results.jsonl`, `failures.jsonl` and `traces/`.

A result counts once its line is whole. Its trace is written first, so no line lacks one.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from agent.private_files import replace_file, write_all
from eval import published
from eval.documents import EvalError, from_json, read_document, to_json
from eval.runs.records import Mishap, Record, RunInfo

INFO, RESULTS, FAILURES, TRACES = "run.json", "results.jsonl", "failures.jsonl", "traces"
EXAMPLE_MUTANTS = "example-mutants"
"""Where a run with no dataset keeps the mutants of the examples."""
_LOCK = ".lock"

T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    folder: Path
    info: RunInfo
    records: list[Record]
    mishaps: list[Mishap]
    """Every failed attempt, also those that a later one made good."""

    @property
    def failed(self) -> list[Mishap]:
        """The last mishap of each trial that still has no result."""
        done = {(record.mutant, record.repeat) for record in self.records}
        last = {(mishap.mutant, mishap.repeat): mishap for mishap in self.mishaps}
        return [mishap for key, mishap in last.items() if key not in done]

    @property
    def tokens(self) -> int:
        return sum(r.tokens for r in self.records) + sum(m.tokens for m in self.mishaps)

    def trace_of(self, record: Record) -> Path:
        return self.folder / _trace_name(record)

    def add(self, result: Record | Mishap, trace: bytes) -> None:
        """Only while the folder is `locked`."""
        with _writing(self.folder):
            if trace:
                (self.folder / TRACES).mkdir(exist_ok=True)
                replace_file(self.folder / _trace_name(result), trace, 0o600)
            if isinstance(result, Record):
                result = replace(result, trace=_trace_name(result) if trace else None)
                _append(self.folder / RESULTS, to_json(result))
                self.records.append(result)
            else:
                _append(self.folder / FAILURES, to_json(result))
                self.mishaps.append(result)


def read_run(folder: Path) -> Run:
    info = read_document(RunInfo, folder / INFO, "the settings of a run")
    # Of two lines for one trial, as when two files were joined, the first stands.
    records: dict[tuple[str, int], Record] = {}
    for record in _read_lines(Record, folder / RESULTS, "a result"):
        records.setdefault((record.mutant, record.repeat), record)
    mishaps = _read_lines(Mishap, folder / FAILURES, "a failed attempt")
    return Run(folder, info, list(records.values()), mishaps)


def find_runs(path: str | PathLike[str]) -> list[Run]:
    """The run in a folder, or those in its subfolders, in the order of the paper's tables."""
    folder = Path(path)
    if folder.name in (RESULTS, INFO) and folder.is_file():
        folder = folder.parent
    found = [folder / INFO] if (folder / INFO).exists() else sorted(folder.glob(f"*/{INFO}"))
    if not found:
        cause = f"holds no {INFO}" if folder.exists() else "does not exist"
        raise EvalError(f"{folder}: {cause}; give a folder that `eventb-repair eval` wrote")
    runs = [read_run(info.parent) for info in found]
    places = {name: place for place, name in enumerate(published.RESULTS)}
    return sorted(runs, key=lambda run: places.get(run.info.prompt_set or "", -1))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system drops the lock when its process ends, however that happens."""
    lock = FileLock(folder / _LOCK, timeout=0)
    if folder.exists() and not folder.is_dir():
        raise EvalError(f"{folder}: is not a folder")
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise EvalError(f"{folder}: another eval is running in this folder") from None
    try:
        yield
    finally:
        lock.release()


def refuse_other_files(folder: Path, subfolders: Sequence[str]) -> None:
    """Ours must neither replace somebody's files, nor hide another run from `find_runs`."""
    found = [folder / INFO] if any(subfolders) else []
    for home in (folder / name for name in subfolders):
        if not (home / INFO).exists():
            found += [home / RESULTS, home / FAILURES, home / TRACES, *home.glob(f"*/{INFO}")]
    for path in found:
        if path.exists():
            raise EvalError(
                f"{folder}: holds {path.relative_to(folder)}, which is not from this kind of run; "
                "give another --out"
            )


def open_run(folder: Path, info: RunInfo) -> Run:
    """Start a run, or take up the one that is there. Only while the folder is `locked`."""
    if (folder / INFO).exists():
        old = read_document(RunInfo, folder / INFO, "the settings of a run")
        names = dict.fromkeys([*info.settings, *old.settings])
        differences = [
            f"{name} was {old.settings.get(name)}, not {info.settings.get(name)}"
            for name in names
            if old.settings.get(name) != info.settings.get(name)
        ]
        if differences:
            raise EvalError(
                f"{folder}: holds a run with other settings ({'; '.join(differences[:3])}); "
                "use those, or another --out"
            )
        info = replace(old, planned=max(old.planned, info.planned))
    with _writing(folder):
        folder.mkdir(exist_ok=True)
        replace_file(folder / INFO, to_json(info, indent=1))
        (folder / RESULTS).touch()
        for name in (RESULTS, FAILURES):
            _drop_torn_line(folder / name)
    return read_run(folder)


def _trace_name(result: Record | Mishap) -> str:
    return f"{TRACES}/{result.mutant}-{result.repeat}.jsonl"


def _append(path: Path, line: bytes) -> None:
    with path.open("ab", buffering=0) as file:
        size = file.tell()
        try:
            write_all(file, line)
            os.fsync(file.fileno())
        except OSError:
            with suppress(OSError):
                file.truncate(size)
            raise


def _drop_torn_line(path: Path) -> None:
    content = path.read_bytes() if path.exists() else b""
    if content and not content.endswith(b"\n"):
        os.truncate(path, content.rfind(b"\n") + 1)


def _read_lines(kind: type[T], path: Path, what: str) -> list[T]:
    """A last line with no end is being written, or was cut off by a kill."""
    try:
        lines = path.read_bytes().split(b"\n")[:-1]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise EvalError(f"{path}: {error.strerror}") from None
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    return [from_json(kind, line, f"{path}:{number}", what) for number, line in numbered]


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise EvalError(
            f"{folder}: can't be written: {error.strerror}. Any results so far are kept, "
            "and the same command goes on from there"
        ) from None
