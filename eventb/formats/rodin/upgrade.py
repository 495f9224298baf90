"""Brings a file of an old version to today's, by the steps that Rodin takes on opening it."""

import re
from collections.abc import Callable

from lxml import etree

from eventb.formats.encoding import line_end
from eventb.formats.rodin import schema
from eventb.formats.rodin.schema import CORE
from eventb.formats.rodin.xml import Element, children, elements, is_true
from eventb.formula import (
    FormulaError,
    Language,
    parse_assignment,
    parse_expression,
    parse_predicate,
    to_text,
)
from eventb.model import INITIALISATION


def upgrade(root: Element, version: int, text: str) -> str:
    """Upgrades the tree in place, and gives its new text with the old text's line ends."""
    steps: list[Callable[[Element], None]] = [_configure, _respell_formulas, _merge_theorems]
    if root.tag == schema.MACHINE_FILE:
        steps[1:1] = [_rename_parameters, _extend_inherited_events]
    for step in steps[version:]:
        step(root)
    root.set("version", str(schema.VERSIONS[root.tag]))
    body = etree.tostring(root.getroottree(), encoding="unicode")
    declaration = re.match(r"<\?xml\s[^>]*>", text)
    head = declaration[0] + "\n" if declaration else ""
    return f"{head}{body}\n".replace("\n", line_end(text))


def _configure(root: Element) -> None:
    if root.get(CORE + "configuration") is None:
        root.set(CORE + "configuration", schema.CONFIGURATION)


def _rename_parameters(root: Element) -> None:
    for event in root.findall(CORE + "event"):
        for variable in event.findall(CORE + "variable"):
            variable.tag = CORE + "parameter"


def _extend_inherited_events(root: Element) -> None:
    for event in root.findall(CORE + "event"):
        inherited = is_true(event, "inherited")
        event.attrib.pop(CORE + "inherited", "")
        extended = inherited or is_true(event, "extended")
        event.set(CORE + "extended", "true" if extended else "false")
        if not inherited:
            continue
        del event[:]
        label = event.get(CORE + "label", "")
        if label != INITIALISATION:
            target = etree.SubElement(event, CORE + "refinesEvent", name="refines")
            target.set(CORE + "target", label)
            event.text = target.tail = "\n"


def _respell_formulas(root: Element) -> None:
    for element in elements(root):
        for attribute in ("predicate", "expression", "assignment"):
            if old := element.get(CORE + attribute):
                element.set(CORE + attribute, _respelled(old, attribute))
        attribute = CORE + ("label" if element.tag == CORE + "witness" else "identifier")
        if (name := element.get(attribute, "")) in ("partition", "partition'"):
            element.set(attribute, name.replace("partition", "partition1"))


def _respelled(text: str, attribute: str) -> str:
    """A formula keeps its layout unless today's language would read it differently."""
    parse = (
        parse_assignment
        if attribute == "assignment"
        else parse_predicate
        if attribute == "predicate"
        else parse_expression
    )
    try:
        meant = parse(text, Language(legacy=True))
    except FormulaError:
        return text
    try:
        return text if parse(text) == meant else to_text(meant)
    except FormulaError:
        return to_text(meant)


def _merge_theorems(root: Element) -> None:
    tag = CORE + ("invariant" if root.tag == schema.MACHINE_FILE else "axiom")
    others = root.findall(tag)
    theorems = root.findall(CORE + "theorem")
    # Theorems had internal names of their own, which may clash once the kinds are one.
    taken = {child.get("name") for child in children(root) if child.tag == tag}
    last = others[-1] if others else None
    for theorem in theorems:
        theorem.tag = tag
        theorem.set(CORE + "theorem", "true")
        if name := theorem.get("name"):
            while name in taken:
                name += "T"
            taken.add(name)
            theorem.set("name", name)
        if last is not None and root.index(theorem) < root.index(last):
            last.addnext(theorem)
        last = theorem
