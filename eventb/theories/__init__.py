"""The theories of Rodin's Theory plug-in: the language that they give, and what it means."""

from eventb.theories.library import (
    language_in,
    language_with,
    library_of,
    theories_in,
    uses_theories,
)
from eventb.theories.source import Theory, TheoryError

__all__ = [
    "Theory",
    "TheoryError",
    "language_in",
    "language_with",
    "library_of",
    "theories_in",
    "uses_theories",
]
