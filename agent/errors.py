"""Work that an LLM strategy could not do. None of these is a failed repair."""

import re

from eventb.errors import EventBError

_OVERFLOW = re.compile(
    r"context[ _](length|size|window|limit)|(prompt|input) is too long|too many (input )?tokens"
    r"|token count.{0,40} exceeds|maximum (prompt|model) length|exceeded model token limit"
    r"|reduce (the length of the|your) messages?",
    re.IGNORECASE,
)
_THROTTLED = re.compile(r"please wait|try again (in|later)", re.IGNORECASE)


class SettingsError(EventBError):
    """A flag, environment variable or settings file that can't be used."""


class EndpointError(EventBError):
    """The LLM's endpoint gave no reply that could be used."""


class ContextOverflowError(EndpointError):
    """The request was larger than the LLM's context."""


class TraceError(EventBError):
    """A trace that can't be found, read or written."""


def is_overflow(said: str) -> bool:
    """Whether the request was too long, so that a shorter one may pass."""
    return bool(_OVERFLOW.search(said)) and not _THROTTLED.search(said)


def message_in(body: object) -> str:
    """The words of an error. Gemini's is in a list, and OpenRouter quotes its provider's."""
    match body:
        case [first, *_]:
            return message_in(first)
        case {"error": inner} if inner:
            return message_in(inner)
        case {"message": message, "metadata": {"raw": raw}}:
            return f"{message}: {raw}"
        case {"message": message}:
            return str(message)
    return str(body or "")
