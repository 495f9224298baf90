"""Puts the components of several files together as one project."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from eventb.formats import limits
from eventb.formats.document import Document, Notation
from eventb.formats.errors import FormatError
from eventb.formats.text.labels import with_labels
from eventb.model import Component, Context, Machine, Project


def parse_project_text(text: str, name: str = "project") -> Project:
    """A project from one text that holds all its components."""
    from eventb.formats.text.reader import read_text  # A Rodin project has no use for it.

    content = text.encode(errors="replace")
    return assemble(name, [read_text(Path(name), content, Notation.CAMILLE)])


def references(component: Component) -> Iterator[tuple[str, str, type[Component]]]:
    """What a component needs: the verb, the other's name, and what the other must be."""
    if isinstance(component, Context):
        yield from (("extends", name, Context) for name in component.extends)
        return
    if component.refines is not None:
        yield "refines", component.refines, Machine
    yield from (("sees", name, Context) for name in component.sees)


def assemble(name: str, documents: Sequence[Document]) -> Project:
    homes: dict[str, Document] = {}
    components: dict[str, Component] = {}
    for document in documents:
        for component in document.components:
            if component.name in homes:
                cause = f"{component.name} is already defined in {homes[component.name].path.name}"
                if document.notation is not Notation.RODIN:
                    cause += "; to read one file without the other, give that file's path"
                raise _error(document, component.name, None, cause)
            homes[component.name] = document
            components[component.name] = component
    for component in components.values():
        _check_references(component, components, homes[component.name])
    ordered = [components[key] for key in _order(components, homes)]
    project = Project(
        name,
        tuple(component for component in ordered if isinstance(component, Context)),
        tuple(component for component in ordered if isinstance(component, Machine)),
    )
    is_rodin = all(document.notation is Notation.RODIN for document in documents)
    return project if is_rodin else with_labels(project)


def _check_references(component: Component, known: dict[str, Component], home: Document) -> None:
    if not is_file_name(component.name):
        cause = f"{component.name!r} cannot name a component: it would be a path, not a file's name"
        raise _error(home, component.name, None, cause)
    for verb, target, kind in references(component):
        if isinstance(known.get(target), kind):
            continue
        noun = kind.__name__.lower()
        cause = f"{component.name} {verb} {target}, "
        if target in known:
            cause += f"which is not a {noun}"
        else:
            cause += f"but that {noun} is missing from the project"
            others = {n.lower(): n for n, c in known.items() if isinstance(c, kind)}
            others.pop(component.name.lower(), None)
            if near := get_close_matches(target.lower(), others, 1, 0.8):
                cause += f" (did you mean {others[near[0]]}?)"
        raise _error(home, component.name, target, cause)


def _order(components: dict[str, Component], homes: dict[str, Document]) -> list[str]:
    """By length of the chain below, then by name: the same whatever files they came from."""
    needs = {name: [target for _, target, _ in references(c)] for name, c in components.items()}
    depths: dict[str, int] = {}
    try:
        for name in TopologicalSorter(needs).static_order():
            depths[name] = 1 + max((depths[target] for target in needs[name]), default=0)
            if depths[name] > limits.CHAIN_LENGTH:
                cause = f"{name} ends a chain of more than {limits.CHAIN_LENGTH} components"
                raise _error(homes[name], name, None, cause + ", which is the limit")
    except CycleError as error:
        cycle = error.args[1][::-1]
        verb = "refines" if isinstance(components[cycle[0]], Machine) else "extends"
        cause = "these components form a cycle: " + f" {verb} ".join(cycle)
        raise _error(homes[cycle[0]], cycle[0], cycle[1], cause) from None
    return sorted(depths, key=lambda name: (depths[name], name))


def is_file_name(name: str) -> bool:
    return name not in ("", ".", "..") and not any(sign in name for sign in "/\\\0")


def _error(document: Document, component: str, target: str | None, cause: str) -> FormatError:
    error = FormatError(document.path, cause, document.lines.get((component, None, target)))
    error.reference = None if target is None else (component, target)
    return error
