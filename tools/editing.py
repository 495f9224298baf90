"""The tools that edit the machine at hand."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

from pydantic import Field

from eventb.formula import (
    FormulaError,
    assignment_names,
    displayable,
    free_names,
    parse_assignment,
    parse_predicate,
)
from eventb.model import (
    INITIALISATION,
    SLOTS,
    Edit,
    EditError,
    ElementKind,
    Event,
    Machine,
    Problem,
    apply_edits,
    removal,
)
from eventb.pog import Kind
from eventb.repair import addition, edit_errors
from eventb.static import check_project
from tools.proposals import Edits, errors_text, make
from tools.spelling import choices, nearest, words
from tools.tool import Tool, ToolContext, ToolError
from tools.wording import place_text
from tools.workspace import Workspace


class AddGuard(Tool):
    """Add a guard."""

    name: ClassVar[str] = "add_guard"
    edits: ClassVar[bool] = True

    event: str = Field(description="Its label.")
    predicate: str = Field(description="With no label.")

    def run(self, context: ToolContext) -> str:
        return _add(context, "guard", self.event, self.predicate)


class AddAction(Tool):
    """Add an action."""

    name: ClassVar[str] = "add_action"
    edits: ClassVar[bool] = True

    event: str = Field(description="Its label.")
    assignment: str = Field(description="With no label.")

    def run(self, context: ToolContext) -> str:
        return _add(context, "action", self.event, self.assignment)


class AddInvariant(Tool):
    """Add an invariant."""

    name: ClassVar[str] = "add_invariant"
    edits: ClassVar[bool] = True

    predicate: str = Field(description="With no label.")

    def run(self, context: ToolContext) -> str:
        return _add(context, "invariant", None, self.predicate)


class RemoveClause(Tool):
    """Remove a guard, action or invariant."""

    name: ClassVar[str] = "remove_clause"
    edits: ClassVar[bool] = True

    event: str | None = Field(None, description="Null for an invariant.")
    label: str = Field(description="Such as grd1.")

    def run(self, context: ToolContext) -> str:
        workspace = context.workspace
        # One that was added to an earlier machine goes by its whole place, and leads back there.
        added = {place_text(edit): edit for edit in workspace.edits if edit.op == "add"}
        if self.label in added:
            edit = replace(added[self.label], op="remove")
        else:
            edit = _removal(workspace, _event_meant(workspace, self.event), self.label)
        done = make(context, (edit,))
        if isinstance(workspace.project.component(edit.machine), Machine):
            workspace.machine = edit.machine
        return done


def _addition(workspace: Workspace, kind: ElementKind, event: str | None, text: str) -> Edits:
    """The edit that adds this clause, unless it would bring in an error."""
    if event is not None:
        _event(workspace, event)
    if (kind, event) == ("guard", INITIALISATION):
        raise ToolError(
            f"{event} can't have a guard. `add_action` gives a variable its first value.", text
        )
    known = workspace.checked.diagnosis.checked
    try:
        edit = addition(
            workspace.project, kind, workspace.source().name, event, text, previous=known
        )
        problems = edit_errors(workspace.task.project, workspace.edits, edit, previous=known)
        edit = edit if problems else _before_theorems(workspace, edit)
    except (EditError, FormulaError) as error:
        raise ToolError(str(error), text) from None
    if problems:
        raise ToolError(errors_text(problems) + _respellings(workspace, edit, problems), text)
    if label := _repeated(workspace, edit):
        twin = f"{label} of {event or edit.machine}"
        if any((e.op, e.place, e.label) == ("add", edit.place, label) for e in workspace.edits):
            raise ToolError(f"You have added that already, as {twin}. `run_prover` checks it.")
        raise ToolError(f"That is {twin} already, and the POs fail with it. Try another edit.")
    return (edit,)


def _repeated(workspace: Workspace, edit: Edit) -> str | None:
    """The label of the guard or invariant that an added one repeats."""
    if not edit.adds_fact:
        return None
    project = apply_edits(workspace.project, [edit])
    typed = check_project(project, workspace.checked.diagnosis.checked).machines[edit.machine]
    event = typed.events.get(edit.event or "")
    facts = {c.label: c for c in (event.guards if event else typed.invariants) if not c.theorem}
    labels = list(facts)
    if edit.label not in labels:
        return None
    # Ahead of its twin, a fact can make the clauses between them well defined.
    earlier, added = labels[: labels.index(edit.label)], facts[edit.label].formula
    return next((each for each in earlier if facts[each].formula == added), None)


def _before_theorems(workspace: Workspace, edit: Edit) -> Edit:
    """An invariant, placed before the first open theorem, which may need it and others too."""
    if edit.kind != "invariant" or edit.before is not None:
        return edit
    pos = (result.obligation for result in workspace.checked.diagnosis.open)
    failing = {
        po.label
        for po in pos
        if (po.component, po.event, po.kind) == (edit.machine, None, Kind.THM)
    }
    for theorem in (each for each in workspace.source().invariants if each.label in failing):
        moved = replace(edit, before=theorem.label)
        if not edit_errors(workspace.task.project, workspace.edits, moved):
            return moved
    return edit


def _event_meant(workspace: Workspace, label: str | None) -> str | None:
    """None for the ways in which an LLM writes null where no schema holds it."""
    is_null = (label or "").strip().lower() in ("", "null", "none")
    return None if is_null and not workspace.source().event(label or "") else label


def _add(context: ToolContext, kind: ElementKind, event: str | None, text: str) -> str:
    # The suggestions and the errors write an event as `machine/event`.
    if event and not context.workspace.source().event(event):
        event = event.removeprefix(f"{context.workspace.machine}/")
    added = partial(_addition, context.workspace, kind, event)
    return make(context, added(text), added)


def _removal(workspace: Workspace, event: str | None, label: str) -> Edit:
    machine = workspace.source()
    if event is None:
        clauses, lack = machine.invariants, f"{machine.name} has no invariant {label}"
    else:
        found = _event(workspace, event)
        clauses, lack = found.guards + found.actions, f"{event} has no guard or action {label}"
        if found.extended:
            lack += " of its own (what it inherits belongs to the abstract machine)"
    labels = [clause.label for clause in clauses]
    if label not in labels:
        raise ToolError(f"{lack}. {choices(label, labels)}")
    edit = removal(workspace.project, machine.name, event, label)
    takes_back = edit not in workspace.with_edits(edit)
    if not takes_back and (problems := edit_errors(workspace.task.project, workspace.edits, edit)):
        raise ToolError(f"{errors_text(problems)} To replace this clause, add the new one first.")
    return edit


def _event(workspace: Workspace, label: str) -> Event:
    machine = workspace.source()
    event = machine.event(label)
    if event is None:
        labels = [event.label for event in machine.events]
        if not label.strip():
            raise ToolError(
                f"Give one of these as the event: {', '.join(labels)}. An invariant has no event."
            )
        raise ToolError(f"{machine.name} has no event {label}. {choices(label, labels)}")
    return event


def _respellings(workspace: Workspace, edit: Edit, problems: list[Problem]) -> str:
    """Names that the formula may have meant: for an unknown name, or one of the wrong case."""
    typed = workspace.typed()
    scope = dict(typed.types)
    if edit.event in typed.events:
        scope |= typed.events[edit.event].parameters
    try:
        if SLOTS[edit.kind].form == "assignment":
            assignment = parse_assignment(edit.text, typed.language.declaring(scope))
            used = [*words(edit.text)[:1], *assignment_names(assignment)]
        else:
            used = list(free_names(parse_predicate(edit.text, typed.language.declaring(scope))))
    except FormulaError:
        return ""
    said = displayable(" ".join(problem.message for problem in problems)).casefold()
    names = list(dict.fromkeys(name.rstrip("'") for name in used))
    if unknown := [name for name in names if name not in scope]:
        guesses = [] if "did you mean" in said else [(n, nearest(n, scope)) for n in unknown]
        return "".join(f" For {name}, did you mean {guess}?" for name, guess in guesses if guess)
    return "".join(
        f" {name} ∈ {scope[name]}, but {twin} ∈ {scope[twin]}."
        for name in names
        for twin in scope
        if twin not in names and twin.casefold() == name.casefold()
    )
