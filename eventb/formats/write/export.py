"""Saves a model as new files, in Rodin's format or as text."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from eventb.formats.assembly import is_file_name
from eventb.formats.errors import FormatError, WriteError
from eventb.formats.locate.selection import read_document
from eventb.formats.text.printer import component_text
from eventb.formula import Language, to_unicode
from eventb.model import Clause, Component, Context, Machine, Project, language_of

_Printer = Callable[[Component, Language], str]


def save_as_rodin(project: Project, folder: Path) -> list[Path]:
    """One .bum or .buc for each component, and the `.project` that lets Rodin import them."""
    from eventb.formats.rodin.printer import component_xml, project_file

    def render(component: Component, language: Language) -> str:
        return component_xml(_in_unicode(component, language))

    files = _component_files(project, folder, render, ".bum", ".buc")
    files |= _theory_files(project, folder)
    return _save(folder, files | {".project": project_file(project.name).encode(errors="replace")})


def save_as_text(project: Project, folder: Path) -> list[Path]:
    """One .eventb for each component."""
    files = _component_files(project, folder, lambda c, _: component_text(c), ".eventb", ".eventb")
    return _save(folder, files)


def _theory_files(project: Project, folder: Path) -> dict[str, bytes]:
    """The theory path, and a copy of each deployed theory in a folder named after its project."""
    from eventb.formats.rodin.theory_reader import path_file

    files = {"TheoryPath.tul": path_file(project.theories)} if project.theories else {}
    for theory in (each for listed in project.theories for each in listed.closure):
        if not is_file_name(theory.project) or ":" in theory.project + theory.name:
            raise WriteError(f"{folder}: {theory.project!r} cannot be the name of a folder there")
        files[f"{theory.project}/{theory.name}.dtf"] = theory.file
    return files


def _in_unicode(component: Component, language: Language) -> Component:
    def spelt(clauses: tuple[Clause, ...]) -> tuple[Clause, ...]:
        return tuple(replace(clause, text=to_unicode(clause.text, language)) for clause in clauses)

    if isinstance(component, Context):
        return replace(component, axioms=spelt(component.axioms))
    events = tuple(
        replace(e, guards=spelt(e.guards), witnesses=spelt(e.witnesses), actions=spelt(e.actions))
        for e in component.events
    )
    invariants, variants = spelt(component.invariants), spelt(component.variants)
    return replace(component, invariants=invariants, variants=variants, events=events)


def _component_files(
    project: Project, folder: Path, render: _Printer, machine_suffix: str, context_suffix: str
) -> dict[str, bytes]:
    from eventb.formats.readback import confirm

    files: dict[str, bytes] = {}
    for component in project.components:
        suffix = machine_suffix if isinstance(component, Machine) else context_suffix
        name = component.name + suffix
        # Windows reads a colon as a drive's, and like macOS it ignores case.
        is_taken = name.lower() in map(str.lower, files)
        if not is_file_name(component.name) or name.startswith(".") or ":" in name or is_taken:
            raise WriteError(f"{folder}: {component.name!r} cannot be the name of a file there")
        language = language_of(project, component)
        try:
            files[name] = render(component, language).encode(errors="replace")
            confirm(read_document(folder / name, files[name]), [component], language)
        except FormatError as error:
            raise WriteError(
                f"{folder / name}: a faulty formula of {component.name} would not read back "
                f"({error.cause}); mend it first. Nothing was written"
            ) from None
        except ValueError as error:
            raise WriteError(f"{folder / name}: {error}; nothing was written") from None
    return files


def _save(folder: Path, files: dict[str, bytes]) -> list[Path]:
    from eventb.formats.write.output import NewFile, write_folder

    return write_folder(folder, {Path(name): NewFile([content]) for name, content in files.items()})
