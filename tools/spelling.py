"""The nearest valid spelling of a name."""

import difflib
import re
from collections.abc import Iterable

_WORD = re.compile(r"[^\W\d]\w*")


def words(text: str) -> list[str]:
    """Whatever looks like an identifier, also in text that doesn't parse."""
    return _WORD.findall(text)


def nearest(wrong: str, valid: Iterable[str]) -> str | None:
    """A difference of case alone counts as none."""
    by_folded = {name.casefold(): name for name in valid}
    close = difflib.get_close_matches(wrong.casefold(), list(by_folded), n=1, cutoff=0.5)
    return by_folded[close[0]] if close else None


def choices(wrong: str, valid: Iterable[str], *, limit: int = 30) -> str:
    """A sentence that helps to correct `wrong`."""
    names = list(valid)
    if not names:
        return "There are none."
    guess = nearest(wrong, names)
    listed = ", ".join(names[:limit]) + (", …" if len(names) > limit else "")
    return (f"Did you mean {guess}? " if guess else "") + f"There are: {listed}."
