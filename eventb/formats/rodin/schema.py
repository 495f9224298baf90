"""The names in Rodin's files, and how an element is spelled."""

import re
from collections.abc import Mapping
from typing import assert_never

from eventb.model import DEFAULT_VARIANT_LABEL, SLOTS, Clause, Convergence, ElementKind

CORE = "org.eventb.core."
MACHINE_FILE = CORE + "machineFile"
CONTEXT_FILE = CORE + "contextFile"
VERSIONS = {MACHINE_FILE: 5, CONTEXT_FILE: 3}
CONFIGURATION = CORE + "fwd"
DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="no"?>'
GENERATOR = "org.eventb.emf.persistence.generator_ID"
CAMILLE_CACHE = (
    "org.eventb.texttools.text_representation",
    "org.eventb.texttools.text_lastmodified",
)

CHILDREN = {
    "contextFile": ("extendsContext", "carrierSet", "constant", "axiom"),
    "machineFile": ("refinesMachine", "seesContext", "variable", "invariant", "variant", "event"),
    "event": ("refinesEvent", "parameter", "guard", "witness", "action"),
}
KINDS = frozenset(kind for kinds in CHILDREN.values() for kind in kinds)
CONVERGENCES = {
    "0": Convergence.ORDINARY,
    "1": Convergence.CONVERGENT,
    "2": Convergence.ANTICIPATED,
}

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_NOT_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"


def start_tag(kind: str, name: str | None, attributes: Mapping[str, str]) -> str:
    """An element up to its closing bracket, with the attributes in the order Rodin saves them."""
    pairs = [] if name is None else [("name", name)]
    pairs += sorted((CORE + key, value) for key, value in attributes.items())
    return f"<{CORE}{kind}" + "".join(f' {key}="{escape(value)}"' for key, value in pairs)


def tag_of(kind: ElementKind) -> str:
    return "refinesEvent" if kind == "refines" else kind


def element_attributes(kind: ElementKind, element: Clause) -> dict[str, str]:
    """The attributes of an element. The first is the one that names it, if it has a name."""
    form = SLOTS[kind].form
    match form:
        case "predicate" | "expression" | "assignment":
            attributes = {"label": element.label, form: element.text}
        case "declaration":
            attributes = {"identifier": element.label}
        case "link":
            attributes = {"target": element.label}
        case "flag":
            raise ValueError(f"`{kind}` is an attribute of its event")
        case _:
            assert_never(form)
    if kind == "variant" and element.label in ("", DEFAULT_VARIANT_LABEL):
        del attributes["label"]
    if element.theorem:
        attributes["theorem"] = "true"
    return attributes | remarks(element.comment, element.generated)


def remarks(comment: str, generated: bool = False) -> dict[str, str]:
    """The attributes that most elements take, and that are left out when they say nothing."""
    attributes = {"comment": comment, "generated": "true" if generated else ""}
    return {key: value for key, value in attributes.items() if value}


def escape(value: str) -> str:
    if found := re.search(_NOT_XML, value):
        raise ValueError(f"a Rodin file cannot hold U+{ord(found[0]):04X}, which is in {value!r}")
    return re.sub('[&<>"\t\n\r]', lambda c: _ESCAPES.get(c[0], f"&#{ord(c[0])};"), value)
