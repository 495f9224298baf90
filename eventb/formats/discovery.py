"""From the path that a user gives to the folder that holds the project."""

import re
from contextlib import suppress
from pathlib import Path

from eventb.formats import limits
from eventb.formats.document import Notation, notation_of
from eventb.formats.encoding import encoding_of
from eventb.formats.errors import FormatError, SeveralProjects, reason
from eventb.formats.sources import DiskFolder, Folder, Listing
from eventb.formats.text import keywords
from eventb.formats.text.parser import PROB_EXPORT, is_prob_export

_EXPECTED = "Rodin's .bum and .buc, or text in .eventb, .bumx, .bucx or .txt"
_BEFORE_HEADER = r'(?s)(?>\s|//[^\r\n]*|/\*.*?\*/|"[^"]*"|<{7}[^\r\n]*)*+'


def find_project(path: Path, name: str | None = None) -> tuple[Folder, str | None]:
    """The project's folder, and the component file if the path names one."""
    folder, filename = _resolve(path)
    if filename is not None:
        return folder, filename
    projects = _projects_below(folder)
    if name is not None:
        projects = [project for project in projects if project.name == name] or projects
    if len(projects) > 1:
        raise SeveralProjects(path, [project.path for project in projects])
    return projects[0], None


def find_projects(path: Path) -> list[Path]:
    """The path of each project in a folder or zip."""
    folder, filename = _resolve(path)
    return [path] if filename else [project.path for project in _projects_below(folder)]


def _resolve(path: Path) -> tuple[Folder, str | None]:
    try:
        if path.is_dir():
            return DiskFolder(path), None
        file = next((p for p in (path, *path.parents) if p.is_file()), None)
        is_zip = file is not None and _is_zip(file)
    except OSError as error:
        raise FormatError(path, f"cannot be read: {reason(error)}") from None
    if file is not None and is_zip:
        return _resolve_in_zip(file, path.relative_to(file).parts)
    if file != path:
        raise FormatError(path, "no such file or folder")
    return _named_file(DiskFolder(path.parent), path.name)


def _is_zip(file: Path) -> bool:
    with file.open("rb") as stream:
        return file.suffix.lower() == ".zip" or stream.read(4) == b"PK\x03\x04"


def _resolve_in_zip(archive: Path, parts: tuple[str, ...]) -> tuple[Folder, str | None]:
    from eventb.formats.archives import open_zip

    folder: Folder = open_zip(archive)
    for depth, part in enumerate(parts, 1):
        listing = folder.listing()
        if depth == len(parts) and part in listing.files:
            return _named_file(folder, part)
        if part in listing.folders:
            folder = folder.child(part)
            continue
        projects = _projects_below(folder)
        namesakes = [project for project in projects if project.name == part]
        if len(namesakes) != 1:
            paths = ", ".join(str(project.path) for project in projects)
            raise FormatError(folder.path / part, f"is not in the zip, which holds {paths}")
        folder = namesakes[0]
    return folder, None


def _named_file(folder: Folder, name: str) -> tuple[Folder, str | None]:
    if name == ".project":
        return folder, None
    if notation_of(name) is not None or _starts_as_model(_beginning(folder, name)):
        return folder, name
    raise FormatError(folder.path / name, _what_it_is(folder, [name]) or _not_a_model("is"))


def model_files(folder: Folder, listing: Listing) -> list[str]:
    """The files that hold components, leaving out read-me files and ProB's exports."""
    return [name for name in listing.files if _is_model(folder, name)]


def _is_model(folder: Folder, name: str) -> bool:
    notation = notation_of(name)
    if notation is None or name.startswith("."):
        return False
    if notation is Notation.ROSSI:
        return not is_prob_export(_beginning(folder, name))
    if notation is Notation.CAMILLE and notation_of(name[: -len(".txt")]) is None:
        return _starts_as_model(_beginning(folder, name))
    return True


def _beginning(folder: Folder, name: str) -> str:
    with suppress(FormatError, LookupError, UnicodeError):
        content = next(folder.chunks(name), b"")
        encoding = encoding_of(content)
        return content[len(encoding.mark) :].decode(encoding.codec, "replace")
    return ""


def _starts_as_model(text: str) -> bool:
    """A faulty model must count too, or it would be passed over in silence."""
    header = re.match(_BEFORE_HEADER + r"(?i:machine|context)\s+\S+", text)
    if header is None:
        return False
    words = "|".join(sorted(keywords.IN_CONTEXT | keywords.IN_MACHINE))
    rest = text[header.end() :]
    return bool(
        re.match(_BEFORE_HEADER + rf"(?i:(?:{words})\b|\Z)", rest)
        or re.search(r"(?im)^[ \t]*(?:end[ \t\r]*$|@\w)", rest)
    )


def _projects_below(top: Folder) -> list[Folder]:
    """A folder with a model is a project, whatever its own subfolders hold."""
    projects, level, seen = [], [top], 0
    for _ in range(limits.SEARCH_DEPTH + 1):
        below = []
        for folder in level:
            try:
                listing = folder.listing()
            except FormatError:
                if folder is top:
                    raise
                continue
            if model_files(folder, listing):
                projects.append(folder)
                continue
            seen += len(listing.files) + len(listing.folders)
            if seen > limits.ENTRIES:
                cause = f"has more than {limits.ENTRIES:,} files to search, which is the limit"
                raise FormatError(top.path, cause + "; give the project's own folder")
            below += [folder.child(n) for n in listing.folders if not n.startswith((".", "__"))]
        level = below
    if not projects:
        names = list(top.listing().files)
        raise FormatError(top.path, _what_it_is(top, names) or _not_a_model("holds"))
    return sorted(projects, key=lambda project: project.path)


def _not_a_model(verb: str) -> str:
    return f"{verb} no Event-B model (expected {_EXPECTED})"


def _what_it_is(folder: Folder, names: list[str]) -> str | None:
    """Why the files that users most often take for a model are not one."""
    for name in names:
        suffix = Path(name).suffix.lower()
        if suffix == ".eventb":
            return f"{name} {PROB_EXPORT}"
        if suffix in (".tuf", ".dtf", ".tul"):
            return f"{name} belongs to the Theory plug-in, which is not supported"
        if suffix in (".bcm", ".bcc", ".bpo", ".bps", ".bpr"):
            return f"{name} is a file that Rodin derives from a model; give the .bum or .buc"
        if suffix in (".mch", ".ref", ".imp"):
            return f"{name} is classical B, not Event-B"
        if suffix == ".zip":
            return f"{_not_a_model('holds')}; to read a zip, give its path: {folder.path / name}"
    return None
