"""Edits that mend the static errors which a lost typing leaves behind."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from eventb.model import (
    Edit,
    Problem,
)
from eventb.search.generators.retyping import type_parameters, type_variables
from eventb.static import (
    CheckedMachine,
    CheckedProject,
    Code,
    errors_of,
    try_edits,
)

_TYPING = (Code.UNTYPED, Code.TYPE)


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

    if any(error.event is None and error.code in _TYPING for error in errors()):
        typings = type_variables(mended.checked, machine())
        mended.typings = typings if mended.take(typings) else []
    for event in machine().source.events:
        if any(error.event == event.label and error.code in _TYPING for error in errors()):
            edit = type_parameters(mended.checked, machine(), event)
            if edit and mended.take([edit]):
                mended.placeholders[event.label] = edit.label
    return mended
