"""The root of the exceptions that the command line reports in one line."""


class EventBError(Exception):
    """Work that could not be done. The message names the file or element, and the cause."""
