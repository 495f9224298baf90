"""The names in Rodin's files, and how an element is spelled."""

import re
from collections.abc import Mapping

from eventb.model import Clause, Convergence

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
FORMULA_ATTRIBUTES = {
    "axiom": "predicate",
    "invariant": "predicate",
    "variant": "expression",
    "guard": "predicate",
    "witness": "predicate",
    "action": "assignment",
}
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
    return f"<{CORE}{kind}" + "".join(f' {key}="{_escape(value)}"' for key, value in pairs)


def clause_attributes(kind: str, clause: Clause) -> dict[str, str]:
    attributes = {"label": clause.label, FORMULA_ATTRIBUTES[kind]: clause.text}
    if clause.theorem:
        attributes["theorem"] = "true"
    return attributes | remarks(clause.comment, clause.generated)


def remarks(comment: str, generated: bool = False) -> dict[str, str]:
    """The attributes that most elements take, and that are left out when they say nothing."""
    attributes = {"comment": comment, "generated": "true" if generated else ""}
    return {key: value for key, value in attributes.items() if value}


def _escape(value: str) -> str:
    if found := re.search(_NOT_XML, value):
        raise ValueError(f"a Rodin file cannot hold U+{ord(found[0]):04X}, which is in {value!r}")
    return re.sub('[&<>"\t\n\r]', lambda c: _ESCAPES.get(c[0], f"&#{ord(c[0])};"), value)
