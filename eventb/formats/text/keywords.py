"""The words of the frame around the formulas. None is reserved: each counts only in its place."""

from eventb.model import SLOTS, Convergence

COMPONENTS = frozenset({"context", "machine"})
CONVERGENCES = frozenset(convergence.value for convergence in Convergence)
EVENT_OPENERS = CONVERGENCES | {"event"}

# A heading, and the kind of element listed under it.
CONTEXT_HEADINGS = {
    "extends": "extends",
    "sets": "set",
    "constants": "constant",
    "axioms": "axiom",
    "theorems": "axiom",
}
MACHINE_HEADINGS = {
    "refines": "refines",
    "sees": "sees",
    "variables": "variable",
    "invariants": "invariant",
    "theorems": "invariant",
    "variant": "variant",
    "variants": "variant",
    "events": "event",
}
EVENT_HEADINGS = {
    "status": "status",
    "refines": "refines",
    "extends": "refines",
    "any": "parameter",
    "where": "guard",
    "when": "guard",
    "with": "witness",
    "witness": "witness",
    "then": "action",
    "begin": "action",
}

HEADINGS = {"context": CONTEXT_HEADINGS, "machine": MACHINE_HEADINGS, "event": EVENT_HEADINGS}
"""Each lists its sections in their usual order, and the usual heading of a kind first."""

# CamilleX also declares elements one at a time.
CONTEXT_SINGLES = {
    "set": "set",
    "constant": "constant",
    "cst": "constant",
    "axiom": "axiom",
    "axm": "axiom",
    "theorem": "axiom",
    "thm": "axiom",
}
MACHINE_SINGLES = {
    "variable": "variable",
    "var": "variable",
    "invariant": "invariant",
    "inv": "invariant",
    "theorem": "invariant",
    "thm": "invariant",
}
CAMILLEX_EXTENSIONS = frozenset(
    {"includes", "synchronises", "record", "records", "contains", "agents"}
)

REFERENCES = frozenset({"extends", "refines", "sees"})
DECLARATIONS = frozenset({"set", "constant", "variable", "parameter"})
MAY_BE_THEOREMS = frozenset(kind for kind, slot in SLOTS.items() if slot.is_fact)

# The words that end a list in each place.
IN_CONTEXT = frozenset({*CONTEXT_HEADINGS, "end"})
IN_MACHINE = frozenset({*MACHINE_HEADINGS, *EVENT_OPENERS, "end"})
IN_EVENT = frozenset({*EVENT_HEADINGS, *EVENT_OPENERS, "end"})
ALL = IN_CONTEXT | IN_MACHINE | IN_EVENT | COMPONENTS | {"theorem", "skip"}
