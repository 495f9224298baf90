"""Chooses which files of a folder make up the project, and reads them."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from eventb.formats import limits
from eventb.formats.assembly import references
from eventb.formats.document import Document, Notation, notation_of
from eventb.formats.errors import FormatError, NotCoreEventB
from eventb.formats.locate.discovery import model_files
from eventb.formats.locate.sources import Folder, Listing, too_large
from eventb.model import Machine

_IN_RODIN_PROJECTS = (Notation.RODIN, Notation.CAMILLEX)

Reader = Callable[[Path, bytes], Document]


def is_in_rodin_family(name: str) -> bool:
    return notation_of(name) in _IN_RODIN_PROJECTS


def read_document(path: Path, content: bytes) -> Document:
    notation = notation_of(path.name) or Notation.CAMILLE
    if notation is not Notation.RODIN:
        from eventb.formats.text.reader import read_text

        return read_text(path, content, notation)
    from eventb.formats.rodin.reader import read_rodin  # lxml is slow to import

    return read_rodin(path, content)


class Selection:
    """The documents of a project, with notes on the files that were passed over."""

    def __init__(
        self, folder: Folder, listing: Listing, named: str | None, reader: Reader = read_document
    ) -> None:
        self._reader = reader
        self._folder = folder
        self._sizes = listing.files
        self.named = named
        self.notes: list[str] = []
        self.replaced: set[str] = set()
        """The CamilleX texts that the XML generated from them stands for."""
        self.asked_for: list[Document] = []
        """A named file of several components with those it needs, but not its refinements."""
        names = self._one_family(model_files(folder, listing), named)
        self._check_limits(names)
        if named is None:
            self.documents = [self._read(name) for name in names]
        else:
            self.documents = self._around(self._read(named), [n for n in names if n != named])

    def _one_family(self, names: list[str], named: str | None) -> list[str]:
        """Rodin's files and texts in one folder are copies of each other: one kind is read."""
        rodin = [name for name in names if is_in_rodin_family(name)]
        texts = [name for name in names if not is_in_rodin_family(name)]
        if named is not None and not is_in_rodin_family(named):
            return list(dict.fromkeys([*texts, named]))
        if not rodin and named is None:
            return texts
        if texts and named is None:
            self.notes.append(
                f"Rodin's files are read, and not {', '.join(texts)} beside them; "
                "to read a text, give its path"
            )
        # CamilleX generates m.bum from m.bumx, so the text is the one to read and to edit.
        if named is not None and notation_of(named) is Notation.RODIN:
            rodin = [name for name in rodin if name != named + "x"]
        sources = set(rodin)
        kept = [name for name in rodin if name + "x" not in sources]
        return list(dict.fromkeys(kept if named is None else [*kept, named]))

    def _check_limits(self, names: list[str]) -> None:
        path = self._folder.path
        if len(names) > limits.COMPONENT_FILES:
            cause = f"has more component files than the limit of {limits.COMPONENT_FILES:,}"
            raise FormatError(path, cause)
        for name in names:
            if self._sizes[name] > limits.COMPONENT_BYTES:
                raise too_large(path / name, limits.COMPONENT_BYTES)
        if sum(self._sizes[name] for name in names) > limits.MODEL_BYTES:
            raise too_large(path, limits.MODEL_BYTES)

    def _read(self, name: str) -> Document:
        content = self._folder.read(name, limits.COMPONENT_BYTES)
        try:
            return self._reader(self._folder.path / name, content)
        except NotCoreEventB:
            generated = name.removesuffix("x")
            if generated == name or generated not in self._sizes:
                raise
        self.replaced.add(name)
        self.notes.append(f"{name} goes beyond core Event-B, so {generated} is read in its place")
        return self._read(generated)

    def _around(self, named: Document, siblings: list[str]) -> list[Document]:
        """A named file with its siblings. A fault in one that it does not need is only noted."""
        readable, faults = [named], []
        for name in siblings:
            try:
                readable.append(self._read(name))
            except FormatError as fault:
                faults.append(fault)
        homes: dict[str, Document] = {}
        for document in readable:
            names = [component.name for component in document.components]
            if document is named or homes.keys().isdisjoint(names):
                homes.update(dict.fromkeys(names, document))
            elif any(homes.get(name, named) is not named for name in names):
                self.notes.append(f"{document.path.name} is left out: it defines a name again")
        needed = _with_needs(named, homes)
        missing = [name for d in needed.values() for name in _needs(d) if name not in homes]
        if missing and faults:
            raise next((f for f in faults if f.path.name.startswith(missing[0] + ".")), faults[0])
        candidates = {home.path: home for home in homes.values()}
        # With no one component to focus on, unrelated ones would be repaired though not asked for.
        if len(named.components) > 1:
            self.asked_for = list(needed.values())
            candidates = _refining(self.asked_for, candidates.values(), homes)
        self.notes += [f"left out, as {named.path.name} does not need it: {f}" for f in faults]
        for document in candidates.values():
            if document.path in needed:
                continue
            group = _with_needs(document, homes).values()
            if lacking := [name for d in group for name in _needs(d) if name not in homes]:
                self.notes.append(f"{document.path.name} is left out: {lacking[0]} is missing")
            else:
                needed[document.path] = document
        return list(needed.values())


def _refining(
    abstract: list[Document], documents: Iterable[Document], homes: dict[str, Document]
) -> dict[Path, Document]:
    """The documents that build on a machine of `abstract`, with all that they need."""
    machines = {c.name for d in abstract for c in d.components if isinstance(c, Machine)}
    found: dict[Path, Document] = {}
    for document in documents:
        group = _with_needs(document, homes)
        if any(name in machines for each in group.values() for name in _needs(each)):
            found |= group
    return found


def _needs(document: Document) -> Iterator[str]:
    return (name for component in document.components for _, name, _ in references(component))


def _with_needs(document: Document, homes: dict[str, Document]) -> dict[Path, Document]:
    found, pending = {document.path: document}, [document]
    while pending:
        for name in _needs(pending.pop()):
            if name in homes and homes[name].path not in found:
                found[homes[name].path] = homes[name]
                pending.append(homes[name])
    return found
