"""Opening a project, and setting up what diagnoses it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from os import PathLike
from pathlib import Path

from eventb.errors import EventBError
from eventb.formats import FormatError, ProjectFiles, load_project
from eventb.formats.document import notation_of
from eventb.prover import Prover, ProverSettings
from eventb.repair import Checker, Progress
from eventb.stored import StoredProofs
from eventb_repair.api.recursion import deep_recursion

ProjectSource = ProjectFiles | str | PathLike[str]
Folders = str | PathLike[str] | Sequence[str | PathLike[str]]


@deep_recursion()
def load(project: ProjectSource, *, theories: Folders = ()) -> ProjectFiles:
    """Read a Rodin project folder, a zip of one, or one component file with its siblings.

    The model is in `.project`. The Theory plug-in's theories are sought first in the folders
    `theories`. Input that can't be read raises `EventBError`.
    """
    given = [theories] if isinstance(theories, str | PathLike) else theories
    if isinstance(project, ProjectFiles):
        if given:
            raise EventBError("this project is loaded already, so give `theories` to `load`")
        return project
    return load_project(Path(project), theories=[Path(each) for each in given])


def load_for(
    project: ProjectSource, components: Sequence[str], theories: Folders = ()
) -> ProjectFiles:
    """As `load`, but a fault in a file that none of these components needs is only noted."""
    try:
        return load(project, theories=theories)
    except FormatError:
        wanted = as_names(components)
        if isinstance(project, ProjectFiles) or not wanted or not Path(project).is_dir():
            raise
        for path in sorted(Path(project).iterdir()):
            if path.stem == wanted[0] and notation_of(path.name):
                files = load(path, theories=theories)
                if {each.name for each in files.project.components}.issuperset(wanted):
                    return files
        raise


@contextmanager
def open_checker(
    files: ProjectFiles,
    settings: ProverSettings | None = None,
    *,
    rodin_proofs: bool = True,
    progress: Progress | None = None,
) -> Iterator[Checker]:
    stored = StoredProofs(files.read_sibling, files.project.language)
    with Prover(settings or ProverSettings()) as prover:
        yield Checker(prover, stored, progress, trust_stored=rodin_proofs)


def as_names(names: Sequence[str]) -> Sequence[str]:
    """To a type checker one name is a sequence of strings too."""
    return [names] if isinstance(names, str) else names


def chosen_components(files: ProjectFiles, names: Sequence[str]) -> list[str]:
    """The named components, else the one whose file was given, else all."""
    known = [c.name for c in files.project.contexts] + [m.name for m in files.project.machines]
    names = as_names(names)
    for name in names:
        if unread := [problem for problem in files.unread if problem.component == name]:
            raise EventBError(unread[0].message)
        if name not in known:
            near = get_close_matches(name, known, 1)
            hint = f"did you mean '{near[0]}'?" if near else f"it has: {', '.join(known)}"
            raise EventBError(f"{files.project.name} has no component '{name}'; {hint}")
    if names:
        return [name for name in known if name in names]
    return [name for name in known if name in files.scope]
