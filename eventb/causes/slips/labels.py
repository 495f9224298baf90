"""A free label for a clause, in its author's style."""

from __future__ import annotations

import re
from itertools import count

from eventb.causes.slips.written import Written
from eventb.model import SLOTS, Edit, elements_of, free_label, replacement


def relabelled(written: Written) -> tuple[Edit, Edit]:
    """The edits that give the clause the next free number after that of the clause before it."""
    project, kind, prefix = written.checked.project, written.kind, SLOTS[written.kind].prefix
    stem = re.sub(r"\d+$", "", written.clause.label.strip())
    if not stem or any(stem == slot.prefix != prefix for slot in SLOTS.values()):
        stem = prefix or stem
    siblings = elements_of(written.owner, kind)
    index = next(i for i, each in enumerate(siblings) if each is written.clause)
    previous = (
        re.fullmatch(rf"{re.escape(stem)}(\d+)", siblings[index - 1].label) if index else None
    )
    first = int(previous[1]) + 1 if previous else 1 + (stem == written.clause.label)
    label = next(
        wanted
        for wanted in (f"{stem}{number}" for number in count(first))
        if free_label(project, kind, written.component.name, written.event, wanted) == wanted
    )
    return replacement(project, written.removal, label=label)
