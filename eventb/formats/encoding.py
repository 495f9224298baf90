"""Bytes to text and back, so that what was not edited keeps its bytes."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path

from eventb.formats.errors import FormatError

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_MERGE_MARK = r"(?m)^(?:<{7}|>{7})(?: |\r?$)"


@dataclass(frozen=True, slots=True)
class Encoding:
    codec: str = "utf-8"
    mark: bytes = b""

    @classmethod
    def keeping_mark(cls, codec: str, content: bytes) -> "Encoding":
        """The encoding that a library has named, with the byte-order mark that it passes over."""
        marked = (cls(order, mark) for mark, order in _MARKS if content.startswith(mark))
        return next(marked, cls(codec))

    def decode(self, content: bytes) -> str:
        return content[len(self.mark) :].decode(self.codec)

    def encode(self, text: str, errors: str = "strict") -> bytes:
        return self.mark + text.encode(self.codec, errors)

    def holds(self, text: str) -> bool:
        return self.decode(self.encode(text, "ignore")) == text


def decode(path: Path, content: bytes) -> tuple[str, Encoding]:
    """The text of a file in a text notation, and its encoding."""
    from charset_normalizer import from_bytes

    refuse_unfinished(path, content)
    # Formulas look like noise to the detector, which then takes UTF-8 for Windows-1252. With a
    # sample of one byte it goes only by the byte-order mark and by which encodings are valid.
    match = from_bytes(
        content,
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in str(match):
        cause = "is not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark"
        raise FormatError(path, cause + "; save it as UTF-8", 1)
    return str(match), Encoding.keeping_mark(match.encoding, content)


def skim(content: bytes) -> str:
    """Enough of any file's text to find ASCII words in, even if it cannot be read as a model."""
    return content.replace(b"\0", b"").decode(errors="replace").lstrip("\ufeff\ufffd")


def refuse_unfinished(path: Path, content: bytes) -> None:
    text = skim(content)
    if not text.strip():
        raise FormatError(path, "the file is empty")
    if "<<<<<<<" in text and (mark := re.search(_MERGE_MARK, text)):
        cause = "holds merge conflict marks; resolve the conflict first"
        raise FormatError(path, cause, text.count("\n", 0, mark.start()) + 1)


def line_end(text: str) -> str:
    """The line end that a text uses, going by its first."""
    found = re.search(r"\r\n?|\n", text)
    return found[0] if found else "\n"
