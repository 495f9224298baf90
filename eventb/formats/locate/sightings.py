"""Finds the files that look like a model, whatever their name or place, and what they refer to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from eventb.formats import limits
from eventb.formats.assembly import references
from eventb.formats.document import Document, Notation, component_name, notation_of
from eventb.formats.encoding import skim
from eventb.formats.errors import FormatError
from eventb.formats.locate.discovery import headers_in, is_model, resembles_model
from eventb.formats.locate.selection import read_document
from eventb.formats.locate.sources import DiskFolder, Folder, Listing


@dataclass(frozen=True, slots=True)
class Sighting:
    path: Path
    defines: frozenset[str]
    mentions: frozenset[str] | None
    """The other components that it may need; None if nothing is known of it."""
    document: Document | None = None
    fault: str = ""
    """Why there is no document."""


def model_like(folder: Folder, listing: Listing) -> list[str]:
    return [
        name
        for name, size in listing.files.items()
        if is_model(folder, name) or resembles_model(folder, name, size)
    ]


def sight(folder: Folder, name: str) -> Sighting:
    path = folder.path / name
    try:
        content = folder.read(name, limits.COMPONENT_BYTES)
    except FormatError as error:
        return Sighting(path, frozenset(), None, fault=error.cause)
    text = skim(content)
    is_xml = notation_of(name) is Notation.RODIN or text.startswith(("<?xml", "<org.eventb"))
    try:
        document = read_document(path, content)
    except FormatError as error:
        stem = component_name(name.partition(".")[0])
        defines = frozenset([stem] if is_xml else headers_in(text))
        words = {*re.findall(r"\w+", text), *re.findall(r'[^\s",`]+', text)}
        fault = f"line {error.line}: {error.cause}" if error.line else error.cause
        if is_xml and notation_of(name) is not Notation.RODIN:
            fault = "Rodin's XML needs the suffix .bum or .buc"
        return Sighting(path, defines, frozenset(words) - defines, fault=fault)
    defines = frozenset(component.name for component in document.components)
    needs = {target for each in document.components for _, target, _ in references(each)}
    return Sighting(path, defines, frozenset(needs) - defines, document)


def folders_below(top: Folder, listing: Listing) -> Iterator[tuple[Folder, Listing | FormatError]]:
    """Subfolders, linked folders and zips, short of those that Rodin knows as other projects."""
    level, seen, entries = [(top, listing)], {top.path.resolve()}, 0
    for _ in range(limits.SEARCH_DEPTH):
        below = []
        for parent, name in ((f, name) for f, listed in level for name in _containers(f, listed)):
            if (
                real := (parent.path / name).resolve()
            ) in seen or real in top.path.resolve().parents:
                continue
            seen.add(real)
            try:
                folder = _opened(parent, name)
                listed = folder.listing()
            except FormatError as error:
                yield parent, error
                continue
            entries += len(listed.files) + len(listed.folders)
            if entries > limits.ENTRIES:
                yield top, FormatError(top.path, f"has more than {limits.ENTRIES:,} files")
                return
            if ".project" not in listed.files:
                yield folder, listed
                below.append((folder, listed))
        level = below


def _containers(folder: Folder, listing: Listing) -> list[str]:
    names = [*listing.folders, *listing.linked_folders]
    if isinstance(folder, DiskFolder):
        names += [name for name in listing.files if name.lower().endswith(".zip")]
    return [name for name in names if not name.startswith((".", "__"))]


def _opened(parent: Folder, name: str) -> Folder:
    if isinstance(parent, DiskFolder) and (parent.path / name).is_file():
        from eventb.formats.locate.archives import open_zip

        return open_zip(parent.path / name)
    return parent.child(name)
