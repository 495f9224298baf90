"""Finds the theories on a project's theory path, and tells which components lack one."""

from __future__ import annotations

import os
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path
from typing import TYPE_CHECKING

from eventb import formula
from eventb.advice import Advice
from eventb.formats import limits
from eventb.formats.assembly import references
from eventb.formats.errors import FormatError
from eventb.formats.locate.sources import DiskFolder, Folder, Listing
from eventb.model import SLOTS, Component, Problem, Project, Severity, all_clauses, declared_in
from eventb.theories import Theory, TheoryError, language_with, library_of

if TYPE_CHECKING:
    from eventb.formats.rodin.theory_reader import Reference

MISSING_THEORY = "missing-theory"
_LEVELS_UP = 2
_LEVELS_DOWN = 3
_MOST_FOLDERS = 2000
_LONGEST_IMPORTS = 50


class TheoryPath:
    """The deployed theories that a project sees, and why it can't see the others."""

    def __init__(self, folder: Folder, listing: Listing, given: Sequence[Path]) -> None:
        usual = filter(None, os.environ.get("EVENTB_REPAIR_THEORIES", "").split(os.pathsep))
        self._folder, self._given = folder, (*given, *map(Path, usual))
        self.theories: tuple[Theory, ...] = ()
        self.faults: list[str] = []
        self.notes: list[str] = []
        self.files: dict[Path, bytes] = {}
        """The files on disk that they were read from."""
        self._read: dict[Reference, Theory] = {}
        paths = [name for name in listing.files if name.endswith(".tul")]
        if len(paths) == 1:
            self._follow(paths[0])
        elif paths:
            self.faults.append(f"Rodin takes one theory path, and there are {', '.join(paths)}")
        elif own := [name for name in listing.files if name.endswith((".tuf", ".dtf"))]:
            self.faults.append(f"{own[0]} of the Theory plug-in is on no theory path (.tul)")

    def _content(self, folder: Folder, name: str) -> bytes:
        content = folder.read(name, limits.COMPONENT_BYTES)
        if isinstance(folder, DiskFolder):
            self.files[folder.path / name] = content
        return content

    def _follow(self, name: str) -> None:
        from eventb.formats.rodin import theory_reader  # lxml is slow to import

        try:
            content = self._content(self._folder, name)
            listed = theory_reader.references(theory_reader.read_root(Path(name), content))
        except FormatError as error:
            self.faults.append(str(error))
            return
        found, clashing = [], set[Theory]()
        for reference in listed:
            try:
                found.append(self._theory(reference, self._folder, ()))
            except (FormatError, TheoryError) as error:
                self.faults.append(str(error))
        # Of two that define one name, neither is used: the model may mean the other.
        for pair in combinations(found, 2):
            try:
                language_with(pair)
            except TheoryError as error:
                self.faults.append(str(error))
                clashing.update(pair)
        self.theories = tuple(each for each in found if each not in clashing)

    def _theory(self, wanted: Reference, near: Folder, importers: tuple[Reference, ...]) -> Theory:
        from eventb.formats.rodin import theory_reader
        from eventb.theories.staleness import first_difference

        if wanted in importers or len(importers) > _LONGEST_IMPORTS:
            raise TheoryError(f"the imports of the theory {wanted.theory} have no end")
        if wanted not in self._read:
            home, name = self._home(wanted, near), wanted.theory + ".dtf"
            content = self._content(home, name)
            root = theory_reader.read_root(home.path / name, content)
            used = theory_reader.references(root)
            imports = tuple(self._theory(each, home, (*importers, wanted)) for each in used)
            theory = theory_reader.read_theory(wanted.theory, root, imports)
            theory = replace(theory, project=wanted.project, file=content)
            self.notes += [
                f"the definition of {symbol} in {name} is not used: {cause}"
                for symbol, cause in library_of(theory).unusable.items()
            ]
            self._read[wanted] = theory
            with suppress(FormatError):
                if (source := wanted.theory + ".tuf") in home.listing().files:
                    root = theory_reader.read_root(Path(source), self._content(home, source))
                    written = theory_reader.read_theory(wanted.theory, root, imports)
                    if where := first_difference(written, theory):
                        self.notes.append(
                            f"{source} differs from the deployed {name} in {where}; models use "
                            "what is deployed, so deploy it again in Rodin"
                        )
        return self._read[wanted]

    def _home(self, wanted: Reference, near: Folder) -> Folder:
        """The nearest folder of the named project. Two that differ are not chosen between."""
        name = wanted.theory + ".dtf"
        given: list[Folder] = [DiskFolder(each) for each in self._given]
        for folder in given:
            if not folder.path.is_dir():
                raise TheoryError(f"{folder.path}, given for theories, is not a folder")
        around = [self._folder]
        while len(around) <= _LEVELS_UP and (parent := around[-1].parent()):
            around.append(parent)
        undeployed = None
        for top in (*given, near, *around):
            homes = []
            for folder, listing in islice(_below(top), _MOST_FOLDERS):
                if name in listing.files and (
                    folder in given or _is_project(folder, listing, wanted)
                ):
                    homes.append(folder)
                elif wanted.theory + ".tuf" in listing.files and name not in listing.files:
                    undeployed = undeployed or folder
            if homes and homes[0] is top:
                return top
            if len({home.read(name, limits.COMPONENT_BYTES) for home in homes}) > 1:
                both = f"{homes[0].path} and {homes[-1].path}"
                raise TheoryError(f"{both} hold different versions of {name}; {Advice.THEORIES}")
            if homes:
                return homes[0]
        if name in near.listing().files and not undeployed:
            self.notes.append(
                f"no project {wanted.project} was found, so {near.path / name} is used"
            )
            return near
        if undeployed:
            raise TheoryError(
                f"the theory {wanted.theory} in {undeployed.path} is not deployed: it has no {name}"
            )
        places = ", ".join(str(folder.path) for folder in (*given, around[-1]))
        raise TheoryError(
            f"the theory {wanted.theory} is missing: there is no {wanted.project}/{name} in or "
            f"below {places}; {Advice.THEORIES}"
        )

    def applied(self, project: Project) -> tuple[Project, list[Problem]]:
        """The project with its theories, less the components that may need a missing one.

        Their clauses would look faulty, and be "repaired".
        """
        project = replace(project, theories=self.theories)
        if not self.faults:
            return project, []
        cause, declared = "; ".join(self.faults), declared_in(project.components)
        lacking: dict[str, str] = {}
        for component in project.components:
            needed = [name for _, name, _ in references(component) if name in lacking]
            if needed:
                lacking[component.name] = f"it needs {needed[0]}, which lacks a theory"
            elif use := _foreign_use(component, declared, project.language):
                lacking[component.name] = f"{use}, and {cause}"
        if len(lacking) == len(project.components):
            name, why = next(iter(lacking.items()))
            raise FormatError(self._folder.path, f"{name} can't be checked: {why}")
        if not lacking:
            self.notes.append(f"{cause}; no component needs it")
        problems = [
            Problem(name, "", Severity.ERROR, MISSING_THEORY, f"{name} was not checked: {why}")
            for name, why in lacking.items()
        ]
        contexts = tuple(each for each in project.contexts if each.name not in lacking)
        machines = tuple(each for each in project.machines if each.name not in lacking)
        return replace(project, contexts=contexts, machines=machines), problems


def _below(top: Folder) -> Iterator[tuple[Folder, Listing]]:
    level = [top]
    for _ in range(_LEVELS_DOWN + 1):
        below = []
        for folder in level:
            with suppress(FormatError):
                listing = folder.listing()
                yield folder, listing
                below += [folder.child(n) for n in listing.folders if not n.startswith(".")]
        level = below


def _is_project(folder: Folder, listing: Listing, wanted: Reference) -> bool:
    """Eclipse keeps a project's name in a file, and its folder may be called otherwise."""
    if folder.name == wanted.project or ".project" not in listing.files:
        return folder.name == wanted.project
    description = folder.read(".project", limits.COMPONENT_BYTES)
    return description.partition(b"<name>")[2].startswith(f"{wanted.project}<".encode())


def _foreign_use(
    component: Component, declared: Container[str], language: formula.Language
) -> str | None:
    language = language.declaring(declared)
    for kind, clause in all_clauses(component):
        try:
            if SLOTS[kind].form == "assignment":
                names = formula.assignment_names(formula.parse_assignment(clause.text, language))
            elif SLOTS[kind].form == "expression":
                names = formula.free_names(formula.parse_expression(clause.text, language))
            else:
                names = formula.free_names(formula.parse_predicate(clause.text, language))
        except formula.FormulaError:
            return f"its {clause.label} can't be parsed"
        for name in names:
            if name.removesuffix("'") not in declared:
                return f"its {clause.label} uses {name}, which no component declares"
    return None
