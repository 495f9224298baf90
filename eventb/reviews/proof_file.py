"""A .bpr file: which of its proofs are free to take, and merging ours in between the others."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn
from xml.parsers import expat

from eventb.formats import FormatError, WriteError
from eventb.formats.encoding import line_end, refuse_unfinished
from eventb.formats.rodin.schema import CORE, DECLARATION, start_tag
from eventb.reviews.review import SIGNATURE, Element, Review

_ROOT, _PROOF = f"{CORE}prFile", f"{CORE}prProof"
_NEW_FILE = f'{DECLARATION}\n<{_ROOT} version="1">\n</{_ROOT}>\n'.encode()
_TAG = re.compile(rb"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_UNATTEMPTED = {CORE + "confidence": "-99", CORE + "psManual": "false"}


@dataclass(slots=True)
class _Proof:
    start: int
    end: int
    elements: list[Element]
    """Itself, then its children if it bears our signature."""
    is_bare: bool = True
    is_foreign: bool = False
    """It holds what no review of ours does, or shares its name with another."""

    @property
    def review(self) -> Review | None:
        return None if self.is_foreign else Review.read(self.elements)

    @property
    def is_unattempted(self) -> bool:
        """Rodin keeps an empty proof for each PO that nobody has worked on."""
        said = self.elements[0][1].items()
        is_blank = all(key == "name" or _UNATTEMPTED.get(key) == value for key, value in said)
        return is_blank and self.is_bare and not self.is_foreign


class ProofFile:
    """Raises `FormatError` for a file that is not as Rodin 3 writes them."""

    def __init__(self, path: Path, content: bytes | None) -> None:
        self.path, self.content = path, content
        self._bytes = _NEW_FILE if content is None else content
        refuse_unfinished(path, self._bytes)
        scan = _Scan(path, self._bytes)
        scan.run()
        self._proofs, self._closing = scan.proofs, scan.closing

    def review(self, name: str) -> Review | None:
        """Our review of a PO, unless someone has changed it."""
        return self._proofs[name].review if name in self._proofs else None

    def has_proof(self, name: str) -> bool:
        return name in self._proofs and not self._proofs[name].is_unattempted

    def is_theirs(self, name: str) -> bool:
        """Whether the PO has a proof, in whatever state, that we did not write."""
        return self.has_proof(name) and self.review(name) is None

    def merged(self, reviews: Mapping[str, Review | None]) -> bytes:
        """The content with these proofs, and all other bytes as they were. None empties a proof."""
        old, newline = self._bytes, line_end(self._bytes[:4096].decode(errors="ignore"))
        splices, added = [], ""
        for name, review in reviews.items():
            lines = review.lines(name) if review else [start_tag("prProof", name, {}) + "/>"]
            if proof := self._proofs.get(name):
                splices.append((proof.start, proof.end, newline.join(lines)))
            else:
                added += newline.join(lines) + newline
        if added and old.startswith(b"/>", self._closing):
            splices.append((self._closing, self._closing + 2, f">{newline}{added}</{_ROOT}>"))
        else:
            splices.append((self._closing, self._closing, added))
        pieces, done = [], 0
        for start, end, text in sorted(splices):
            pieces += [old[done:start], text.encode()]
            done = end
        new = b"".join([*pieces, old[done:]])
        self._confirm(ProofFile(self.path, new), reviews)
        return new

    def _confirm(self, new: ProofFile, reviews: Mapping[str, Review | None]) -> None:
        kept = self._proofs.keys() - reviews.keys()
        if (
            new._proofs.keys() != kept | reviews.keys()
            or any(new._text(name) != self._text(name) for name in kept)
            or any(self.is_theirs(name) or new.review(name) != reviews[name] for name in reviews)
        ):
            raise WriteError(f"{self.path}: the proofs would not read back; nothing was written")

    def _text(self, name: str) -> bytes:
        return self._bytes[self._proofs[name].start : self._proofs[name].end]


@dataclass
class _Scan:
    """Expat gives byte offsets, and unlike libxml2 it reads proof trees of any depth."""

    path: Path
    content: bytes
    proofs: dict[str, _Proof] = field(default_factory=dict)
    closing: int = 0
    """Where the root's end tag starts, or the `/>` of an empty root."""
    _open: list[int] = field(default_factory=list)
    """For each open element, where its start tag ends."""
    _proof: _Proof | None = None

    def run(self) -> None:
        if b"\0" in self.content[:4]:
            self._refuse("is not in UTF-8")
        self._parser = parser = expat.ParserCreate()
        parser.XmlDeclHandler = self._declaration
        parser.StartDoctypeDeclHandler = lambda *_: self._refuse("has a DOCTYPE")
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.DefaultHandler = self._other
        try:
            parser.Parse(self.content, True)
        except expat.ExpatError as error:
            self._refuse(f"is not well-formed XML ({error})")

    def _refuse(self, cause: str) -> NoReturn:
        raise FormatError(self.path, f"{cause}, so no proof can be added; nothing was written")

    def _declaration(self, _version: str, encoding: str | None, _standalone: int) -> None:
        if (encoding or "utf-8").lower() != "utf-8":
            self._refuse("is not in UTF-8")

    def _tag_end(self) -> int:
        tag = _TAG.match(self.content, self._parser.CurrentByteIndex)
        assert tag is not None
        return tag.end()

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        depth = len(self._open)
        self._open.append(self._tag_end() if depth < 2 else 0)
        if depth == 0 and (tag, attributes.get("version")) != (_ROOT, "1"):
            self._refuse("is not a proof file of Rodin 3")
        if depth == 1 and tag == _PROOF:
            name = attributes.get("name", "")
            self._proof = _Proof(self._parser.CurrentByteIndex, 0, [(tag, attributes)])
            self._proof.is_foreign = name in self.proofs
            self.proofs[name] = self._proof
        elif proof := self._proof:
            proof.is_bare = False
            proof.is_foreign |= depth > 2 or proof.elements[0][1].get(CORE + "comment") != SIGNATURE
            if not proof.is_foreign:
                proof.elements.append((tag, attributes))

    def _end(self, _tag: str) -> None:
        body = self._open.pop()
        is_empty_tag = len(self._open) < 2 and self.content.endswith(b"/>", 0, body)
        if not self._open:
            self.closing = body - 2 if is_empty_tag else self._parser.CurrentByteIndex
        elif len(self._open) == 1 and self._proof:
            self._proof.end = body if is_empty_tag else self._tag_end()
            self._proof = None

    def _other(self, text: str) -> None:
        if self._proof and text.strip():
            self._proof.is_foreign = True
