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
_DECLARED = rb"""\s*<\?xml[^>]{0,200}?encoding\s*=\s*["']([\w.-]+)["']"""
_MERGE_MARK = r"(?m)^(?:<{7}|>{7})(?: |\r?$)"


@dataclass(frozen=True, slots=True)
class Encoding:
    codec: str = "utf-8"
    mark: bytes = b""

    def encode(self, text: str, errors: str = "strict") -> bytes:
        return self.mark + text.encode(self.codec, errors)


def encoding_of(content: bytes) -> Encoding:
    """By XML's rule: the byte-order mark, else the declaration, else UTF-8."""
    for mark, codec in _MARKS:
        if content.startswith(mark):
            return Encoding(codec, mark)
    if len(content) > 1 and content[:2].count(0) == 1:
        return Encoding("utf-16-le" if content[0] else "utf-16-be")
    declared = re.match(_DECLARED, content)
    # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    if declared and not declared[1].lower().startswith(b"utf"):
        return Encoding(declared[1].decode())
    return Encoding()


def decode(path: Path, content: bytes) -> tuple[str, Encoding]:
    """The text of a component file, unless it is plainly not one."""
    encoding = encoding_of(content)
    body = content[len(encoding.mark) :]
    try:
        text = body.decode(encoding.codec)
    except UnicodeDecodeError as error:
        cause = f"is not valid {encoding.codec.upper()}: it is cut short or in another encoding"
        raise FormatError(path, cause, body.count(b"\n", 0, error.start) + 1) from None
    except (LookupError, UnicodeError):
        raise FormatError(path, f"declares the unknown encoding {encoding.codec}") from None
    if not text.strip():
        raise FormatError(path, "the file is empty")
    if "<<<<<<<" in text and (mark := re.search(_MERGE_MARK, text)):
        cause = "holds merge conflict marks; resolve the conflict first"
        raise FormatError(path, cause, text.count("\n", 0, mark.start()) + 1)
    return text, encoding


def line_end(text: str) -> str:
    """The line end that a text uses, going by its first."""
    found = re.search(r"\r\n?|\n", text)
    return found[0] if found else "\n"
