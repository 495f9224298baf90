"""One machine before and after a repair: what each kind of objection is judged on."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

from eventb.explore import is_damaged
from eventb.model import Edit, ElementKind
from eventb.objections.objection import Objection
from eventb.pog import Obligation
from eventb.prover import Prover
from eventb.static import CheckedEvent, CheckedMachine

Remark: TypeAlias = Objection | str
"""A string is a note: a doubt for which there is no evidence either way."""


@dataclass(frozen=True)
class Revision:
    before: CheckedMachine
    after: CheckedMachine
    edits: tuple[Edit, ...]
    """Those to this machine. There are none if it only inherits or sees what was edited."""
    suspects: tuple[Obligation, ...]
    """The machine's POs that may have been false before the repair."""
    prover: Prover

    @property
    def name(self) -> str:
        return self.after.name

    def edited(self, op: Literal["add", "remove"], kind: ElementKind) -> list[Edit]:
        return [edit for edit in self.edits if (edit.op, edit.kind) == (op, kind)]

    @property
    def has_new_axioms(self) -> bool:
        return any(
            old.axioms != new.axioms
            for old, new in zip(self.before.contexts, self.after.contexts, strict=True)
        )

    @property
    def retypes(self) -> bool:
        """Whether a name has another type now, so that no earlier run fits the new machine."""
        old, new = self.before.types, self.after.types
        return any(new.get(name, type_) != type_ for name, type_ in old.items())

    @cached_property
    def touched(self) -> list[str]:
        """The labels of the events that are not what they were."""
        return [
            label
            for label, event in self.after.events.items()
            if differs(self.before.events.get(label), event)
        ]

    def intact_before(self, label: str) -> CheckedEvent | None:
        """The event as it was, unless a static error hid part of it."""
        event = self.before.events.get(label)
        return None if event is None or is_damaged(self.before, event) else event


def differs(old: CheckedEvent | None, new: CheckedEvent) -> bool:
    """Whether it may behave otherwise. A witness only serves the proofs."""

    def parts(event: CheckedEvent) -> object:
        written = event.source
        return event.guards, event.actions, written.refines, written.parameters

    return old is not new and (old is None or parts(old) != parts(new))
