"""Reading and writing the versioned JSON documents of datasets and runs."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from eventb.errors import EventBError

FORMAT = 1

T = TypeVar("T")

_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


class EvalError(EventBError):
    """A dataset or a run that can't be read or written."""


def to_json(value: object, *, indent: int | None = None) -> bytes:
    text = json.dumps(_adapter(type(value)).dump_python(value), ensure_ascii=False, indent=indent)
    return (text + "\n").encode("utf-8", "backslashreplace")


def from_json(kind: type[T], content: bytes, where: str, what: str) -> T:
    """`where` and `what` word the error: `manifest.json`, `a dataset's manifest`."""
    try:
        fields = json.loads(content)
        if fields["format"] != FORMAT:
            raise EvalError(
                f"{where}: is in format {fields['format']}, and this release reads format {FORMAT}"
            )
        value: T = _adapter(kind).validate_python(fields)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise EvalError(f"{where}: is not {what} ({cause})") from None
    except (ValueError, TypeError, KeyError, RecursionError):
        raise EvalError(f"{where}: is not {what}") from None
    return value


def read_document(kind: type[T], path: Path, what: str) -> T:
    try:
        return from_json(kind, path.read_bytes(), str(path), what)
    except OSError as error:
        raise EvalError(f"{path}: {error.strerror}") from None
