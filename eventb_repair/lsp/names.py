"""What the name under the cursor stands for: its type, and where it is declared."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from eventb.formats.text import keywords
from eventb.formula import Binder, Formula, Name, Type, walk
from eventb.static import CheckedProject
from eventb_repair.lsp.places import Element, Place, Places

_WORD = re.compile(r"\w+'?")


@dataclass(frozen=True)
class Meaning:
    word: Place
    description: str
    definition: Place


def meaning_at(
    element: Element, offset: int, places: Places, checked: CheckedProject
) -> Meaning | None:
    node = element.node
    if element.component not in checked.contexts | checked.machines:
        return None
    if node.kind in keywords.REFERENCES:
        return _link(element, places, checked)
    if node.kind in keywords.DECLARATIONS and offset <= element.name_place.end:
        return _declared(node.name, element.name_place, element, places, checked)
    # A witness is labelled with the name that it is for.
    start = node.start if node.kind == "witness" else node.formula[0]
    words = _WORD.finditer(element.source.syntax.scanner.text, start, node.formula[1])
    word = next((each for each in words if each.start() <= offset <= each.end()), None)
    if word is None:
        return None
    place = element.at(*word.span())
    if bound := _bound(word[0], place, element, checked):
        declared = element.within(bound.span) if bound.span else place
        return Meaning(place, f"{_typed(bound.name, bound.type)}\nbound name", declared)
    return _declared(word[0].removesuffix("'"), place, element, places, checked)


def _link(element: Element, places: Places, checked: CheckedProject) -> Meaning | None:
    if element.event is None:
        target = places.components.get(element.name)
    else:
        above = checked.machines[element.component].source.refines
        target = places.event(above, element.name) if above else None
    if target is None:
        return None
    where = f" of {target.component}" if target.event else ""
    return Meaning(element.place, f"{target.node.kind} {target.name}{where}", target.name_place)


def _declared(
    name: str, word: Place, element: Element, places: Places, checked: CheckedProject
) -> Meaning | None:
    """A use leads to the nearest declaration, and a declaration to the one that it repeats."""
    found = [
        (declaration, type_)
        for owner, types in _scopes(element, places, checked)
        for declaration in owner.named(name, clauses=False)
        if declaration.node.kind in keywords.DECLARATIONS
        for type_ in [types.get(name)]
    ]
    if not found:
        return None
    declaration, type_ = found[0]
    target = next((each for each, _ in found if each.name_place != word), declaration)
    kind = "carrier set" if declaration.node.kind == "set" else declaration.node.kind
    owner = "/".join(filter(None, (declaration.component, declaration.event)))
    return Meaning(word, f"{_typed(name, type_)}\n{kind} of {owner}", target.name_place)


def _typed(name: str, type_: Type | None) -> str:
    return f"{name} has no type" if type_ is None else f"{name} ∈ {type_}"


def _scopes(
    element: Element, places: Places, checked: CheckedProject
) -> Iterator[tuple[Element, dict[str, Type]]]:
    """What may declare a name for this element, the nearest first, each with its types."""
    machine = checked.machines.get(element.component)
    if machine is None:
        own = checked.contexts[element.component]
        contexts = (*own.ancestors, own)
    else:
        contexts = machine.contexts
    labels = [] if element.event is None else [element.event]
    while machine is not None:
        for label in labels:
            if owner := places.event(machine.name, label):
                yield owner, machine.events[label].parameters if label in machine.events else {}
        if owner := places.components.get(machine.name):
            yield owner, machine.variables
        events = filter(None, map(machine.source.event, labels))
        labels, machine = [label for e in events for label in e.refined], machine.abstract
    for context in reversed(contexts):
        if owner := places.components.get(context.name):
            yield owner, context.types


def _bound(name: str, word: Place, element: Element, checked: CheckedProject) -> Name | None:
    """The innermost binder's declaration of this name."""
    found = None
    for formula in _formulas(element, checked):
        for node in walk(formula):
            if isinstance(node, Binder) and node.span:
                place = element.within(node.span)
                if place.start <= word.start and word.end <= place.end:
                    found = next((each for each in node.names if each.name == name), found)
    return found


def _formulas(element: Element, checked: CheckedProject) -> list[Formula]:
    """The clause's typed formulas; none if it is faulty."""
    if element.clause is None:
        return []
    label, machine = element.name, checked.machines.get(element.component)
    if machine is None:
        clauses = checked.contexts[element.component].axioms
    elif element.event is None:
        clauses = machine.invariants + machine.variants
    elif event := machine.events.get(element.event):
        if element.node.kind == "action":
            return [v for a in event.actions if a.label == label for v in a.assignment.values]
        clauses = event.guards + event.witnesses
    else:
        return []
    return [clause.formula for clause in clauses if clause.label == label]
