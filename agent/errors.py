"""Work that an LLM strategy could not do. None of these is a failed repair."""

from eventb.errors import EventBError


class SettingsError(EventBError):
    """A flag, environment variable or settings file that can't be used."""


class EndpointError(EventBError):
    """The LLM's endpoint gave no reply that could be used."""


class ContextOverflowError(EndpointError):
    """The request was larger than the LLM's context."""


class TraceError(EventBError):
    """A trace that can't be found, read or written."""
