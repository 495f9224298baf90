"""The model files in a project's folder that were not read, and what follows from each."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from eventb.formats.document import Document, Notation, notation_of
from eventb.formats.errors import FormatError
from eventb.formats.locate.discovery import is_model, quoted_in
from eventb.formats.locate.selection import Selection, is_in_rodin_family
from eventb.formats.locate.sightings import Sighting, folders_below, model_like, sight
from eventb.formats.locate.sources import Folder, Listing
from eventb.formula import CORE
from eventb.model import Problem, Severity, declared_in

UNREAD_FILE = "unread-file"
FILES_DISAGREE = "files-disagree"


class Omission(NamedTuple):
    sighting: Sighting
    cause: str
    code: str | None
    """None where the user named a file, and so did not ask for this one."""


class Omissions:
    """Without `below`, subfolders are not looked at."""

    def __init__(self, folder: Folder, listing: Listing, chosen: Selection, *, below: bool) -> None:
        self._top = folder.path
        self._named = chosen.named
        self._homes = {c.name: d for d in chosen.documents for c in d.components}
        self.found: list[Omission] = []
        self.twins: dict[Path, list[Path]] = {}
        """For a file that was read, those that hold the same components in another notation."""
        self.notes: list[str] = []
        read = {document.path.name for document in chosen.documents} | chosen.replaced
        beside = [sight(folder, name) for name in model_like(folder, listing) if name not in read]
        for sighting in beside:
            self._beside(folder, sighting, beside, chosen.documents[0])
        for name in () if self._named else sorted(listing.files.keys() - read):
            if lacking := [each for each in quoted_in(folder, name) if each not in self._homes]:
                self.notes.append(f"{name} is taken for prose, so its {lacking[0]} is not read")
        for subfolder, listed in folders_below(folder, listing) if below else ():
            if isinstance(listed, FormatError):
                self.notes.append(f"not searched for models: {listed}")
            elif names := model_like(subfolder, listed):
                self._below(subfolder, [sight(subfolder, name) for name in names])

    @property
    def problems(self) -> tuple[Problem, ...]:
        """Each has the file's path in the project where others have a component."""
        return tuple(
            Problem(
                self._name(sighting.path), "", Severity.ERROR, code, self.message(sighting, cause)
            )
            for sighting, cause, code in self.found
            if code
        )

    def message(self, sighting: Sighting, cause: str) -> str:
        return f"{self._name(sighting.path)} was not read: {cause}"

    def _name(self, path: Path) -> str:
        return path.relative_to(self._top).as_posix()

    def _add(self, sighting: Sighting, cause: str) -> None:
        self.found.append(Omission(sighting, cause, None if self._named else UNREAD_FILE))

    def _is_copy(self, sighting: Sighting) -> bool:
        return bool(sighting.defines) and sighting.defines <= self._homes.keys()

    def _beside(
        self, folder: Folder, sighting: Sighting, others: Sequence[Sighting], read: Document
    ) -> None:
        name, family = sighting.path.name, is_in_rodin_family(read.path.name)
        if not is_model(folder, name):
            if self._is_copy(sighting):
                self.notes.append(f"{name} is not read: it repeats components of the project")
            else:
                self._add(
                    sighting, sighting.fault or "a text model needs the suffix .eventb or .txt"
                )
        elif self._named and is_in_rodin_family(name) != family:
            kin = [each for each in others if is_in_rodin_family(each.path.name) != family]
            if not _is_whole([sighting], kin):
                self._add(sighting, "Rodin's files and texts are not read together")
        elif sighting.document is None:
            self._add(sighting, sighting.fault)
        elif self._named and not self._is_generated(sighting):
            self._add(
                sighting,
                f"it defines a name again, lacks a component, or is not needed by {self._named}",
            )
        else:
            self._compare(sighting, sighting.document)

    def _is_generated(self, sighting: Sighting) -> bool:
        """Whether it is one of a CamilleX source and its XML, and the other was read."""
        return any(
            home.path.stem == sighting.path.stem
            and home.notation is not notation_of(sighting.path.name)
            and is_in_rodin_family(home.path.name)
            for home in self._homes.values()
        )

    def _compare(self, sighting: Sighting, twin: Document) -> None:
        from eventb.formats.readback import difference

        language = CORE.declaring(
            declared_in(c for h in self._homes.values() for c in h.components)
        )
        for component in twin.components:
            if (home := self._homes.get(component.name)) is None:
                cause = f"Rodin's files beside it have no {component.name}, and the two kinds"
                self._add(sighting, cause + " are not read together; convert it or move it")
                return
            self.twins.setdefault(home.path, []).append(twin.path)
            ours = next(each for each in home.components if each.name == component.name)
            text, xml = (component, ours) if home.notation is Notation.RODIN else (ours, component)
            if home.path.name != self._named and (where := difference(text, xml, language)):
                cause = f"{home.path.name} was read in its place, but the two disagree on {where}"
                advice = (
                    ", and Rodin proves the XML; bring the older up to date, or give one's path"
                )
                self.found.append(Omission(sighting, cause + advice, FILES_DISAGREE))
                return

    def _below(self, folder: Folder, sightings: Sequence[Sighting]) -> None:
        """A backup, or a repaired copy, is another project and no part of this one."""
        repeats = any(not each.defines.isdisjoint(self._homes) for each in sightings)
        if all(map(self._is_copy, sightings)) or (repeats and _is_whole(sightings, sightings)):
            self.notes.append(f"{self._name(folder.path)} is not read: it holds another version")
            return
        cause = "only the project's own folder is read; move it there, or out of the project"
        for sighting in sightings:
            if not self._is_copy(sighting) and not (
                self._named and _is_whole([sighting], sightings)
            ):
                self._add(sighting, cause)

    def in_the_way(self, affected: set[str]) -> Omission | None:
        """A file that an edit of these components was not judged against, and had to be."""
        for omission in self.found:
            mentions = omission.sighting.mentions
            if omission.code or mentions is None or not mentions.isdisjoint(affected):
                return omission
        return None


def _is_whole(sightings: Iterable[Sighting], among: Iterable[Sighting]) -> bool:
    """Whether these need nothing from outside those."""
    defined = {name for each in among for name in each.defines}
    return all(each.document and (each.mentions or set()) <= defined for each in sightings)
