"""Saves a model as new files, in Rodin's format or as text."""

from collections.abc import Callable
from pathlib import Path

from eventb.formats.assembly import is_file_name
from eventb.formats.document import Component
from eventb.formats.errors import FormatError, WriteError
from eventb.formats.selection import read_document
from eventb.formats.text.printer import component_text
from eventb.model import Machine, Project


def save_as_rodin(project: Project, folder: Path) -> list[Path]:
    """One .bum or .buc for each component, and the `.project` that lets Rodin import them."""
    from eventb.formats.rodin.printer import component_xml, project_file

    files = _component_files(project, folder, component_xml, ".bum", ".buc")
    return _save(folder, files | {".project": project_file(project.name).encode(errors="replace")})


def save_as_text(project: Project, folder: Path) -> list[Path]:
    """One .eventb for each component."""
    return _save(folder, _component_files(project, folder, component_text, ".eventb", ".eventb"))


def _component_files(
    project: Project,
    folder: Path,
    render: Callable[[Component], str],
    machine_suffix: str,
    context_suffix: str,
) -> dict[str, bytes]:
    from eventb.formats.readback import confirm

    components: list[Component] = [*project.contexts, *project.machines]
    files = {}
    for component in components:
        name = component.name + (
            machine_suffix if isinstance(component, Machine) else context_suffix
        )
        if not is_file_name(component.name) or name.startswith(".") or name in files:
            raise WriteError(f"{folder}: {component.name!r} cannot be the name of a file there")
        try:
            files[name] = render(component).encode(errors="replace")
            confirm(read_document(folder / name, files[name]), [component])
        except FormatError as error:
            raise WriteError(
                f"{folder / name}: a faulty formula of {component.name} would not read back "
                f"({error.cause}); mend it first. Nothing was written"
            ) from None
        except ValueError as error:
            raise WriteError(f"{folder / name}: {error}; nothing was written") from None
    return files


def _save(folder: Path, files: dict[str, bytes]) -> list[Path]:
    from eventb.formats.output import NewFile, write_folder

    return write_folder(folder, {Path(name): NewFile([content]) for name, content in files.items()})
