"""Parsing a Rodin file's XML, with no entities, and with errors in plain words."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from eventb.formats import limits
from eventb.formats.errors import FormatError

Element: TypeAlias = etree._Element

_DOCTYPE = r"(?s)(?>\s|<\?.*?\?>|<!--.*?-->)*+<!DOCTYPE"


def parse_xml(path: Path, text: str) -> Element:
    if re.match(_DOCTYPE, text):
        raise FormatError(path, "has a DOCTYPE, which Rodin never writes; entities are not read")
    if not text.lstrip().startswith("<"):
        cause = "is not XML; a model in a text notation needs the suffix .eventb or .txt"
        raise FormatError(path, cause)
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, no_network=True, load_dtd=False
    )
    try:
        return etree.fromstring(text.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise FormatError(path, _cause(text, error.msg), error.lineno) from None


def _cause(text: str, message: str) -> str:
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
