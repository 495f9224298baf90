"""A dataset: `manifest.json`, and a Rodin project under `mutants/` for each noticed mutant."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from eval.documents import EvalError, read_document, to_json
from eval.mutants.changes import Change, apply_changes, undo_changes
from eventb.formats import WriteError, load_project, save_as_rodin
from eventb.model import Problem, Project

MANIFEST = "manifest.json"

MutantId = Annotated[str, Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_-]*$")]


@dataclass(frozen=True, kw_only=True)
class Mutant:
    id: MutantId
    """Its folder's name. It follows from the model and the changes, and tells nothing of them."""
    project: str
    machine: str
    """The mutated component, which may be a context."""
    operator: str
    changes: Annotated[tuple[Change, ...], Field(min_length=1)]
    noticed: bool
    opens: tuple[str, ...] = ()
    """The POs that are open, and are not in the original; another component's after its name."""
    errors: tuple[str, ...] = ()
    """The errors, and the warnings that block verification, that the original does not have."""

    def __str__(self) -> str:
        return f"{self.project}/{self.machine}/" + "; ".join(map(str, self.changes))

    @property
    def in_abstract(self) -> bool:
        return all(change.in_abstract for change in self.changes)


@dataclass(frozen=True, kw_only=True)
class Origin:
    """A project, with what is wrong in it before any mutation. None of that is a target."""

    name: str
    open: tuple[tuple[str, str], ...] = ()
    """The machine and name of each open PO."""
    errors: tuple[Problem, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format: Literal[1] = 1
    seed: int
    operators: tuple[str, ...]
    sample: int | None = None
    projects: tuple[Origin, ...]
    mutants: tuple[Mutant, ...]

    @property
    def noticed(self) -> list[Mutant]:
        return [mutant for mutant in self.mutants if mutant.noticed]

    @property
    def digest(self) -> str:
        return hashlib.sha256(" ".join(m.id for m in self.noticed).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class MutantCase:
    """A noticed mutant with its model: all that a worker needs."""

    mutant: Mutant
    model: Project
    origin: Origin

    @property
    def original(self) -> Project:
        return undo_changes(self.model, self.mutant.machine, self.mutant.changes)


@dataclass(frozen=True)
class Dataset:
    folder: Path
    manifest: Manifest

    @property
    def noticed(self) -> list[Mutant]:
        return self.manifest.noticed

    def path_of(self, mutant: Mutant) -> Path:
        return self.folder / "mutants" / mutant.id

    def case(self, mutant: Mutant) -> MutantCase:
        model = replace(load_project(self.path_of(mutant)).project, name=mutant.project)
        origins = (each for each in self.manifest.projects if each.name == mutant.project)
        return MutantCase(mutant, model, next(origins, Origin(name=mutant.project)))


def load_dataset(folder: str | PathLike[str]) -> Dataset:
    folder = Path(folder)
    if folder.name == MANIFEST and folder.is_file():
        folder = folder.parent
    if not (folder / MANIFEST).exists():
        cause = f"holds no {MANIFEST}" if folder.exists() else "does not exist"
        raise EvalError(f"{folder}: {cause}; `eventb-repair mutate` makes a dataset from projects")
    return Dataset(folder, read_document(Manifest, folder / MANIFEST, "a dataset's manifest"))


def require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise EvalError(f"{folder}: is in use; give a new or empty folder for the dataset")


def save_dataset(
    folder: Path,
    manifest: Manifest,
    originals: Mapping[str, Project],
    progress: Callable[[int, int], None] | None = None,
) -> Dataset:
    """The manifest comes last, so a folder that has one is whole."""
    try:
        require_empty(folder)
        home = folder if folder.is_dir() else folder.absolute().parent
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".part", ".", home) as scratch:
            staged = Dataset(Path(scratch, "dataset"), manifest)
            (staged.folder / "mutants").mkdir(parents=True)
            noticed = staged.noticed
            for done, mutant in enumerate(noticed, 1):
                model = apply_changes(originals[mutant.project], mutant.machine, mutant.changes)
                save_as_rodin(replace(model, name=mutant.id), staged.path_of(mutant))
                if progress:
                    progress(done, len(noticed))
            (staged.folder / MANIFEST).write_bytes(to_json(manifest, indent=1))
            if home == folder:
                for name in ("mutants", MANIFEST):
                    (staged.folder / name).rename(folder / name)
            else:
                staged.folder.rename(folder)
    except WriteError as error:
        cause = str(error).removeprefix(f"{staged.folder / 'mutants'}{os.sep}")
        raise EvalError(f"{folder}: can't write the dataset: {cause}") from None
    except OSError as error:
        raise EvalError(f"{folder}: can't write the dataset: {error.strerror}") from None
    return Dataset(folder, manifest)
