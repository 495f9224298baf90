"""Reads the Theory plug-in's files: a theory path, a deployed theory, and the source of one."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from eventb.formats.errors import FormatError
from eventb.formats.rodin.schema import CORE
from eventb.formats.rodin.xml import Element, read_xml
from eventb.theories.source import Datatype, Operator, Pairs, Theory

_THEORY = "org.eventb.theory.core."


class Reference(NamedTuple):
    project: str
    theory: str


def read_root(path: Path, content: bytes) -> Element:
    root = read_xml(path, content)[0]
    if not str(root.tag).startswith(_THEORY):
        raise FormatError(path, "is not a file of the Theory plug-in")
    return root


def references(root: Element) -> list[Reference]:
    """The theories that a path lists, or that a deployed theory imports."""
    found = []
    for element in root.iter(_THEORY + "availableTheory", _THEORY + "useTheory"):
        handle = _get(element, "availableTheory", "scTarget") or ""
        *_, project, file = ["", *handle.partition("|")[0].split("/")]
        if file:
            found.append(Reference(project, Path(file).stem))
    return found


def path_file(theories: Iterable[Theory]) -> bytes:
    """A theory path that lists these."""
    root = etree.Element(_THEORY + "theoryLanguageRoot")
    root.set(CORE + "configuration", _THEORY + "tul")
    projects: dict[str, Element] = {}
    for theory in theories:
        if theory.project not in projects:
            tag = _THEORY + "availableTheoryProject"
            attributes = {"name": theory.project, tag: f"/{theory.project}"}
            projects[theory.project] = etree.SubElement(root, tag, attributes)
        tag = _THEORY + "availableTheory"
        handle = f"/{theory.project}/{theory.name}.dtf|{_THEORY}deployedTheoryRoot#{theory.name}"
        etree.SubElement(projects[theory.project], tag, {"name": theory.name, tag: handle})
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def read_theory(name: str, root: Element, imports: tuple[Theory, ...]) -> Theory:
    """A source gives only what it spells out: no types, and no whole conditions."""
    operators = _all(root, "newOperatorDefinition", "axiomaticOperatorDefinition")
    return Theory(
        name,
        imports,
        tuple(map(_name, _all(root, "typeParameter"))),
        tuple(map(_name, _all(root, "axiomaticTypeDefinition"))),
        tuple(map(_datatype, _all(root, "datatypeDefinition"))),
        tuple(map(_operator, operators)),
        _labelled(root, "axiomaticDefinitionAxiom"),
        _labelled(root, "theorem"),
    )


def _all(parent: Element, *tags: str) -> Iterator[Element]:
    """The elements below, in their source's form or their deployed one, but for faulty ones."""
    both = [*tags, *(f"sc{tag[0].upper()}{tag[1:]}" for tag in tags)]
    found = parent.iterdescendants(*(_THEORY + tag for tag in both))
    return (element for element in found if _get(element, "hasError") != "true")


def _get(element: Element, *attributes: str) -> str | None:
    values = (element.get(prefix + each) for each in attributes for prefix in (_THEORY, CORE))
    return next((value for value in values if value is not None), None)


def _name(element: Element) -> str:
    return _get(element, "identifier") or element.get("name", "")


def _typed(parent: Element, tag: str) -> Pairs:
    return tuple((_name(each), _get(each, "type") or "") for each in _all(parent, tag))


def _labelled(root: Element, tag: str) -> Pairs:
    return tuple((_get(e, "label") or "", _get(e, "predicate") or "") for e in _all(root, tag))


def _datatype(element: Element) -> Datatype:
    constructors = _all(element, "datatypeConstructor")
    return Datatype(
        _name(element),
        tuple(_get(each, "givenType") or "" for each in _all(element, "typeArgument")),
        tuple((_name(each), _typed(each, "constructorArgument")) for each in constructors),
    )


def _operator(element: Element) -> Operator:
    direct = next(_all(element, "directOperatorDefinition"), None)
    recursive = next(_all(element, "recursiveOperatorDefinition"), None)
    cases = _all(element, "recursiveDefinitionCase")
    written = (f"({_get(each, 'predicate')})" for each in _all(element, "operatorWDcondition"))
    return Operator(
        _get(element, "syntaxSymbol", "label") or "",
        _typed(element, "operatorArgument"),
        None if _get(element, "formulaType") == "false" else _get(element, "type") or "",
        _get(element, "predicate") or " ∧ ".join(written) or "⊤",
        None if direct is None else _get(direct, "formula"),
        None if recursive is None else _get(recursive, "inductiveArgument"),
        tuple((_get(each, "expression") or "", _get(each, "formula") or "") for each in cases),
        _get(element, "notationType") == "INFIX",
    )
