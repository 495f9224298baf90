"""Edits that mend the slips which hide what a machine means: static errors, forgotten primes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from eventb.drafting.spelling import spelled
from eventb.model import (
    Clause,
    Edit,
    ElementKind,
    Problem,
    Project,
    removal,
    replacement,
)
from eventb.pog import Kind, Obligation
from eventb.search.generators.primes import as_meant
from eventb.search.generators.retyping import type_parameters, type_variables
from eventb.static import (
    CheckedMachine,
    CheckedProject,
    Code,
    Role,
    errors_of,
    try_edits,
)
from eventb.static.report import nearest

_TYPING = (Code.UNTYPED, Code.TYPE)
_LITERALS = ("TRUE", "FALSE", "BOOL")
_MOST_SLIPS = 50


@dataclass
class Mended:
    checked: CheckedProject
    refusal: Callable[[list[Edit]], str]
    edits: list[Edit] = field(default_factory=list)
    placeholders: dict[str, str] = field(default_factory=dict)
    """For an event, the label of a new guard that does no more than type its parameters."""
    typings: list[Edit] = field(default_factory=list)
    """The new invariants that do no more than type a variable."""

    def take(self, edits: list[Edit]) -> bool:
        """The edits are kept if they are allowed, and leave fewer errors."""
        if self.refusal(edits):
            return False
        checked, _ = try_edits(self.checked, edits)
        if len(errors_of(checked)) >= len(errors_of(self.checked)):
            return False
        self.checked = checked
        self.edits += edits
        return True


def mend_errors(
    checked: CheckedProject, name: str, targets: list[Problem], refusal: Callable[[list[Edit]], str]
) -> Mended:
    """`targets` are the errors to mend; others in the same events may go with them."""
    mended = Mended(checked, refusal)
    places = {error.event for error in targets}

    def errors() -> list[Problem]:
        found = errors_of(mended.checked)
        return [error for error in found if error.component == name and error.event in places]

    def machine() -> CheckedMachine:
        return mended.checked.machines[name]

    for _ in range(_MOST_SLIPS):
        slips = (error for error in errors() if error.code == Code.UNDECLARED)
        if not any(mended.take(_respelled(machine(), error)) for error in slips):
            break
    if any(error.event is None and error.code in _TYPING for error in errors()):
        typings = type_variables(mended.checked, machine())
        mended.typings = typings if mended.take(typings) else []
    for event in machine().source.events:
        if any(error.event == event.label and error.code in _TYPING for error in errors()):
            edit = type_parameters(mended.checked, machine(), event)
            if edit and mended.take([edit]):
                mended.placeholders[event.label] = edit.label
    return mended


def mend_primes(machine: CheckedMachine, failing: Iterable[Obligation]) -> list[Edit]:
    edits = []
    for po in failing:
        if po.kind is Kind.FIS and po.event:
            event = machine.events[po.event]
            for action in event.actions:
                own = action.label == po.label and not action.inherited and not action.default
                if own and (meant := as_meant(action.assignment)):
                    text = spelled(meant, machine.source)
                    edits += _rewritten(machine, po.event, "action", action.label, text)
    return edits


def _rewritten(
    machine: CheckedMachine, event: str | None, kind: ElementKind, label: str, text: str
) -> list[Edit]:
    alone = Project("", machines=(machine.source,))
    return list(replacement(alone, removal(alone, machine.name, event, label, kind), text=text))


def _respelled(machine: CheckedMachine, error: Problem) -> list[Edit]:
    """The clause with the declared name that is nearest to each use of an undeclared one."""
    event = machine.source.event(error.event) if error.event else None
    groups: dict[ElementKind, tuple[Clause, ...]] = {"invariant": machine.source.invariants}
    names = [name for name, role in machine.state.roles.items() if role is not Role.GONE]
    if event:
        groups = {"guard": event.guards, "action": event.actions}
        checked = machine.events.get(event.label)
        names = [name for name in names if machine.state.roles[name] is not Role.VANISHED]
        names += [
            *(each.name for each in event.parameters),
            *(checked.parameters if checked else ()),
        ]
    label = error.element.removeprefix(f"{error.event}/") if event else error.element
    for kind, clauses in groups.items():
        for clause in clauses:
            if clause.label != label or error.span is None or clause.theorem:
                continue
            start, end = error.span
            meant = nearest(clause.text[start:end], [*names, *_LITERALS])
            if meant is None:
                return []
            text = _with_name(clause.text, clause.text[start:end], meant)
            return _rewritten(machine, error.event, kind, label, text)
    return []


def _with_name(text: str, wrong: str, meant: str) -> str:
    return re.sub(rf"(?<!\w){re.escape(wrong)}(?!\w)", lambda _: meant, text)
