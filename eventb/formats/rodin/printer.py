"""Writes a component as a new Rodin file."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import NamedTuple

from eventb.formats.rodin import schema
from eventb.formats.rodin.schema import CORE, remarks, start_tag
from eventb.model import (
    SLOTS,
    Component,
    Context,
    Event,
    Machine,
    Owner,
    elements_of,
    kinds_in,
)

_PROJECT_FILE = """\
<?xml version="1.0" encoding="UTF-8"?>
<projectDescription>
\t<name>{name}</name>
\t<buildSpec>
\t\t<buildCommand>
\t\t\t<name>org.rodinp.core.rodinbuilder</name>
\t\t</buildCommand>
\t</buildSpec>
\t<natures>
\t\t<nature>org.rodinp.core.rodinnature</nature>
\t</natures>
</projectDescription>
"""


class _Child(NamedTuple):
    kind: str
    attributes: Mapping[str, str]
    children: tuple["_Child", ...] = ()


def project_file(name: str) -> str:
    """The `.project` file by which Rodin knows a folder for one of its projects."""
    return _PROJECT_FILE.format(name=escape(name))


def component_xml(component: Component) -> str:
    if isinstance(component, Machine):
        kind, parts = "machineFile", _machine_parts(component)
        attributes = remarks(component.comment, component.generated)
    else:
        kind, parts = "contextFile", _context_parts(component)
        attributes = remarks(component.comment)
    root = start_tag(kind, None, attributes | {"configuration": schema.CONFIGURATION})
    root += f' version="{schema.VERSIONS[CORE + kind]}">'
    return "\n".join([schema.DECLARATION, root, *_lines(parts), f"</{CORE}{kind}>", ""])


def _lines(parts: Iterable[_Child]) -> Iterator[str]:
    for number, (kind, attributes, children) in enumerate(parts, 1):
        tag = start_tag(kind, f"element{number}", attributes)
        if children:
            yield from (tag + ">", *_lines(children), f"</{CORE}{kind}>")
        else:
            yield tag + "/>"


def _context_parts(context: Context) -> Iterator[_Child]:
    yield from _targets("extendsContext", context.extends)
    for each in context.sets:
        yield _Child("carrierSet", {"identifier": each.name} | remarks(each.comment))
    yield from _elements(context)


def _machine_parts(machine: Machine) -> Iterator[_Child]:
    yield from _targets("refinesMachine", [machine.refines] if machine.refines else [])
    yield from _targets("seesContext", machine.sees)
    yield from _elements(machine)
    yield from map(_event, machine.events)


def _event(event: Event) -> _Child:
    codes = {convergence: code for code, convergence in schema.CONVERGENCES.items()}
    attributes = {
        "label": event.label,
        "convergence": codes[event.convergence],
        "extended": "true" if event.extended else "false",
    }
    children = tuple(_elements(event))
    return _Child("event", attributes | remarks(event.comment, event.generated), children)


def _targets(kind: str, names: Iterable[str]) -> Iterator[_Child]:
    return (_Child(kind, {"target": name}) for name in names)


def _elements(owner: Owner) -> Iterator[_Child]:
    for kind in kinds_in(owner):
        for element in elements_of(owner, kind) if SLOTS[kind].form != "flag" else ():
            yield _Child(schema.tag_of(kind), schema.element_attributes(kind, element))
