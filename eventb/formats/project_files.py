"""A project together with the files that it was read from."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from eventb.advice import Advice
from eventb.formats import limits
from eventb.formats.assembly import assemble, references
from eventb.formats.document import Document, Notation, component_name
from eventb.formats.errors import FormatError, WriteError
from eventb.formats.locate.discovery import find_project
from eventb.formats.locate.omissions import Omissions
from eventb.formats.locate.selection import Reader, Selection, read_document
from eventb.formats.locate.sightings import model_like
from eventb.formats.locate.sources import DiskFolder, Folder
from eventb.formats.locate.theories import MISSING_THEORY, TheoryPath
from eventb.formats.write import storage
from eventb.model import Clause, Machine, Problem, Project, clauses_in


def load_project(
    path: str | os.PathLike[str], *, name: str | None = None, theories: Sequence[Path] = ()
) -> "ProjectFiles":
    """Reads a folder, a zip, `archive.zip/Project`, or one component file with its siblings.

    `name` chooses among several projects below the path. Theories are sought first in the folders
    `theories`. Raises `FormatError`.
    """
    folder, filename = find_project(Path(path), name)
    if name is not None and folder.name != name:
        raise FormatError(Path(path), f"holds no project {name}, but holds {folder.name}")
    return ProjectFiles(folder, filename, theories)


class ProjectFiles:
    """`project` stays the model as first read, so each write is given all the edits so far."""

    project: Project
    path: Path
    """The project's folder."""
    notes: tuple[str, ...]
    problems: tuple[Problem, ...]
    """Faults in the files that the model itself does not show, such as a missing attribute."""
    unread: tuple[Problem, ...]
    """Those of the `problems` that are about a whole file, which the model may therefore lack."""
    focus: str | None
    """The component that a named file stands for among those that were read with it."""
    scope: tuple[str, ...]
    """The components that the path asks for."""
    theory_folders: tuple[Path, ...]
    """Where theories were sought first, and are to be when the project is read again."""

    def __init__(
        self,
        folder: Folder,
        filename: str | None,
        theory_folders: Sequence[Path] = (),
        reader: Reader = read_document,
    ) -> None:
        listing = folder.listing()
        selection = Selection(folder, listing, filename, reader)
        documents = selection.documents
        self._folder = folder
        self._filename = filename
        self._documents = documents
        self._homes = {c.name: document for document in documents for c in document.components}
        self._on_disk = {document.path: document.content for document in documents}
        omissions = Omissions(folder, listing, selection, below=filename is None)
        self._twins = omissions.twins
        self._beside = self._other_models()
        self.path = folder.path
        self.unread = omissions.problems
        try:
            name = documents[0].path.stem if selection.asked_for else folder.name
            self.project = assemble(name, documents)
        except FormatError as error:
            cause = "; ".join([error.cause, *(problem.message for problem in self.unread[:3])])
            fuller = FormatError(error.path, cause, error.line)
            fuller.reference = error.reference
            raise fuller from None
        self.theory_folders = tuple(each.resolve() for each in theory_folders)
        theories = TheoryPath(folder, listing, self.theory_folders)
        self.project, lacking = theories.applied(self.project)
        self._theory_files = theories.files
        self.unread += tuple(lacking)
        self.focus, scope = _asked_for(selection)
        self.scope = tuple(name for name in scope if all(p.component != name for p in lacking))
        if lacking and (not self.scope or self.focus not in (None, *self.scope)):
            raise FormatError(folder.path, next(p.message for p in lacking if p.component in scope))
        self.problems = (*self.unread, *(p for document in documents for p in document.problems))
        notes = selection.notes + omissions.notes + theories.notes
        if old := [d.path.name for d in documents if d.old_version is not None]:
            notes.append(f"in an old file version, and read as Rodin upgrades it: {', '.join(old)}")
        if storage.leftovers(listing.files):
            notes.append(
                "an earlier write was interrupted: every file is whole, but some may lack their "
                f"edits; the hidden *{storage.STAGING_SUFFIX} files can be deleted"
            )
        self.notes = tuple(notes)

    @property
    def documents(self) -> tuple[Document, ...]:
        return tuple(self._documents)

    @property
    def is_zip(self) -> bool:
        return not isinstance(self._folder, DiskFolder)

    @property
    def is_rodin(self) -> bool:
        """Whether every component was read from Rodin's XML."""
        return all(document.notation is Notation.RODIN for document in self._documents)

    @property
    def is_partial(self) -> bool:
        """Whether one file was named, and its folder has model files that were not read."""
        return self._filename is not None and bool(self._beside)

    @property
    def theory_files(self) -> tuple[Path, ...]:
        return tuple(self._theory_files)

    def _other_models(self) -> dict[Path, bytes | None]:
        """What the folder's other model files hold now."""
        if self.is_zip:
            return {}
        paths = (self._folder.path / n for n in model_like(self._folder, self._folder.listing()))
        return {path: self._content(path) for path in paths if path not in self._on_disk}

    def _content(self, path: Path) -> bytes | None:
        try:
            return self._folder.read(path.name, limits.COMPONENT_BYTES)
        except FormatError:
            return None

    @cached_property
    def _siblings(self) -> dict[str, tuple[str, int]]:
        files = self._folder.listing().files
        return {component_name(name): (name, size) for name, size in files.items()}

    def read_sibling(self, filename: str) -> bytes | None:
        """Another file of the project's folder; None if it is absent, unreadable or too large."""
        try:
            name, size = self._siblings[filename]
            if size <= limits.PROOF_FILE_BYTES:
                return self._folder.read(name, limits.PROOF_FILE_BYTES)
        except (KeyError, FormatError):
            pass
        return None

    def beside_rodin_file(self, component: str, suffix: str) -> tuple[Path, bytes | None]:
        """The path of one of Rodin's files for a component, and its content if it is there.

        Raises `FormatError` if it can't be read, or if the component has no .bum or .buc.
        """
        is_machine = isinstance(self.project.component(component), Machine)
        model = self._siblings.get(component + (".bum" if is_machine else ".buc"))
        if model is None:
            cause = (
                f"{component} has no file of Rodin's; convert the project to Rodin's format first"
            )
            raise FormatError(self._homes[component].path, cause)
        name = Path(model[0]).stem + suffix
        files = self._folder.listing().files
        found = next((each for each in files if component_name(each) == component_name(name)), None)
        content = None if found is None else self._folder.read(found, limits.PROOF_FILE_BYTES)
        return self.path / (found or name), content

    def locate(
        self, component: str, event: str | None = None, label: str | None = None
    ) -> tuple[Path, int] | None:
        """The file and line of a clause or declared name, else of its event or component."""
        document = self._homes.get(component)
        if document is None:
            is_file = any(problem.component == component for problem in self.unread)
            return (self.path / component, 1) if is_file else None
        origin = next((c.origin for c in self._clauses(component, event) if c.label == label), None)
        line = None if origin is None else document.lines[origin]
        for place in ((event, label), (event, None), (label, None), (None, None)):
            line = line or document.lines.get((component, *place))
        return document.path, line or 1

    def _clauses(self, name: str, event: str | None) -> list[Clause]:
        if name not in (each.name for each in self.project.components):
            return []  # it lacks a theory
        component = self.project.component(name)
        is_in_event = event is not None and isinstance(component, Machine)
        owner = self.project.machine(name).event(event or "") if is_in_event else component
        return [clause for _, clause in clauses_in(owner)] if owner else []

    def changed_on_disk(self) -> list[Path]:
        """The model files that have appeared, or no longer hold what we last read or wrote."""
        if not self.is_zip:
            changed = storage.changed_files(self._on_disk | self._theory_files)
            try:
                now = self._other_models()
            except FormatError as error:
                return changed or [error.path]
            return changed + sorted({path for path, _ in now.items() ^ self._beside.items()})
        from eventb.formats.locate.archives import changed_members

        return changed_members(self._folder, self._on_disk)

    def refuse_zip(self) -> None:
        if self.is_zip:
            raise WriteError(
                f"{self.path}: a zip is never changed in place; unpack it first, or {Advice.COPY}"
            )

    def check_writable(self) -> None:
        """Raises `WriteError` if no edit could be written in place. For use before long work."""
        self.refuse_zip()
        machines = [self._homes[machine.name].path for machine in self.project.machines]
        refusals = [storage.read_only(path) for path in machines]
        if refusals and all(refusals):
            raise WriteError(refusals[0])

    def check_out(self, folder: Path) -> None:
        """Raises `WriteError` if `write_to` would refuse the folder. For use before long work."""
        from eventb.formats.write.output import check_destination

        self.refuse_itself(folder)
        check_destination(folder, map(Path, self._folder.listing().files))

    def refuse_itself(self, folder: Path) -> None:
        if os.path.realpath(folder) == os.path.realpath(self.path):
            raise WriteError(f"{folder}: is the project itself; give a new or empty folder")

    def write_warnings(self, edited: Project) -> list[str]:
        """What the user should know before these edits are written."""
        from eventb.formats.write.editing import edit_warnings

        warnings = edit_warnings(self._homes, self.project, edited)
        for old, new in zip(self.project.components, edited.components, strict=True):
            path = self._homes[old.name].path
            if old != new and path.name + "x" in self._siblings:
                warnings.append(f"CamilleX generates {path.name}: its next build undoes this edit")
            elif old != new:
                warnings += [
                    f"{twin.name} does not get this edit, and will disagree with {path.name}"
                    for twin in self._twins.get(path, ())
                ]
        return warnings

    def edited_texts(self, edited: Project) -> dict[Path, tuple[str, str]] | None:
        """The old and the new text of each file that changes; None if one of them is XML."""
        from eventb.formats.write.editing import edited_contents

        pairs = zip(self.project.components, edited.components, strict=True)
        homes = {(d := self._homes[old.name]).path: d for old, new in pairs if old != new}
        if any(document.notation is Notation.RODIN for document in homes.values()):
            return None
        contents = edited_contents(self._homes, self.project, edited)
        return {
            path: (homes[path].text, homes[path].encoding.decode(new))
            for path, new in contents.items()
        }

    def conversion_losses(self) -> list[str]:
        """What these files hold that a project saved from the model alone would not."""
        losses = []
        if any(name.endswith(".bpr") for name in self._siblings):
            losses.append("Rodin's proofs (.bpr)")
        if any(document.has_plugin_elements for document in self._documents):
            losses.append("the elements of plug-ins, such as diagrams")
        losses += [problem.message for problem in self.unread]
        if len(self.problems) > len(self.unread):
            losses.append("malformed elements and attributes, which `check` lists")
        return losses

    def write(self, edited: Project) -> list[Path]:
        """Puts the edits into the project's own files, all or none, and gives those it changed."""
        self.refuse_zip()
        wanted = self._contents(edited)
        new = {path: content for path, content in wanted.items() if content != self._on_disk[path]}
        if new:
            storage.replace_files(new, self._on_disk, lambda: self.refuse_unjudged(edited))
            self._on_disk.update(new)
        return list(new)

    def write_beside(self, new: storage.Contents, old: storage.Contents) -> None:
        """Replaces, makes or removes other files, all or none, if nothing changed on disk."""
        self.refuse_zip()
        if new:
            storage.replace_files(new, {**self._on_disk, **old}, like=self._documents[0].path)

    def refuse_unjudged(self, edited: Project) -> None:
        """Raises if the folder, as it is now, holds a refinement that the edits may break."""
        try:
            listing = self._folder.listing()
            now = Selection(self._folder, listing, self._filename)
            omissions = Omissions(self._folder, listing, now, below=True)
        except FormatError as error:
            raise WriteError(f"{error}; nothing was written") from None
        affected = _affected(self.project, edited)
        for problem in (each for each in self.unread if each.code == MISSING_THEORY):
            needs = {
                n for c in self._homes[problem.component].components for _, n, _ in references(c)
            }
            if needs & affected:
                raise WriteError(f"{self.path}: nothing was written, since {problem.message}")
        if stale := storage.changed_files(self._theory_files):
            raise WriteError(f"{stale[0]}: changed since it was read; nothing was written")
        for document in now.documents:
            needs = {name for each in document.components for _, name, _ in references(each)}
            if document.path not in self._on_disk and (needs & affected or not self._filename):
                raise WriteError(
                    f"{document.path}: the edits were not judged against it; nothing was written, "
                    "so run the command again"
                )
        if omission := omissions.in_the_way(affected):
            raise WriteError(
                f"{self.path}: nothing was written, since the edits were not judged against every "
                f"model file. {omissions.message(omission.sighting, omission.cause)}"
            )

    def write_to(
        self, folder: Path, edited: Project, beside: storage.Contents | None = None
    ) -> list[Path]:
        """Copies the whole project, with the edits, into a folder. Overwrites nothing.

        `beside` has other files that the copy is to hold otherwise, or to lack.
        """
        from eventb.formats.write.output import NewFile, write_folder

        self.check_out(folder)
        files = {
            relative: NewFile(source.chunks(name), None if self.is_zip else source.path / name)
            for relative, source, name in self._all_files(folder)
            if not storage.leftovers(relative.parts)
        }
        for path, content in {**self._contents(edited), **(beside or {})}.items():
            known = files.pop(Path(path.name), None)
            if content is not None:
                files[Path(path.name)] = NewFile([content], known.like if known else None)
        return write_folder(folder, files)

    def _all_files(self, destination: Path) -> list[tuple[Path, Folder, str]]:
        names = self._folder.listing().files
        if self._filename is None or ".project" in names:
            return list(self._folder.walk(skipped=destination.resolve()))
        # A file named in a folder that is no project: the rest of that folder is not ours to copy.
        stems = {document.path.stem for document in self._documents}
        return [(Path(name), self._folder, name) for name in names if Path(name).stem in stems]

    def _contents(self, edited: Project) -> dict[Path, bytes]:
        from eventb.formats.write.editing import edited_contents

        original = {document.path: document.content for document in self._documents}
        return original | edited_contents(self._homes, self.project, edited)


def _asked_for(selection: Selection) -> tuple[str | None, tuple[str, ...]]:
    """The focus and the scope."""
    documents = selection.asked_for or selection.documents
    components = [component for document in documents for component in document.components]
    if selection.named and not selection.asked_for:
        return components[0].name, (components[0].name,)
    machines = [component.name for component in components if isinstance(component, Machine)]
    has_refinements = len(documents) < len(selection.documents)
    focus = machines[0] if has_refinements and len(machines) == 1 else None
    return focus, tuple(component.name for component in components)


def _affected(project: Project, edited: Project) -> set[str]:
    """The edited components, and all that build on them."""
    affected: set[str] = set()
    for old, new in zip(project.components, edited.components, strict=True):
        if old != new or any(name in affected for _, name, _ in references(old)):
            affected.add(old.name)
    return affected
