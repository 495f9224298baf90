"""The tools that edit any kind of element, in any component. They come with the search."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, ClassVar

from pydantic import Field

from eventb.formula import to_unicode
from eventb.model import (
    SLOTS,
    Edit,
    EditError,
    ElementKind,
    Event,
    clauses_in,
    elements_of,
    fact_kind,
    kinds_in,
    language_of,
    lemma_label,
    replacement,
)
from eventb.repair import addition
from tools.places import Place, places_at
from tools.proposals import Edits, errors_after, errors_text, make
from tools.spelling import choices
from tools.tool import Tool, ToolContext, ToolError
from tools.workspace import Workspace

TO_MEND = "To mend next: "
_Place = Annotated[
    str | None,
    Field(description="An event, a context or `machine/event`; null for the machine at hand."),
]
_Kind = Annotated[
    ElementKind,
    Field(description="`theorem` is the mark on a clause; with a formula, a new lemma."),
]


class AddElement(Tool):
    """Add an axiom, witness, variant, declaration, theorem or link to an abstract event."""

    name: ClassVar[str] = "add_element"
    edits: ClassVar[bool] = True

    kind: _Kind
    place: _Place = None
    label: str | None = Field(
        None,
        description="The name to declare or witness, the abstract event, or the clause to mark.",
    )
    formula: str | None = Field(None, description="Null for a declaration, link or mark.")

    def run(self, context: ToolContext) -> str:
        has_formula = bool(self.formula) if self.kind == "theorem" else SLOTS[self.kind].has_formula
        if has_formula != bool(self.formula):
            raise ToolError(f"A new {self.kind} {'needs a' if has_formula else 'has no'} formula.")

        def added(formula: str) -> Edits:
            return _addition(context.workspace, self.kind, self.place, self.label, formula)

        return _made(context, added(self.formula or ""), added if has_formula else None)


class RemoveElement(Tool):
    """Remove what `add_element` can add."""

    name: ClassVar[str] = "remove_element"
    edits: ClassVar[bool] = True

    kind: _Kind
    place: _Place = None
    label: str = Field(description="Its label or name.")

    def run(self, context: ToolContext) -> str:
        workspace = context.workspace
        edit = _removal(places_at(workspace, self.place), self.label, self.kind)
        takes_back = edit not in workspace.with_edits(edit)
        return _made(context, (edit,) if takes_back else _sound(workspace, (edit,)))


class ReplaceClause(Tool):
    """Give any clause another formula or label. It keeps its place and comment."""

    name: ClassVar[str] = "replace_clause"
    edits: ClassVar[bool] = True

    place: _Place = None
    label: str = Field(description="Its label now.")
    formula: str | None = Field(None, description="Null keeps it.")
    new_label: str | None = Field(None, description="Null keeps it.")

    def run(self, context: ToolContext) -> str:
        workspace = context.workspace
        project = workspace.project
        gone = _removal(places_at(workspace, self.place), self.label, None)
        language = language_of(project, project.component(gone.machine))

        def replaced(formula: str | None) -> Edits:
            text = to_unicode(formula.strip(), language) if formula else None
            _, new = replacement(project, gone, text=text, label=self.new_label)
            if (new.label, new.text) == (gone.label, gone.text):
                raise ToolError(f"{gone.label} is just that already.")
            return _sound(workspace, (gone, new), formula)

        return _made(context, replaced(self.formula), replaced)


def _made(
    context: ToolContext, edits: Edits, reworded: Callable[[str], Edits] | None = None
) -> str:
    _, left = errors_after(context.workspace, edits)
    return make(context, edits, reworded) + (f"\n{TO_MEND}{errors_text(left)}" if left else "")


def _sound(workspace: Workspace, edits: Edits, formula: str | None = None) -> Edits:
    if faults := errors_after(workspace, edits)[0]:
        raise ToolError(errors_text(faults), formula)
    return edits


def _addition(
    workspace: Workspace, kind: ElementKind, place: str | None, label: str | None, formula: str
) -> Edits:
    """The edits that add it in the first place that can take it.

    So an axiom goes to the most abstract context that has its names.
    """
    places = places_at(workspace, place)
    if kind == "theorem" and formula:
        return _lemma(workspace, places, label, formula)
    if kind == "theorem":
        fact = _removal(places, label or "", None, facts=True)
        return _sound(workspace, (replace(fact, op="add", kind=kind),))
    homes = [each for each in places if kind in kinds_in(each.owner)]
    if not homes:
        home = SLOTS[kind].owner.__name__.lower()
        raise ToolError(f"Name the {home} that the {kind} is for.")
    for each in homes[:-1] if kind == "axiom" else ():
        edits = _added_to(workspace, each, kind, label, formula)
        if not errors_after(workspace, edits)[0]:
            return edits
    return _sound(workspace, _added_to(workspace, homes[-1], kind, label, formula), formula or None)


def _lemma(workspace: Workspace, places: list[Place], label: str | None, formula: str) -> Edits:
    """The edit that adds a theorem in the first place that can take it, the last context first.

    There it has most axioms to follow from, and serves the initialisation too.
    """

    def stated(place: Place) -> Edits:
        name = label or lemma_label(workspace.project, place.component, place.event)
        [edit] = _added_to(workspace, place, fact_kind(place.owner), name, formula)
        return (replace(edit, theorem=True),)

    for edits in map(stated, reversed(places[1:])):
        if not errors_after(workspace, edits)[0] and not workspace.task.refusal(edits):
            return edits
    return _sound(workspace, stated(places[0]), formula)


def _added_to(
    workspace: Workspace, place: Place, kind: ElementKind, label: str | None, formula: str
) -> Edits:
    owner, known = place.owner, workspace.checked.diagnosis.checked
    if not SLOTS[kind].prefix and any(each.label == label for each in elements_of(owner, kind)):
        raise ToolError(f"{place} has the {kind} {label} already.")
    try:
        edit = addition(
            workspace.project, kind, place.component, place.event, formula, label, previous=known
        )
    except EditError as error:
        raise ToolError(f"{error}: give it as the label.") from None
    if kind == "extends" and isinstance(owner, Event) and label not in owner.refined:
        return replace(edit, kind="refines"), edit
    return (edit,)


def _removal(
    places: list[Place], label: str, kind: ElementKind | None, *, facts: bool = False
) -> Edit:
    """The edit that removes an element from the first place that has it. With no kind, a clause."""
    labels = []
    for place in places:
        owner = place.owner
        wanted = fact_kind(owner) if facts else kind
        held = clauses_in(owner)
        if wanted is not None:
            fits = wanted == "theorem" or wanted in kinds_in(owner)
            held = [(wanted, each) for each in elements_of(owner, wanted)] if fits else []
        labels += [element.label for _, element in held]
        # Of two with one label, the later is in error.
        for its_kind, element in reversed(held):
            if element.label == label:
                return Edit("remove", its_kind, place.component, place.event, label, element.text)
    lack = f"{places[0]} has no {kind or 'clause'} {label} of its own"
    raise ToolError(f"{lack}. {choices(label, labels)}")
