"""Conversations on disk, so that one can be resumed, also after a kill."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from agent.dialogue import Usage
from agent.private_files import new_id, replace_file
from agent.reasoning import Item
from eventb.errors import EventBError
from eventb.home import data_folder
from eventb.model import Edit

FORMAT = 1


@dataclass
class ChatRecord:
    project: str
    """Its absolute path."""
    id: str = field(default_factory=new_id)
    format: int = FORMAT
    machine: str | None = None
    edits: tuple[Edit, ...] = ()
    """Those that are not saved."""
    wishes: list[str] = field(default_factory=list)
    """The intent, and each rejected edit with its reason."""
    history: list[Item] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    theories: tuple[str, ...] = ()
    """The absolute paths of the folders that were given for theories."""

    @property
    def path(self) -> Path:
        return chat_folder() / f"{self.id}.json"


_RECORD = TypeAdapter(ChatRecord)


def chat_folder() -> Path:
    return data_folder() / "chats"


def write_record(record: ChatRecord) -> None:
    """The file is always whole: a failure, which raises `OSError`, leaves the last one."""
    record.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    replace_file(record.path, json.dumps(_RECORD.dump_python(record)).encode(), 0o600)


def read_record(path: Path) -> ChatRecord:
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] != FORMAT:
            raise EventBError(
                f"{path}: the conversation is in format {fields['format']}, and this release "
                f"reads format {FORMAT}"
            )
        return _RECORD.validate_python(fields | {"id": path.stem})
    except OSError as error:
        raise EventBError(f"{path}: {error.strerror}") from None
    except (ValueError, TypeError, KeyError):
        raise EventBError(f"{path}: not a conversation of eventb-repair") from None


def find_record(reference: str | None, project: Path | None) -> ChatRecord:
    """By the start or end of its id; by default the latest, on this project if one is given."""
    paths = sorted(chat_folder().glob("*.json"), key=lambda p: p.stat().st_mtime, reverse=True)
    if reference is not None:
        named = [p for p in paths if p.stem.startswith(reference) or p.stem.endswith(reference)]
        if len(named) != 1:
            found = f"{len(named)} conversations match" if named else "no conversation is called"
            latest = ", ".join(path.stem for path in (named or paths)[:5]) or "none"
            raise EventBError(f"{found} {reference}; the latest are: {latest}")
        return read_record(named[0])
    if project is None and paths:
        return read_record(paths[0])
    for record in _readable(paths):
        if project is not None and record.project == str(project.resolve()):
            return record
    raise EventBError(f"there is no conversation{f' on {project}' if project else ''} to resume")


def finished_records(before: datetime) -> list[Path]:
    """The conversations last used before this time that hold no unsaved edit."""
    old = [p for p in chat_folder().glob("*.json") if p.stat().st_mtime < before.timestamp()]
    return [record.path for record in _readable(old) if not record.edits]


@contextmanager
def held(record: ChatRecord) -> Iterator[None]:
    """Two processes in one conversation would overwrite each other's edits."""
    lock = FileLock(record.path.with_suffix(".lock"), blocking=False)
    try:
        chat_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise EventBError(f"the conversation {record.id} is open in another process") from None
    except OSError:
        pass  # nothing can be stored here, and the first try at that will say so
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink()


def _readable(paths: list[Path]) -> Iterator[ChatRecord]:
    for path in paths:
        with suppress(EventBError):
            yield read_record(path)
