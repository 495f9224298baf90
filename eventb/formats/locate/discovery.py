"""From the path that a user gives to the folder that holds the project."""

import re
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from eventb.formats import limits
from eventb.formats.document import Notation, notation_of
from eventb.formats.encoding import skim
from eventb.formats.errors import FormatError, SeveralProjects, reason
from eventb.formats.locate.sources import DiskFolder, Folder, Listing
from eventb.formats.text import keywords
from eventb.formats.text.prob import PROB_EXPORT, is_prob_export

_EXPECTED = "Rodin's .bum and .buc, or text in .eventb, .bumx, .bucx or .txt"
_NEAR_MISS = (
    "looks like a model, but a text must start with `machine` or `context` (a title needs //), "
    f"and have a model's suffix: {_EXPECTED}"
)
_BEFORE_HEADER = r'(?s)(?>\s|//[^\r\n\v\f\x85\u2028\u2029]*|/\*.*?\*/|"[^"]*"|<{7}[^\r\n]*)*+'
_HEADER = (
    r"(?im)^[^\w\n]*(\w{5,9})[ \t:]+([\w.-]+)"
    r"(?=[ \t]*(?:$|/[/*]|(?:refines|sees|extends|variables|sets|constants)\b))"
)
_HEADING = r"(?im)^[ \t]*(sets|constants|axioms|variables|invariants|events?|refines|sees)\b"
_CLAUSE = (
    r"(?im)(?<!\S)@\w|[∈⊆≔]|:=|\w[ \t]*:[ \t]*(?:NAT|INT|BOOL)|\bevent\b.*\b(?:extends|refines)\b"
)
_END = r"(?im)\bend[ \t\r]*(?:$|//)"
_PROSE = re.compile(r"(?i)read.?me|(?:licen[cs]e|copying|change(?:s|log)|notes?|todo)\b")
_DOCUMENTS = (".md", ".rtf", ".tex")
_CLASSICAL_B = (".mch", ".ref", ".imp", ".sys")
_NOT_CLASSICAL = r"(?im)^[ \t]*(?:@\w+:?[ \t]|event[ \t]+\w)"
# Backups, and what Rodin derives.
_NEVER_READ = re.compile(r"(?i)(?:[~#]|[._](?:bak|old|orig|rej|tmp|save|bc[mc]|bp[ors]|log|zip))$")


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
    from eventb.formats.locate.archives import open_zip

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
    return [name for name in listing.files if is_model(folder, name)]


def is_model(folder: Folder, name: str) -> bool:
    notation = notation_of(name)
    if notation is None or name.startswith("."):
        return False
    if notation is Notation.ROSSI:
        return not is_prob_export(_beginning(folder, name))
    if notation is Notation.CAMILLE and notation_of(name[: -len(".txt")]) is None:
        return _starts_as_model(_beginning(folder, name), surely=bool(_PROSE.match(name)))
    return True


def resembles_model(folder: Folder, name: str, size: int) -> bool:
    """Whether a file that is not taken for a model holds one: under a title, or misnamed."""
    if name.startswith(".") or _is_prose(name) or _NEVER_READ.search(name):
        return False
    notation = notation_of(name)
    if notation is not Notation.CAMILLE and (notation or size > limits.MEGABYTE):
        return False
    try:
        text = skim(next(folder.chunks(name), b""))
    except FormatError:
        return notation is not None
    if re.match(r"(?:<\?xml[^>]*>)?\s*<org\.eventb\.core\.(?:machine|context)File", text):
        return True
    lines = "\n".join(text.splitlines())
    if name.lower().endswith(_CLASSICAL_B) and not re.search(_NOT_CLASSICAL, lines):
        return False
    headings = {word.lower() for word in re.findall(_HEADING, lines)}
    if notation is None:
        titled = lines.rstrip().lower().endswith("end") and bool(headings and headers_in(lines))
        return (titled or _starts_as_model(text, surely=True)) and bool(re.search(_CLAUSE, text))
    has_frame = bool(headers_in(lines)) or (len(headings) > 1 and bool(re.search(_END, lines)))
    return (
        has_frame and bool(headings or re.search(_END, lines)) and bool(re.search(_CLAUSE, lines))
    )


def quoted_in(folder: Folder, name: str) -> list[str]:
    """The components that a read-me or another document spells out."""
    text = _beginning(folder, name) if _is_prose(name) else ""
    is_formal = re.search(_CLAUSE, text) and re.search(_HEADING, text)
    return headers_in(re.sub(r"\\\w* ?", "", text)) if is_formal else []  # less its markup


def _is_prose(name: str) -> bool:
    return bool(_PROSE.match(name)) or name.lower().endswith(_DOCUMENTS)


def headers_in(text: str) -> list[str]:
    """The names on the lines that open a component, even with a slip in the keyword."""
    return [
        name
        for word, name in re.findall(_HEADER, "\n".join(text.splitlines()))
        if get_close_matches(word.lower(), keywords.COMPONENTS, 1, 0.8)
    ]


def _beginning(folder: Folder, name: str) -> str:
    with suppress(FormatError):
        return skim(next(folder.chunks(name), b""))
    return ""


def _starts_as_model(text: str, *, surely: bool = False) -> bool:
    """A faulty model must count too, or it would be passed over in silence."""
    header = re.match(_BEFORE_HEADER + r"(?i:machine|context)\s+\S+", text)
    if header is None:
        return False
    words = "|".join(sorted(keywords.IN_CONTEXT | keywords.IN_MACHINE))
    rest = text[header.end() :]
    if re.match(_BEFORE_HEADER + rf"(?i:(?:{words})\b|\Z)", rest):
        is_sentence = bool(re.match(r"(?:[ \t]+[^\s/]+){3}", rest)) and "@" not in rest
        return not (surely or is_sentence) or bool(re.search(_END, text))
    return not surely and bool(re.search(r"(?im)^[ \t]*(?:end[ \t\r]*$|@\w)", rest))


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
        for name, size in top.listing().files.items():
            if resembles_model(top, name, size):
                raise FormatError(top.path / name, _NEAR_MISS)
        raise FormatError(top.path, _what_it_is(top, names) or _not_a_model("holds"))
    return sorted(projects, key=lambda project: project.path)


def _not_a_model(verb: str) -> str:
    return f"{verb} no Event-B model (expected {_EXPECTED})"


def _what_it_is(folder: Folder, names: list[str]) -> str | None:
    """Why the files that users most often take for a model are not one."""
    if theory := next((name for name in names if name.endswith((".tuf", ".dtf"))), None):
        return f"{theory} is a theory of the Theory plug-in; give the project whose models use it"
    for name in names:
        suffix = Path(name).suffix.lower()
        if suffix == ".eventb":
            return f"{name} {PROB_EXPORT}"
        if suffix == ".tul":
            return f"{name} belongs to the Theory plug-in; give the project whose models use it"
        if suffix in (".bcm", ".bcc", ".bpo", ".bps", ".bpr"):
            return f"{name} is a file that Rodin derives from a model; give the .bum or .buc"
        if suffix in (".mch", ".ref", ".imp"):
            return f"{name} is classical B, not Event-B"
        if suffix == ".zip":
            return f"{_not_a_model('holds')}; to read a zip, give its path: {folder.path / name}"
    return None
