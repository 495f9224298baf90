"""Waits for the saves that bear on a check."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from watchfiles import Change, watch

from eventb.formats import ProjectFiles, find_projects
from eventb.formats.document import Notation, notation_of
from eventb.formats.locate.discovery import is_model
from eventb.formats.locate.sources import DiskFolder

_OF_THEORIES = (".tul", ".dtf")
_OF_PROOFS = (".bpo", ".bps")
_QUIET_MS = 150
"""An editor's writes that are closer than this are one save."""


class Save(NamedTuple):
    names: tuple[str, ...] = ()
    """The files that were saved. With none, the model may still have changed unseen."""
    is_of_proofs: bool = False
    """Only Rodin's records of its proofs changed."""


class Saves:
    """Gives a `Save` as soon as it watches, so that one made during the first check is not lost."""

    def __init__(self, project: Path, inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
        self._inputs = {each.resolve() for each in (project, *find_projects(project), *inputs)}
        self._inputs |= {each for path in self._inputs for each in path.parents if each.is_file()}
        self._outputs = {each.resolve() for each in outputs}
        self._files: ProjectFiles | None = None
        self._elsewhere: set[Path] = set()

    def follow(self, files: ProjectFiles) -> None:
        """Watch the theories of this reading too, and the files that its links lead to."""
        self._files = files
        linked = (each for each in files.path.glob("*") if notation_of(each.name))
        paths = (*files.theory_files, *files.theory_folders, *linked)
        self._elsewhere = {each.resolve() for each in paths}

    def __iter__(self) -> Iterator[Save]:
        while True:
            with suppress(FileNotFoundError):  # a folder went just as its watch began
                yield from self._while_folders_last()

    def _while_folders_last(self) -> Iterator[Save]:
        """A watch ends with its folder, which a checkout or an import may make anew."""
        folders = self._folders()
        batches = watch(
            *folders,
            watch_filter=None,
            recursive=False,
            step=_QUIET_MS,
            rust_timeout=_QUIET_MS,
            yield_on_timeout=True,
        )
        for number, batch in enumerate(batches):
            paths = {Path(name) for _, name in batch} - self._outputs
            if names := sorted({path.name for path in paths if self._is_input(path)}):
                yield Save(tuple(names))
            elif number == 0:
                yield Save()
            elif any(path.suffix in _OF_PROOFS for path in paths):
                yield Save(is_of_proofs=True)
            deleted = {Path(name) for change, name in batch if change is Change.deleted}
            if self._folders() != folders or not deleted.isdisjoint(folders):
                return

    def _folders(self) -> set[Path]:
        """For each input, the nearest folder that is there."""
        paths = self._inputs | self._elsewhere
        return {next(each for each in (path, *path.parents) if each.is_dir()) for path in paths}

    def _is_input(self, path: Path) -> bool:
        if path in self._inputs:
            return not path.is_dir()
        notation = notation_of(path.name)
        if notation is Notation.CAMILLE:  # any text, such as a log of our own output
            changed = (
                self._files.changed_on_disk() if self._files and not self._files.is_zip else []
            )
            was_model = any(each.name == path.name for each in changed)
            return was_model or is_model(DiskFolder(path.parent), path.name)
        return not path.name.startswith(".") and bool(notation or path.suffix in _OF_THEORIES)
