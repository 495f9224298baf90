"""Writes a component as a new Rodin file."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import NamedTuple

from eventb.formats.rodin import schema
from eventb.formats.rodin.schema import CORE, clause_attributes, remarks, start_tag
from eventb.model import (
    DEFAULT_VARIANT_LABEL,
    Clause,
    Component,
    Context,
    Declaration,
    Event,
    Machine,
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
    yield from _declarations("carrierSet", context.sets)
    yield from _declarations("constant", context.constants)
    yield from _clauses("axiom", context.axioms)


def _machine_parts(machine: Machine) -> Iterator[_Child]:
    yield from _targets("refinesMachine", [machine.refines] if machine.refines else [])
    yield from _targets("seesContext", machine.sees)
    yield from _declarations("variable", machine.variables)
    yield from _clauses("invariant", machine.invariants)
    yield from _clauses("variant", machine.variants)
    yield from map(_event, machine.events)


def _event(event: Event) -> _Child:
    codes = {convergence: code for code, convergence in schema.CONVERGENCES.items()}
    attributes = {
        "label": event.label,
        "convergence": codes[event.convergence],
        "extended": "true" if event.extended else "false",
    }
    children = (
        *_targets("refinesEvent", event.refines),
        *_declarations("parameter", event.parameters),
        *_clauses("guard", event.guards),
        *_clauses("witness", event.witnesses),
        *_clauses("action", event.actions),
    )
    return _Child("event", attributes | remarks(event.comment, event.generated), children)


def _targets(kind: str, names: Iterable[str]) -> Iterator[_Child]:
    return (_Child(kind, {"target": name}) for name in names)


def _declarations(kind: str, declarations: Iterable[Declaration]) -> Iterator[_Child]:
    return (_Child(kind, {"identifier": d.name} | remarks(d.comment)) for d in declarations)


def _clauses(kind: str, clauses: Iterable[Clause]) -> Iterator[_Child]:
    for clause in clauses:
        attributes = clause_attributes(kind, clause)
        if kind == "variant" and clause.label in ("", DEFAULT_VARIANT_LABEL):
            del attributes["label"]
        yield _Child(kind, attributes)
