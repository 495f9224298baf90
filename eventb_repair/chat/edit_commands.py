"""The slash commands that edit the model. Each is one call of a tool."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from eventb.errors import EventBError
from eventb.formula import FormulaError, parse_predicate
from eventb.model import SLOTS, ElementKind, Machine, clauses_in, elements_of, kinds_in
from eventb_repair.render.diff import diff_lines
from tools.editing import AddAction, AddGuard, AddInvariant, RemoveClause
from tools.elements import TO_MEND, AddElement, RemoveElement, ReplaceClause
from tools.places import named_places, places_at
from tools.tool import Tool
from tools.workspace import Workspace

if TYPE_CHECKING:
    from eventb_repair.chat.shell import Shell

Handler = Callable[["Shell", str], None]


def split_event(machine: Machine, text: str) -> tuple[str, str]:
    """An event's label, and what follows it."""
    return _split((event.label for event in machine.events), text)


def split_place(workspace: Workspace, text: str) -> tuple[str | None, str]:
    """The event or component that the text begins with, if more follows, and the rest."""
    places = [name for name in named_places(workspace) if text.startswith((f"{name} ", f"{name}/"))]
    place = max(places, key=len, default=None)
    return place, text if place is None else text[len(place) + 1 :].lstrip()


def _split(names: Iterable[str], text: str) -> tuple[str, str]:
    """The name, which may hold spaces, or else the word that the text begins with; and the rest."""
    text = text.removeprefix("@")
    begun = [name for name in names if f"{text} ".startswith(f"{name} ")]
    name = max(begun, key=len, default=text.partition(" ")[0])
    return name, text[len(name) :].lstrip()


def _split_clause(workspace: Workspace, text: str) -> tuple[str | None, str, str]:
    """The place and the label that the text begins with, and the rest."""
    place, rest = split_place(workspace, text)
    owners = (each.owner for each in places_at(workspace, place))
    return place, *_split((clause.label for o in owners for _, clause in clauses_in(o)), rest)


def _guard(shell: Shell, text: str) -> None:
    event, predicate = split_event(shell.session.workspace.source(), text)
    _edit(shell, AddGuard, event=event, predicate=predicate)


def _action(shell: Shell, text: str) -> None:
    event, assignment = split_event(shell.session.workspace.source(), text)
    _edit(shell, AddAction, event=event, assignment=assignment)


def _invariant(shell: Shell, predicate: str) -> None:
    _edit(shell, AddInvariant, predicate=predicate)


def _is_predicate(text: str) -> bool:
    try:
        parse_predicate(text)
    except FormulaError:
        return False
    return True


def _axiom(shell: Shell, text: str) -> None:
    # A constant may have the name of a context.
    place, predicate = (
        (None, text) if _is_predicate(text) else split_place(shell.session.workspace, text)
    )
    _edit(shell, AddElement, kind="axiom", place=place, formula=predicate)


def _witness(shell: Shell, text: str) -> None:
    machine = shell.session.workspace.source()
    label, rest = split_event(machine, text)
    name, predicate = _split((), rest)
    event = machine.event(label)
    if event and any(each.label == name for each in event.witnesses):
        _edit(shell, ReplaceClause, place=label, label=name, formula=predicate)
    else:
        _edit(shell, AddElement, kind="witness", place=label, label=name, formula=predicate)


def _variant(shell: Shell, expression: str) -> None:
    match shell.session.workspace.source().variants:
        case [only]:
            _edit(shell, ReplaceClause, label=only.label, formula=expression)
        case _:
            _edit(shell, AddElement, kind="variant", formula=expression)


def _naming(kind: ElementKind) -> Handler:
    def add(shell: Shell, text: str) -> None:
        place, name = split_place(shell.session.workspace, text)
        if place is None and " " in name:
            place, name = _split((), name)
        _edit(shell, AddElement, kind=kind, place=place, label=name)

    return add


def _theorem(shell: Shell, text: str) -> None:
    """A predicate is a new lemma, and a label names the clause whose mark is to change."""
    workspace = shell.session.workspace
    for place, predicate in (None, text), split_place(workspace, text):
        if _is_predicate(predicate):
            _edit(shell, AddElement, kind="theorem", place=place, formula=predicate)
            return
    place, label = _place_and_label(workspace, text)
    clauses = (c for each in places_at(workspace, place) for _, c in clauses_in(each.owner))
    is_marked = next((clause.theorem for clause in clauses if clause.label == label), False)
    _edit(
        shell, RemoveElement if is_marked else AddElement, kind="theorem", place=place, label=label
    )


def _replace(shell: Shell, text: str) -> None:
    place, label, formula = _split_clause(shell.session.workspace, text)
    if not formula:
        raise EventBError(f"Give the new formula after {label}.")
    _edit(shell, ReplaceClause, place=place, label=label, formula=formula)


def _label(shell: Shell, text: str) -> None:
    place, label, new = _split_clause(shell.session.workspace, text)
    if not new:
        raise EventBError(f"Give the new label after {label}.")
    _edit(shell, ReplaceClause, place=place, label=label, new_label=new.removeprefix("@"))


def _remove(shell: Shell, text: str) -> None:
    """An element goes by its label or name, or by its kind if it is the only one of that."""
    workspace = shell.session.workspace
    place, label = _place_and_label(workspace, text)
    places = places_at(workspace, place)
    for each in places:
        for kind in sorted(kinds_in(each.owner), key=lambda kind: not SLOTS[kind].has_formula):
            names = [element.label for element in elements_of(each.owner, kind)]
            if label in names or (label == kind and len(names) == 1):
                name = label if label in names else names[0]
                _edit(shell, RemoveElement, kind=kind, place=str(each), label=name)
                return
    if places[0].component != workspace.machine:
        raise EventBError(f"{places[0]} has no {label}. /show {places[0].component} prints it.")
    _edit(shell, RemoveClause, event=places[0].event, label=label)  # for its advice


def _place_and_label(workspace: Workspace, text: str) -> tuple[str | None, str]:
    if any(clause.label == text for clause in workspace.source().invariants):
        return None, text
    place, label = split_place(workspace, text)
    if place is None and " " in label:
        place, label = _split((), label)
    return place, label.removeprefix("@")


def _edit(shell: Shell, tool: type[Tool], **arguments: str | None) -> None:
    before = shell.session.workspace.project
    result = shell.session.toolbox("user").call(
        tool.name, json.dumps(arguments, ensure_ascii=False)
    )
    if not result.ok:
        raise EventBError(result.text)
    shell.screen.show(diff_lines(before, shell.session.workspace.project))
    if (last := result.text.splitlines()[-1]).startswith(TO_MEND):
        shell.screen.say((last, "yellow"))


EDIT_COMMANDS: dict[str, tuple[str, str, Handler]] = {
    "/guard": ("EVENT PREDICATE", "Add a guard.", _guard),
    "/action": ("EVENT ASSIGNMENT", "Add an action.", _action),
    "/invariant": ("PREDICATE", "Add an invariant.", _invariant),
    "/axiom": ("[CONTEXT] PREDICATE", "Add an axiom.", _axiom),
    "/witness": ("EVENT NAME PREDICATE", "Set a witness.", _witness),
    "/variant": ("EXPRESSION", "Set the variant.", _variant),
    "/variable": ("NAME", "Declare a variable.", _naming("variable")),
    "/constant": ("[CONTEXT] NAME", "Declare a constant.", _naming("constant")),
    "/parameter": ("EVENT NAME", "Declare a parameter.", _naming("parameter")),
    "/refines": ("EVENT ABSTRACT", "Have an event refine an abstract one.", _naming("refines")),
    "/extends": ("EVENT ABSTRACT", "Have it extend one.", _naming("extends")),
    "/theorem": ("[EVENT] PREDICATE|LABEL", "Add a lemma, or toggle a clause's mark.", _theorem),
    "/replace": ("[EVENT] LABEL FORMULA", "Give a clause another formula.", _replace),
    "/label": ("[EVENT] LABEL NEW", "Give a clause another label.", _label),
    "/remove": ("[EVENT] LABEL", "Remove a clause, a declaration or a link.", _remove),
}
"""Each with its arguments and its purpose."""
