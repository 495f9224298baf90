"""Where a new axiom goes, and how it is written there."""

from __future__ import annotations

from collections.abc import Sequence

from eventb.causes.axioms.declarations import is_about
from eventb.causes.axioms.guesses import Guess, contexts_seen
from eventb.drafting.spelling import spelled
from eventb.formula import Formula, free_names
from eventb.model import Context, Edit, Project, free_label, removal, replacement
from eventb.pog import Obligation
from eventb.static import CheckedProject

UNJUSTIFIED = "It assumes {}, which no PO can justify: only you can say that it is true."


def placed(
    checked: CheckedProject, guess: Guess, needy: Sequence[Obligation]
) -> tuple[Edit, ...] | None:
    """The edits that state the guess in the most abstract context that has all its names.

    It goes before the axioms whose POs need it. None if no context sees all the names.
    """
    project = checked.project
    if guess.replaces:
        name, label = guess.replaces
        gone = removal(project, name, None, label, "axiom")
        return replacement(project, gone, text=spelled(guess.formula, project.context(name)))
    seen = contexts_seen(checked, needy[0].component)
    home = next((each for each in seen if is_about(guess.formula, each.types)), None)
    if home is None:
        return None
    labels = {po.label for po in needy if po.component == home.name}
    needing = [i for i, axiom in enumerate(home.axioms) if axiom.label in labels]
    # Otherwise it goes before the first theorem by which its names have their types.
    unseen = free_names(guess.formula).keys() & home.constants.keys()
    before = None
    for index, axiom in enumerate(home.axioms):
        if index in needing or (axiom.theorem and not unseen):
            before = axiom.label
            break
        unseen -= free_names(axiom.formula).keys()
    return (stating(project, home.source, guess.formula, before),)


def stating(project: Project, context: Context, axiom: Formula, before: str | None) -> Edit:
    label = free_label(project, "axiom", context.name, None)
    return Edit("add", "axiom", context.name, None, label, spelled(axiom, context), before)
