"""A project as the editor has it: unsaved buffers over the files on disk, read past their slips."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from eventb.formats import FormatError, ProjectFiles
from eventb.formats.assembly import references
from eventb.formats.document import Document, Notation, notation_of
from eventb.formats.encoding import decode
from eventb.formats.locate.selection import read_document
from eventb.formats.locate.sources import DiskFolder, Listing
from eventb.formats.text.parser import Syntax
from eventb.formats.text.reader import document_of
from eventb.formats.text.recovery import parse_past_slips
from eventb.model import Component, Context


@dataclass(frozen=True)
class Snapshot:
    path: Path
    """The file whose project it is."""
    contents: Mapping[str, bytes]
    """Files beside it, by name. They stand in for those on disk."""


class _Overlay(DiskFolder):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot.path.parent)
        self._contents = snapshot.contents

    def listing(self) -> Listing:
        disk = super().listing() if self.path.is_dir() else Listing({}, [])
        sizes = disk.files | {name: len(content) for name, content in self._contents.items()}
        return replace(disk, files=dict(sorted(sizes.items())))

    def chunks(self, name: str) -> Iterator[bytes]:
        return iter([self._contents[name]]) if name in self._contents else super().chunks(name)


@dataclass(frozen=True)
class Source:
    document: Document
    syntax: Syntax
    slips: list[FormatError]


class Reading:
    """With `previous`, a file that has not changed is not parsed again."""

    def __init__(self, snapshot: Snapshot, previous: "Reading | None" = None) -> None:
        self.files: ProjectFiles | None = None
        """None if no project can be made out. The `slips` say why."""
        self._parsed: dict[Path, Source] = dict(previous._parsed) if previous else {}
        self._cut: list[tuple[str, str]] = []
        faults = self._load(snapshot)
        documents: tuple[Document, ...] = self.files.documents if self.files else ()
        paths = [document.path for document in documents] or [snapshot.path]
        if not self.files and faults[-1].path != snapshot.path:
            faults[-1] = FormatError(snapshot.path, str(faults[-1]))
        self.paths: frozenset[Path] = frozenset(paths)
        self.sources: dict[Path, Source] = {
            path: self._parsed[path] for path in paths if path in self._parsed
        }
        self.slips: list[FormatError] = [s for each in self.sources.values() for s in each.slips]
        self.slips += faults
        read = {document.path.name: document.content for document in documents}
        self.snapshot = replace(snapshot, contents={**snapshot.contents, **read})
        """It gives the same reading again, whatever happens to those files on disk."""

    def _load(self, snapshot: Snapshot) -> list[FormatError]:
        """The faults of the project as a whole. A link that leads nowhere is cut."""
        faults: list[FormatError] = []
        while True:
            try:
                self.files = ProjectFiles(_Overlay(snapshot), snapshot.path.name, reader=self._read)
                return faults
            except FormatError as error:
                faults.append(error.with_traceback(None))
                if error.reference is None or error.reference in self._cut:
                    return faults
                self._cut.append(error.reference)

    def _read(self, path: Path, content: bytes) -> Document:
        notation = notation_of(path.name) or Notation.CAMILLE
        if notation is Notation.RODIN:
            return read_document(path, content)
        source = self._parsed.pop(path, None)
        if source is None or source.document.content != content:
            text, encoding = decode(path, content)
            syntax, slips = parse_past_slips(path, text, notation)
            source = Source(document_of(syntax, notation, content, encoding), syntax, slips)
        self._parsed[path] = source
        components = tuple(map(self._without_cut_links, source.document.components))
        return replace(source.document, components=components)

    def _without_cut_links(self, component: Component) -> Component:
        cut = {target for name, target in self._cut if name == component.name}
        if isinstance(component, Context):
            return replace(component, extends=tuple(n for n in component.extends if n not in cut))
        refines = None if component.refines in cut else component.refines
        sees = tuple(name for name in component.sees if name not in cut)
        return replace(component, refines=refines, sees=sees)

    def is_like(self, other: "Reading") -> bool:
        """Whether it has the same texts, the same theories and the same faults."""
        mine, theirs = (
            (
                each.snapshot,
                list(map(str, each.slips)),
                each.files and (each.files.problems, each.files.project.theories),
            )
            for each in (self, other)
        )
        return mine == theirs

    @property
    def whole(self) -> list[str]:
        """The components that have all that they build on."""
        broken, whole = {name for name, _ in self._cut}, []
        for component in self.files.project.components if self.files else ():
            if component.name in broken or any(n in broken for _, n, _ in references(component)):
                broken.add(component.name)
            else:
                whole.append(component.name)
        return whole


def as_saved(path: Path, text: str) -> bytes:
    """A buffer's bytes, in the encoding of its file: a repair uses only the symbols that has."""
    with suppress(OSError, FormatError):
        encoding = decode(path, path.read_bytes())[1]
        if not encoding.codec.startswith("utf") and encoding.holds(text):
            return encoding.encode(text)
    # The reader drops one byte-order mark, and the buffer's own counts in its positions.
    return text.encode("utf-8-sig" if text.startswith("\ufeff") else "utf-8", "replace")
