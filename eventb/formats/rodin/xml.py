"""Parsing a Rodin file's XML, with no entities, and with errors in plain words."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from eventb.formats import limits
from eventb.formats.encoding import Encoding, refuse_unfinished, skim
from eventb.formats.errors import FormatError
from eventb.formats.rodin.schema import CORE

Element: TypeAlias = etree._Element

_DOCTYPE = r"(?s)(?>\s|<\?.*?\?>|<!--.*?-->)*+<!DOCTYPE"
_NO_DOCTYPE = "has a DOCTYPE, which Rodin never writes; entities are not read"


def read_xml(path: Path, content: bytes) -> tuple[Element, str, Encoding]:
    """A file's root, with the text that an edit starts from and the encoding to write it in."""
    refuse_unfinished(path, content)
    outline = skim(content)
    if re.match(_DOCTYPE, outline):
        raise FormatError(path, _NO_DOCTYPE)
    if not outline.lstrip().startswith("<"):
        cause = "is not XML; a model in a text notation needs the suffix .eventb or .txt"
        raise FormatError(path, cause)
    try:
        root = etree.fromstring(content, _parser())
    except etree.XMLSyntaxError as error:
        raise FormatError(path, _cause(outline, error.msg), error.lineno) from None
    declared = root.getroottree().docinfo
    if declared.internalDTD is not None:
        raise FormatError(path, _NO_DOCTYPE)
    encoding = Encoding.keeping_mark(declared.encoding or "utf-8", content)
    try:
        return root, encoding.decode(content), encoding
    except (LookupError, UnicodeError):
        raise FormatError(path, f"is in {encoding.codec}, which is not supported") from None


def parse_xml(text: str) -> Element:
    """The root of a text that `read_xml` gave."""
    return etree.fromstring(text.encode(), _parser("utf-8"))


def _parser(encoding: str | None = None) -> etree.XMLParser:
    return etree.XMLParser(
        encoding=encoding, resolve_entities=False, no_network=True, load_dtd=False
    )


def _cause(text: str, message: str) -> str:
    if unknown := re.match(r"Unsupported encoding:? ([\w.-]+)", message):
        return f"declares the unknown encoding {unknown[1]}"
    if "character encoding" in message:
        return "is cut short, or is not in the encoding that it declares; save it as UTF-8"
    if "Excessive depth" in message:
        return f"elements are nested more than {limits.XML_DEPTH} deep, which is the limit"
    if "limit exceeded" in message or "length too long" in message:
        return f"an attribute is longer than {limits.XML_VALUE_BYTES:,} bytes, which is the limit"
    detail = re.sub(r",? line \d+, column \d+$", "", " ".join(message.split()))
    if not re.search(r"</org\.eventb\.core\.\w+File\s*>", text):
        return f"the XML is truncated or not well formed ({detail})"
    return f"the XML is not well formed ({detail})"


def elements(root: Element) -> Iterator[Element]:
    """In the order of their start tags. A clause's origin is its position here."""
    return root.iter("*")


def children(parent: Element) -> Iterator[Element]:
    return parent.iterchildren("*")


def is_true(element: Element, attribute: str) -> bool:
    return element.get(CORE + attribute, "").lower() == "true"
