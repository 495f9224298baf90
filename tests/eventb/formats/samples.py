"""Projects to read and edit, and the ways in which people's tools save them."""

import codecs
import shutil
from dataclasses import replace

import pytest

from eventb.formats import load_project
from eventb.model import Clause
from eventb.pog import all_obligations
from eventb.static import check_project
from tests.shared_data import ROOT, SHARED, needs_shared

EXAMPLES = ROOT / "examples"
OWN_PROJECTS = sorted(p for p in EXAMPLES.iterdir() if p.is_dir() and p.name != "faulty")
# The first needs a theory that is not deployed, and the second sees a context that it lacks.
_UNREADABLE = (SHARED / "corpus/exp-use-theory", SHARED / "text/camille/ispras-base-model")
RODIN_PROJECTS = [
    path
    for path in sorted([*SHARED.glob("corpus/*"), *SHARED.glob("cases/*")])
    if path not in _UNREADABLE
]
TEXT_PROJECTS = [path for path in sorted(SHARED.glob("text/*/*")) if path not in _UNREADABLE]

SAVED_AS = {
    "plain": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16-le": lambda text: codecs.BOM_UTF16_LE + _as_utf16(text).encode("utf-16-le"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + _as_utf16(text).encode("utf-16-be"),
    "no final line end": lambda text: text.rstrip().encode(),
}


def _as_utf16(text):
    return text.replace('encoding="UTF-8"', 'encoding="UTF-16"').replace("\n", "\r\n")


def each(paths):
    """A test for each project, and a skipped one that stands for the corpus if it is absent."""
    cases = [pytest.param(path, id=f"{path.parent.name}/{path.name}") for path in paths]
    if not RODIN_PROJECTS:
        cases.append(pytest.param(None, id="corpus", marks=needs_shared))
    return pytest.mark.parametrize("source", cases)


def folder_with(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def copy_of(source, folder):
    """A writable copy, without Rodin's large derived files."""
    ignored = shutil.ignore_patterns("*.bpo", "*.bps")
    shutil.copytree(source, folder, ignore=ignored, copy_function=shutil.copyfile)
    folder.chmod(0o755)
    return folder


def snapshot(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def machine_xml(body="", root=""):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<org.eventb.core.machineFile core:configuration="org.eventb.core.fwd" version="5"{root}>'
        f"\n{body}\n</org.eventb.core.machineFile>\n"
    ).replace("core:", "org.eventb.core.")


def lists_of(project):
    """Each list that a repair may edit, as (machine, event, field)."""
    for machine in project.machines:
        yield machine.name, None, "invariants"
        for event in machine.events:
            yield from ((machine.name, event.label, field) for field in ("guards", "actions"))


def clauses_at(project, place):
    machine, event, field = place
    owner = project.machine(machine)
    return getattr(owner if event is None else owner.event(event), field)


def spliced(project, place, start, stop, *added):
    machine, event, field = place
    old = clauses_at(project, place)
    new = {field: (*old[:start], *added, *old[stop:])}
    owner = project.machine(machine)
    if event is not None:
        target = owner.event(event)
        new = {"events": tuple(replace(e, **new) if e is target else e for e in owner.events)}
    return project.with_component(replace(owner, **new))


def add(folder, place, label, text, index=None):
    files = load_project(folder)
    index = len(clauses_at(files.project, place)) if index is None else index
    return files.write(spliced(files.project, place, index, index, Clause(label, text)))


def remove(folder, place, label):
    files = load_project(folder)
    index = [clause.label for clause in clauses_at(files.project, place)].index(label)
    return files.write(spliced(files.project, place, index, index + 1))


def meaning(project):
    """The errors and POs."""
    checked = check_project(project)
    problems = {(p.component, p.element, p.code) for p in checked.problems}
    return problems, {(o.component, o.name): o.sequent.goal for o in all_obligations(checked)}
